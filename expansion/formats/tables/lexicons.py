"""Read a lexicon typed as a table: a row for each frame, role or unit, or lists in the cells."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from expansion.errors import InputError
from expansion.formats.source import Findings
from expansion.formats.tables import headings
from expansion.formats.tables.table import Row, Table
from expansion.lexicon import CoreType, Frame, LexicalUnit, Lexicon, RoleDefinition
from expansion.syntax.patterns import read_pattern

_CORE_SPELLINGS: dict[CoreType, str] = {
    "Core": "core c yes y true x 1 kern ja wahr",
    "Peripheral": "peripheral p noncore nc no n false 0 optional peripher nein falsch",
    "Extra-Thematic": "extrathematic extra et",
    "Core-Unexpressed": "coreunexpressed unexpressed cu",
}
_CORE_TYPES = {word: kind for kind, words in _CORE_SPELLINGS.items() for word in words.split()}
_SUFFIXES = {
    **{"verb": "v", "noun": "n", "adjective": "a", "adj": "a", "adverb": "adv"},
    **{"preposition": "prep", "adp": "prep", "nomen": "n", "substantiv": "n", "adjektiv": "a"},
}
_ENTRIES = {"frame": "frame", "role": "role", "roles": "role", "unit": "unit", "units": "unit"}
_ENTRIES |= dict.fromkeys(headings.CORE_TYPES, "role")
_QUALIFIED = re.compile(r"(.*\S)\s?[(\[]([\w -]+)[)\]]")


@dataclass
class _Draft:
    definition: str = ""
    roles: dict[str, RoleDefinition] = field(default_factory=dict)
    units: dict[str, LexicalUnit] = field(default_factory=dict)


class TypedLexicon:
    """This gathers a file's tables, since a workbook may have one for roles and one for units."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._frames: dict[str, _Draft] = defaultdict(_Draft)

    def lexicon(self) -> Lexicon:
        return Lexicon(
            tuple(
                Frame(name, draft.definition, (*draft.roles.values(),), (*draft.units.values(),))
                for name, draft in self._frames.items()
            )
        )

    def add(self, table: Table) -> None:
        rows = list(table.rows)
        meanings = _meanings(table, rows)
        for at, name in enumerate(table.columns):
            if not meanings[at]:
                filled = sum(bool(cells[at].strip()) for _, cells in rows)
                self._findings.skip(table.name, f"the cells of the column {name}", filled)
        marks = {cells[at].strip().lower() for _, cells in rows for at in table.find("core type")}
        # Where only core roles are ticked, the others are not core.
        is_ticked = "" in marks and bool(marks & {"x", "✓"})
        frames: list[str] = []
        for number, cells in rows:
            row: dict[str, str] = defaultdict(str)
            for meaning, cell in zip(meanings, cells, strict=True):
                row[meaning] = f"{row[meaning]}\n{cell.strip()}".strip()
            if is_ticked and not row["core type"]:
                row["core type"] = "no"
            try:
                if not (frames := _listed(row["frame"]) or frames):
                    raise InputError("the first row needs a frame")
                _resolve_kind(row)
                for frame in frames:
                    self._add_row(self._frames[frame], row, table.place(number))
            except InputError as error:
                raise InputError(f"{table.place(number)}: {error}") from error

    def _add_row(self, draft: _Draft, row: dict[str, str], place: str) -> None:
        roles = [(name, row["core type"]) for name in _listed(f"{row['role']},{row['roles']}")]
        roles += [(name, kind) for kind in headings.CORE_TYPES for name in _listed(row[kind])]
        units = _listed(f"{row['unit']},{row['units']}")
        owner = {(1, 0): "role", (0, 1): "unit"}.get((len(roles), len(units)), "frame")
        texts = {entry: row[f"{entry} definition"] for entry in ("frame", "role", "unit")}
        texts[owner] = texts[owner] or row["definition"]
        if row["forms"] and len(units) != 1:
            raise InputError("word forms need a row with exactly one lexical unit")
        draft.definition = self._first(draft.definition, texts["frame"], place)
        for name, kind in roles:
            if (match := _QUALIFIED.fullmatch(name)) and headings.folded(match[2]) in _CORE_TYPES:
                name, kind = match[1], match[2]
            role = draft.roles.get(name, RoleDefinition(name))
            draft.roles[name] = replace(
                role,
                core_type=_core_type(kind) if kind else role.core_type,
                definition=self._first(role.definition, texts["role"], place),
                abbreviation=role.abbreviation or row["abbreviation"],
            )
        forms = _listed(row["forms"], "[,;\r\n]")
        for form in forms:
            read_pattern(form)
        for name in (_unit_name(unit, row["pos"]) for unit in units):
            unit = draft.units.get(name, LexicalUnit(name))
            draft.units[name] = replace(
                unit,
                definition=self._first(unit.definition, texts["unit"], place),
                patterns=tuple(dict.fromkeys((*unit.patterns, *forms))),
            )

    def _first(self, known: str, new: str, place: str) -> str:
        if known and new and known != new:
            self._findings.defects.append(f"{place}: skipped a second definition, “{new[:40]}”")
        return known or new


