"""A model's source of vectors, and the directions in which its training text varies most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from expansion.cores import keep_products_on_one_thread
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.encoding.static import Floats, NamedVectors, learn_vectors
from expansion.encoding.words import STANDARD_STEPS, Encoder, Encoding, rounded
from expansion.languages import settings_of
from expansion.progress import Progress, silent
from expansion.sentences import Sentence

DIMENSIONS = 256
_SAMPLE = 1000  # sentences
_PRIOR_TOKENS = 200  # keeps one sentence's accidents from being taken for the language's ways
_SENTENCES_AT_ONCE = 4000


@dataclass(frozen=True)
class Embedding:
    source: Encoder
    mean: Floats  # (the source's dimensions,)
    directions: Floats  # (the source's dimensions, at most DIMENSIONS), strongest first

    @classmethod
    def fit(
        cls,
        sentences: Sequence[Sentence],
        corpus: Sequence[Sentence],
        language: str,
        progress: Progress = silent,
    ) -> "Embedding":
        """Choose the language's encoder, or else learn vectors from `sentences` and `corpus`."""
        keep_products_on_one_thread()
        settings = settings_of(language)
        source: Encoder
        if settings.encoder:
            source = PretrainedEncoder(settings.encoder, settings.layers)
        elif settings.vectors:
            source = NamedVectors(settings.vectors, language)
        else:
            progress("Learning word vectors", 0, 0)
            source = learn_vectors([*sentences, *corpus])
        sample = source.encode(sentences[:: len(sentences) // _SAMPLE + 1], progress)
        tokens = np.concatenate([encoding.vectors for encoding in sample]).astype(np.float32)
        mean, trust = tokens.mean(axis=0), len(tokens) / (len(tokens) + _PRIOR_TOKENS)
        variances = tokens.var(axis=0)
        spread = np.sqrt(trust * variances + (1 - trust) * variances.mean() + 1)
        tokens = (tokens - mean) / spread
        strengths, directions = np.linalg.eigh(tokens.T @ tokens / len(tokens))
        strengths = (trust * strengths + 1 - trust)[::-1][:DIMENSIONS]
        # Halfway to equal strength: weak directions matter, but they are noisier.
        directions = directions[:, ::-1][:, :DIMENSIONS] * strengths**-0.25
        directions *= STANDARD_STEPS / np.sqrt(np.sqrt(strengths).mean()) / spread[:, None]
        return cls(source, mean, directions.astype(np.float32))

    def encode(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Encoding]:
        """Encode as the source does, but with vectors of shape (tokens, at most DIMENSIONS)."""
        keep_products_on_one_thread()
        found = []
        for at in range(0, len(sentences), _SENTENCES_AT_ONCE):

            def within(stage: str, done: int, total: int, at: int = at) -> None:
                progress(stage, at + done, len(sentences) if total else 0)

            some = self.source.encode(sentences[at : at + _SENTENCES_AT_ONCE], within)
            found += [Encoding(rounded((v - self.mean) @ self.directions), a) for v, a in some]
        return found
