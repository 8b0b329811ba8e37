"""Does unreviewed machine output make a better labeler? (Fürstenau 2011, 7.2 to 7.5)"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from expansion.alignment.aligner import Similarity
from expansion.diagnostics import compare
from expansion.engine import sentences_with_proposals
from expansion.errors import InputError
from expansion.experiments.setting import Row, Setting, Table, by_unit, measured
from expansion.experiments.unknown import unknown
from expansion.protocols import Labeler
from expansion.sentences import Instance, Sentence
from expansion.similarity.measures import MEASURES, check_measure, default_measure
from expansion.syntax.graph import Graph
from expansion.syntax.units import UnitIndex, unit_key


class _Baseline:
    """A labeler that is trained on some seeds alone, to measure what more sentences add."""

    def __init__(self, setting: Setting, per_unit: int) -> None:
        self.setting, self.trainer = setting, setting.trainer
        self.sentences, self.pool = setting.seeds_and_pool(per_unit)
        self.seeds = self.trainer.seeds(self.sentences)
        self.labeler: Labeler = self.trainer.train(self.sentences, corpus=self.pool)
        self.compared = compare(self.labeler, setting.test, with_frames=False)

    def row(self, added: Sequence[Sentence] = ()) -> Row:
        compared = self.compared
        if added:
            sentences = [*self.sentences, *added]
            labeler = self.trainer.train(sentences, corpus=self.pool, with_proposals=True)
            compared = compare(labeler, self.setting.test, with_frames=False)
        sizes = {"seeds": len(self.sentences), "added": sum(len(s.frames) for s in added)}
        return {**sizes, **measured(compared, self.compared)}

    def expansions(self, ks: Sequence[int], similarity: Similarity) -> Iterator[list[Sentence]]:
        """Yield the expansion for each k, all from one alignment."""
        proposer = self.trainer.proposer(self.seeds, self.labeler, similarity)
        found = proposer.propose(self.pool, per_seed=max(ks), progress=self.trainer.progress).queue
        taken: Counter[object] = Counter()
        ranks = []
        for proposal in sorted(found, key=lambda each: -(each.instance.confidence or 0)):
            seed = proposal.instance.provenance.get("seed")
            taken[seed] += 1
            ranks.append((taken[seed], proposal))
        for k in ks:
            yield sentences_with_proposals(
                self.pool, [proposal for rank, proposal in ranks if rank <= k]
            )

    def self_labelled(self, k: int) -> list[Sentence]:
        """Label k random uses of each seed's unit."""
        room = {unit: k * len(some) for unit, some in by_unit(self.sentences).items()}
        names = [s.frames[0].lu or "" for s in self.sentences] + self.trainer.lexicon.unit_names()
        index, chosen = UnitIndex(names, self.trainer.language), []
        for sentence in random.Random(0).sample(self.pool, len(self.pool)):
            for target, _ in index.open_targets(sentence, Graph(sentence.text, sentence.tokens)):
                if room.get(unit := unit_key(target.unit)):
                    room[unit] -= 1
                    marked = (Instance(target.spans, lu=target.unit),)
                    chosen.append(replace(sentence, frames=marked))
        return self.labeler.label(chosen)


def size(setting: Setting) -> Table:
    """Vary the seeds for a unit against the neighbours for a seed, as in 7.4."""
    rows = []
    for per_unit in setting.seed_counts:
        base = _Baseline(setting, per_unit)
        added = [[], *base.expansions(setting.neighbours, Similarity())]
        for k, some in zip([0, *setting.neighbours], added, strict=True):
            rows.append({"seeds a unit": per_unit, "k": k, **base.row(some)})
    return Table(rows, x="k", y="F1", series="seeds a unit")


def similarity(setting: Setting) -> Table:
    """Vary lexical measure, graded syntax and α, with one neighbour a seed (4.3, 7.2, 7.3)."""
    language = setting.trainer.language
    base = _Baseline(setting, setting.seed_counts[0])
    rows: list[Row] = [{"similarity": "seeds alone", "alpha": None, **base.row()}]
    variants = [(measure, False) for measure in MEASURES if _has(measure, language)]
    for measure, graded in [*variants, (default_measure(language), True)]:
        for alpha in setting.alphas:
            (added,) = base.expansions([1], Similarity(measure, alpha, graded))
            name = f"{measure}, graded syntax" if graded else measure
            rows.append({"similarity": name, "alpha": alpha, **base.row(added)})
    return Table(rows, x="alpha", y="F1", series="similarity")


def self_training(setting: Setting) -> Table:
    """Compare the labeler's own output for random sentences with expansion, as in 7.5."""
    base = _Baseline(setting, setting.seed_counts[0])
    rows: list[Row] = [{"added by": "seeds alone", "k": None, **base.row()}]
    expansions = base.expansions(setting.neighbours, Similarity())
    for k, added in zip(setting.neighbours, expansions, strict=True):
        rows.append({"added by": "expansion", "k": k, **base.row(added)})
        rows.append({"added by": "self-training", "k": k, **base.row(base.self_labelled(k))})
    return Table(rows, x="k", y="F1", series="added by")


def _has(measure: str, language: str) -> bool:
    try:
        check_measure(measure, language)
    except InputError:
        return False
    return True


STUDIES = {
    "size": size,
    "similarity": similarity,
    "self-training": self_training,
    "unknown": unknown,
}
"""The studies, by the names that `frameloom experiment` gives them."""
