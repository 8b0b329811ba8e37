"""The alignment problem as the integer program of Fürstenau 2011, 5.2, for SciPy's `milp`.

It shares no code with our solver, and so serves as its check and as its yardstick.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

Edge = tuple[int, int, int]  # head, dependent, label


def edges_of(rows: Sequence[Sequence[int]]) -> list[Edge]:
    """From each node's (link, step code); the predicate comes first, and has neither."""
    return [
        (node, link, step // 2) if step % 2 else (link, node, step // 2)
        for node, (link, step) in enumerate(rows)
        if node
    ]


def best_score(
    lexical: NDArray[np.float64], domain: Sequence[Edge], range_: Sequence[Edge], alpha: float
) -> float:
    """There is an edge variable only where the labels match."""
    m, n = lexical.shape
    matches = [
        (a * n + c, b * n + d) for a, b, label in domain for c, d, other in range_ if label == other
    ]
    rows = [{i * n + j: 1 for j in range(n)} for i in range(m)]
    rows += [{i * n + j: 1 for i in range(m)} for j in range(n)]
    limits = [1] * (m + n)
    for edge, (heads, dependents) in enumerate(matches, m * n):
        rows += [{edge: 1, heads: -1}, {edge: 1, dependents: -1}]
        rows += [{edge: -1, heads: 1, dependents: 1}]
        limits += [0, 0, 1]
    size = m * n + len(matches)
    starts = np.cumsum([0, *map(len, rows)])
    entries = [value for row in rows for value in row.values()], [c for row in rows for c in row]
    matrix = sparse.csr_array((*entries, starts), shape=(len(rows), size))
    lowest = np.zeros(size)
    lowest[0] = 1  # the predicates are aligned
    result = optimize.milp(
        -np.concatenate([lexical.ravel(), np.full(len(matches), alpha)]),
        constraints=optimize.LinearConstraint(matrix, -np.inf, limits),
        integrality=np.ones(size),
        bounds=optimize.Bounds(lowest, 1),
        options={"mip_rel_gap": 0},
    )
    return float(-result.fun)
