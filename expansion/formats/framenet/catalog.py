"""The lexicon as a release needs it: complete, numbered, and with legal names."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

from expansion.formats.framenet import names
from expansion.formats.records import Record
from expansion.lexicon import Frame, FrameRelation, LexicalUnit, Lexicon, RoleDefinition
from expansion.sentences import Instance, Sentence

Key = TypeVar("Key")

# The schemas demand a frame and a unit for each annotation, and a role in each frame.
PLACEHOLDER = "\ud800"  # a lone surrogate, which no reader lets into a name
_LARGEST_ID = 2**31 - 1


def unit_key(instance: Instance) -> tuple[str, str]:
    return instance.frame or PLACEHOLDER, instance.lu or PLACEHOLDER


class Catalog:
    """Frames and relations keep the user's names; the tables give what to write for them."""

    def __init__(self, lexicon: Lexicon, sentences: Sequence[Sentence]) -> None:
        self._losses: Counter[str] = Counter()
        self.uses = Counter(unit_key(i) for sentence in sentences for i in sentence.frames)
        self.frames = [self._sound(frame) for frame in _completed(lexicon, sentences)]
        roles = {(f.name, role.name): role.source_id for f in self.frames for role in f.roles}
        units = {(f.name, unit.name): unit.source_id for f in self.frames for unit in f.units}
        self.frame_ids = self._numbered({frame.name: frame.source_id for frame in self.frames})
        self.role_ids = self._numbered(roles)
        self.unit_ids = self._numbered(units)
        self.frame_names = names.assign(
            self.frame_ids, _or("No_frame", names.frame_name), names.file_key
        )
        self.role_names = names.assign((r for _, r in roles), _or("No_role", names.role_name))
        self.unit_names = names.assign((u for _, u in units), _or("unnamed.x", names.unit_name))
        self.relations = self._sound_relations(lexicon.relations)

    def originals(self, frames: Iterable[Frame]) -> Record:
        """The note that lets a reader undo the changes to the names in these frames."""
        note: Record = {}
        for frame in frames:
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
        lines = [f"{what} ({number:,})" for what, number in self._losses.items() if number]
        for group, originals in self.originals(self.frames).items():
            if changes := [f"{old!r} to {new!r}" for new, old in originals.items() if old]:
                lines.append(
                    f"Renamed {group} to suit the schemas ({len(changes):,}), such as"
                    f" {', '.join(changes[:3])}; an import restores the names"
                )
            if placeholders := [new for new, old in originals.items() if not old]:
                lines.append(f"Filled in {placeholders[0]!r} where the schemas demand {group}")
        return lines

    def _numbered(self, wishes: dict[Key, int | None]) -> dict[Key, int]:
        """Ids from a release are kept where they fit; the others take the smallest free ones."""
        owners: dict[int, Key] = {}
        for key, wish in wishes.items():
            if wish is not None and 0 <= wish <= _LARGEST_ID and wish not in owners:
                owners[wish] = key
            elif wish is not None:
                self._losses["Replaced ids that were too large or not unique"] += 1
        kept = {key: number for number, key in owners.items()}
        free = (number for number in count(1) if number not in owners)
        return {key: kept[key] if key in kept else next(free) for key in wishes}

    def _sound(self, frame: Frame) -> Frame:
        known = {role.name for role in frame.roles}

        def existing(roles: tuple[str, ...]) -> tuple[str, ...]:
            kept = tuple(role for role in roles if role in known)
            self._losses["Dropped references to roles that a frame lacks"] += len(roles) - len(kept)
            return kept

        roles = tuple(
            replace(role, requires=existing(role.requires), excludes=existing(role.excludes))
            for role in frame.roles
        )
        sets = tuple(members for members in map(existing, frame.core_sets) if len(members) > 1)
        self._losses["Dropped core sets of fewer than two roles"] += len(frame.core_sets) - len(
            sets
        )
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
                self._losses["Dropped relations that do not join two known frames"] += 1
                continue
            pairs = tuple(
                (upper, lower)
                for upper, lower in relation.roles
                if (parent, upper) in self.role_ids and (child, lower) in self.role_ids
            )
            self._losses["Dropped mappings of unknown roles"] += len(relation.roles) - len(pairs)
            sound.append(replace(relation, roles=pairs))
        return sound


def _completed(lexicon: Lexicon, sentences: Iterable[Sentence]) -> list[Frame]:
    instances = (Instance((), *unit_key(i), i.roles) for s in sentences for i in s.frames)
    frames = list(lexicon.covering([Sentence("", frames=tuple(instances))]).frames)
    if not any(frame.units for frame in frames):  # the indexes may not be empty
        frames.append(Frame(PLACEHOLDER, units=(LexicalUnit(PLACEHOLDER),)))
    return sorted(frames, key=lambda frame: frame.name)


def _or(placeholder: str, legal: Callable[[str], str]) -> Callable[[str], str]:
    return lambda name: placeholder if name == PLACEHOLDER else legal(name)
