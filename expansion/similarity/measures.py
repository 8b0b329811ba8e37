"""The measures of how alike two words or two relations are (Fürstenau 2011, chapter 4)."""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from expansion import resources
from expansion.corpus.columns import RELATION, WORD, Columns
from expansion.encoding.static import NamedVectors
from expansion.errors import InputError
from expansion.languages import settings_of
from expansion.progress import Progress, silent
from expansion.similarity.table import DENSE_COSINE, SPARSE_COSINE, WordTable, word_table
from expansion.similarity.wordnet import wordnet_table
from expansion.syntax.graph import kinds_of

MEASURES = ("vectors", "cooccurrence", "wordnet")
CONTEXT_WORDS = 2000
WINDOW = 5


def default_measure(language: str) -> str:
    """Name the language's measure that does best in `python -m benchmarks similarity`."""
    return "vectors" if settings_of(language).vectors else "cooccurrence"


def check_measure(measure: str, language: str) -> None:
    if measure not in MEASURES:
        raise InputError(f"There is no similarity '{measure}'; choose from {', '.join(MEASURES)}.")
    has = {"vectors": settings_of(language).vectors, "wordnet": language == "en"}
    if not has.get(measure, True):
        raise InputError(f"The language '{language}' has no {measure}; choose cooccurrence.")


def build_table(
    measure: str, columns: Columns, language: str, progress: Progress = silent
) -> WordTable:
    if measure == "cooccurrence":
        return cooccurrence_table(columns)
    if measure == "wordnet":
        return wordnet_table(columns, resources.fetch(resources.WORDNET, progress))
    return vector_table(columns, language)


def vector_table(columns: Columns, language: str) -> WordTable:
    """Look up the words' vectors. If the language has none, a word is like itself alone."""
    if not (name := settings_of(language).vectors):
        return word_table(DENSE_COSINE, columns)
    vectors = NamedVectors(name, language).distinct(columns.lemmas)
    return word_table(DENSE_COSINE, columns, vectors=vectors)


def cooccurrence_table(columns: Columns) -> WordTable:
    size = len(columns.lemmas)
    is_word = np.array([any(map(str.isalnum, lemma)) for lemma in columns.lemmas], dtype=bool)
    kept = is_word[columns.nodes[:, WORD]]
    words = columns.nodes[kept, WORD]
    sentences = np.repeat(np.arange(len(columns.starts) - 1), np.diff(columns.starts))[kept]
    frequency = np.bincount(words, minlength=size)
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for distance in range(1, WINDOW + 1):
        together = sentences[:-distance] == sentences[distance:]
        left, right = words[:-distance][together], words[distance:][together]
        counts += sparse.csr_array((np.ones(len(left), np.float32), (left, right)), (size, size))
    contexts = np.argsort(-frequency, kind="stable")[:CONTEXT_WORDS]
    # Of p(context | word) / p(context), only the context's frequency survives normalisation.
    vectors = (counts + counts.T)[:, contexts].multiply(1 / np.maximum(frequency[contexts], 1))
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors = vectors.multiply(1 / np.where(lengths, lengths, 1)[:, None]).tocsr()
    vectors.sort_indices()
    return word_table(SPARSE_COSINE, columns, lists=(vectors.indptr, vectors.indices, vectors.data))


def relation_likeness(columns: Columns, *, graded: bool) -> NDArray[np.float64]:
    """Compare relations by identity (equation 4.17) or by bounded Jiang-Conrath (4.18)."""
    if not graded:
        return np.eye(len(columns.relations))
    lineages = [kinds_of(relation) for relation in columns.relations]
    mass: Counter[str] = Counter()
    for lineage, count in zip(lineages, np.bincount(columns.nodes[:, RELATION]), strict=True):
        mass.update(dict.fromkeys(lineage, int(count)))

    def likeness(first: list[str], second: list[str]) -> float:
        common = mass[next(kind for kind in first if kind in second)]
        return 1 / (1 + math.log(common / mass[first[0]]) + math.log(common / mass[second[0]]))

    return np.array([[likeness(first, second) for second in lineages] for first in lineages])
