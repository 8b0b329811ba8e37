"""The probabilities of whole annotations: a semi-Markov random field over a target's spans.

An annotation gives roles to spans that do not overlap. Its score is the sum of its pairs' scores,
plus a span's `repeat` score where it takes a role that an earlier span has. That is low for a
second Agent and high for the pronoun in "the man who". The state remembers only the roles with
the highest scores, since the others hardly ever come twice.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.compiled import kernel
from expansion.learning.network import Floats, Ints
from expansion.learning.scorer import Indices

_REMEMBERED = 5
_LIMIT = 25  # on scores, so that no product overflows

Doubles = NDArray[np.float64]


class Lattice(NamedTuple):
    """A target's scores are a row for each span: one for each role, and last its `repeat`."""

    span_starts: Indices  # (items + 1,)
    score_starts: Indices  # (items + 1,)
    first: Ints  # (spans,), ascending within an item
    last: Ints


class Limits(NamedTuple):
    """The constraints that say which annotations count."""

    allowed: NDArray[np.bool_]  # like the scores
    required: NDArray[np.bool_]  # (spans,): those that must have a role


def marginals(
    lattice: Lattice, scores: Floats, limits: Limits | None = None
) -> tuple[Floats, Doubles]:
    """Return each pair's probability, and the log of each target's partition function."""
    limits = limits or Limits(np.ones(len(scores), bool), np.zeros(len(lattice.first), bool))
    weights = np.exp(np.clip(scores, -_LIMIT, _LIMIT), dtype=np.float64)
    out, totals = np.zeros_like(scores), np.empty(len(lattice.span_starts) - 1)
    paths = np.empty((2, np.diff(lattice.span_starts).max(initial=0) + 1, 1 << _REMEMBERED))
    bits = np.empty(np.diff(lattice.score_starts).max(initial=0), np.int32)
    _forward_backward(lattice, weights, limits, paths[0], paths[1], bits, out, totals)
    return out, np.log(totals)


@kernel
def _forward_backward(
    lattice: Lattice,
    weights: Doubles,
    limits: Limits,
    forward: Doubles,
    backward: Doubles,
    bits: Ints,
    out: Floats,
    totals: Doubles,
) -> None:
    """Row n of `forward` holds the ways to decide the spans before n, and leave n free."""
    states = 1 << _REMEMBERED
    for item in range(len(totals)):
        low, start = lattice.span_starts[item], lattice.score_starts[item]
        count = lattice.span_starts[item + 1] - low
        width = (lattice.score_starts[item + 1] - start) // max(count, 1)
        _remember_best(weights[start:], count, width, bits)
        forward[: count + 1], backward[: count + 1] = 0, 0
        forward[0, 0], backward[count] = 1, 1
        for step in range(2 * count):
            is_forward = step < count
            span = step if is_forward else 2 * count - 1 - step
            row, following = start + span * width, span + 1
            while following < count and lattice.first[low + following] <= lattice.last[low + span]:
                following += 1
            repeat, total = weights[row + width - 1], forward[count].sum()
            for state in range(states):
                before = forward[span, state]
                if before == 0:
                    continue
                if not limits.required[low + span]:
                    if is_forward:
                        forward[span + 1, state] += before
                    else:
                        backward[span, state] += backward[span + 1, state]
                for role in range(width - 1):
                    if not limits.allowed[row + role]:
                        continue
                    weight = weights[row + role] * (repeat if state & bits[role] else 1.0)
                    if is_forward:
                        forward[following, state | bits[role]] += before * weight
                        continue
                    after = weight * backward[following, state | bits[role]]
                    backward[span, state] += after
                    out[row + role] += before * after / total
                    if state & bits[role]:
                        out[row + width - 1] += before * after / total
        totals[item] = forward[count].sum()


@kernel
def _remember_best(weights: Doubles, count: int, width: int, bits: Ints) -> None:
    bits[:width] = 0
    for bit in range(min(_REMEMBERED, width - 1)):
        best, highest = 0, -1.0
        for span in range(count):
            for role in range(width - 1):
                if not bits[role] and weights[span * width + role] > highest:
                    best, highest = role, weights[span * width + role]
        bits[best] = 1 << bit
