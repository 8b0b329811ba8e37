"""Project seeds onto a pool: the nearest seed of each target, then the best few of each seed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from expansion.alignment.aligner import ALPHA, ITERATION_LIMIT, Aligner, Alignment, Nearest
from expansion.alignment.seeds import Seed
from expansion.corpus.columns import NOBODY
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Role, Sentence
from expansion.similarity.measures import check_measure, default_measure
from expansion.syntax.graph import Graph
from expansion.syntax.phrases import roles_at
from expansion.syntax.units import Target, UnitIndex, UnitKey, unit_key


@dataclass(frozen=True, slots=True)
class Projection:
    sentence: int  # its position in the pool
    graph: Graph
    instance: Instance
    seed: Seed
    alignment: Alignment


@dataclass(frozen=True)
class Expansion:
    projections: list[Projection]  # in the pool's order
    targets: int
    unmatched: int  # targets where no seed could place all of its roles
    pairs: int
    given_up: int  # pairs past the limit of iterations or of nodes


def seed_units(seeds: Sequence[Seed], lexicon: Lexicon, language: str) -> list[str]:
    named = [seed.instance.lu for seed in seeds if seed.instance.lu]
    index = UnitIndex(named + lexicon.unit_names(), language)
    return [index.of_instance(seed.mapping.graph, seed.instance).unit for seed in seeds]


class Comparisons:
    """Which seeds each target of the pool meets: those of its unit and, if given, its frame."""

    def __init__(
        self, seeds: Sequence[Seed], pool: Sequence[Sentence], lexicon: Lexicon, language: str
    ) -> None:
        units = seed_units(seeds, lexicon, language)
        groups: dict[tuple[UnitKey, str | None], list[int]] = defaultdict(list)
        for number, (seed, unit) in enumerate(zip(seeds, units, strict=True)):
            groups[unit_key(unit), None].append(number)
            groups[unit_key(unit), seed.instance.frame].append(number)
        # Units without seeds count too: "gave up" is no case of give.v if give up.v is listed.
        index = UnitIndex(units + lexicon.unit_names(), language)
        numbers = {key: number for number, key in enumerate(groups)}

        self.groups = list(groups.values())
        self.graphs = [Graph(sentence.text, sentence.tokens) for sentence in pool]
        self.targets: list[Target] = []
        self.rows: list[tuple[int, int, int]] = []
        for position, (sentence, graph) in enumerate(zip(pool, self.graphs, strict=True)):
            for target, instance in index.open_targets(sentence, graph):
                if (group := numbers.get((unit_key(target.unit), instance.frame))) is not None:
                    self.targets.append(target)
                    self.rows.append((position, target.node, group))


def expand(
    seeds: Sequence[Seed],
    pool: Sequence[Sentence],
    *,
    language: str,
    lexicon: Lexicon | None = None,
    per_seed: int | None = None,
    measure: str | None = None,
    alpha: float = ALPHA,
    graded: bool = False,
    limit: int = ITERATION_LIMIT,
    progress: Progress = silent,
) -> Expansion:
    """The pool must be parsed. Seeds with a problem are left out; `per_seed=None` keeps all."""
    measure = measure or default_measure(language)
    check_measure(measure, language)
    seeds = [seed for seed in seeds if not seed.problem]
    progress("Finding targets", 0, 0)
    plan = Comparisons(seeds, pool, lexicon or Lexicon(), language)
    if not plan.rows:
        return Expansion([], 0, 0, 0, 0)
    aligner = Aligner(
        [seed.mapping for seed in seeds],
        plan.graphs,
        language=language,
        measure=measure,
        alpha=alpha,
        graded=graded,
        limit=limit,
        progress=progress,
    )
    nearest = aligner.nearest(plan.rows, plan.groups, progress)
    selected = sorted(_best_of_each_seed(nearest, per_seed))
    projections = []
    for done, row in enumerate(selected):
        progress("Projecting", done, len(selected))
        number, (position, node, _) = int(nearest.seeds[row]), plan.rows[row]
        alignment = aligner.align(number, position, node)
        assert alignment is not None  # the search has solved this pair once already
        graph, seed = plan.graphs[position], seeds[number]
        instance = _project(seed, graph, plan.targets[row], alignment)
        projections.append(Projection(position, graph, instance, seed, alignment))
    unmatched = int((nearest.seeds == NOBODY).sum())
    return Expansion(projections, len(plan.rows), unmatched, nearest.pairs, nearest.given_up)


class Placed(Protocol):
    """An instance in one of a pool's sentences."""

    @property
    def sentence(self) -> int: ...
    @property
    def instance(self) -> Instance: ...


def annotated(pool: Sequence[Sentence], proposals: Iterable[Placed]) -> list[Sentence]:
    """Those sentences of the pool that got a proposal, with their proposals alone."""
    instances: dict[int, list[Instance]] = defaultdict(list)
    for proposal in sorted(proposals, key=lambda p: (p.sentence, p.instance.target)):
        instances[proposal.sentence].append(proposal.instance)
    return [replace(pool[n], frames=tuple(found)) for n, found in instances.items()]


def _best_of_each_seed(nearest: Nearest, per_seed: int | None) -> Iterator[int]:
    taken: Counter[int] = Counter()
    seeds = nearest.seeds.tolist()
    for row in np.argsort(-nearest.similarities, kind="stable").tolist():
        taken[seeds[row]] += 1
        if seeds[row] != NOBODY and (per_seed is None or taken[seeds[row]] <= per_seed):
            yield row


def projected_roles(seed: Seed, graph: Graph, alignment: Alignment) -> tuple[Role, ...]:
    partners = {link.seed_node: link.node for link in alignment.links}
    heads = [(r.name, partners[r.node]) for r in seed.mapping.roles if r.node in partners]
    return roles_at(graph, alignment.range[0], heads)


def _project(seed: Seed, graph: Graph, target: Target, alignment: Alignment) -> Instance:
    score = round(alignment.similarity, 4)
    return Instance(
        target.spans,
        seed.instance.frame,
        target.unit,
        projected_roles(seed, graph, alignment),
        status="proposed",
        confidence=score,
        provenance={"origin": "projection", "seed": seed.sentence.id, "score": score},
    )
