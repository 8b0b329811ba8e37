"""Project seeds onto a pool: the nearest seed of each target, then the best few of each seed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from expansion.alignment.aligner import (
    ITERATION_LIMIT,
    USUAL_SIMILARITY,
    Aligner,
    Nearest,
    Similarity,
    projected_roles,
)
from expansion.alignment.neighbours import Neighbours, SeedGroup, nearest_in
from expansion.alignment.seeds import Seed, seed_units
from expansion.corpus.columns import NOBODY
from expansion.corpus.folder import CorpusFolder
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.protocols import Match, Proposal, Proposals
from expansion.sentences import Instance, Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.units import Target, UnitIndex, UnitKey, unit_key


class Comparisons(NamedTuple):
    graphs: list[Graph]  # of the pool
    groups: list[list[int]]  # of seeds
    targets: list[Target]
    rows: list[tuple[int, int, int]]  # each target's graph, node and group


class ThesisProposer:
    """This `Proposer` projects a seed's frame and roles. Seeds with a problem are left out."""

    def __init__(
        self,
        seeds: Sequence[Seed],
        language: str,
        lexicon: Lexicon | None = None,
        similarity: Similarity = USUAL_SIMILARITY,
        limit: int = ITERATION_LIMIT,
    ) -> None:
        self._seeds = [seed for seed in seeds if not seed.problem]
        self._similarity, self._limit = similarity, limit
        similarity.measure_in(language)  # refuses a measure before any work is done
        lexicon = lexicon or Lexicon()
        units = seed_units(self._seeds, lexicon, language)
        # A target meets the seeds of its unit and, if it has one, its frame.
        self._groups: dict[tuple[UnitKey, str | None], list[int]] = defaultdict(list)
        for number, (seed, unit) in enumerate(zip(self._seeds, units, strict=True)):
            self._groups[unit_key(unit), None].append(number)
            self._groups[unit_key(unit), seed.instance.frame].append(number)
        # Units without seeds count too: "gave up" is no case of give.v if give up.v is listed.
        self._index = UnitIndex(units + lexicon.unit_names(), language)

    def search(
        self,
        corpora: Sequence[CorpusFolder],
        *,
        per_seed: int,
        prunes: bool = True,
        progress: Progress = silent,
    ) -> Neighbours:
        """Find a pool that gives the proposals which all of the corpora would."""
        return nearest_in(
            corpora,
            [seed.mapping for seed in self._seeds],
            [
                SeedGroup(unit, some, some)
                for (unit, frame), some in self._groups.items()
                if not frame
            ],
            self._index,
            length=per_seed,
            alpha=self._similarity.alpha,
            prunes=prunes,
            progress=progress,
        )

    def comparisons(self, pool: Sequence[Sentence]) -> Comparisons:
        """Find the pool's targets, and the seeds that each is to be aligned with."""
        numbers = {key: number for number, key in enumerate(self._groups)}
        graphs = [Graph(sentence.text, sentence.tokens) for sentence in pool]
        plan = Comparisons(graphs, list(self._groups.values()), [], [])
        for position, (sentence, graph) in enumerate(zip(pool, graphs, strict=True)):
            for target, instance in self._index.open_targets(sentence, graph):
                if (group := numbers.get((unit_key(target.unit), instance.frame))) is not None:
                    plan.targets.append(target)
                    plan.rows.append((position, target.node, group))
        return plan

    def propose(
        self, pool: Sequence[Sentence], *, per_seed: int | None = None, progress: Progress = silent
    ) -> Proposals:
        """Return proposals in the pool's order, with the alignment score as their confidence."""
        progress("Finding targets", 0, 0)
        plan = self.comparisons(pool)
        if not plan.rows:
            return Proposals([], 0)
        mappings, language = [seed.mapping for seed in self._seeds], self._index.language
        aligner = Aligner(
            mappings, plan.graphs, language, self._similarity, limit=self._limit, progress=progress
        )
        nearest = aligner.nearest(plan.rows, plan.groups, progress)
        selected, proposals = sorted(_best_of_each_seed(nearest, per_seed)), []
        for done, row in enumerate(selected):
            progress("Projecting", done, len(selected))
            number, (position, node, _) = int(nearest.seeds[row]), plan.rows[row]
            alignment = aligner.align(number, position, node)
            assert alignment is not None  # the search has solved this pair once already
            graph, seed = plan.graphs[position], self._seeds[number]
            roles = projected_roles(seed.mapping, graph, alignment)
            match = Match(seed, graph, alignment, roles)
            proposals.append(Proposal(position, _instance(plan.targets[row], match), match))
        return Proposals(proposals, len(plan.rows), nearest.pairs, nearest.given_up)


def _best_of_each_seed(nearest: Nearest, per_seed: int | None) -> Iterator[int]:
    taken: Counter[int] = Counter()
    seeds = nearest.seeds.tolist()
    for row in np.argsort(-nearest.similarities, kind="stable").tolist():
        taken[seeds[row]] += 1
        if seeds[row] != NOBODY and (per_seed is None or taken[seeds[row]] <= per_seed):
            yield row


def _instance(target: Target, match: Match) -> Instance:
    seed, score = match.seed, round(match.alignment.similarity, 4)
    return Instance(
        target.spans,
        seed.instance.frame,
        target.unit,
        match.roles,
        status="proposed",
        confidence=score,
        provenance={"origin": "projection", "seed": seed.sentence.id, "score": score},
    )
