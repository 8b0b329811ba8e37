"""Frames, their roles and their lexical units. Definitions are plain text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

from expansion.sentences import Sentence

CoreType = Literal["Core", "Core-Unexpressed", "Peripheral", "Extra-Thematic"]
Extras = Mapping[str, Any]
"""What only FrameNet XML says of an entry, as JSON values. The entry may have changed since."""


@dataclass(frozen=True, slots=True)
class RoleDefinition:
    name: str
    core_type: CoreType = "Core"
    definition: str = ""
    abbreviation: str = ""
    requires: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    source_id: int | None = None  # the id in the release that it came from
    extras: Extras = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class LexicalUnit:
    name: str  # as in FrameNet: "sell.v", "give up.v"
    definition: str = ""
    source_id: int | None = None
    patterns: tuple[str, ...] = ()  # word forms, and patterns such as "took|taken ... off"
    extras: Extras = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class Frame:
    name: str
    definition: str = ""
    roles: tuple[RoleDefinition, ...] = ()
    units: tuple[LexicalUnit, ...] = ()
    core_sets: tuple[tuple[str, ...], ...] = ()
    source_id: int | None = None
    # Annotated, though seldom fully, inside the definitions, which hold their plain text too.
    examples: tuple[Sentence, ...] = field(default=(), compare=False)
    extras: Extras = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class FrameRelation:
    kind: str  # "Inheritance", "Using", ...
    parent: str
    child: str
    roles: tuple[tuple[str, str], ...] = ()  # (parent's role, child's role)
    extras: Extras = field(default_factory=dict, compare=False)


@dataclass(frozen=True, slots=True)
class SemanticType:
    """A semantic type of FrameNet's. Frames, roles and units name theirs in `extras`."""

    name: str
    definition: str = ""
    abbreviation: str = ""
    parents: tuple[str, ...] = ()
    source_id: int | None = None


@dataclass(frozen=True, slots=True)
class Lexicon:
    frames: tuple[Frame, ...] = ()
    relations: tuple[FrameRelation, ...] = ()
    semantic_types: tuple[SemanticType, ...] = ()

    def unit_names(self) -> list[str]:
        return [unit.name for frame in self.frames for unit in frame.units]

    def unit_patterns(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for unit in (unit for frame in self.frames for unit in frame.units if unit.patterns):
            found.setdefault(unit.name, []).extend(unit.patterns)
        return found

    def only(self, names: Iterable[str]) -> "Lexicon":
        """Keep the named frames and the relations among them."""
        kept = set(names)
        return Lexicon(
            tuple(frame for frame in self.frames if frame.name in kept),
            tuple(r for r in self.relations if r.parent in kept and r.child in kept),
            self.semantic_types,
        )

    def without_examples(self) -> "Lexicon":
        return replace(self, frames=tuple(replace(frame, examples=()) for frame in self.frames))

    def outline(self) -> "Lexicon":
        """Keep only names and structure: definitions may quote a text, and extras name authors."""
        frames = (
            Frame(
                frame.name,
                roles=tuple(replace(role, definition="", extras={}) for role in frame.roles),
                units=tuple(LexicalUnit(u.name, source_id=u.source_id) for u in frame.units),
                core_sets=frame.core_sets,
                source_id=frame.source_id,
            )
            for frame in self.frames
        )
        return Lexicon(tuple(frames), tuple(replace(r, extras={}) for r in self.relations))

    def without_units(self) -> "Lexicon":
        return replace(self, frames=tuple(replace(frame, units=()) for frame in self.frames))

    def covering(self, sentences: Iterable[Sentence]) -> "Lexicon":
        """Return this lexicon, plus the frames, roles and units that only the sentences show."""
        usage = Usage()
        for sentence in sentences:
            usage.add(sentence)
        return self.joined(usage.lexicon())

    def joined(self, other: "Lexicon") -> "Lexicon":
        """Return this lexicon, plus what only the other has."""
        if self == Lexicon():
            return other
        frames = {frame.name: frame for frame in self.frames}
        for new in other.frames:
            if (old := frames.setdefault(new.name, new)) is not new:
                roles, units = _united(old.roles, new.roles), _united(old.units, new.units)
                frames[new.name] = replace(old, roles=roles, units=units)
        relations = tuple(dict.fromkeys(self.relations + other.relations))
        types = _united(self.semantic_types, other.semantic_types)
        return Lexicon(tuple(frames.values()), relations, types)


class Usage:
    """The names that annotations use, in the order of their first use."""

    def __init__(self) -> None:
        self._frames: dict[str, tuple[dict[str, None], dict[str, None]]] = {}

    def add(self, sentence: Sentence) -> None:
        for instance in sentence.frames:
            if instance.frame:
                roles, units = self._frames.setdefault(instance.frame, ({}, {}))
                for role in instance.roles:
                    roles[role.name] = None
                if instance.lu:
                    units[instance.lu] = None

    def noting(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            self.add(sentence)
            yield sentence

    def losses(self, lexicon: Lexicon) -> list[str]:
        """Say what is lost in a format that holds no more of a lexicon than these names."""
        counts = {
            "frames' entries, beyond the names that annotations use": len(
                set(lexicon.frames) - set(self.lexicon().frames)
            ),
            "frame relations": len(lexicon.relations),
            "semantic types": len(lexicon.semantic_types),
        }
        return [f"Left out of the lexicon: {what} ({n:,})" for what, n in counts.items() if n]

    def lexicon(self) -> Lexicon:
        return Lexicon(
            tuple(
                Frame(
                    name,
                    roles=tuple(map(RoleDefinition, roles)),
                    units=tuple(map(LexicalUnit, units)),
                )
                for name, (roles, units) in self._frames.items()
            )
        )


Named = TypeVar("Named", RoleDefinition, LexicalUnit, SemanticType)


def _united(first: tuple[Named, ...], second: tuple[Named, ...]) -> tuple[Named, ...]:
    known = {entry.name for entry in first}
    return first + tuple(entry for entry in second if entry.name not in known)
