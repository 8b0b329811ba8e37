"""Define and read our own table, which has a row for each annotation."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from expansion.errors import InputError
from expansion.formats.records import Record
from expansion.formats.source import Findings
from expansion.formats.tables.formulas import as_typed
from expansion.formats.tables.headings import folded
from expansion.formats.tables.table import Table
from expansion.formats.validation import Invalid, parse_value, to_instance, to_sentence
from expansion.sentences import Instance, Sentence

COLUMNS = (
    *("document", "id", "text", "target", "frame", "lu", "roles", "status", "confidence"),
    *("flags", "note", "target_offsets", "role_offsets", "provenance", "complete", "non_targets"),
)
_JSON = {"target_offsets": "target", "role_offsets": "roles", "provenance": "provenance"}
_SPELLINGS = {folded(column): column for column in COLUMNS}

Cells = dict[str, str]


def role_words(sentence: Sentence, instance: Instance) -> str:
    return " | ".join(
        f"{role.name}: {sentence.words(role.spans) or role.null or ''}" for role in instance.roles
    )


def read_annotations(table: Table, document: str, findings: Findings) -> Iterator[Sentence]:
    columns = [_SPELLINGS.get(folded(name), as_typed(name)) for name in table.columns]
    rows = ((n, dict(zip(columns, map(as_typed, row), strict=True))) for n, row in table.rows)
    if "text" not in columns:
        raise InputError(f"{table.name}: a table with offsets needs a column called text")
    seen: set[int] = set()
    for key, group in groupby(rows, lambda row: tuple(row[1].get(c, "") for c in COLUMNS[:3])):
        sentence, instances = None, []
        for number, cells in group:
            try:
                sentence = sentence or _sentence(cells, document)
                if any(cells.get(c, "").strip() for c in ("target", "frame", "target_offsets")):
                    instances.append(_instance(cells, sentence, table.place(number), findings))
            except Invalid as error:
                raise InputError(f"{table.place(number)}: {error}") from error
        if key[1] and hash(key) in seen:
            raise InputError(
                f"{table.place(number)}: the rows of sentence {key[1][:40]!r} do not follow each"
                " other; sort the table by document and id"
            )
        seen.add(hash(key))
        if sentence and (sentence.text or sentence.id):
            yield replace(sentence, frames=tuple(instances))
        else:
            findings.skip(table.name, "rows without text")


def _sentence(cells: Cells, document: str) -> Sentence:
    record: Record = {column: cells.get(column, "") for column in COLUMNS[:3]}
    record["complete"] = cells.get("complete", "").strip().lower() in ("yes", "true", "1", "x")
    record["non_targets"] = _json(cells, "non_targets")
    record["metadata"] = {key: cell for key, cell in cells.items() if cell and key not in COLUMNS}
    return to_sentence(record, document)


def _instance(cells: Cells, sentence: Sentence, place: str, findings: Findings) -> Instance:
    record: Record = {column: cells.get(column) for column in ("frame", "lu", "note")}
    record |= {key: _json(cells, column) for column, key in _JSON.items()}
    record["status"] = cells.get("status", "").strip().lower() or None
    if confidence := cells.get("confidence", "").strip():
        try:
            record["confidence"] = float(confidence.replace(",", "."))
        except ValueError:
            record["confidence"] = confidence
    flags = cells.get("flags", "")
    record["flags"] = _json(cells, "flags") if flags[:1] == "[" else flags.split(", ") * bool(flags)
    if record["target"] is None:
        raise Invalid('an annotation needs "target_offsets", such as [[4,8]]')
    instance = to_instance(record, len(sentence.text))
    shown = {"target": sentence.words(instance.target), "roles": role_words(sentence, instance)}
    for column, words in shown.items():
        if cells.get(column, words).casefold().split() != words.casefold().split():
            status = "proposed" if instance.status == "proposed" else "unfinished"
            findings.defects.append(
                f"{place}: the offsets give {words[:60]!r}, which is not what the column"
                f" {column} says; they are kept, and the annotation is {status}"
            )
            return replace(instance, status=status)  # type: ignore[arg-type]
    return instance


def _json(cells: Cells, column: str) -> object:
    try:
        return parse_value(cell) if (cell := cells.get(column, "").strip()) else None
    except Invalid as error:
        raise Invalid(f"in the column {column}, {str(error).partition(';')[0]}") from error
