"""One network for every choice that the labeler makes: how well does a label suit an example?

An example is a dense vector and a bag of features. A label is a bag of features too, which is
how a role learns from its namesakes and ancestors in other frames.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.compiled import kernel
from expansion.encoding.words import STANDARD_STEPS

# The shares that are dropped in training. Dropping a label's own features trains its shared ones.
_DROPPED_INPUTS, _DROPPED_FEATURES, _DROPPED_UNITS, _DROPPED_LABEL_FEATURES = 0.2, 0.2, 0.25, 0.3
_DENSE_RATE, _FEATURE_RATE, _LABEL_RATE = 0.0005, 0.5, 0.1
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]


class Batch(NamedTuple):
    dense: NDArray[np.int8]  # (examples, inputs)
    bags: Ints  # (examples, features)
    label_bags: Ints  # (labels, features)
    rows: Ints  # (pairs,): the example of each pair that is to be scored
    columns: Ints  # (pairs,): its label


@dataclass(frozen=True)
class Network:
    dense: Floats  # (inputs, width)
    features: Floats  # (features, at most width)
    bias: Floats
    labels: Floats  # (label features, width)

    @classmethod
    def untrained(
        cls,
        inputs: int,
        features: tuple[int, int],
        labels: int,
        width: int,
        random: np.random.Generator,
    ) -> "Network":
        def noise(rows: int, columns: int, deviation: float) -> Floats:
            return random.standard_normal((rows, columns), np.float32) * np.float32(deviation)

        return cls(
            noise(inputs, width, 0.3 / np.sqrt(max(inputs, 1))),
            np.zeros(features, np.float32),
            np.full(width, 0.1, np.float32),
            noise(labels, width, 0.02),
        )

    def scores(self, batch: Batch) -> Floats:
        inputs = batch.dense.astype(np.float32) * np.float32(1 / STANDARD_STEPS)
        return self.products(self.hidden(inputs, batch.bags), batch)[0]

    def hidden(self, inputs: Floats, bags: Ints) -> Floats:
        hidden = inputs @ self.dense + self.bias
        add_bags(self.features, bags, hidden)
        return np.maximum(hidden, 0, out=hidden)

    def products(self, hidden: Floats, batch: Batch) -> tuple[Floats, Floats]:
        """Return each pair's score, and each label's vector."""
        labels = np.zeros((len(batch.label_bags), hidden.shape[1]), np.float32)
        add_bags(self.labels, batch.label_bags, labels)
        scores = np.empty(len(batch.rows), np.float32)
        pair_products(hidden, labels, batch.rows, batch.columns, scores)
        return scores, labels


class Trainer:
    """An optimiser that applies dropout to every input and to the hidden layer."""

    def __init__(self, network: Network, random: np.random.Generator, dense_scale: float) -> None:
        self.network, self.random, self._dense_rate = network, random, _DENSE_RATE * dense_scale
        self._moments = [
            (np.zeros(w.size, np.float32), np.zeros(w.size, np.float32))
            for w in (network.dense, network.bias)
        ]
        self._feature_squares = np.full(len(network.features), 1.0, np.float32)
        self._label_squares = np.full(len(network.labels), 10.0, np.float32)
        self._masks: dict[tuple[float, float], Floats] = {}

    def step(
        self, batch: Batch, gradients_of: Callable[[Floats], Floats], rate_scale: float
    ) -> None:
        """Take one step. `gradients_of` turns the pairs' scores into the loss's gradients."""
        network = self.network
        inputs = batch.dense * self._mask(batch.dense.shape, _DROPPED_INPUTS, 1 / STANDARD_STEPS)
        bags = self._thinned(batch.bags, _DROPPED_FEATURES)
        batch = batch._replace(label_bags=self._thinned(batch.label_bags, _DROPPED_LABEL_FEATURES))
        kept = self._mask((len(inputs), len(network.bias)), _DROPPED_UNITS, 1)
        hidden = network.hidden(inputs, bags) * kept
        scores, labels = network.products(hidden, batch)
        gradients = gradients_of(scores)

        to_hidden, to_labels = np.zeros_like(hidden), np.zeros_like(labels)
        add_scaled(labels, batch.columns, gradients, batch.rows, to_hidden)
        add_scaled(hidden, batch.rows, gradients, batch.columns, to_labels)
        to_hidden *= kept * (hidden > 0)
        update_bags(
            network.labels,
            self._label_squares,
            batch.label_bags,
            to_labels,
            _LABEL_RATE * rate_scale,
        )
        update_bags(
            network.features, self._feature_squares, bags, to_hidden, _FEATURE_RATE * rate_scale
        )
        dense = (network.dense, inputs.T @ to_hidden), (network.bias, to_hidden.sum(axis=0))
        for (weights, gradient), moments in zip(dense, self._moments, strict=True):
            adam(weights.reshape(-1), gradient.reshape(-1), *moments, self._dense_rate * rate_scale)

    def _thinned(self, bags: Ints, dropped: float) -> Ints:
        """Drop features at random, except from a bag of one, which is all that its owner has."""
        is_kept = self._mask(bags.shape, dropped, 1) if bags.shape[1] > 1 else True
        return np.where(is_kept, bags, np.int32(-1))

    def _mask(self, shape: tuple[int, ...], dropped: float, scale: float) -> Floats:
        """Take a random stretch of one long mask: drawing a new one costs as much as the step."""
        size = int(np.prod(shape))
        mask = self._masks.get((dropped, scale))
        if mask is None or len(mask) < size + 4096:
            kept = self.random.random(2 * size + 4096, np.float32) >= dropped
            mask = self._masks[dropped, scale] = kept * np.float32(scale / (1 - dropped))
        start = self.random.integers(len(mask) - size)
        return mask[start : start + size].reshape(shape)


@kernel
def add_bags(table: Floats, bags: Ints, out: Floats) -> None:
    """Add to each row of `out` the table's rows that its bag names; -1 names none."""
    for row in range(len(bags)):
        for entry in bags[row]:
            if entry >= 0:
                for unit in range(table.shape[1]):
                    out[row, unit] += table[entry, unit]


