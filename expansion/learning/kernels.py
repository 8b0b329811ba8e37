"""The network's loops that are no matrix products."""

import numpy as np
from numpy.typing import NDArray

from expansion.compiled import kernel

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]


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
    """AdaGrad with one sum of squares a row, so that a rare feature takes large steps."""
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
    """On flat arrays. The caller's warm-up stands in for the bias correction."""
    step = np.float32(rate)
    for at in range(len(weights)):
        # The tiny terms keep an idle weight's moments from becoming denormal, which is slow.
        mean[at] += np.float32(0.1) * (gradients[at] - mean[at]) + np.float32(1e-20)
        square[at] += np.float32(0.02) * (gradients[at] * gradients[at] - square[at]) + np.float32(
            1e-8
        )
        weights[at] -= step * mean[at] / np.sqrt(square[at])
