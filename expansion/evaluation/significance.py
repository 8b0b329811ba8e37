"""Whether two systems differ on the same gold by more than chance. Both tests are two-sided."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from expansion.evaluation.scores import Pair

SHUFFLES = 2000


def stratified_shuffling(first: Sequence[Pair], second: Sequence[Pair]) -> float:
    """Return p for role F1 by swapping the answers to each target at random (Noreen 1989)."""
    counts: dict[object, NDArray[np.float64]] = defaultdict(lambda: np.zeros((2, 3)))
    for system, compared in enumerate((first, second)):
        for pair in compared:
            counts[pair.place][system] += pair.role_counts
    table = np.array(list(counts.values())).reshape(-1, 2, 3)
    ours, theirs = table.sum(axis=0)
    swaps = table[:, 1] - table[:, 0]
    swaps = swaps[swaps.any(axis=1)]
    random = np.random.default_rng(0)
    moved = np.array([random.integers(2, size=len(swaps)) @ swaps for _ in range(SHUFFLES)])
    gaps = np.abs(_f1(ours + moved) - _f1(theirs - moved))
    return float((1 + (gaps >= abs(_f1(ours) - _f1(theirs)) - 1e-12).sum()) / (1 + SHUFFLES))


def mcnemar(first: Sequence[Pair], second: Sequence[Pair]) -> float:
    """Return p for frame accuracy by the exact form of McNemar's test."""
    from scipy.stats import binomtest

    ours, theirs = (
        {(pair.place, pair.truth) for pair in compared if pair.has_right_frame}
        for compared in (first, second)
    )
    differing = len(ours ^ theirs)
    return float(binomtest(len(ours - theirs), differing).pvalue) if differing else 1.0


def _f1(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    return 2 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1)
