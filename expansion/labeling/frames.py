"""Choose among the frames that the lexicon lists for a unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.labeling.candidates import Candidate, Example
from expansion.labeling.folds import Ensemble, held_out_by
from expansion.labeling.inventory import Inventory
from expansion.labeling.memory import Memory, dense_inputs, target_features
from expansion.learning.evidence import Evidence, Weights, refit, rows_of, weigh
from expansion.learning.keys import bags
from expansion.learning.network import Floats
from expansion.learning.scorer import Dataset, Indices, Schedule, choice_loss, softmax, starts_of
from expansion.progress import Progress

_SCHEDULE = Schedule(width=96, epochs=6, batch=32, feature_width=48)
_MEMBERS = 4
_DECOYS = 8  # so that a unit with one frame still shows what that frame looks like
_L2 = 30


class Choice(NamedTuple):
    frame: str
    probability: float


@dataclass(frozen=True)
class FrameModel:
    ensemble: Ensemble
    weights: Weights

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        memory: Memory,
        inventory: Inventory,
        weights: Weights,
        progress: Progress,
    ) -> tuple["FrameModel", list[Choice]]:
        """Return the model, and what it chooses for each example without having seen it."""
        candidates = [example.candidate for example in examples]
        listed = [inventory.frames_of(each.unit) for each in candidates]
        random, seen = np.random.default_rng(0), list(memory.rows_of_frame)
        decoys = random.integers(len(seen), size=(len(candidates), _DECOYS)).tolist()
        rivals = [
            list(dict.fromkeys([*frames, *(seen[n] for n in some)]))
            for frames, some in zip(listed, decoys, strict=True)
        ]
        inputs = _inputs(candidates)
        training = _dataset(inputs, rivals, inventory)
        held_out = held_out_by(examples, _MEMBERS, _MEMBERS)
        ensemble = Ensemble.fit(
            training,
            choice_loss(training, _is_right(examples, rivals)),
            _SCHEDULE,
            lambda member: np.flatnonzero(held_out != member),
            _MEMBERS,
            progress,
            "Learning frames",
        )
        scores = ensemble.scores(_dataset(inputs, listed, inventory), held_out)
        evidence = _evidence(candidates, listed, scores, memory, inventory, range(len(candidates)))
        sizes = np.array([len(frames) for frames in listed])
        is_telling = (held_out >= 0) & (sizes > 1) & (memory.is_own | ~memory.is_own.any())
        rows = np.repeat(is_telling, sizes)
        weights = refit(
            weights,
            rows_of(evidence, rows),
            _is_right(examples, listed)[rows],
            l2=_L2,
            sizes=sizes[is_telling],
        )
        return cls(ensemble, weights), best_choices(listed, weigh(weights, evidence))

    def evidence(
        self,
        candidates: Sequence[Candidate],
        choices: Sequence[Sequence[str]],
        memory: Memory,
        inventory: Inventory,
    ) -> Evidence:
        scores = self.ensemble.scores(_dataset(_inputs(candidates), choices, inventory))
        return _evidence(candidates, choices, scores, memory, inventory)


def best_choices(choices: Sequence[Sequence[str]], logits: Floats) -> list[Choice]:
    sizes = np.array([len(frames) for frames in choices], np.int64)
    shares = softmax(logits, sizes).tolist()
    return [
        max(map(Choice, frames, shares[start : start + len(frames)]), key=lambda c: c.probability)
        for frames, start in zip(choices, starts_of(sizes).tolist(), strict=False)
    ]


def _inputs(candidates: Sequence[Candidate]) -> Dataset:
    features = bags([target_features(each) for each in candidates])
    return Dataset.unlabelled(features, [1] * len(candidates), dense_inputs(candidates))


def _dataset(inputs: Dataset, choices: Sequence[Sequence[str]], inventory: Inventory) -> Dataset:
    def features_of(frame: str) -> list[str]:
        return [f"own={frame}", *inventory.lineage(frame)]

    sizes: Indices = np.ones(len(choices), np.int64)
    return Dataset.of_labels(inputs.dense, inputs.features, sizes, choices, features_of)


def _is_right(examples: Sequence[Example], choices: Sequence[Sequence[str]]) -> NDArray[np.bool_]:
    pairs = zip(examples, choices, strict=True)
    return np.array([frame == example.frame for example, frames in pairs for frame in frames])


def _evidence(
    candidates: Sequence[Candidate],
    choices: Sequence[Sequence[str]],
    scores: Floats,
    memory: Memory,
    inventory: Inventory,
    selves: Sequence[int] | None = None,
) -> Evidence:
    sizes = np.array([len(frames) for frames in choices])
    pairs = [
        (s.unit, frame) for s, frames in zip(candidates, choices, strict=True) for frame in frames
    ]
    shares = {pair: _usual_share(*pair, memory, inventory) for pair in dict.fromkeys(pairs)}
    return {
        **memory.evidence(candidates, choices, selves),
        "network": np.log(softmax(scores, sizes) + 1e-4),
        "units listed": np.log1p([len(inventory.units_of(frame)) for _, frame in pairs]),
        "usual": np.array([shares[pair] for pair in pairs]),
    }


def _usual_share(unit: str, frame: str, memory: Memory, inventory: Inventory) -> float:
    """Return how often the frame's other units evoke it, as a log: some senses are rare for all."""
    shares = [
        memory.counts[other, frame] / memory.unit_counts[other]
        for other in inventory.units_of(frame)
        if other != unit and memory.unit_counts[other]
    ]
    return float(np.log((sum(shares) + 0.3) / (len(shares) + 1)))
