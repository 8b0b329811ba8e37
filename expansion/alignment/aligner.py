"""Seeds and a pool set out for the compiled search, and its results read back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.alignment import solver, subgraphs
from expansion.alignment.search import Search, align_pair, nearest_seeds
from expansion.alignment.subgraphs import BEARS_ROLE, LINK, NODE, STEP
from expansion.corpus.columns import NOBODY, Columns, Ints
from expansion.progress import Progress, silent
from expansion.sentences import Role
from expansion.similarity.measures import (
    build_table,
    check_measure,
    default_measure,
    relation_likeness,
)
from expansion.similarity.table import ONE, WordTable
from expansion.syntax.graph import Graph, may_be_argument
from expansion.syntax.mapping import Mapping
from expansion.syntax.phrases import roles_at

ALPHA = 0.55
ITERATION_LIMIT = 1_000_000
_CHUNK = 20_000


class Similarity(NamedTuple):
    """The settings by which the similarity of a seed and a target is scored."""

    measure: str | None = None  # of two words; None is the language's default
    alpha: float = ALPHA  # the weight of a matching edge against that of a matching word
    graded: bool = False  # whether similar relations match in part

    def measure_in(self, language: str) -> str:
        """Return the name of the lexical measure, or refuse one that the language lacks."""
        check_measure(measure := self.measure or default_measure(language), language)
        return measure


USUAL_SIMILARITY = Similarity()


class Link(NamedTuple):
    seed_node: int
    node: int
    lexical_score: float


@dataclass(frozen=True, slots=True)
class Alignment:
    domain: tuple[int, ...]  # nodes of the seed's graph, the predicate first
    range: tuple[int, ...]
    links: tuple[Link, ...]
    edges: tuple[tuple[int, int], ...]  # those that match, each named by its dependent
    similarity: float
    covers_roles: bool


class Nearest(NamedTuple):
    seeds: Ints  # NOBODY where no seed fits
    similarities: NDArray[np.float64]
    runners_up: NDArray[np.float64]
    pairs: int
    given_up: int


class Domains(NamedTuple):
    rows: Ints  # every seed's, end to end
    starts: Ints
    paths: Ints  # every seed's complex paths, end to end
    path_starts: Ints

    @classmethod
    def of(cls, seeds: Sequence[Mapping], columns: Columns) -> "Domains":
        """Collect the seeds' alignment domains from columns that begin with the seeds' graphs."""
        paths = [_complex_paths(seed, columns.relations) for seed in seeds]
        trail = _trail(starts_of(paths))
        domains = [
            _domain(columns.nodes, start, seed, its_paths, trail)
            for start, seed, its_paths in zip(columns.starts.tolist(), seeds, paths, strict=False)
        ]
        rows = np.concatenate([*domains, subgraphs.empty_subgraph()[:0]])
        return cls(rows, starts_of(domains), np.concatenate([*paths, trail[:0]]), starts_of(paths))


def search_of(
    columns: Columns,
    domains: Domains,
    table: WordTable,
    similarity: Similarity,
    must_cover: bool,
    limit: int = ITERATION_LIMIT,
) -> Search:
    return Search(
        columns.nodes,
        table,
        *domains,
        round(similarity.alpha * ONE),
        solver.step_scores(relation_likeness(columns, graded=similarity.graded), similarity.alpha),
        limit,
        must_cover,
        subgraphs.empty_subgraph(),
        _trail(domains.path_starts),
        solver.workspace(),
    )


class Aligner:
    """An aligner compares seeds with graphs, both named by position, in one thread at a time."""

    def __init__(
        self,
        seeds: Sequence[Mapping],
        pool: Sequence[Graph],
        language: str,
        similarity: Similarity,
        *,
        limit: int = ITERATION_LIMIT,
        must_cover: bool = True,
        progress: Progress = silent,
    ) -> None:
        columns = Columns.of([*(seed.graph for seed in seeds), *pool])
        self._seed_starts = columns.starts[: len(seeds)]
        self._pool_starts = columns.starts[len(seeds) :]
        table = build_table(similarity.measure_in(language), columns, language, progress)
        self.search = search_of(
            columns, Domains.of(seeds, columns), table, similarity, must_cover, limit
        )

    def nearest(
        self,
        targets: Sequence[tuple[int, int, int]],
        groups: Sequence[Sequence[int]],
        progress: Progress = silent,
    ) -> Nearest:
        """Find each target's nearest seed, in three arrays of shape (len(targets),).

        A target is (graph, node, group), and is compared with the seeds of its group.
        """
        graph, node, group = np.array(targets, dtype=np.int32).reshape(-1, 3).T
        starts = starts_of(groups)
        rows = np.stack([self._pool_starts[graph] + node, starts[group], starts[group + 1]], axis=1)
        members = np.array([seed for seeds in groups for seed in seeds], dtype=np.int32)
        seeds, similarities = np.empty(len(rows), np.int32), np.empty((len(rows), 2))
        given_up, unbounded = 0, np.zeros(0)
        for at in range(0, len(rows), _CHUNK):
            progress("Aligning", at, len(rows))
            part = slice(at, at + _CHUNK)
            given_up += nearest_seeds(
                self.search,
                rows[part],
                members,
                unbounded,
                unbounded,
                seeds[part],
                similarities[part],
            )[1]
        seeds = np.append(members, np.int32(NOBODY))[seeds]
        pairs = int((rows[:, 2] - rows[:, 1]).sum())
        return Nearest(seeds, similarities[:, 0], similarities[:, 1], pairs, given_up)

    def align(self, seed: int, graph: int, node: int) -> Alignment | None:
        """Align one pair in full, or return None if it is past the limits."""
        search, start = self.search, self._pool_starts[graph]
        arguments = subgraphs.collect_arguments(search.nodes, start + node, search.range_)
        score, covers, n = align_pair(search, np.int32(seed), arguments)  # type: ignore[arg-type]
        if score == solver.GAVE_UP:
            return None
        domain = self.domain(seed)
        seed_nodes = (domain[:, NODE] - self._seed_starts[seed]).tolist()
        nodes = (search.range_[:n, NODE] - start).tolist()
        partners = search.work.partners[: len(domain)].tolist()
        links, edges = [], []
        for row, (link, step) in enumerate(domain[:, [LINK, STEP]].tolist()):
            if (partner := partners[row]) == NOBODY:
                continue
            lexical_score = int(search.work.lexical[row, partner]) / ONE
            links.append(Link(seed_nodes[row], nodes[partner], lexical_score))
            if row and solver.edge_gain(
                search.range_, search.edge_scores, step, partners[link], partner
            ):
                dependent = link if step & 1 else row
                edges.append((seed_nodes[dependent], nodes[partners[dependent]]))
        similarity = solver.normalised(score, len(domain), n, search.edge_score)
        return Alignment(
            tuple(seed_nodes), tuple(nodes), tuple(links), tuple(edges), similarity, covers
        )

    def domain(self, seed: int) -> Ints:
        start, end = self.search.domain_starts[seed : seed + 2]
        return self.search.domains[start:end]


def projected_roles(seed: Mapping, graph: Graph, alignment: Alignment) -> tuple[Role, ...]:
    """Give each of the seed's roles to the phrase whose head is aligned with its own."""
    partners = {link.seed_node: link.node for link in alignment.links}
    heads = [(role.name, partners[role.node]) for role in seed.roles if role.node in partners]
    return roles_at(graph, alignment.range[0], heads)


