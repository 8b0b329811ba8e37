"""Whether a core role that a sentence lacks is understood: as definite, indefinite, or by rule."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from expansion.labeling.candidates import Candidate, Example
from expansion.labeling.inventory import Inventory
from expansion.learning.keys import bags
from expansion.learning.scorer import Dataset, Schedule, Scorer, choice_loss, softmax
from expansion.sentences import NullType

KINDS: tuple[NullType | None, ...] = (None, "DNI", "INI", "CNI")
_SCHEDULE = Schedule(width=32, epochs=5, batch=64)
_LIKELY = 0.5


class Gap(NamedTuple):
    candidate: Candidate
    frame: str
    role: str
    filled: Collection[str]
    is_null: bool = False  # somebody said so, and left open in which way


def gaps(
    candidate: Candidate, frame: str, filled: Collection[str], inventory: Inventory
) -> list[Gap]:
    core = (name for name, kind in inventory.roles[frame].items() if kind.startswith("Core"))
    return [Gap(candidate, frame, name, filled) for name in core if name not in filled]


@dataclass(frozen=True)
class NullModel:
    scorer: Scorer | None
    sees_gaps: bool = True  # not after a corpus without overt roles, where every role seems to lack

    @classmethod
    def fit(cls, examples: Sequence[Example], inventory: Inventory) -> "NullModel":
        """Learn from the corpora that mark null roles, since the others say nothing about them."""
        marking = {
            example.candidate.corpus
            for example in examples
            if any(role.null in KINDS[1:] for role in example.instance.roles)
        }
        found, kinds = [], []
        for example in examples:
            if example.candidate.corpus in marking and not example.is_partial:
                nulls = {role.name: role.null for role in example.instance.roles}
                filled = {role.name for role in example.instance.overt_roles}
                for gap in gaps(example.candidate, example.frame, filled, inventory):
                    if nulls.get(gap.role) in KINDS:
                        found.append(gap)
                        kinds += [kind == nulls.get(gap.role) for kind in KINDS]
        if not found:
            return cls(None)
        dataset = _dataset(found, inventory)
        scorer = Scorer.fit(dataset, choice_loss(dataset, np.array(kinds)), _SCHEDULE)
        return cls(scorer, any(example.instance.overt_roles for example in examples))

    def kinds(self, found: Sequence[Gap], inventory: Inventory) -> list[NullType | None]:
        if not self.scorer or not found:
            return [None] * len(found)
        scores = self.scorer.scores(_dataset(found, inventory))
        shares = softmax(scores, np.full(len(found), len(KINDS))).reshape(len(found), -1)[:, 1:]
        return [
            KINDS[1 + row.argmax()] if gap.is_null or row.max() >= _LIKELY else None
            for gap, row in zip(found, shares, strict=True)
        ]


def _dataset(found: Sequence[Gap], inventory: Inventory) -> Dataset:
    features = bags([_features(gap, inventory) for gap in found])
    dense = np.zeros((len(found), 0), np.int8)
    labels = [KINDS] * len(found)
    return Dataset.of_labels(dense, features, [1] * len(found), labels, lambda k: [str(k)])


def _features(gap: Gap, inventory: Inventory) -> list[str]:
    candidate, frame, role, filled, _ = gap
    graph, node = candidate.text.graph, candidate.target.node
    sets = [members for members in inventory.core_sets.get(frame, []) if role in members]
    is_met = any(other in filled for members in sets for other in members) if sets else None
    syntax = f"{candidate.voice} {candidate.valence} {graph.relations[node]}"
    shared = inventory.role_features(frame, role)
    return [
        *shared,
        f"{candidate.corpus}:",
        f"{candidate.corpus}:{frame}.{role}",
        f"set={is_met}",
        f"set={is_met} {frame}.{role}",
        f"unit={candidate.unit} {role}",
        f"syntax={syntax}",
        f"syntax={syntax} {shared[-1]}",
        f"voice={candidate.voice} {role}",
        f"valence={candidate.valence} {frame}.{role}",
        f"pos={graph.tokens[node].pos} {frame}.{role}",
        f"filled={min(len(filled), 3)}",
        *(f"beside={other} {role}" for other in sorted(filled)[:4]),
    ]
