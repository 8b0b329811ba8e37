"""Reading the lexicon: frame files, the heads of lexical unit files, and frame relations."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeVar, get_args

from expansion.errors import InputError
from expansion.formats.framenet.examples import examples_in
from expansion.formats.markup import Element, integer, place
from expansion.formats.notes import note_of
from expansion.lexicon import CoreType, Frame, FrameRelation, LexicalUnit, RoleDefinition

Named = TypeVar("Named", Frame, RoleDefinition, LexicalUnit)

_CORE_TYPES: dict[str, CoreType] = {name.lower(): name for name in get_args(CoreType)}
_LINE_TAGS = re.compile(r"</?(?:ex|br|p)\s*/?>")
_INLINE_TAGS = re.compile(
    r"</?(?:def-root|fen|fex|t|target|m|ment|gov|supp|x|b|i|em)(?:\s[^<>]*)?/?>"
)


def plain_definition(markup: str) -> str:
    """Without markup, and with each example on a line of its own."""
    if "<" in markup:
        markup = _INLINE_TAGS.sub("", _LINE_TAGS.sub("\n", markup))
    return "\n".join(" ".join(words) for line in markup.split("\n") if (words := line.split()))


class _Names:
    """Gives back the names that an export had to change. A placeholder's name is empty."""

    def __init__(self, root: Element) -> None:
        self._note = note_of(root)

    def of(self, group: str, element: Element, attribute: str = "name") -> str:
        written = element.get(attribute, "")
        originals = self._note.get(group)
        original = originals.get(written) if isinstance(originals, dict) else None
        return original if isinstance(original, str) else written

    def roles(self, parent: Element, tag: str) -> tuple[str, ...]:
        return tuple(self.of("roles", role) for role in parent.iterchildren("{*}" + tag))


def read_frame(root: Element, name: str, defects: list[str]) -> Frame:
    if not root.get("name"):
        raise InputError(f"{place(name, root)}: the frame has no name")
    names = _Names(root)
    roles = (_role(role, names, name, defects) for role in root.iterchildren("{*}FE"))
    defined = distinct(roles, name, defects)
    # FrameNet keeps withdrawn units, as "Problem", beside their successors of the same name.
    units = sorted(root.iterchildren("{*}lexUnit"), key=lambda u: u.get("status") == "Problem")
    return Frame(
        name=names.of("frames", root),
        definition=_definition(root),
        roles=defined,
        examples=examples_in(root, names.of("frames", root), defined),
        units=distinct((_unit(unit, names) for unit in units), name, defects),
        core_sets=tuple(names.roles(s, "memberFE") for s in root.iterchildren("{*}FEcoreSet")),
        source_id=integer(root.get("ID")),
    )


def read_unit_head(root: Element, name: str, defects: list[str]) -> Frame:
    """The frame, as far as the file of one of its lexical units tells."""
    names = _Names(root)
    roles = (_role(r, names, name, defects) for r in root.iterfind("{*}header/{*}frame/{*}FE"))
    return Frame(
        name=names.of("frames", root, "frame"),
        roles=distinct(roles, name, defects),
        units=distinct([_unit(root, names)], name, defects),
        source_id=integer(root.get("frameID")),
    )


def read_relations(root: Element) -> Iterator[FrameRelation]:
    names = _Names(root)
    for group in root.iterchildren("{*}frameRelationType"):
        for relation in group.iterchildren("{*}frameRelation"):
            yield FrameRelation(
                kind=group.get("name", ""),
                parent=names.of("frames", relation, "superFrameName"),
                child=names.of("frames", relation, "subFrameName"),
                roles=tuple(
                    (names.of("roles", pair, "superFEName"), names.of("roles", pair, "subFEName"))
                    for pair in relation.iterchildren("{*}FERelation")
                ),
            )


def distinct(entries: Iterable[Named], name: str, defects: list[str]) -> tuple[Named, ...]:
    """The first entry of each name, without placeholders."""
    kept: dict[str, Named] = {}
    for entry in entries:
        if entry.name in kept:
            defects.append(f"{name}: {entry.name} is defined twice; kept the first definition")
        elif entry.name:
            kept[entry.name] = entry
    return tuple(kept.values())


def _role(element: Element, names: _Names, name: str, defects: list[str]) -> RoleDefinition:
    core_type = element.get("coreType") or element.get("type", "")
    if core_type.lower() not in _CORE_TYPES:
        defects.append(f"{place(name, element)}: unknown core type {core_type!r}; took Peripheral")
    return RoleDefinition(
        name=names.of("roles", element),
        core_type=_CORE_TYPES.get(core_type.lower(), "Peripheral"),
        definition=_definition(element),
        abbreviation=element.get("abbrev", ""),
        requires=names.roles(element, "requiresFE"),
        excludes=names.roles(element, "excludesFE"),
        source_id=integer(element.get("ID")),
    )


def _unit(element: Element, names: _Names) -> LexicalUnit:
    return LexicalUnit(names.of("units", element), _definition(element), integer(element.get("ID")))


def _definition(element: Element) -> str:
    for definition in element.iterchildren("{*}definition"):
        return plain_definition(definition.text or "")
    return ""
