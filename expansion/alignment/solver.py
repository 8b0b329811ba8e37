"""The best alignment of two subgraphs, exactly, by branch and bound (Fürstenau 2011, 5.4).

The search decides the domain's nodes in order. Each edge is charged to its later end, and so
counts once. A branch's bound gives every undecided node its best free partner, together with
the edge's score wherever that edge could match, however unlike the two words are.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.alignment.subgraphs import BEARS_ROLE, LINK, STEP, TOO_LARGE
from expansion.compiled import kernel
from expansion.corpus.columns import NOBODY, Ints
from expansion.similarity.table import ONE

Longs = NDArray[np.int64]

GAVE_UP = -1
# What the search keeps for each node of the domain.
_COUNT, _CURSOR, _PARTNER, _SCORE, _TAKEN, _SPARE, _HELPS_CHILD = range(7)


class Workspace(NamedTuple):
    lexical: Longs  # (domain, range): the caller's lexical scores
    partners: Longs  # (domain,): the result; NOBODY for an unaligned node
    candidates: Longs  # (domain, range): partners worth trying, best first
    hopes: Longs  # the most that each of those can earn
    edges: Longs  # (range,): the most that the edge to each partner can earn
    state: Longs


def workspace() -> Workspace:
    def square() -> Longs:
        return np.zeros((TOO_LARGE, TOO_LARGE), dtype=np.int64)

    partners, state = np.zeros(TOO_LARGE, np.int64), np.zeros((TOO_LARGE + 1, 7), np.int64)
    return Workspace(square(), partners, square(), square(), partners.copy(), state)


@kernel
def normalised(score: int, m: int, n: int, edge_score: int) -> float:
    """Normalise a score by equations 3.8 and 3.9. A tree has one edge fewer than it has nodes."""
    return score / (ONE * math.sqrt(m * n) + edge_score * math.sqrt((m - 1) * (n - 1)))


@kernel
def edge_gain(range_: Ints, edge_scores: Longs, step: int, source: int, goal: int) -> int:
    """Return what `step` earns against the edge between two nodes of the range, if any."""
    if source == NOBODY or goal == NOBODY:
        return 0
    if range_[goal, LINK] == source:
        return int(edge_scores[step, range_[goal, STEP]])
    return int(edge_scores[step, range_[source, STEP] ^ 1]) if range_[source, LINK] == goal else 0


def step_scores(likeness: NDArray[np.floating], alpha: float) -> Longs:
    """Turn the likeness of relations into the score of steps, which must go the same way."""
    return np.asarray(np.rint(np.kron(likeness, np.eye(2)) * round(alpha * ONE)), np.int64)


@kernel
def solve(
    domain: Ints, m: int, range_: Ints, n: int, edge_scores: Longs, limit: int, work: Workspace
) -> tuple[int, bool]:
    """Return the highest score, or GAVE_UP after `limit` steps, and whether all roles align.

    The predicates are aligned with each other. Of equal optima, one that covers the roles wins.
    A role's node can take any free partner at no loss, so the roles are covered exactly if
    the other nodes leave enough partners free.
    """
    state = work.state
    spare = n - 1
    for node in range(1, m):
        spare -= domain[node, BEARS_ROLE]
        work.partners[node] = NOBODY
    work.partners[0] = state[0, _PARTNER] = 0
    _list_candidates(domain, m, range_, n, edge_scores, work)

    best = 2 * work.lexical[0, 0] + (spare >= 0)  # twice the score, plus one for covering
    state[1, _CURSOR], state[1, _TAKEN], state[1, _SPARE] = 0, 1, spare
    state[1, _SCORE] = work.lexical[0, 0]
    node = 1 if m > 1 else 0
    steps = 0
    while node > 0:
        cursor = state[node, _CURSOR]
        if cursor > state[node, _COUNT]:
            node -= 1
            continue
        state[node, _CURSOR] = cursor + 1
        score, taken, spare = state[node, _SCORE], state[node, _TAKEN], state[node, _SPARE]
        partner = work.candidates[node, cursor]
        if partner != NOBODY:
            if taken >> partner & 1:
                continue
            taken |= 1 << partner
            spare -= 1 - domain[node, BEARS_ROLE]
            score += work.lexical[node, partner]
            source = state[domain[node, LINK], _PARTNER]
            score += edge_gain(range_, edge_scores, domain[node, STEP], source, partner)
        steps += 1
        if steps > limit:
            return GAVE_UP, False
        state[node, _PARTNER] = partner
        bound = 2 * (score + _hope(node + 1, m, taken, work)) + (spare >= 0)
        if bound <= best:
            continue
        if node == m - 1:
            best = bound
            for decided in range(1, m):
                work.partners[decided] = state[decided, _PARTNER]
        else:
            node += 1
            state[node, _CURSOR], state[node, _SCORE] = 0, score
            state[node, _TAKEN], state[node, _SPARE] = taken, spare
    if best & 1:
        _cover_roles(domain, m, work.partners)
    return int(best >> 1), bool(best & 1)


@kernel
def _list_candidates(
    domain: Ints, m: int, range_: Ints, n: int, edge_scores: Longs, work: Workspace
) -> None:
    """List the partners that earn something, or that let the edge to a later node match."""
    state = work.state
    for node in range(m):
        state[node, _HELPS_CHILD] = 0
    for node in range(m - 1, 0, -1):
        link, step = domain[node, LINK], domain[node, STEP]
        for partner in range(n):
            work.edges[partner] = 0
        for far in range(1, n):
            near = int(range_[far, LINK])
            if (near == 0) == (link == 0):
                along = edge_scores[step, range_[far, STEP]]
                against = edge_scores[step, range_[far, STEP] ^ 1]
                if along > 0:
                    work.edges[far] = max(work.edges[far], along)
                    state[link, _HELPS_CHILD] |= 1 << near
                elif against > 0 and link != 0:
                    work.edges[near] = max(work.edges[near], against)
                    state[link, _HELPS_CHILD] |= 1 << far
        count = 0
        for partner in range(1, n):
            hope = work.lexical[node, partner] + work.edges[partner]
            if hope > 0 or state[node, _HELPS_CHILD] >> partner & 1:
                at = count
                while at > 0 and work.hopes[node, at - 1] < hope:
                    work.hopes[node, at] = work.hopes[node, at - 1]
                    work.candidates[node, at] = work.candidates[node, at - 1]
                    at -= 1
                work.hopes[node, at], work.candidates[node, at] = hope, partner
                count += 1
        work.hopes[node, count], work.candidates[node, count] = 0, NOBODY
        state[node, _COUNT] = count


@kernel
def _hope(first: int, m: int, taken: int, work: Workspace) -> int:
    total = 0
    for node in range(first, m):
        at = 0
        while at < work.state[node, _COUNT] and taken >> work.candidates[node, at] & 1:
            at += 1
        total += work.hopes[node, at]
    return total


@kernel
def _cover_roles(domain: Ints, m: int, partners: Longs) -> None:
    taken = 0
    for node in range(m):
        if partners[node] != NOBODY:
            taken |= 1 << partners[node]
    free = 0
    for node in range(1, m):
        if domain[node, BEARS_ROLE] and partners[node] == NOBODY:
            while taken >> free & 1:
                free += 1
            partners[node] = free
            free += 1
