"""Find where sentences begin, by the rules of spaCy's sentencizer.

spaCy's tokenizer decides word by word. So only the words with a stop in them are put to it, and
each of them once, which is many times faster than tokenizing everything.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

_OPENERS = "\"'“‘„‚«»([¿¡_"
# Every stop outside ASCII is punctuation, so without a match spaCy need not even be imported.
_MAY_SPLIT = re.compile(r"(?:[.!?]|[^\x00-\x7f\w“”„‘’«»–—])\W{0,40}\w")
# spaCy peels punctuation off a word one mark at a time, which takes quadratic time.
_LONG_PUNCTUATION = re.compile(r"(?:[^\w\s]|_){30,}")
_LONGEST_REMEMBERED = 60


def split(passage: str, language: str) -> list[str]:
    """Return the sentences of a passage whose only white space is single spaces."""
    if not _MAY_SPLIT.search(passage):
        return [passage]
    bounds = [0, *_splitter(language).boundaries(passage), len(passage)]
    return [text for start, end in pairwise(bounds) if (text := passage[start:end].strip())]


class _Splitter:
    def __init__(self, language: str) -> None:
        import spacy  # takes a second or more
        from spacy.pipeline import Sentencizer

        code = re.split("[-_]", language.lower())[0]
        try:
            pipeline = spacy.blank(code if re.fullmatch("[a-z]{2,3}", code) else "xx")
        except ImportError:  # unknown, or in need of a tokenizer that is not installed
            pipeline = spacy.blank("xx")
        self._tokenizer = pipeline.tokenizer
        self._stops = frozenset(Sentencizer.default_punct_chars)
        # Stops beyond 16 bits would slow the search down, so any such character is looked at.
        common = "".join(stop for stop in sorted(self._stops) if stop <= "\uffff")
        self._stop = re.compile(f"[{common}\U00010000-\U0001efff]")
        self._remembered = lru_cache(1 << 16)(self._within)

    def boundaries(self, passage: str) -> Iterator[int]:
        for start in self._starts(passage):
            # The sentencizer leaves an opening quotation mark with the sentence before.
            opening = start
            while opening and passage[opening - 1] in _OPENERS:
                opening -= 1
            if passage[opening - 1] == " ":
                start = opening
            # Lower case goes on after anything but a bare full stop: "Oh!" he said.
            if not passage[start].islower() or passage.endswith((".", ". "), 0, start):
                yield start

    def _starts(self, passage: str) -> Iterator[int]:
        at, is_open, length = 0, False, len(passage)
        while at < length:
            if is_open and passage[at].isalnum():
                yield at
                is_open = False
            if not is_open:
                if not (stop := self._stop.search(passage, at)):
                    return
                at = max(at, passage.rfind(" ", at, stop.start()) + 1)
            end = passage.find(" ", at)
            word = passage[at:end] if end >= 0 else passage[at:]
            within = self._remembered if len(word) <= _LONGEST_REMEMBERED else self._within
            if end < 0 and word[:-1].isalpha() and not is_open:
                return  # nothing follows the last stop
            offsets, is_open = within(word, is_open)
            for offset in offsets:
                yield at + offset
            at += len(word) + 1

    def _within(self, word: str, is_open: bool) -> tuple[list[int], bool]:
        """Return where sentences begin in a word, and whether a stop still `is_open` after it."""
        offsets = []
        for token in self._tokenizer(_LONG_PUNCTUATION.sub(lambda run: "x" * len(run[0]), word)):
            if token.text in self._stops:
                is_open = True
            elif is_open and not token.is_punct:
                offsets.append(token.idx)
                is_open = False
        return offsets, is_open


_splitter = lru_cache(maxsize=8)(_Splitter)
