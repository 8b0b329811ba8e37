"""The trainer of the default method."""

from collections.abc import Sequence
from dataclasses import replace

from expansion.alignment.aligner import Similarity
from expansion.alignment.seeds import Seed, prepare_seeds
from expansion.implicit.cases import OWN
from expansion.implicit.linker import Linker, prepare_linker, train_linker
from expansion.labeling import fit
from expansion.labeling.labeler import DefaultLabeler
from expansion.labeling.training_data import MAX_INSTANCES
from expansion.proposing.proposer import DefaultProposer, is_usable
from expansion.sentences import Sentence
from expansion.syntax.parser import parsed
from expansion.trainer import Trainer


class DefaultTrainer(Trainer[DefaultLabeler]):
    proposer_needs_labeler = learns_from_others = learns_non_targets = labels_unlisted_units = True
    max_instances = MAX_INSTANCES

    def train(
        self,
        sentences: Sequence[Sentence],
        *,
        corpus: Sequence[Sentence] = (),
        with_proposals: bool = False,
    ) -> DefaultLabeler:
        return DefaultLabeler(self.cross_validate(sentences, corpus, with_proposals).model)

    def cross_validate(
        self,
        sentences: Sequence[Sentence],
        corpus: Sequence[Sentence] = (),
        with_proposals: bool = False,
    ) -> fit.TrainingResult:
        """Train as `train` does, and keep the predictions for the examples that were held out."""
        return fit.train(
            sentences,
            language=self.language,
            lexicon=self.lexicon,
            others=self.others,
            corpus=corpus,
            with_proposals=with_proposals,
            progress=self.progress,
        )

    def with_linker(self, labeler: DefaultLabeler, sentences: Sequence[Sentence]) -> DefaultLabeler:
        linker = train_linker(sentences, self.language, others=self.others, progress=self.progress)
        return DefaultLabeler(replace(labeler.model, linker=linker))

    def untrained_linker(self, sentences: Sequence[Sentence]) -> Linker:
        corpora = {OWN: sentences, **self.others}
        return prepare_linker(corpora, self.language, self.progress).without_priors()

    def seeds(self, sentences: Sequence[Sentence]) -> list[Seed]:
        # The labeler repairs what a parse gets wrong, so the first parse will do. Other parses
        # are tried only where an imported tree can guide the choice.
        plain = iter(parsed([s for s in sentences if not s.tree], self.language, self.progress))
        given = [sentence if sentence.tree else next(plain) for sentence in sentences]
        return prepare_seeds(given, self.language, self.progress)

    def problem(self, seed: Seed) -> str | None:
        return None if is_usable(seed) else seed.problem

    def proposer(
        self, seeds: Sequence[Seed], labeler: DefaultLabeler | None, similarity: Similarity
    ) -> DefaultProposer:
        assert labeler is not None
        return DefaultProposer(seeds, labeler, similarity)

    def target_units(self, seeds: Sequence[Seed]) -> list[str]:
        frames = {seed.instance.frame or "" for seed in seeds}
        return super().target_units(seeds) + self.lexicon.only(frames).unit_names()