@kernel
def update_bags(table: Floats, squares: Floats, bags: Ints, gradients: Floats, rate: float) -> None:
    """Apply AdaGrad with one sum of squares a row, so that a rare feature takes large steps."""
    width = table.shape[1]
    for row in range(len(bags)):
        square = np.float32(0)
        for unit in range(width):
            square += gradients[row, unit] * gradients[row, unit]
        if square < 1e-8:
            continue
        for entry in bags[row]:
            if entry >= 0:
                squares[entry] += square
                step = np.float32(rate / np.sqrt(squares[entry]))
                for unit in range(width):
                    table[entry, unit] -= step * gradients[row, unit]


@kernel
def pair_products(hidden: Floats, labels: Floats, rows: Ints, columns: Ints, out: Floats) -> None:
    for pair in range(len(rows)):
        total = np.float32(0)
        for unit in range(hidden.shape[1]):
            total += hidden[rows[pair], unit] * labels[columns[pair], unit]
        out[pair] = total


@kernel
def add_scaled(source: Floats, sources: Ints, factors: Floats, goals: Ints, out: Floats) -> None:
    for pair in range(len(sources)):
        if abs(factors[pair]) > 1e-5:
            for unit in range(source.shape[1]):
                out[goals[pair], unit] += factors[pair] * source[sources[pair], unit]


@kernel
def adam(weights: Floats, gradients: Floats, mean: Floats, square: Floats, rate: float) -> None:
    """Apply Adam to flat arrays. The caller's warm-up stands in for the bias correction."""
    step = np.float32(rate)
    for at in range(len(weights)):
        # The tiny terms keep an idle weight's moments from becoming denormal, which is slow.
        mean[at] += np.float32(0.1) * (gradients[at] - mean[at]) + np.float32(1e-20)
        square[at] += np.float32(0.02) * (gradients[at] * gradients[at] - square[at]) + np.float32(
            1e-8
        )
        weights[at] -= step * mean[at] / np.sqrt(square[at])
