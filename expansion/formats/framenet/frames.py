"""Read the lexicon's entries from frame files, and from the heads of lexical unit files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar, get_args

from expansion.errors import InputError
from expansion.formats.framenet.vocabulary import CREATOR, DATE, NS, SCHEMA_LOCATION, WITHDRAWN
from expansion.formats.framenet.xml_file import attributes_of, text_of
from expansion.formats.markup import Element, integer, place
from expansion.formats.notes import note_of
from expansion.formats.records import Record, as_record
from expansion.lexicon import CoreType, Frame, LexicalUnit, RoleDefinition, SemanticType
from expansion.sentences import Instance, Role, Sentence, Span, overlap, united

Named = TypeVar("Named", Frame, RoleDefinition, LexicalUnit, SemanticType)

_CORE_TYPES: dict[str, CoreType] = {name.lower(): name for name in get_args(CoreType)}
_LINE_TAGS = re.compile(r"</?(?:ex|br|p)\s*/?>")
_INLINE_TAGS = re.compile(
    r"</?(?:def-root|fen|fex|t|target|m|ment|gov|supp|x|b|i|em)(?:\s[^<>]*)?/?>"
)
_DEFINITION, _TYPE, _LEXEME = NS + "definition", NS + "semType", NS + "lexeme"
_COUNT, _REQUIRES, _EXCLUDES = NS + "sentenceCount", NS + "requiresFE", NS + "excludesFE"
# Our own keys, which no attribute of a file may pass for.
OWN_EXTRAS = ("markup", "semTypes", "lexemes", "unannotated", "incorporatedID", "long_id")
_NO_EXTRAS = frozenset((*OWN_EXTRAS, SCHEMA_LOCATION, "frame", "frameID", "totalAnnotated"))
# The markup is text inside the XML, and often not well-formed.
_EXAMPLE = re.compile(r"<ex>([^<]*(?:<(?!/?ex>)[^<]*)*)</ex>")
_TAG = re.compile(r'<(/?)(\w+)(?: name="([^"<>]*)")?[^<>]*>')
_NULL_MARKS = ("DNI", "INI", "CNI")


def plain_definition(markup: str) -> str:
    """Return a definition without markup, and with each example on a line of its own."""
    if "<" in markup:
        markup = _INLINE_TAGS.sub("", _LINE_TAGS.sub("\n", markup))
    if "\n" not in markup:
        return " ".join(markup.split())
    return "\n".join([" ".join(words) for line in markup.split("\n") if (words := line.split())])


class Names:
    """This gives back the names that an export had to change. A placeholder's name is empty."""

    def __init__(self, root: Element) -> None:
        self._note = note_of(root)

    def of(self, group: str, written: str | None) -> str:
        if not self._note:
            return written or ""
        original = None if written is None else as_record(self._note.get(group)).get(written)
        return original if isinstance(original, str) else written or ""


def read_frame(root: Element, name: str, defects: list[str]) -> Frame:
    if not root.get("name"):
        raise InputError(f"{place(name, root)}: the frame has no name")
    names = Names(root)
    roles = [_role(role, names, name, defects) for role in root.iterchildren(NS + "FE")]
    defined = distinct(roles, name, defects)
    units = [_unit(unit, names, defined) for unit in root.iterchildren(NS + "lexUnit")]
    # FrameNet keeps withdrawn units beside their successors of the same name.
    units.sort(key=lambda unit: unit.extras.get("status") == WITHDRAWN)
    definition, extras, _ = _entry(root, root.iterchildren(_DEFINITION, _TYPE))
    own_name = names.of("frames", extras.pop("name"))
    markups = [entry.get("markup", "") for entry in (extras, *(role.extras for role in roles))]
    return Frame(
        name=own_name,
        definition=definition,
        roles=defined,
        examples=_examples_in(markups, own_name, defined),
        units=distinct(units, name, defects),
        core_sets=tuple(
            tuple(names.of("roles", role.get("name")) for role in members.iter(NS + "memberFE"))
            for members in root.iterchildren(NS + "FEcoreSet")
        ),
        source_id=integer(extras.pop("ID", None)),
        extras=extras,
    )


def read_unit_head(root: Element, name: str, defects: list[str]) -> Frame:
    """Return a frame, as far as the file of one of its lexical units describes it."""
    names = Names(root)
    listed = root.iterfind(f"{NS}header/{NS}frame/{NS}FE")
    roles = distinct((_role(role, names, name, defects) for role in listed), name, defects)
    return Frame(
        name=names.of("frames", root.get("frame")),
        roles=roles,
        units=distinct([_unit(root, names, roles)], name, defects),
        source_id=integer(root.get("frameID")),
    )


