"""One vector for a word wherever it stands: a pipeline's, a file's, or learned from the corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from expansion.encoding.words import STANDARD_STEPS, Encoding, rounded
from expansion.errors import InputError
from expansion.languages import PIPELINE_VECTORS, settings_file
from expansion.progress import Progress, silent
from expansion.sentences import Sentence
from expansion.syntax.pipeline import load_pipeline

Floats = NDArray[np.float32]

Found = tuple[NDArray[np.floating], NDArray[np.integer]]  # a table, and rows of it or -1

MAX_WORDS = 200_000
"""Of a file's, which lists the frequent ones first."""
_LEARNED_WORDS = 30_000
_LEARNED_DIMENSIONS = 48


class _Static:
    def of(self, words: Sequence[str]) -> Floats:
        """Return an array (words, dimensions) of unit rows, with zeros for an unknown word."""
        return _unit_rows(*self._look_up(words))

    def distinct(self, words: Sequence[str]) -> tuple[Floats, NDArray[np.int32]]:
        """Return each vector once, and each word's row. Many words of a pipeline share one."""
        table, rows = self._look_up(words)
        used, places = np.unique(rows, return_inverse=True)
        return _unit_rows(table, used), places.astype(np.int32)

    def _look_up(self, words: Sequence[str]) -> Found:
        raise NotImplementedError

    def encode(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Encoding]:
        lemmas = {lemma: None for s in sentences for lemma in (t.lemma for t in s.tokens)}
        rows = {lemma: row for row, lemma in enumerate(lemmas)}
        table = self.of(list(lemmas))
        table_bytes = rounded(table * STANDARD_STEPS * np.sqrt(table.shape[1]))
        return [
            Encoding(
                table_bytes[[rows[token.lemma] for token in s.tokens]],
                np.zeros((len(s.tokens), 1, 0), np.uint8),
            )
            for s in sentences
        ]


@dataclass(frozen=True)
class WordVectors(_Static):
    words: list[str]
    table: Floats

    def __post_init__(self) -> None:
        if len(self.words) != len(self.table):
            raise ValueError("every word needs a vector")

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def _look_up(self, words: Sequence[str]) -> Found:
        rows = [self._rows.get(word, self._rows.get(word.lower(), -1)) for word in words]
        return self.table, np.array(rows, np.int64)


@dataclass(frozen=True)
class NamedVectors(_Static):
    """The word vectors that a language's settings name: a pipeline's or a file's."""

    name: str
    language: str

    def _look_up(self, words: Sequence[str]) -> Found:
        if self.name != PIPELINE_VECTORS:
            return _read(Path(self.name))._look_up(words)
        known = load_pipeline(self.language).vocab.vectors
        rows = known.find(keys=words)
        [unknown] = (rows < 0).nonzero()
        rows[unknown] = known.find(keys=[words[at].lower() for at in unknown.tolist()])
        return np.asarray(known.data), rows


def learn_vectors(sentences: Sequence[Sentence]) -> WordVectors:
    """Learn vectors by an SVD of each lemma's mutual information with its parse neighbours."""
    from sklearn.utils.extmath import randomized_svd

    counts = Counter(token.lemma.lower() for sentence in sentences for token in sentence.tokens)
    rows = {word: row for row, (word, _) in enumerate(counts.most_common(_LEARNED_WORDS))}
    contexts: dict[tuple[str, ...], int] = {}
    pairs = []
    for sentence in sentences:
        for token in sentence.tokens:
            word, head = token.lemma.lower(), sentence.tokens[token.head].lemma.lower()
            seen = (word, (token.dep, token.pos)), (word, ("^", token.dep, head))
            for lemma, context in (*seen, (head, (token.dep,)), (head, ("", token.dep, word))):
                if lemma in rows:
                    pairs.append((rows[lemma], contexts.setdefault(context, len(contexts))))
    matrix = sparse.coo_array((np.ones(len(pairs), np.float32), np.array(pairs).T))
    matrix.sum_duplicates()
    of_word, of_context = matrix.sum(axis=1), matrix.sum(axis=0) ** 0.75
    expected = of_word[matrix.row] * of_context[matrix.col] / of_context.sum()
    matrix.data = np.maximum(np.log(matrix.data / expected), 0)
    directions, strengths, _ = randomized_svd(matrix.tocsr(), _LEARNED_DIMENSIONS, random_state=0)
    return WordVectors(list(rows), (directions * np.sqrt(strengths)).astype(np.float32))


def _unit_rows(table: NDArray[np.floating], rows: NDArray[np.integer]) -> Floats:
    vectors = np.zeros((len(rows), max(table.shape[1], 1)), np.float32)
    vectors[rows >= 0, : table.shape[1]] = table[rows[rows >= 0]]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors


@lru_cache(maxsize=1)
def _read(path: Path) -> WordVectors:
    if not path.is_file():
        raise InputError(f"{settings_file()}: there is no file {path} of word vectors beside it.")
    found: dict[str, Floats] = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            word, _, rest = line.replace("\t", " ").rstrip().partition(" ")
            if not word or (not found and word.isdecimal() and rest.isdecimal()):
                continue  # an empty line, or the numbers of words and dimensions
            try:
                vector = np.asarray_chkfinite(np.array(rest.split(), np.float32))
                found.setdefault(word, vector.reshape(width or -1))
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: expected a word and {width or 'its'} numbers."
                ) from None
            width = len(found[word])
            if len(found) == MAX_WORDS:
                break
    if not width:
        raise InputError(f"{path}: it holds no word vectors.")
    return WordVectors(list(found), np.stack(list(found.values())))