def starts_of(parts: Sequence[Sequence[int] | Ints]) -> Ints:
    return np.array(list(accumulate(map(len, parts), initial=0)), dtype=np.int32)


def _trail(path_starts: Ints) -> Ints:
    return np.zeros(np.diff(path_starts).max(initial=0) + 2, dtype=np.int32)


def _complex_paths(seed: Mapping, relations: dict[str, int]) -> Ints:
    """List the ways from the target to those roles that are not among its plain dependents."""
    paths: dict[tuple[int, ...], None] = {}
    for role in seed.roles:
        route = seed.graph.route(seed.target, role.node) or []
        steps = [seed.graph.step(source, goal) for source, goal in pairwise(route)]
        if len(steps) > 1 or any(up or not may_be_argument(name) for name, up in steps):
            paths[tuple(subgraphs.step_code(relations[name], up) for name, up in steps)] = None
    return np.array([code for path in paths for code in (*path, subgraphs.END_OF_PATH)], np.int32)


def _domain(nodes: Ints, start: int, seed: Mapping, paths: Ints, trail: Ints) -> Ints:
    rows = subgraphs.empty_subgraph()
    size = subgraphs.collect_arguments(nodes, np.int32(start + seed.target), rows)  # type: ignore[arg-type]
    size = subgraphs.follow_paths(nodes, paths, rows, size, trail)
    bearers = {start + role.node for role in seed.roles}
    rows[:size, BEARS_ROLE] = [node in bearers for node in rows[:size, NODE].tolist()]
    return rows[:size].copy()