def _meanings(table: Table, rows: list[Row]) -> list[str]:
    """Return the headings' meanings, made definite where other columns or the cells allow it."""
    meanings = [headings.meaning(cell) for cell in table.header]
    has_lists = not {"role", "unit", "name"} & set(meanings)
    is_mixed = _mix(table, rows)
    entry = "frame"
    for at, meaning in enumerate(meanings):
        entry = _ENTRIES.get(meaning, "" if meaning == "name" else entry)
        values = {headings.folded(cells[at]) for _, cells in rows} - {""}
        if meaning == "kind" and "name" not in meanings:
            meanings[at] = "core type" if values & set(_CORE_TYPES) else ""
        elif meaning == "core type" and not {"role", "roles", "name"} & set(meanings):
            meanings[at] = "Core"  # beside "non-core", it lists roles
        elif meaning == "definition":
            if has_lists or _is_one_a_frame(rows, meanings.index("frame"), at, entry):
                meanings[at] = "frame definition"
            elif entry and (len(table.find("definition")) > 1 or is_mixed):
                meanings[at] = f"{entry} definition"
        elif meaning in ("text", "id", "document", "target offsets"):
            meanings[at] = ""
    return meanings


def _is_one_a_frame(rows: list[Row], frame_at: int, at: int, preceding: str) -> bool:
    """Say whether a definition follows the frame's column and never changes within a frame."""
    texts: dict[str, str] = {}
    frame = ""
    for _, cells in rows:
        frame, text = cells[frame_at].strip() or frame, cells[at].strip()
        if text and texts.setdefault(frame, text) != text:
            return False
    return preceding == "frame"


def _mix(table: Table, rows: list[Row]) -> bool:
    """Say whether rows have both a role and a unit, so only its place shows a column's owner."""
    columns = table.find("role")[:1] + table.find("unit")[:1]
    return len(columns) == 2 and any(all(cells[at].strip() for at in columns) for _, cells in rows)


def _resolve_kind(row: dict[str, str]) -> None:
    """File a row's name as a frame, role or unit, where a column says which kind it is."""
    if not row["name"]:
        return
    kind = headings.meaning(row["kind"])
    if headings.folded(row["kind"]) in _CORE_TYPES:
        row["role"], row["core type"] = row["name"], row["kind"]
    elif kind in _ENTRIES:
        row[kind] = row["name"]
    else:
        raise InputError(f"the type of “{row['name'][:40]}” must be frame, role or lexical unit")


def _listed(cell: str, separators: str = "[,;|\r\n]") -> list[str]:
    items = (" ".join(item.split()) for item in re.split(separators, cell))
    return [item for item in items if item.strip("-–—")]


def _core_type(typed: str) -> CoreType:
    if kind := _CORE_TYPES.get({"✓": "x", "-": "no"}.get(typed, headings.folded(typed))):
        return kind
    raise InputError(f"the core type “{typed[:40]}” is none of {', '.join(headings.CORE_TYPES)}")


def _unit_name(typed: str, pos: str) -> str:
    if (match := _QUALIFIED.fullmatch(typed)) and not pos:
        known = {*_SUFFIXES, *_SUFFIXES.values()}
        typed, pos = (match[1], match[2]) if match[2].lower() in known else (typed, "")
    suffix = _SUFFIXES.get(pos := pos.lower().strip(". "), pos)
    return typed if not suffix or typed.lower().endswith(f".{suffix}") else f"{typed}.{suffix}"
