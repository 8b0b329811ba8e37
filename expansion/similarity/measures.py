"""Choose a measure of lexical similarity by name."""

from expansion import resources
from expansion.corpus.columns import Columns
from expansion.encoding.static import NamedVectors
from expansion.errors import InputError
from expansion.languages import settings_of
from expansion.progress import Progress, silent
from expansion.similarity.cooccurrence import cooccurrence_table
from expansion.similarity.table import DENSE_COSINE, WordTable, word_table
from expansion.similarity.wordnet import wordnet_table

MEASURES = ("vectors", "cooccurrence", "wordnet")


def default_measure(language: str) -> str:
    """The best in `python -m benchmarks similarity` of those that the language has."""
    return "vectors" if settings_of(language).vectors else "cooccurrence"


def check_measure(measure: str, language: str) -> None:
    if measure not in MEASURES:
        raise InputError(f"There is no similarity '{measure}'; choose from {', '.join(MEASURES)}.")
    if not {"vectors": settings_of(language).vectors, "wordnet": language == "en"}.get(
        measure, True
    ):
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
    """If the language has no vectors, a word is like itself alone."""
    if not (name := settings_of(language).vectors):
        return word_table(DENSE_COSINE, columns)
    vectors = NamedVectors(name, language).distinct(columns.lemmas)
    return word_table(DENSE_COSINE, columns, vectors=vectors)
