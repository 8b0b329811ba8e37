"""Cut running text into index terms, so that it is found however a tokenizer has cut it.

A segment is a run of letters, a run of digits, or any other character with its marks. In a script
without spaces, each letter is one. A match begins and ends where a segment or a token does.

Where a token ends inside a segment, the index has both parts with a seam between them: "cannot" is
`can 0jcannot not`. Each part is thus a term, and the seam leads to rows that may hold the whole.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from annotator.db import fulltext
from annotator.db.word_index import Pattern, Phrase, Query
from expansion.sentences import Parse, Span, Spans, Token

MAX_PHRASE = 1000
"""The most characters that a search box takes: enough for a pasted sentence."""
_SEAM = "0j"  # no segment has both a digit and a letter
_SEAM_LENGTH = 20  # characters after that
_SEGMENT = re.compile(r"a[amjz]*|0[0mjz]*|(?:ff?|[csm])(?:js|[mjz])*")  # over kinds of character
_UNSPACED = ("THAI", "LAO", "KHMER", "MYANMAR", "TAI ", "NEW TAI", "BALINESE", "JAVANESE")
_MARK_LIKE = ("EMOJI MODIFIER", "HANGUL JUNGSEONG", "HANGUL JONGSEONG")
_INVISIBLE = ("VARIATION SELECTOR", "MONGOLIAN FREE VARIATION")
_AS_TYPED = str.maketrans("‘‚“”„‐‑–—−", '\'\'"""-----')
# Treebanks and FrameNet have "do n't" in their very text.
_BEFORE_NEGATION = re.compile(r"(?<=\w)(?=n['’]t\b)", re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def _kind(character: str) -> str:
    """Sort a character into one of the kinds that `_SEGMENT` knows.

    They are: letter (a), letter of a script without spaces (c), digit (0), mark (m), the joiner
    of emoji (j), anything else invisible (z), half of a flag (f), space, and any other sign (s).
    """
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character.isspace() or name == "ZERO WIDTH SPACE":
        return " "
    if category == "Cf" or name.startswith(_INVISIBLE):
        return "j" if name == "ZERO WIDTH JOINER" else "z"
    if category[0] == "M" or name.startswith(_MARK_LIKE):
        return "m"
    if category[0] == "L":
        is_unspaced = unicodedata.east_asian_width(character) in ("W", "H")
        return "c" if is_unspaced or name.startswith(_UNSPACED) else "a"
    if category == "Nd":
        return "0"
    return "f" if name.startswith("REGIONAL INDICATOR") else "s"


@lru_cache(maxsize=1 << 16)
def _term(segment: str) -> str:
    visible = "".join(c for c in segment if _kind(c) not in "jz").translate(_AS_TYPED)
    # Decomposed, so that a word's term is its parts' terms in a row, wherever it is cut.
    return fulltext.escaped(unicodedata.normalize("NFD", fulltext.folded(visible)))


def _placed_terms(text: str, cuts: Sequence[int]) -> Iterator[tuple[str, int, int]]:
    """Yield each term with its start and end. `cuts` must be sorted."""
    kinds = "".join(map(_kind, text))
    for segment in _SEGMENT.finditer(kinds):
        start, end = segment.span()
        inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        if not inside:
            yield _term(text[start:end]), start, end
            continue
        before = ""
        for low, high in pairwise([start, *inside, end]):
            for part in _SEGMENT.finditer(kinds, low, high):
                term = _term(text[part.start() : part.end()])
                if before:
                    yield _SEAM + (before + term)[:_SEAM_LENGTH], part.start(), part.start()
                yield (before := term), part.start(), part.end()


def token_edges(tokens: Iterable[Token | Span]) -> list[int]:
    return sorted({edge for token in tokens for edge in token[:2]})


def terms_of(text: str, cuts: Sequence[int] = ()) -> list[str]:
    """Return a text's terms. `cuts` are the sorted offsets where its tokens begin or end."""
    return [term for term, _, _ in _placed_terms(text, cuts)]


def terms_within(text: str, spans: Spans, tokens: Iterable[Token]) -> list[str]:
    """Return the terms of these spans alone, even where they are parts of words."""
    if not spans:
        return []
    low, high = min(spans)[0], max(end for _, end in spans)
    kept = [" "] * (high - low)
    for start, end in spans:
        kept[start - low : end - low] = text[start:end]
    return terms_of("".join(kept), [edge - low for edge in token_edges([*tokens, *spans])])


class SearchText:
    """A word or phrase from a search box, which can be looked up and found in a text."""

    def __init__(self, typed: str) -> None:
        spellings = dict.fromkeys([typed, _BEFORE_NEGATION.sub(" ", typed)])
        self._spellings = [terms_of(spelling) for spelling in spellings]
        seam = f"(?: {_SEAM}[^ ]+)?"
        ways = (
            f"{seam} ".join(f"(?: {_SEAM}[^ ]+ )?".join(term) for term in terms)
            for terms in self._spellings
        )
        self._pattern = re.compile(f" (?:{'|'.join(ways)})(?= )")

    def as_phrase(self, column: str) -> Query:
        """Make the query for a column that has no seams."""
        return fulltext.any_of(Phrase([column], terms) for terms in self._spellings)

    def query(self, column: str) -> Query:
        # The first seam that a match crosses joins the start of one of its terms to what follows.
        seams = {
            _SEAM + pair[:length]
            for terms in self._spellings
            for pair in map("".join, pairwise([*terms, ""]))
            for length in range(2, min(len(pair), _SEAM_LENGTH) + 1)
        }
        if not seams:
            return self.as_phrase(column)
        seamed = fulltext.any_of(Phrase([column], [seam]) for seam in sorted(seams))
        return Pattern("OR", [self.as_phrase(column), seamed], column, self._pattern)

    def spans_in(self, text: str, parse: Parse) -> list[Span]:
        placed = list(_placed_terms(text, token_edges(parse)))
        line = f" {' '.join(term for term, _, _ in placed)} "
        spans, passed, number = [], 0, 0
        for match in self._pattern.finditer(line) if self._spellings[0] else ():
            first = number + line.count(" ", passed, match.start())
            passed, number = match.end(), first + match[0].count(" ")
            spans.append((placed[first][1], placed[number - 1][2]))
        return spans
