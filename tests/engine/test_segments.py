from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from expansion.labeling.segments import Lattice, Limits, marginals

extents = st.tuples(st.integers(0, 5), st.integers(0, 2)).map(lambda e: (e[0], e[0] + e[1]))


def annotations(spans, roles):
    """Each is a role or None for every span."""
    for chosen in product([None, *range(roles)], repeat=len(spans)):
        taken = [span for span, role in zip(spans, chosen, strict=True) if role is not None]
        if all(a[1] < b[0] for a, b in pairwise(taken)):
            yield chosen


def weight(chosen, scores):
    pairs = [(span, role) for span, role in enumerate(chosen) if role is not None]
    return np.exp(sum(scores[s, r] + scores[s, -1] * (r in chosen[:s]) for s, r in pairs))


def lattice_of(spans, roles):
    first, last = np.array(spans, np.int32).reshape(-1, 2).T.copy()
    return Lattice(np.array([0, len(spans)]), np.array([0, len(spans) * (roles + 1)]), first, last)


@given(st.sets(extents, max_size=5).map(sorted), st.integers(0, 3), st.integers(0, 100))
def test_probabilities_are_those_of_listing_every_annotation(spans, roles, seed):
    scores = np.random.default_rng(seed).normal(size=(len(spans), roles + 1)).astype(np.float32)
    shares, [total] = marginals(lattice_of(spans, roles), scores.ravel())

    listed = {chosen: weight(chosen, scores) for chosen in annotations(spans, roles)}
    assert np.exp(total) == pytest.approx(sum(listed.values()), rel=1e-4)
    for span, role in product(range(len(spans)), range(roles)):
        expected = sum(w for chosen, w in listed.items() if chosen[span] == role) / np.exp(total)
        assert shares[span * (roles + 1) + role] == pytest.approx(expected, abs=1e-4)


def test_limits_leave_one_annotation():
    scores = np.array([[1, 2, 0], [3, 4, 0], [5, 6, -9]], np.float32)
    allowed = np.array([[1, 0, 0], [0, 0, 0], [1, 0, 0]], bool)
    limits = Limits(allowed.ravel(), allowed.any(axis=1))
    shares, [total] = marginals(lattice_of([(0, 0), (0, 1), (2, 2)], 2), scores.ravel(), limits)
    assert total == pytest.approx(1 + 5 - 9)
    assert shares.tolist() == pytest.approx([1, 0, 0, 0, 0, 0, 1, 0, 1])
