"""Terms and queries for the full-text indexes. People's text never reaches their syntax."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from annotator.db.word_index import Combination, Phrase, Query

# The tokenizer ends a term at ASCII punctuation and at nothing else, so that is moved out of ASCII.
_HIDDEN = {code: 0xE000 + code for code in range(128) if not chr(code).isalnum()}


def folded(word: str) -> str:
    """Fold case and apostrophes for a search, and drop the dot that Turkish İ leaves behind."""
    return unicodedata.normalize("NFC", word.casefold()).replace("’", "'").replace("i\u0307", "i")


def name_key(name: str) -> str:
    """Fold the name of a frame or role, in which a space and an underscore are the same."""
    return "_".join(folded(name).split())


def terms(words: Iterable[str]) -> str:
    return " ".join(filter(None, map(_term, words)))


@lru_cache(maxsize=1 << 16)
def _term(word: str) -> str:
    return escaped(folded(word))


def escaped(word: str) -> str:
    return word.translate(_HIDDEN)


def words_in(stored: str) -> list[str]:
    shown = {hidden: code for code, hidden in _HIDDEN.items()}
    return [term.translate(shown) for term in stored.split(" ") if term]


def phrase(columns: str, words: Sequence[str]) -> Query:
    """Make a query for these words in a row, in any of the space-separated columns."""
    return Phrase(columns.split(), [term for term in map(_term, words) if term])


def any_of(queries: Iterable[Query]) -> Query:
    return Combination("OR", list(queries))


def all_of(queries: Iterable[Query]) -> Query:
    return Combination("AND", list(queries))


def without(query: Query, unwanted: Query) -> Query:
    return Combination("NOT", [query, unwanted])
