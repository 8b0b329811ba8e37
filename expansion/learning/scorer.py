"""A network's inputs, and a trained network with the features that it knows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from expansion.learning.keys import Keys, Vocabulary, bags
from expansion.learning.network import Batch, Floats, Ints, Network, Trainer

Indices = NDArray[np.int64]
Real = TypeVar("Real", bound=np.floating)
Label = TypeVar("Label", bound=Hashable)
_ROWS_AT_ONCE = 4096
_NEGLIGIBLE = 0.07  # the length of a feature's weights; half of them stay below it
_PLENTY = 1000  # items, from which on a feature must occur twice to get weights


def starts_of(sizes: Sequence[int] | Indices) -> Indices:
    return np.concatenate(([0], np.cumsum(sizes))).astype(np.int64)


def stretches(starts: Indices, chosen: Indices) -> Indices:
    """Return all the places from `starts[n]` up to `starts[n + 1]`, for each chosen n."""
    sizes = starts[chosen + 1] - starts[chosen]
    return np.repeat(starts[chosen] - starts_of(sizes)[:-1], sizes) + np.arange(sizes.sum())


@dataclass(frozen=True)
class Dataset:
    """Each item has some rows and some labels, and wants a score for every pair.

    Scores come flat: by item, then row, then label.
    """

    dense: NDArray[np.int8]  # (rows, inputs)
    features: Keys  # (rows, features)
    row_starts: Indices  # (items + 1,)
    label_features: Keys  # (labels, features)
    labels: Indices  # each item's, end to end
    label_starts: Indices  # (items + 1,)

    @classmethod
    def unlabelled(
        cls, features: Keys, sizes: Sequence[int] | Indices, dense: NDArray[np.int8] | None = None
    ) -> "Dataset":
        """Make a dataset that wants one score for each row."""
        dense = np.zeros((len(features), 0), np.int8) if dense is None else dense
        count = len(sizes)
        only = np.ones((1, 1), np.int64), np.zeros(count, np.int64), np.arange(count + 1)
        return cls(dense, features, starts_of(sizes), *only)

    @classmethod
    def of_labels(
        cls,
        dense: NDArray[np.int8],
        features: Keys,
        sizes: Sequence[int] | Indices,
        labels: Sequence[Sequence[Label]],
        features_of: Callable[[Label], list[str]],
    ) -> "Dataset":
        known: dict[Label, int] = {}
        asked = [known.setdefault(label, len(known)) for some in labels for label in some]
        return cls(
            dense,
            features,
            starts_of(sizes),
            bags([features_of(label) for label in known]),
            np.array(asked, np.int64),
            starts_of([len(some) for some in labels]),
        )

    def __len__(self) -> int:
        return len(self.row_starts) - 1

    @cached_property
    def pair_starts(self) -> Indices:
        return starts_of(np.diff(self.row_starts) * np.diff(self.label_starts))


class Schedule(NamedTuple):
    width: int
    epochs: float
    batch: int  # items a step
    min_steps: int = 60  # a handful of seeds needs many epochs
    feature_width: int = 96
    # With as many items, dense inputs count half. A few rows differ in every dimension,
    # so that the network would learn them by heart instead of learning their features.
    halfway: int = 50


Loss = Callable[[Indices, Floats], Floats]
"""Given some items and their scores, the gradient of the loss for each score."""


@dataclass(frozen=True)
class Scorer:
    network: Network
    features: Vocabulary
    label_features: Vocabulary

    def __post_init__(self) -> None:
        """The kernels check no bounds, and a model file may come from anywhere."""
        network = self.network
        (width,) = network.bias.shape
        if (
            network.dense.shape[1:] != (width,)
            or network.labels.shape != (len(self.label_features), width)
            or len(network.features) != len(self.features)
            or network.features.shape[1:] > (width,)
        ):
            raise ValueError("the network's parts do not fit together")

    @classmethod
    def fit(
        cls,
        dataset: Dataset,
        loss: Loss,
        schedule: Schedule,
        *,
        among: Indices | None = None,
        seed: int = 0,
        tick: Callable[[float], None] = lambda share: None,
    ) -> "Scorer":
        """Learn from the items `among`; one that is named twice counts twice."""
        among = np.arange(len(dataset)) if among is None else among
        random = np.random.default_rng(seed)
        seen = dataset.features[stretches(dataset.row_starts, np.unique(among))]
        asked = np.unique(dataset.labels[stretches(dataset.label_starts, among)])
        features = Vocabulary.of(seen, 1 if len(among) < _PLENTY else 2)
        labels = Vocabulary.of(dataset.label_features[asked])
        shape = (len(features), min(schedule.feature_width, schedule.width))
        trust = len(among) / (len(among) + schedule.halfway)
        network = Network.untrained(
            dataset.dense.shape[1], shape, len(labels), schedule.width, random
        )
        network.dense[:] *= trust
        scorer, trainer = cls(network, features, labels), Trainer(network, random, trust)
        batch_of = scorer._batches(dataset)
        size = min(schedule.batch, len(among))
        steps = max(schedule.min_steps, round(schedule.epochs * len(among) / size)) if size else 0
        waiting = among[:0]
        for step in range(steps):
            if len(waiting) < size:
                waiting = np.concatenate((waiting, random.permutation(among)))
            chosen, waiting = waiting[:size], waiting[size:]
            rate_scale = min((step + 1) / 20, 1.0, 1.5 * (1 - step / steps))
            trainer.step(batch_of(chosen), lambda scores: loss(chosen, scores), rate_scale)  # noqa: B023
            if step % 20 == 0:
                tick(step / steps)
        matters = np.linalg.norm(network.features, axis=1) > _NEGLIGIBLE
        network = replace(network, features=network.features[matters])
        return cls(network, Vocabulary(features.known[matters]), labels)

    def scores(self, dataset: Dataset) -> Floats:
        batch_of = self._batches(dataset)
        cuts = np.flatnonzero(np.diff(dataset.row_starts[:-1] // _ROWS_AT_ONCE)) + 1
        parts = np.split(np.arange(len(dataset)), cuts)
        return np.concatenate([self.network.scores(batch_of(part)) for part in parts])

    def _batches(self, dataset: Dataset) -> Callable[[Indices], Batch]:
        known = self.features.numbers(dataset.features)
        label_bags = self.label_features.numbers(dataset.label_features)
        sizes, labels = np.diff(dataset.row_starts), np.diff(dataset.label_starts)

        def batch_of(chosen: Indices) -> Batch:
            rows = stretches(dataset.row_starts, chosen)
            asked = dataset.labels[stretches(dataset.label_starts, chosen)]
            used, columns = np.unique(asked, return_inverse=True)
            owners = np.repeat(np.arange(len(chosen)), sizes[chosen])
            pair_rows: Ints = np.repeat(
                np.arange(len(rows), dtype=np.int32), labels[chosen][owners]
            )
            pair_columns = columns[stretches(starts_of(labels[chosen]), owners)].astype(np.int32)
            return Batch(
                dataset.dense[rows], known[rows], label_bags[used], pair_rows, pair_columns
            )

        return batch_of


def softmax(scores: NDArray[Real], sizes: Indices) -> NDArray[Real]:
    """Apply the softmax within each stretch of scores, none of which is empty."""
    if not len(sizes):
        return scores
    starts = starts_of(sizes)[:-1]
    weights = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
    shares: NDArray[Real] = weights / np.repeat(np.add.reduceat(weights, starts), sizes)
    return shares


def sigmoid(scores: NDArray[Real]) -> NDArray[Real]:
    shares: NDArray[Real] = (1 + np.tanh(scores / 2)) / 2
    return shares


def choice_loss(dataset: Dataset, is_right: NDArray[np.bool_]) -> Loss:
    """Return the cross-entropy loss for items that have one right pair each."""
    starts = dataset.pair_starts
    sizes = np.diff(starts)
    return lambda chosen, s: softmax(s, sizes[chosen]) - is_right[stretches(starts, chosen)]


def yes_or_no_loss(
    dataset: Dataset, is_right: NDArray[np.bool_], offsets: Floats | None = None
) -> Loss:
    """Return the logistic loss. The network learns what must be added to the `offsets`."""

    def loss(chosen: Indices, scores: Floats) -> Floats:
        pairs = stretches(dataset.pair_starts, chosen)
        return sigmoid(scores if offsets is None else scores + offsets[pairs]) - is_right[pairs]

    return loss
