"""The lexicon as the labeler needs it: which frames a unit evokes, and what roles share."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from expansion.lexicon import Lexicon
from expansion.syntax.units import UnitIndex, unit_key

_GENERATIONS = 3
_MAX_RELATIVES = 8


@dataclass(frozen=True)
class Inventory:
    unit_frames: dict[str, list[str]]  # one spelling of each unit, and its frames
    roles: dict[str, dict[str, str]]  # each frame's roles and their core types
    core_sets: dict[str, list[list[str]]]
    parents: dict[str, list[str]]  # of a frame, and of a role as "Frame.Role", by any relation
    patterns: dict[str, list[str]] = field(default_factory=dict)  # of the units that have some

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Inventory":
        parents: dict[str, list[str]] = defaultdict(list)
        for relation in sorted(lexicon.relations, key=lambda r: r.kind != "Inheritance"):
            parents[relation.child].append(relation.parent)
            for above, below in relation.roles:
                parents[f"{relation.child}.{below}"].append(f"{relation.parent}.{above}")
        return cls(
            unit_frames(lexicon),
            {f.name: {role.name: role.core_type for role in f.roles} for f in lexicon.frames},
            {f.name: [list(s) for s in f.core_sets] for f in lexicon.frames if f.core_sets},
            dict(parents),
            lexicon.unit_patterns(),
        )

    def index(self, language: str) -> UnitIndex:
        return UnitIndex(self.unit_frames, language, self.patterns)

    def frames_of(self, unit: str) -> list[str]:
        return self._by_key.get(str(unit_key(unit)), [])

    def units_of(self, frame: str) -> list[str]:
        """List a frame's units in the spelling of `Candidate.unit`."""
        return self._by_frame.get(frame, [])

    @cached_property
    def _by_frame(self) -> dict[str, list[str]]:
        units = defaultdict(list)
        for unit, frames in self._by_key.items():
            for frame in frames:
                units[frame].append(unit)
        return dict(units)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        return {str(unit_key(name)): frames for name, frames in self.unit_frames.items()}

    def lineage(self, name: str) -> list[str]:
        """List a frame or "Frame.Role", and its nearest ancestors."""
        found = generation = [name]
        for _ in range(_GENERATIONS):
            generation = [p for child in generation for p in self.parents.get(child, [])]
            found = found + generation
        return list(dict.fromkeys(found))[:_MAX_RELATIVES]

    def role_features(self, frame: str, role: str) -> list[str]:
        lineage = self.lineage(f"{frame}.{role}")
        core_type = self.roles[frame][role]
        rank = list(self.roles[frame]).index(role) if core_type == "Core" else -1
        return [
            *lineage,
            *{f"kin={name.rpartition('.')[2]}": None for name in lineage},
            *(f"part={part}" for part in role.lower().split("_")),
            f"name={role}",
            f"name={role}/{core_type}",
            f"type={core_type}",
            f"rank={min(rank, 3)}",
        ]


def unit_frames(lexicon: Lexicon) -> dict[str, list[str]]:
    """Map one spelling of each unit to the sorted frames of all its spellings."""
    found: dict[object, tuple[str, list[str]]] = {}
    for frame in sorted(lexicon.frames, key=lambda frame: frame.name):
        for unit in frame.units:
            frames = found.setdefault(unit_key(unit.name), (unit.name, []))[1]
            if frame.name not in frames:
                frames.append(frame.name)
    return dict(found.values())
