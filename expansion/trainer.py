"""A trainer makes one method's labeler, linker and proposer from annotated sentences."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Protocol, TypeVar

from expansion.alignment.aligner import Similarity
from expansion.alignment.neighbours import Neighbours
from expansion.alignment.seeds import Seed, seed_units
from expansion.corpus.folder import CorpusFolder
from expansion.implicit.ranker import Ranker
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.protocols import Labeler, Proposer
from expansion.sentences import Sentence

AnyLabeler = TypeVar("AnyLabeler", bound=Labeler)


class CorpusProposer(Proposer, Protocol):
    """A corpus proposer can pick its pool from corpora of any size."""

    def search(
        self, corpora: Sequence[CorpusFolder], *, per_seed: int, progress: Progress = silent
    ) -> Neighbours:
        """Find the sentences that are worth passing to `propose` with the same `per_seed`."""


@dataclass(frozen=True)
class Trainer(ABC, Generic[AnyLabeler]):
    """A trainer holds one method's settings. `others` are further parsed corpora, by name."""

    language: str
    lexicon: Lexicon = field(default_factory=Lexicon)
    others: Mapping[str, Sequence[Sentence]] = field(default_factory=dict)
    progress: Progress = silent

    proposer_needs_labeler: ClassVar[bool] = False
    learns_from_others: ClassVar[bool] = False  # the linker always does
    learns_non_targets: ClassVar[bool] = False  # from complete sentences
    labels_unlisted_units: ClassVar[bool] = False
    max_instances: ClassVar[float] = math.inf  # more are thinned out

    @abstractmethod
    def train(
        self,
        sentences: Sequence[Sentence],
        *,
        corpus: Sequence[Sentence] = (),
        with_proposals: bool = False,
    ) -> AnyLabeler:
        """Learn from the parsed sentences' approved instances, or from their proposals too.

        `corpus` is further parsed text, for a language whose word vectors must be learned.
        """

    @abstractmethod
    def with_linker(self, labeler: AnyLabeler, sentences: Sequence[Sentence]) -> AnyLabeler:
        """Return a copy of the labeler whose model has learned the links of missing roles.

        The sentences are in order, and a document that has links is there whole and parsed.
        """

    @abstractmethod
    def untrained_linker(self, sentences: Sequence[Sentence]) -> Ranker:
        """Return a linker for experiments, which knows overt roles but has seen no link."""

    @abstractmethod
    def seeds(self, sentences: Sequence[Sentence]) -> list[Seed]:
        """Make a seed of every instance, usable or not, and parse the sentences that need it."""

    @abstractmethod
    def problem(self, seed: Seed) -> str | None:
        """Say why the proposer will leave the seed out, if it will."""

    @abstractmethod
    def proposer(
        self, seeds: Sequence[Seed], labeler: AnyLabeler | None, similarity: Similarity
    ) -> CorpusProposer:
        """Return the seeds' proposer. The labeler may be None unless `proposer_needs_labeler`."""

    def target_units(self, seeds: Sequence[Seed]) -> list[str]:
        """Return the lexical units that can get proposals from the seeds."""
        return seed_units(seeds, self.lexicon, self.language)
