"""What every source of vectors gives for a sentence."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from expansion.progress import Progress, silent
from expansion.sentences import Sentence

STANDARD_STEPS = 32
"""Vectors are held as bytes. This many steps make one standard deviation."""
WINDOW = 96
"""A longer sentence is encoded in parts of this many tokens."""


class Encoding(NamedTuple):
    vectors: NDArray[np.int8]  # (tokens, dimensions)
    # (tokens, at most WINDOW, heads): 255 times the root of what a token pays to each token of
    # its window. Without an encoder there are no heads.
    attention: NDArray[np.uint8]


class Encoder(Protocol):
    """An encoder gives each token of a parsed sentence a vector."""

    def encode(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Encoding]:
        """Return an encoding for each sentence, with the same dimensions and heads in all.

        `vectors` has the shape (tokens, dimensions), and `attention` has the shape (tokens, at
        most WINDOW, heads). An encoder without attention has no heads.

        >>> from expansion.encoding.static import WordVectors
        >>> from expansion.sentences import Token
        >>> encoder = WordVectors(["we", "go"], np.eye(2, 3, dtype=np.float32))
        >>> tokens = Token(0, 2, "we", "PRON", 1, "nsubj"), Token(3, 5, "go", "VERB", 1, "root")
        >>> [(vectors, attention)] = encoder.encode([Sentence("We go", tokens=tokens)])
        >>> vectors.shape, attention.shape
        ((2, 3), (2, 1, 0))
        """


def rounded(values: NDArray[np.floating]) -> NDArray[np.int8]:
    return np.asarray(np.clip(np.rint(values), -127, 127), np.int8)
