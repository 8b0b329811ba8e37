"""What a measure knows about each word of a corpus, and the compiled comparison of two words."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.compiled import kernel
from expansion.corpus.columns import PREPOSITION, UNCOMPARED, Columns, Ints

Floats = NDArray[np.float32]

ONE = 1 << 24
"""Scores are whole multiples of 1/ONE, so that sums are exact and ties are real ties."""

DENSE_COSINE, SPARSE_COSINE, JIANG_CONRATH = range(3)
_MEMO_BITS = 15


class WordTable(NamedTuple):
    measure: int
    classes: Ints  # (words,)
    vectors: Floats  # of unit length; for DENSE_COSINE
    rows: Ints  # (words,): each word's among them
    offsets: Ints  # (words + 1,): each word's stretch of `keys` and `values`
    keys: Ints  # ascending within a word: context words, or hypernyms from specific to general
    values: Floats  # a vector's component, or the information that a sense adds to the hypernym
    memo: NDArray[np.int64]  # (slots, 2): recent pairs of lists and their scores


def word_table(
    measure: int,
    columns: Columns,
    *,
    vectors: tuple[Floats, Ints] | None = None,
    lists: tuple[Ints, Ints, Floats] | None = None,
) -> WordTable:
    offsets, keys, values = lists or (np.zeros(0), np.zeros(0), np.zeros(0))
    return WordTable(
        measure,
        columns.classes,
        *(vectors or (np.zeros((1, 0), np.float32), np.zeros_like(columns.classes))),
        offsets.astype(np.int32),
        keys.astype(np.int32),
        values.astype(np.float32),
        np.full((1 << _MEMO_BITS, 2), -1, dtype=np.int64),
    )


@kernel
def may_be_alike(classes: Ints, first: int, second: int) -> bool:
    """Say whether two words are compared at all. Among such words, this is an equivalence."""
    word_class = classes[first]
    if word_class != classes[second] or word_class == UNCOMPARED:
        return False
    return bool(word_class < PREPOSITION or first == second)


@kernel
def lexical_score(table: WordTable, first: int, second: int) -> int:
    """Score two words by equations 4.2 and 4.15, from 0 to ONE."""
    if not may_be_alike(table.classes, first, second):
        return 0
    if first == second:
        return ONE
    if table.measure == DENSE_COSINE:  # quicker to compute than to remember
        return _as_score(_dot(table.vectors, table.rows[first], table.rows[second]))
    pair = np.int64(first) << 32 | np.int64(second)
    slot = (np.int64(first) * 40503 + np.int64(second)) & ((1 << _MEMO_BITS) - 1)
    if table.memo[slot, 0] != pair:
        table.memo[slot, 0] = pair
        table.memo[slot, 1] = _as_score(_compare_lists(table, first, second))
    return int(table.memo[slot, 1])


@kernel
def _as_score(similarity: float) -> int:
    return int(min(max(similarity, 0.0), 1.0) * ONE + 0.5)


@kernel
def _dot(vectors: Floats, first: int, second: int) -> float:
    total = np.float32(0)
    for dimension in range(vectors.shape[1]):
        total += vectors[first, dimension] * vectors[second, dimension]
    return float(total)


@kernel
def _compare_lists(table: WordTable, first: int, second: int) -> float:
    a, a_end = table.offsets[first], table.offsets[first + 1]
    b, b_end = table.offsets[second], table.offsets[second + 1]
    total = 0.0
    while a < a_end and b < b_end:
        if table.keys[a] < table.keys[b]:
            a += 1
        elif table.keys[a] > table.keys[b]:
            b += 1
        elif table.measure == JIANG_CONRATH:
            return float(1 / (1 + table.values[a] + table.values[b]))  # equation 4.13
        else:
            total += table.values[a] * table.values[b]
            a += 1
            b += 1
    return total