def distinct(entries: Iterable[Named], name: str, defects: list[str]) -> tuple[Named, ...]:
    """Return the first entry of each name, without placeholders."""
    kept: dict[str, Named] = {}
    for entry in entries:
        if entry.name in kept:
            defects.append(f"{name}: {entry.name} is defined twice; kept the first definition")
        elif entry.name:
            kept[entry.name] = entry
    return tuple(kept.values())


def _entry(element: Element, children: Iterable[Element]) -> tuple[str, Record, list[Element]]:
    """Return an entry's definition, its attributes with markup and types, and other children."""
    extras = attributes_of(element)
    if not extras.keys().isdisjoint(_NO_EXTRAS):
        extras = {key: value for key, value in extras.items() if key not in _NO_EXTRAS}
    if extras.get("cDate") == DATE:
        del extras["cDate"]
    if extras.get("cBy") == CREATOR:
        del extras["cBy"]
    markup, others = "", []
    for child in children:
        if (tag := child.tag) == _DEFINITION:
            markup = markup or text_of(child)
        elif tag == _TYPE:
            extras.setdefault("semTypes", []).append([child.get("name", ""), child.get("ID", "")])
        else:
            others.append(child)
    if "<" in markup:
        extras["markup"] = markup
    return plain_definition(markup), extras, others


def _role(element: Element, names: Names, name: str, defects: list[str]) -> RoleDefinition:
    definition, extras, rules = _entry(element, element)
    core_type = extras.pop("coreType", "") or extras.pop("type", "")
    if core_type.lower() not in _CORE_TYPES:
        defects.append(f"{place(name, element)}: unknown core type {core_type!r}; took Peripheral")
    # The name stays among the extras, since the markup of definitions refers to it.
    extras["name"] = names.of("roles", extras.get("name"))
    return RoleDefinition(
        extras["name"],
        _CORE_TYPES.get(core_type.lower(), "Peripheral"),
        definition,
        extras.pop("abbrev", ""),
        _named(rules, _REQUIRES, names) if rules else (),
        _named(rules, _EXCLUDES, names) if rules else (),
        integer(extras.pop("ID", None)),
        extras,
    )


def _named(rules: list[Element], tag: str, names: Names) -> tuple[str, ...]:
    return tuple(names.of("roles", rule.get("name")) for rule in rules if rule.tag == tag)


def _unit(element: Element, names: Names, roles: tuple[RoleDefinition, ...]) -> LexicalUnit:
    definition, extras, children = _entry(element, element)
    for child in children:
        if (tag := child.tag) == _LEXEME:
            extras.setdefault("lexemes", []).append(attributes_of(child))
        elif tag == _COUNT:
            rest = (integer(child.get(b"total")) or 0) - (integer(child.get(b"annotated")) or 0)
            if rest > 0:
                extras["unannotated"] = str(rest)
    # The name stays among the extras, since the lexemes spell it.
    extras["name"] = names.of("units", extras.get("name"))
    if "incorporatedFE" in extras:
        extras["incorporatedFE"] = incorporated = names.of("roles", extras["incorporatedFE"])
        for role in roles:
            if role.name == incorporated and role.source_id is not None:
                extras["incorporatedID"] = str(role.source_id)
    return LexicalUnit(extras["name"], definition, integer(extras.pop("ID", None)), (), extras)


def _examples_in(
    definitions: Iterable[str], frame: str, roles: Sequence[RoleDefinition]
) -> tuple[Sentence, ...]:
    markups = [m for text in definitions if "<ex>" in text for m in _EXAMPLE.findall(text)]
    if not markups:
        return ()
    names = {role.abbreviation.lower(): role.name for role in roles}
    names |= {role.name.lower(): role.name for role in roles}
    found = (_example(" ".join(markup.split()), frame, names) for markup in dict.fromkeys(markups))
    return tuple(filter(None, found))


def _example(markup: str, frame: str, names: Mapping[str, str]) -> Sentence | None:
    parts = iter(_TAG.split(markup))
    text = next(parts)
    opened: dict[str, tuple[int, str]] = {}
    target: list[Span] = []
    spans: dict[str, list[Span]] = defaultdict(list)
    for closes, tag, given, following in zip(parts, parts, parts, parts, strict=True):
        if not closes:
            opened[tag] = len(text), given
        elif tag in opened:
            start, name = opened.pop(tag)
            words = text[start:].strip()
            if words in _NULL_MARKS:
                text = text[:start]
            elif words and tag == "t":
                target.append((start, len(text)))
            elif words and tag == "fex" and (name := (name or "").lower()) in names:
                spans[names[name]].append((start, len(text)))
        text += following
    roles = tuple(Role(name, united(found)) for name, found in spans.items())
    if not target or not roles or any(overlap(target[:n], (s,)) for n, s in enumerate(target)):
        return None
    instance = Instance(tuple(sorted(target)), frame, roles=roles)
    return Sentence(text, frames=(instance,))
