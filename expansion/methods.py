"""Our method and the thesis's behind one face, for the commands and the experiments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from expansion.alignment import expand as thesis_expansion
from expansion.alignment.aligner import ALPHA
from expansion.alignment.expand import Placed, seed_units
from expansion.alignment.neighbours import Neighbours
from expansion.alignment.seeds import Seed, prepare_seeds
from expansion.corpus.folder import Corpus
from expansion.implicit.cases import OWN
from expansion.implicit.completing import with_candidates
from expansion.implicit.lessons import searched_documents
from expansion.implicit.linker import Linker, prepare_linker, train_linker
from expansion.implicit.thesis import ThesisLinker, prepare_thesis_linker
from expansion.labeling import training
from expansion.labeling.files import AnyModel
from expansion.labeling.labeler import Labeler
from expansion.labeling.model import Model
from expansion.labeling.thesis import training as thesis_training
from expansion.labeling.thesis.labeler import ThesisLabeler
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.proposing.proposals import is_usable, propose
from expansion.proposing.shortlists import draw, draw_for_thesis
from expansion.sentences import Sentence
from expansion.syntax.parsing import parsed
from expansion.syntax.units import unit_key


class Similarity(NamedTuple):
    measure: str | None = None
    alpha: float = ALPHA
    graded: bool = False


class Expanded(NamedTuple):
    proposals: Sequence[Placed]
    targets: int
    pairs: int
    given_up: int


def labeler_of(model: AnyModel) -> Labeler | ThesisLabeler:
    return Labeler(model) if isinstance(model, Model) else ThesisLabeler(model)


def label_and_link(
    model: AnyModel, sentences: Sequence[Sentence], progress: Progress = silent
) -> list[Sentence]:
    """The sentences are parsed, and in the order of their documents."""
    labelled = labeler_of(model).label(sentences, progress)
    return with_candidates(model.linker or Linker(model.language), sentences, labelled, progress)


@dataclass(frozen=True)
class Method:
    is_thesis: bool
    language: str
    lexicon: Lexicon
    others: Mapping[str, Sequence[Sentence]] = field(default_factory=dict)
    progress: Progress = silent

    def train(
        self,
        sentences: Sequence[Sentence],
        *,
        corpus: Sequence[Sentence] = (),
        with_proposals: bool = False,
    ) -> AnyModel:
        if self.is_thesis:
            return thesis_training.train(
                sentences,
                language=self.language,
                lexicon=self.lexicon,
                with_proposals=with_proposals,
                progress=self.progress,
            )
        return training.train(
            sentences,
            language=self.language,
            lexicon=self.lexicon,
            others=self.others,
            corpus=corpus,
            with_proposals=with_proposals,
            progress=self.progress,
        ).model

    def untaught_linker(self, sentences: Sequence[Sentence]) -> Linker | ThesisLinker:
        """It knows the overt roles of all corpora, and no link."""
        corpora = {OWN: sentences, **self.others}
        if self.is_thesis:
            return prepare_thesis_linker(corpora, self.language, self.lexicon, self.progress)
        return prepare_linker(corpora, self.language, self.progress)

    def with_linker(self, model: AnyModel, sentences: Sequence[Sentence]) -> AnyModel:
        """The sentences are in order, and a document that has links is there whole and parsed."""
        if isinstance(model, Model):
            ours = train_linker(
                sentences, self.language, others=self.others, progress=self.progress
            )
            return replace(model, linker=ours)
        corpora = {OWN: sentences, **self.others}
        if not any(map(searched_documents, corpora.values())):
            return model
        linker = prepare_thesis_linker(corpora, self.language, self.lexicon, self.progress)
        lessons = {name: linker.lessons(some, self.progress) for name, some in corpora.items()}
        return replace(model, linker=linker.taught(lessons))

    def seeds(self, sentences: Sequence[Sentence]) -> list[Seed]:
        """Only the thesis needs a parse that fits exactly, and so the time to look for one.

        A sentence with an imported tree gets that time too, so that the tree can guide the choice.
        """
        given = list(sentences)
        plain = [] if self.is_thesis else [n for n, s in enumerate(given) if not s.tree]
        found = parsed([given[n] for n in plain], self.language, self.progress)
        for number, sentence in zip(plain, found, strict=True):
            given[number] = sentence
        return prepare_seeds(given, self.language, self.progress)

    def problem(self, seed: Seed) -> str | None:
        return seed.problem if self.is_thesis or not is_usable(seed) else None

    def words_wanted(self, seeds: Sequence[Seed]) -> list[str]:
        """A sentence can get a proposal only if it has one of these."""
        units = seed_units(seeds, self.lexicon, self.language)
        if not self.is_thesis:
            frames = {seed.instance.frame or "" for seed in seeds}
            units += self.lexicon.only(frames).unit_names()
        return sorted({unit_key(unit).words[0] for unit in units})

    def draw(
        self,
        seeds: Sequence[Seed],
        corpus: Corpus,
        model: AnyModel | None,
        per_seed: int,
        alpha: float,
    ) -> Neighbours:
        """The part of a corpus that `expand` needs as its pool."""
        if isinstance(model, Model):
            usable = list(filter(is_usable, seeds))
            return draw(
                Labeler(model),
                usable,
                [corpus],
                per_seed=per_seed,
                alpha=alpha,
                progress=self.progress,
            )
        return draw_for_thesis(
            seeds,
            corpus,
            lexicon=self.lexicon,
            per_seed=per_seed,
            alpha=alpha,
            progress=self.progress,
        )

    def expand(
        self,
        seeds: Sequence[Seed],
        pool: Sequence[Sentence],
        model: AnyModel | None,
        per_seed: int | None,
        similarity: Similarity,
    ) -> Expanded:
        """The thesis needs no model."""
        measure, alpha, graded = similarity
        if isinstance(model, Model):
            ours = propose(
                Labeler(model),
                seeds,
                pool,
                per_seed=per_seed,
                measure=measure,
                alpha=alpha,
                graded=graded,
                progress=self.progress,
            )
            return Expanded(ours.queue, ours.targets, ours.pairs, ours.given_up)
        found = thesis_expansion.expand(
            seeds,
            pool,
            language=self.language,
            lexicon=self.lexicon,
            per_seed=per_seed,
            measure=measure,
            alpha=alpha,
            graded=graded,
            progress=self.progress,
        )
        return Expanded(found.projections, found.targets, found.pairs, found.given_up)
