"""The trainer behind `--method thesis`."""

from collections.abc import Sequence
from dataclasses import replace

from expansion.alignment.aligner import Similarity
from expansion.alignment.seeds import Seed, prepare_seeds
from expansion.implicit.cases import OWN
from expansion.implicit.examples import searched_documents
from expansion.sentences import Sentence
from expansion.thesis import fit
from expansion.thesis.labeler import ThesisLabeler
from expansion.thesis.linker import ThesisLinker, prepare_thesis_linker
from expansion.thesis.proposer import ThesisProposer
from expansion.trainer import Trainer


class ThesisTrainer(Trainer[ThesisLabeler]):
    def train(
        self,
        sentences: Sequence[Sentence],
        *,
        corpus: Sequence[Sentence] = (),
        with_proposals: bool = False,
    ) -> ThesisLabeler:
        model = fit.train(
            sentences,
            language=self.language,
            lexicon=self.lexicon,
            with_proposals=with_proposals,
            progress=self.progress,
        )
        return ThesisLabeler(model)

    def with_linker(self, labeler: ThesisLabeler, sentences: Sequence[Sentence]) -> ThesisLabeler:
        corpora = {OWN: sentences, **self.others}
        if not any(map(searched_documents, corpora.values())):
            return labeler
        linker = self.untrained_linker(sentences)
        examples = {name: linker.examples(some, self.progress) for name, some in corpora.items()}
        return ThesisLabeler(replace(labeler.model, linker=linker.fitted(examples)))

    def untrained_linker(self, sentences: Sequence[Sentence]) -> ThesisLinker:
        corpora = {OWN: sentences, **self.others}
        return prepare_thesis_linker(corpora, self.language, self.lexicon, self.progress)

    def seeds(self, sentences: Sequence[Sentence]) -> list[Seed]:
        return prepare_seeds(sentences, self.language, self.progress)

    def problem(self, seed: Seed) -> str | None:
        return seed.problem

    def proposer(
        self, seeds: Sequence[Seed], labeler: ThesisLabeler | None, similarity: Similarity
    ) -> ThesisProposer:
        return ThesisProposer(seeds, self.language, self.lexicon, similarity)
