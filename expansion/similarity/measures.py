"""Choose a measure of lexical similarity by name."""

import numpy as np

from expansion import resources
from expansion.corpus.columns import Columns
from expansion.errors import InputError
from expansion.progress import Progress, silent
from expansion.similarity.cooccurrence import cooccurrence_table
from expansion.similarity.table import DENSE_COSINE, WordTable, word_table
from expansion.similarity.wordnet import wordnet_table
from expansion.syntax.pipeline import has_pipeline, load_pipeline

MEASURES = ("vectors", "cooccurrence", "wordnet")


def default_measure(language: str) -> str:
    """The best in `python -m benchmarks similarity` of those that the language has."""
    return "vectors" if has_pipeline(language) else "cooccurrence"


def check_measure(measure: str, language: str) -> None:
    if measure not in MEASURES:
        raise InputError(f"There is no similarity '{measure}'; choose from {', '.join(MEASURES)}.")
    if not {"vectors": has_pipeline(language), "wordnet": language == "en"}.get(measure, True):
        raise InputError(f"The language '{language}' has no {measure}; choose cooccurrence.")


def build_table(
    measure: str, columns: Columns, language: str, progress: Progress = silent
) -> WordTable:
    if measure == "cooccurrence":
        return cooccurrence_table(columns)
    if measure == "wordnet":
        return wordnet_table(columns, resources.fetch(resources.WORDNET, progress))
    known = load_pipeline(language, progress).vocab.vectors
    rows = known.find(keys=[word.lemma for word in columns.words])
    rows = np.where(rows < 0, known.find(keys=[word.lemma.lower() for word in columns.words]), rows)
    vectors = np.asarray(known.data, dtype=np.float32)[rows]
    vectors[rows < 0] = 0
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return word_table(DENSE_COSINE, columns, vectors=vectors)
