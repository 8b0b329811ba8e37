"""Weigh a few named pieces of evidence. The weights start from a prior and follow the data.

A project with one seed a word has no example of what a second seed is worth, and a new one has
no decisions: priors.json says what to assume meanwhile. `python -m benchmarks.priors` writes it.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from expansion.learning.network import Floats
from expansion.learning.scorer import Indices, sigmoid, softmax

Evidence = Mapping[str, NDArray[np.number | np.bool_]]
Weights = dict[str, float]
PRIORS = Path(__file__).with_name("priors.json")


@cache
def priors() -> dict[str, dict[str, Weights]]:
    return dict(json.loads(PRIORS.read_bytes()))


def weigh(weights: Weights, evidence: Evidence) -> Floats:
    return np.asarray(_matrix(evidence) @ _vector(weights, evidence), np.float32)


def refit(
    weights: Weights,
    evidence: Evidence,
    is_right: NDArray[np.bool_],
    *,
    l2: float,
    sizes: Indices | None = None,
) -> Weights:
    """Return the likeliest weights under a normal prior around the given ones.

    With `sizes`, each stretch of rows is a choice of one; without, each row is a yes or a no.
    """
    found = likeliest(_matrix(evidence), _vector(weights, evidence), is_right, l2, sizes)
    return dict(zip(evidence, found.tolist(), strict=True))


def likeliest(
    matrix: Any,
    start: NDArray[np.float64],
    is_right: NDArray[np.bool_],
    l2: float | NDArray[np.float64],
    sizes: Indices | None = None,
) -> NDArray[np.float64]:
    """Fit weights to a matrix, which may be sparse. Any right row of a choice will do."""
    from scipy.optimize import minimize

    def loss(candidate: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits = matrix @ candidate
        if sizes is None:
            total = np.logaddexp(0, np.where(is_right, -logits, logits))
            errors = sigmoid(logits) - is_right
        else:
            shares = softmax(logits, sizes)
            right = (shares + 1e-300) * is_right
            mass = np.add.reduceat(right, np.cumsum(sizes) - sizes) if len(sizes) else right
            mass[mass == 0] = 1
            total, errors = -np.log(mass), shares - right / np.repeat(mass, sizes)
        moved = candidate - start
        gradient = matrix.T @ errors + l2 * moved
        return float(total.sum() + l2 * moved @ moved / 2), gradient

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B").x)


def logit(shares: NDArray[np.floating]) -> Floats:
    shares = np.clip(shares, 1e-4, 1 - 1e-4)
    return np.asarray(np.log(shares / (1 - shares)), np.float32)


def rows_of(evidence: Evidence, rows: NDArray[np.integer | np.bool_]) -> Evidence:
    return {name: column[rows] for name, column in evidence.items()}


def _matrix(evidence: Evidence) -> NDArray[np.float64]:
    return np.stack(list(evidence.values()), axis=1).astype(np.float64)


def _vector(weights: Weights, evidence: Evidence) -> NDArray[np.float64]:
    return np.array([weights.get(name, 0.0) for name in evidence])
