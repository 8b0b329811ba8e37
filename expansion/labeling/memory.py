"""How a target is described to the networks, and the training targets that it is compared with."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from expansion.encoding.words import rounded
from expansion.labeling.candidates import Candidate, Example
from expansion.learning.keys import Keys, keys
from expansion.learning.network import Floats

_CONTENT = frozenset({"NOUN", "PROPN", "PRON", "VERB", "ADJ", "NUM", "ADP", "ADV", "X"})
_NEIGHBOURS = 3
_RARE = 0.3  # the count that stands for "never seen"
_PAIRS_AT_ONCE = 2_000_000
VIEWS = ("target", "context")
_MAX_DEPENDENTS = 6


def views(candidates: Sequence[Candidate]) -> NDArray[np.int8]:
    """Return each target's vector and its context's, in shape (candidates, VIEWS, dimensions)."""
    found = []
    for candidate in candidates:
        graph, node, vectors = candidate.text.graph, candidate.target.node, candidate.text.vectors
        near = [graph.heads[node], *graph.children[node]]
        near += [word for child in graph.children[node] for word in graph.companions(child)]
        near = [n for n in near if graph.tokens[n].pos in _CONTENT and n not in candidate.nodes]
        context = vectors[near].sum(axis=0) / max(len(near), 1) ** 0.6
        found.append((vectors[candidate.nodes].mean(axis=0), context))
    return rounded(np.array(found))


def unit_length(vectors: NDArray[np.number]) -> Floats:
    floats = vectors.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-6)
    return floats


@dataclass(frozen=True)
class Memory:
    frames: list[str]  # of each example, like all that follows
    units: list[str]
    is_own: NDArray[np.bool_]
    vectors: NDArray[np.int8]

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Memory":
        candidates = [example.candidate for example in examples]
        is_own = np.array([not each.corpus for each in candidates])
        return cls(
            [each.frame for each in examples],
            [each.unit for each in candidates],
            is_own,
            views(candidates),
        )

    @cached_property
    def rows_of_frame(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, frame in enumerate(self.frames):
            rows[frame].append(row)
        return dict(rows)

    @cached_property
    def counts(self) -> Counter[tuple[str, str]]:
        return Counter(zip(self.units, self.frames, strict=True))

    @cached_property
    def unit_counts(self) -> Counter[str]:
        return Counter(self.units)

    @cached_property
    def centroids(self) -> Floats:
        """Return each frame's mean target, of shape (frames, dimensions), as in `rows_of_frame`."""
        return unit_length(
            np.array(
                [self._directions[rows, 0].mean(axis=0) for rows in self.rows_of_frame.values()]
            )
        )

    @cached_property
    def _directions(self) -> Floats:
        return unit_length(self.vectors)

    @cached_property
    def _unit_keys(self) -> Keys:
        return keys(self.units)

    def evidence(
        self,
        candidates: Sequence[Candidate],
        choices: Sequence[Sequence[str]],
        selves: Sequence[int] | None = None,
    ) -> dict[str, Floats]:
        """Make a row for each candidate's each frame. `selves` are the examples not to compare."""
        owners = np.repeat(np.arange(len(candidates)), [len(frames) for frames in choices])
        asking = defaultdict(list)
        for row, frame in enumerate(frame for frames in choices for frame in frames):
            asking[frame].append(row)
        directions, units = (unit_length(views(candidates)), keys(each.unit for each in candidates))
        own_rows = np.full(len(candidates), -1) if selves is None else np.array(selves)
        counts = np.zeros((3, len(owners)), np.float32)
        likeness = np.zeros((len(VIEWS), 4, len(owners)), np.float32)
        for frame, rows in asking.items():
            known = np.array(self.rows_of_frame.get(frame, []), np.int64)
            size = _PAIRS_AT_ONCE // max(len(known), 1) + 1
            for at in range(0, len(rows) if len(known) else 0, size):
                some = rows[at : at + size]
                who = owners[some]
                is_kin = units[who, None] == self._unit_keys[known]
                same = is_kin & (own_rows[who, None] != known)
                own = same & self.is_own[known]
                counts[:, some] = own.sum(1), (same & ~own).sum(1), (~is_kin).sum(1)
                for view in range(len(VIEWS)):
                    cosines = directions[who, view] @ self._directions[known, view].T
                    likeness[view][:, some] = (
                        *_nearness(cosines, same),
                        *_nearness(cosines, ~is_kin),
                    )
        names = ("unit nearest", "unit mean", "frame nearest", "frame mean")
        return {
            "unit seen": np.log(counts[0] + _RARE),
            "unit seen elsewhere": np.log(counts[1] + _RARE),
            "unit unseen": (counts[0] + counts[1] == 0).astype(np.float32),
            "frame seen": np.log1p(counts[2]),
            "frame unseen": (counts[2] == 0).astype(np.float32),
            # Ten times the cosine, so that one L2 penalty suits all weights.
            **{
                f"{name} {view}": 10 * likeness[v, n]
                for v, view in enumerate(VIEWS)
                for n, name in enumerate(names)
            },
        }


def _nearness(cosines: Floats, among: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Return the mean over the nearest few, and that over all, or 0 where there is none."""
    count = among.sum(axis=1)
    nearest = np.where(among, cosines, -2)
    if nearest.shape[1] > _NEIGHBOURS:
        nearest = np.partition(nearest, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:]
    return (
        np.where(nearest > -2, nearest, 0).sum(axis=1) / np.clip(count, 1, _NEIGHBOURS),
        (cosines * among).sum(axis=1) / np.maximum(count, 1),
    )


def dense_inputs(candidates: Sequence[Candidate]) -> NDArray[np.int8]:
    return views(candidates).reshape(len(candidates), -1)


def target_features(candidate: Candidate) -> list[str]:
    graph, node, unit = candidate.text.graph, candidate.target.node, candidate.unit
    token, head = graph.tokens[node], graph.heads[node]
    shared = [
        f"tag={token.tag or token.pos} {unit.rpartition('.')[2]}",
        f"valence={candidate.valence}",
        f"relation={graph.relations[node]}",
        f"head={graph.relations[node]} {graph.lemma(head)}",
        f"head_pos={graph.relations[node]} {graph.tokens[head].pos}",
        f"capital={graph.word(node).istitle()} {node == 0}",
    ]
    for side, near in (("before", candidate.nodes[0] - 1), ("after", candidate.nodes[-1] + 1)):
        if 0 <= near < len(graph):
            shared += [f"{side}={graph.lemma(near)}", f"{side}_pos={graph.tokens[near].pos}"]
    dependents = [child for child in graph.children[node] if candidate.text.is_word[child]]
    for child in sorted(dependents, key=lambda child: abs(child - node))[:_MAX_DEPENDENTS]:
        relation = graph.relations[child]
        shared += [f"has={relation}", f"has={relation} {graph.lemma(child)}"]
    own = [unit, f"{candidate.corpus}:", f"{candidate.corpus}:{unit}", f"form={graph.word(node)}"]
    return [*own, *shared, *(f"{unit} {feature}" for feature in shared)]
