"""Prepare the lexicon as a release needs it: complete, numbered, and with legal names."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from expansion.formats.framenet import names, schema
from expansion.formats.framenet.names import IdAllocator
from expansion.formats.framenet.vocabulary import WITHDRAWN
from expansion.formats.markup import integer
from expansion.formats.records import Record
from expansion.lexicon import (
    Extras,
    Frame,
    FrameRelation,
    LexicalUnit,
    Lexicon,
    RoleDefinition,
    SemanticType,
)
from expansion.sentences import Instance

Key = TypeVar("Key")

# The schemas demand a frame and a unit for each annotation, and a role in each frame.
PLACEHOLDER = "\ud800"  # a lone surrogate, which no reader lets into a name


def unit_key(instance: Instance) -> tuple[str, str]:
    return instance.frame or PLACEHOLDER, instance.lu or PLACEHOLDER


class Catalog:
    """A catalog keeps the user's frames and relations, with the names and ids to write."""

    def __init__(self, lexicon: Lexicon, uses: Counter[tuple[str, str]]) -> None:
        """Take a lexicon that covers the sentences, and their annotations' counts by unit."""
        self.losses: Counter[str] = Counter()
        self._renumberings: list[str] = []
        self.uses = uses
        self.frames = [self._sound(frame) for frame in _completed(lexicon)]
        self.types = _all_types(lexicon.semantic_types, self.frames)
        roles = {(f.name, role.name): role.source_id for f in self.frames for role in f.roles}
        units = {(f.name, unit.name): unit.source_id for f in self.frames for unit in f.units}
        self.frame_ids = self.numbered("frames", {f.name: f.source_id for f in self.frames})
        self.role_ids = self.numbered("roles", roles)
        self.unit_ids = self.numbered("units", units)
        self.type_ids = self.numbered("semantic types", {t.name: t.source_id for t in self.types})
        self.frame_names = names.assign(
            self.frame_ids, _or("No_frame", names.frame_name), names.file_key
        )
        self.role_names = names.assign((r for _, r in roles), _or("No_role", names.role_name))
        self.unit_names = names.assign((u for _, u in units), _or("unnamed.x", names.unit_name))
        tables = self.frame_names, self.role_names, self.unit_names
        self._has_new_names = any(old != new for table in tables for old, new in table.items())
        self.relations = self._sound_relations(lexicon.relations)

    def originals(self, frames: Iterable[Frame]) -> Record:
        """Return the note that lets a reader undo the changes to the names in these frames."""
        note: Record = {}
        for frame in frames if self._has_new_names else ():
            for group, table, entries in (
                ("frames", self.frame_names, [frame]),
                ("roles", self.role_names, frame.roles),
                ("units", self.unit_names, frame.units),
            ):
                for name in (entry.name for entry in entries):
                    if table[name] != name:
                        original = "" if name == PLACEHOLDER else name
                        note.setdefault(group, {})[table[name]] = original
        return note

    def report(self) -> list[str]:
        lines = [f"{what} ({number:,})" for what, number in self.losses.items() if number]
        lines += self._renumberings
        for group, originals in self.originals(self.frames).items():
            if changes := [f"{old!r} to {new!r}" for new, old in originals.items() if old]:
                lines.append(
                    f"Renamed {group} to suit the schemas ({len(changes):,}), such as"
                    f" {', '.join(changes[:3])}; an import restores the names"
                )
            if placeholders := [new for new, old in originals.items() if not old]:
                lines.append(f"Filled in {placeholders[0]!r} where the schemas demand {group}")
        return lines

    def numbered(self, what: str, requested: Mapping[Key, object]) -> dict[Key, str]:
        given = {key: str(n) if type(n) is int else n for key, n in requested.items()}
        ids = IdAllocator()
        for wanted in given.values():
            ids.reserve(wanted)
        numbers = {key: ids.claim(wanted) for key, wanted in given.items()}
        self._renumberings += ids.report(what)
        return numbers

    def unit_path(self, key: tuple[str, str]) -> str:
        return f"lu/lu{self.unit_ids[key]}.xml"

    def _sound(self, frame: Frame) -> Frame:
        known = {role.name for role in frame.roles}

        def existing(roles: tuple[str, ...]) -> tuple[str, ...]:
            kept = tuple(role for role in roles if role in known)
            self.losses["Dropped references to roles that a frame lacks"] += len(roles) - len(kept)
            return kept

        roles = tuple(
            replace(role, requires=existing(role.requires), excludes=existing(role.excludes))
            if role.requires or role.excludes
            else role
            for role in frame.roles
        )
        sets = tuple(members for members in map(existing, frame.core_sets) if len(members) > 1)
        dropped = len(frame.core_sets) - len(sets)
        self.losses["Dropped core sets of fewer than two roles"] += dropped
        return replace(
            frame,
            roles=roles or (RoleDefinition(PLACEHOLDER, "Extra-Thematic"),),
            units=tuple(sorted(frame.units, key=lambda unit: unit.name == PLACEHOLDER)),
            core_sets=sets,
        )

    def _sound_relations(self, relations: Iterable[FrameRelation]) -> list[FrameRelation]:
        sound = []
        for relation in relations:
            parent, child = relation.parent, relation.child
            if parent == child or parent not in self.frame_ids or child not in self.frame_ids:
                self.losses["Dropped relations that do not join two known frames"] += 1
                continue
            pairs = tuple(
                (upper, lower)
                for upper, lower in relation.roles
                if (parent, upper) in self.role_ids and (child, lower) in self.role_ids
            )
            self.losses["Dropped mappings of unknown roles"] += len(relation.roles) - len(pairs)
            sound.append(replace(relation, roles=pairs))
        return sound


def has_file(unit: LexicalUnit) -> bool:
    return unit.extras.get("status") != WITHDRAWN


def _completed(lexicon: Lexicon) -> list[Frame]:
    if not any(has_file(unit) for frame in lexicon.frames for unit in frame.units):
        # The indexes may not be empty.
        lexicon = lexicon.joined(Lexicon((Frame(PLACEHOLDER, units=(LexicalUnit(PLACEHOLDER),)),)))
    return sorted(lexicon.frames, key=lambda frame: frame.name)


def types_of(extras: Extras) -> list[list[str]]:
    """Return the names and ids of an entry's semantic types."""
    pairs = schema.listed(extras.get("semTypes"), list)
    return [pair for pair in pairs if list(map(type, pair)) == [str, str]]


def _all_types(declared: Iterable[SemanticType], frames: list[Frame]) -> list[SemanticType]:
    """Return the semantic types, also those only referred to, since programs look each up."""
    types = {kind.name: kind for kind in declared}
    for parent in [parent for kind in types.values() for parent in kind.parents]:
        types.setdefault(parent, SemanticType(parent))
    for frame in frames:
        for extras in (frame.extras, *(e.extras for e in frame.roles + frame.units)):
            for name, number in types_of(extras) if "semTypes" in extras else ():
                if name not in types:
                    types[name] = SemanticType(name, source_id=integer(number))
    return list(types.values())


def _or(placeholder: str, legal: Callable[[str], str]) -> Callable[[str], str]:
    return lambda name: placeholder if name == PLACEHOLDER else legal(name)
