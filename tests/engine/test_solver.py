from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion.alignment import solver
from expansion.alignment.subgraphs import BEARS_ROLE, LINK, STEP, empty_subgraph
from expansion.similarity.table import ONE
from tests.rigs.integer_program import best_score, edges_of

DOWN = {"subj": 0, "obj": 2, "prep": 4, "pobj": 6, "other": 8}
UP_CONJ = 11


def solve(domain, range_, lexical, alpha=1.0, roles=(), limit=10**6, likeness=None):
    """A tree is the (link, step) of each node after the predicate."""
    arrays = []
    for tree in (domain, range_):
        rows = empty_subgraph()
        rows[: len(tree) + 1, [LINK, STEP]] = [(-1, -1), *tree]
        arrays.append(rows)
    arrays[0][list(roles), BEARS_ROLE] = 1
    m, n = len(domain) + 1, len(range_) + 1
    work = solver.workspace()
    work.lexical[:m, :n] = np.round(np.array(lexical) * ONE)
    edge_scores = solver.step_scores(np.eye(8) if likeness is None else likeness, alpha)
    score, covers = solver.solve(arrays[0], m, arrays[1], n, edge_scores, limit, work)
    return score, covers, work.partners[:m].tolist()


def score_of(partners, domain, range_, lexical, alpha):
    range_edges = set(edges_of([(-1, -1), *range_]))
    words = sum(lexical[i][j] for i, j in enumerate(partners) if j >= 0)
    edges = edges_of([(-1, -1), *domain])
    return words + alpha * sum((partners[a], partners[b], r) in range_edges for a, b, r in edges)


@st.composite
def problems(draw, largest, values):
    def tree():
        size = draw(st.integers(0, largest))
        return [(draw(st.integers(0, node)), draw(st.integers(0, 3))) for node in range(size)]

    domain, range_ = tree(), tree()
    lexical = [[draw(values) for _ in range(len(range_) + 1)] for _ in range(len(domain) + 1)]
    roles = [node for node in range(1, len(domain) + 1) if draw(st.booleans())]
    return domain, range_, lexical, draw(st.sampled_from([0, 0.25, 0.5, 1, 4])), roles


@settings(max_examples=600)
@given(problems(4, st.sampled_from([0, 0, 0, 0.25, 0.5, 1])))  # few values, so ties abound
def test_it_agrees_with_brute_force_on_score_and_on_covering_the_roles(problem):
    domain, range_, lexical, alpha, roles = problem
    options = [*range(1, len(range_) + 1), *[-1] * len(domain)]
    best, can_cover = max(
        (score_of((0, *p), domain, range_, lexical, alpha), all(p[role - 1] > 0 for role in roles))
        for p in set(permutations(options, len(domain)))
    )

    score, covers, partners = solve(*problem)

    assert (score / ONE, covers) == (best, can_cover)
    assert score_of(partners, domain, range_, lexical, alpha) == best
    aligned = [partner for partner in partners if partner >= 0]
    assert len(aligned) == len(set(aligned))
    assert covers == all(partners[role] > 0 for role in roles)


@settings(max_examples=200)
@given(problems(4, st.sampled_from([0, 0, 0.5, 1])), st.sampled_from([0.25, 0.5]))
def test_with_graded_relations_it_agrees_with_brute_force(problem, unlike):
    domain, range_, lexical, alpha, _ = problem
    edges = [edges_of([(-1, -1), *tree]) for tree in (domain, range_)]
    relations = {(a, b): relation for a, b, relation in edges[1]}

    def graded(p):
        met = [(r, relations[p[a], p[b]]) for a, b, r in edges[0] if (p[a], p[b]) in relations]
        words = sum(lexical[i][j] for i, j in enumerate(p) if j >= 0)
        return words + alpha * sum(1 if ours == theirs else unlike for ours, theirs in met)

    options = [*range(1, len(range_) + 1), *[-1] * len(domain)]
    best = max(graded((0, *p)) for p in set(permutations(options, len(domain))))
    likeness = np.array([[1, unlike], [unlike, 1]])
    assert solve(*problem, likeness=likeness)[0] / ONE == best


@settings(max_examples=120)
@given(problems(8, st.just(0) | st.floats(0, 1)))
def test_it_agrees_with_the_integer_program(problem):
    domain, range_, lexical, alpha, _ = problem
    edges = [edges_of([(-1, -1), *tree]) for tree in (domain, range_)]
    expected = best_score(np.array(lexical), *edges, alpha)
    assert solve(*problem)[0] / ONE == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("sentence", "duck", "pond", "expected"),
    [
        ("cloud", 0.2482, 0.2389, 0.5654),
        ("cloud", 0.0588, 0.0586, 0.5188),
        ("lake", 1.0, 0.3495, 0.5377),
        ("lake", 1.0, 0.8104, 0.5840),
    ],
)
def test_it_reproduces_table_7_3_of_the_thesis(sentence, duck, pond, expected):
    # swim: on, pond, and (above it), duck (the subject of "and")
    seed = [(0, DOWN["prep"]), (1, DOWN["pobj"]), (0, UP_CONJ), (3, DOWN["subj"])]
    # swim: on, its object, the subject; the second sentence also has "about" and "sit"
    other = [(0, DOWN["prep"]), (1, DOWN["pobj"]), (0, DOWN["subj"])]
    other += [(0, DOWN["other"])] * 2 if sentence == "lake" else []
    lexical = np.zeros((5, len(other) + 1))
    lexical[0, 0], lexical[1, 1], lexical[2, 2], lexical[4, 3] = 1, 1, pond, duck

    score, _, _ = solve(seed, other, lexical)

    assert solver.normalised(score, 5, len(other) + 1, ONE) == pytest.approx(expected, abs=5e-5)


def test_unlike_words_still_earn_their_edge():
    assert solve([(0, 0)], [(0, 2), (0, 0)], [[1, 0, 0], [0, 0.5, 0]]) == (2 * ONE, True, [0, 2])


def test_a_role_is_not_forced_into_a_worse_alignment():
    lexical = [[1, 0], [0, 0.1], [0, 0.9]]
    _, covers, partners = solve([(0, 0), (0, 2)], [(0, 4)], lexical, roles=[1])
    assert (covers, partners) == (False, [0, -1, 1])


def test_among_equal_optima_the_role_gets_the_partner():
    lexical = [[1, 0], [0, 0.5], [0, 0.5]]
    _, covers, partners = solve([(0, 0), (0, 2)], [(0, 4)], lexical, roles=[2])
    assert (covers, partners) == (True, [0, -1, 1])


def test_it_gives_up_at_the_iteration_limit():
    star = [(0, 0)] * 8
    lexical = np.random.default_rng(0).random((9, 9))
    assert solve(star, star, lexical, limit=5)[0] == solver.GAVE_UP
    assert solve(star, star, lexical)[0] > 0
