"""Keep what SALSA says beyond our fields under "salsa" in metadata and provenance.

A sentence, a frame and a role may each have "attributes" and "flags" (with their texts and
parameters); a sentence "splits"; a frame "target" and "roles"; a frame or a role the numbers of
its underspecification "blocks"; a role all its "links". The stored values may be junk or out of
date, so the writer takes them through the functions here, which give what a reader would.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from expansion.formats.markup import Element, storable
from expansion.formats.records import Record, as_record
from expansion.formats.salsa.vocabulary import (
    DETAILS,
    NULL_FLAGS,
    UNDERSPECIFIED,
    is_attribute_name,
)
from expansion.sentences import Instance, Mention, Role

Member = TypeVar("Member", bound=Hashable)

_OURS = {  # the attributes that the writer sets itself, besides ids
    "s": (),
    "frame": ("name", "usp"),
    "fe": ("name", "usp"),
    "target": ("lemma", "pos"),
    "flag": ("name",),
    "global": ("type",),
}
NAMING = {"flag": "name", "global": "type"}  # the attribute that says which flag it is
_LONG_NAMES: dict[str, str] = {null: flag for null, flag in NULL_FLAGS.items() if null.isupper()}
_IN_BLOCK = (UNDERSPECIFIED,)  # the last of a role's flags


class ParsedFrame(NamedTuple):
    """This holds what a <frame> element says."""

    instance: Instance
    details: Record
    role_details: list[Record]


def present(**values: object) -> Record:
    return {key: value for key, value in values.items() if value}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def attributes(tag: str, values: object) -> dict[str, str]:
    pairs = values.items() if isinstance(values, Mapping | Element) else ()
    return {
        key: storable(value)
        for key, value in pairs
        if key not in _OURS[tag] and type(key) is type(value) is str and is_attribute_name(key)
    }


def flag_details(tag: str, name: str, values: object, text: object) -> Record:
    """Return a flag's attributes and text, or nothing for a flag that is only a name."""
    text = storable(text).strip() if isinstance(text, str) else ""
    found = present(attributes=attributes(tag, values), text=text)
    return found and {"name": _LONG_NAMES.get(name, name), **found}


def fitted_flags(tag: str, names: list[str], details: Record) -> list[Record]:
    """Return what is stored about each of these flags."""
    stored = [as_record(entry) for entry in as_list(details.get("flags"))]
    fitted = []
    for name in names:
        entry = next((e for e in stored if e.get("name") == _LONG_NAMES.get(name, name)), None)
        if entry:
            stored.remove(entry)
        fitted.append(
            flag_details(tag, name, entry.get("attributes"), entry.get("text")) if entry else {}
        )
    return fitted


def stored_details(instance: Instance) -> Record:
    """Return an instance's SALSA details, which lie under "imported" once it is corrected."""
    values = instance.provenance
    return as_record(values.get(DETAILS) or as_record(values.get("imported")).get(DETAILS))


def stored_roles(instance: Instance) -> list[Record]:
    """Return each role's details, which are filed under its name since roles come and go."""
    if not (by_name := as_record(stored_details(instance).get("roles"))):
        return [{} for _ in instance.roles]
    waiting = {name: iter(as_list(entries)) for name, entries in by_name.items()}
    return [
        as_record(next(waiting[role.name], None)) if role.name in waiting else {}
        for role in instance.roles
    ]


def links_of(role: Role, stored: Record) -> list[Mention]:
    """Return a role's antecedent and, unless that has changed, the others that it came with."""
    found: dict[str, Mention] = {}
    for entry in as_list(stored.get("links")):
        match entry:
            case [str(key), list(spans)] if spans and all(map(_is_span, spans)):
                found.setdefault(key, Mention(key, tuple((start, end) for start, end in spans)))
    links = list(found.values())
    return links if links[:1] == [role.antecedent] else list(filter(None, [role.antecedent]))


def _is_span(value: object) -> bool:
    return type(value) is list and list(map(type, value)) == [int, int] and value[0] < value[1]


def provenance(marked: ParsedFrame) -> Record:
    details = marked.details
    if any(marked.role_details):
        by_name = defaultdict(list)
        for role, entry in zip(marked.instance.roles, marked.role_details, strict=True):
            by_name[role.name].append(entry)
        details = details | {
            "roles": {name: found for name, found in by_name.items() if any(found)}
        }
    return {DETAILS: details} if details else {}


def usual_frame_blocks(frames: Sequence[ParsedFrame]) -> list[list[int]]:
    """Group the frames that share a target, which are alternatives."""
    groups = defaultdict(list)
    for number, (instance, _, _) in enumerate(frames):
        groups[instance.target, instance.status].append(number)
    return [group for group in groups.values() if len(group) > 1]


def usual_role_blocks(frames: Sequence[ParsedFrame]) -> list[list[tuple[int, int]]]:
    """Group the underspecified roles of each frame, which are alternatives."""
    groups = [
        [(number, n) for n, role in enumerate(instance.roles) if role.flags[-1:] == _IN_BLOCK]
        for number, (instance, _, _) in enumerate(frames)
    ]
    return [group for group in groups if group]


def note_blocks(
    frames: Sequence[ParsedFrame], of_frames: list[list[int]], of_roles: list[list[tuple[int, int]]]
) -> None:
    """Add to the details the blocks that a writer would not make by itself."""
    for number, blocks in _unusual(of_frames, usual_frame_blocks(frames)).items():
        frames[number].details["blocks"] = blocks
    if of_roles:
        for (number, role), blocks in _unusual(of_roles, usual_role_blocks(frames)).items():
            frames[number].role_details[role]["blocks"] = blocks


def fitted_blocks(
    usual: list[list[Member]], stored: Iterable[tuple[Member, Record]], least: int
) -> list[list[Member]]:
    """Return the stored blocks, and the usual ones among the members that have none stored."""
    numbered: dict[int, dict[Member, None]] = defaultdict(dict)
    placed = set()
    for member, details in stored:
        if "blocks" in details:
            placed.add(member)
            for number in as_list(details["blocks"]):
                if type(number) is int:
                    numbered[number][member] = None
    blocks = [list(numbered[number]) for number in sorted(numbered)]
    blocks += ([member for member in block if member not in placed] for block in usual)
    return [block for block in blocks if len(block) >= least]


def _unusual(blocks: list[list[Member]], usual: list[list[Member]]) -> dict[Member, list[int]]:
    if blocks == usual or set(map(frozenset, blocks)) == set(map(frozenset, usual)):
        return {}
    numbers: dict[Member, list[int]] = {member: [] for block in usual for member in block}
    for number, block in enumerate(blocks, 1):
        for member in block:
            numbers.setdefault(member, []).append(number)
    return numbers
