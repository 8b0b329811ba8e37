"""The labeling stage of Fürstenau's Figure 3.1, compiled: each target's nearest seed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.alignment.solver import GAVE_UP, Longs, Workspace, normalised, solve
from expansion.alignment.subgraphs import ITS_WORD, MAX_NODES, collect_arguments, follow_paths
from expansion.compiled import kernel
from expansion.corpus.columns import NOBODY, Ints
from expansion.similarity.table import WordTable, lexical_score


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
    search: Search, targets: Ints, seeds: Ints, nearest: Ints, similarities: NDArray[np.float64]
) -> int:
    """Fill `nearest` and `similarities`; return how many pairs were given up.

    A row of `targets` is a node, and the start and end of its stretch of `seeds`. A row of
    `similarities` is the nearest seed's and the next one's.
    """
    given_up = 0
    for target in range(len(targets)):
        nearest[target], best, second = NOBODY, 0.0, 0.0
        arguments = collect_arguments(search.nodes, targets[target, 0], search.range_)
        for seed in seeds[targets[target, 1] : targets[target, 2]]:
            score, covers, n = align_pair(search, seed, arguments)
            given_up += score == GAVE_UP
            if covers or not (search.must_cover or score == GAVE_UP):
                m = search.domain_starts[seed + 1] - search.domain_starts[seed]
                similarity = normalised(score, m, n, search.edge_score)
                second = max(second, min(similarity, best))
                if similarity > best:
                    nearest[target], best = seed, similarity
        similarities[target, 0], similarities[target, 1] = best, second
    return given_up
