"""Our solver against SciPy's `milp`, on the same FrameNet pairs and on one core."""

import statistics
import time

from benchmarks import sets
from benchmarks.figures import Figure, seconds
from expansion.alignment import solver
from expansion.alignment.aligner import ALPHA, Aligner, Similarity
from expansion.alignment.subgraphs import LINK, STEP
from expansion.similarity.table import ONE
from expansion.thesis.proposer import ThesisProposer
from tests.rigs.integer_program import best_score, edges_of

ROUNDS = 9


def measure() -> dict[str, Figure]:
    seeds = [seed for seed in sets.seeds(5) if not seed.problem]
    plan = ThesisProposer(seeds, "en").comparisons(sets.sentences("test.targets"))
    aligner = Aligner([s.mapping for s in seeds], plan.graphs, "en", Similarity("vectors"))
    search = aligner.search
    nearest = aligner.nearest(plan.rows, plan.groups)  # compiles, if need be
    pairs = [(seed, graph, node) for graph, node, group in plan.rows for seed in plan.groups[group]]

    # The two take turns, so that a change in the machine's load hits both.
    ours, theirs, disagreements, nodes = [], 0.0, 0, 0
    for turn in range(ROUNDS):
        ours.append(seconds(lambda: aligner.nearest(plan.rows, plan.groups)))
        for seed, graph, node in pairs[turn::ROUNDS]:
            if (alignment := aligner.align(seed, graph, node)) is None:
                continue
            m, n = len(alignment.domain), len(alignment.range)
            trees = aligner.domain(seed), search.range_[:n]
            edges = [edges_of(tree[:, [LINK, STEP]].tolist()) for tree in trees]
            lexical = search.work.lexical[:m, :n] / ONE
            started = time.perf_counter()
            best = best_score(lexical, edges[0], edges[1], ALPHA)
            theirs += time.perf_counter() - started
            similarity = solver.normalised(round(best * ONE), m, n, search.edge_score)
            disagreements += abs(similarity - alignment.similarity) > 1e-5
            nodes += m
    return {
        "times_milp": Figure(theirs / statistics.median(ours), at_least=2000),
        "pairs_per_second": Figure(len(pairs) / statistics.median(ours)),
        "milp_pairs_per_second": Figure(len(pairs) / theirs),
        "scores_that_differ_from_milp": Figure(disagreements, at_most=0),
        "pairs": Figure(len(pairs)),
        "pairs_over_the_limit": Figure(nearest.given_up),
        "mean_domain_nodes": Figure(nodes / len(pairs)),
    }
