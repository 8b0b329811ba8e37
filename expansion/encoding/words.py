"""What every source of vectors gives for a sentence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

STANDARD_STEPS = 32
"""Vectors are held as bytes. This many steps make one standard deviation."""
WINDOW = 96
"""A longer sentence is encoded in parts of this many tokens."""


class Encoding(NamedTuple):
    vectors: NDArray[np.int8]  # (tokens, dimensions)
    # (tokens, at most WINDOW, heads): 255 times the root of what a token pays to each token of
    # its window. Without an encoder there are no heads.
    attention: NDArray[np.uint8]


def rounded(values: NDArray[np.floating]) -> NDArray[np.int8]:
    return np.asarray(np.clip(np.rint(values), -127, 127), np.int8)
