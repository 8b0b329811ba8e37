"""The labeling stage of Fürstenau's Figure 3.1, compiled: each target's nearest seed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.alignment.solver import GAVE_UP, Longs, Workspace, normalised, solve
from expansion.alignment.subgraphs import ITS_WORD, MAX_NODES, STEP, collect_arguments, follow_paths
from expansion.compiled import kernel
from expansion.corpus.columns import NOBODY, Ints
from expansion.similarity.table import ONE, WordTable, lexical_score, may_be_alike

Doubles = NDArray[np.float64]

_ROUNDING = 1e-9


class Search(NamedTuple):
    nodes: Ints
    table: WordTable
    domains: Ints  # every seed's rows, end to end
    domain_starts: Ints
    paths: Ints  # every seed's complex paths, end to end
    path_starts: Ints
    edge_score: int  # of two edges with the same relation
    edge_scores: Longs  # of any two steps
    limit: int
    must_cover: bool  # a seed that leaves a role unaligned is dismissed
    range_: Ints  # scratch space, like the next two
    trail: Ints
    work: Workspace


@kernel
def align_pair(search: Search, seed: int, arguments: int) -> tuple[int, bool, int]:
    """Align a seed with the target whose `arguments` rows begin `search.range_`.

    Returns the score, whether the roles are covered, and the size of the range.
    """
    domain = search.domains[search.domain_starts[seed] : search.domain_starts[seed + 1]]
    paths = search.paths[search.path_starts[seed] : search.path_starts[seed + 1]]
    range_, lexical, m = search.range_, search.work.lexical, len(domain)
    n = follow_paths(search.nodes, paths, range_, arguments, search.trail)
    if m > MAX_NODES or n > MAX_NODES:
        return GAVE_UP, False, n
    lexical[0, 0] = lexical_score(search.table, domain[0, ITS_WORD], range_[0, ITS_WORD])
    for row in range(1, m):
        for column in range(1, n):
            lexical[row, column] = lexical_score(
                search.table, domain[row, ITS_WORD], range_[column, ITS_WORD]
            )
    score, covers = solve(domain, m, range_, n, search.edge_scores, search.limit, search.work)
    return score, covers, n


@kernel
def nearest_seeds(
    search: Search,
    targets: Ints,
    seeds: Ints,
    floors: Doubles,
    bounds: Doubles,
    nearest: Ints,
    similarities: Doubles,
) -> tuple[int, int]:
    """Fill `nearest` and `similarities`; return how many pairs were solved, and given up.

    A row of `targets` is a node, and the start and end of its stretch of `seeds`. `nearest` gets
    places in `seeds`. A row of `similarities` is the nearest seed's and the next one's.

    Given `floors`, one for each place, a target has a nearest seed only if it reaches that one's
    floor, and the next one's similarity is unknown. `bounds` is then scratch space like `floors`.
    """
    solved = given_up = 0
    prunes = len(floors) > 0
    for target in range(len(targets)):
        winner, best, second = NOBODY, 0.0, 0.0
        arguments = collect_arguments(search.nodes, targets[target, 0], search.range_)
        first, end = targets[target, 1], targets[target, 2]
        if prunes:
            for place in range(first, end):
                bounds[place] = _bound(search, seeds[place], arguments)
        # A seed that cannot reach its floor matters only if it could take the target from one
        # that has.
        for is_rival in (False, True):
            for place in range(first, end):
                if prunes and ((bounds[place] < floors[place]) != is_rival or bounds[place] < best):
                    continue
                seed = seeds[place]
                score, covers, n = align_pair(search, seed, arguments)
                solved += 1
                given_up += score == GAVE_UP
                if covers or not (search.must_cover or score == GAVE_UP):
                    m = search.domain_starts[seed + 1] - search.domain_starts[seed]
                    similarity = normalised(score, m, n, search.edge_score)
                    second = max(second, min(similarity, best))
                    if similarity > best or (similarity == best and place < winner):
                        winner, best = place, similarity
            if prunes and winner != NOBODY and best < floors[winner]:
                winner = NOBODY
            if not prunes or winner == NOBODY:
                break
        nearest[target], similarities[target, 0], similarities[target, 1] = winner, best, second
    return solved, given_up


@kernel
def _bound(search: Search, seed: int, arguments: int) -> float:
    """Bound the score from above, as if all words of one class were the same, and all edges of one
    relation had the right ends. Not for graded relations.
    """
    domain = search.domains[search.domain_starts[seed] : search.domain_starts[seed + 1]]
    paths = search.paths[search.path_starts[seed] : search.path_starts[seed + 1]]
    range_, classes, m = search.range_, search.table.classes, len(domain)
    n = follow_paths(search.nodes, paths, range_, arguments, search.trail)
    if m > MAX_NODES or n > MAX_NODES:
        return 0.0
    score, taken_words, taken_edges = ONE, 0, 0
    for row in range(1, m):
        word = domain[row, ITS_WORD]
        for column in range(1, n):
            other = range_[column, ITS_WORD]
            if may_be_alike(classes, word, other) and not taken_words >> column & 1:
                taken_words |= 1 << column
                score += ONE
                break
        for column in range(1, n):
            if (
                domain[row, STEP] >> 1 == range_[column, STEP] >> 1
                and not taken_edges >> column & 1
            ):
                taken_edges |= 1 << column
                score += search.edge_score
                break
    return normalised(score, m, n, search.edge_score) + _ROUNDING
