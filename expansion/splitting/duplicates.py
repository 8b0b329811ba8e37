"""Sentences that are the same, or so nearly the same that one gives the other away."""

import re
from array import array
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from unicodedata import normalize

import numpy as np

_NO_LETTERS = re.compile(r"[^\w\s]|[\d_]")
# Thai, Lao, Japanese and Chinese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
_LEAST_SHARED = 7  # words; shorter sentences are often alike by chance
_BITS = 2**64 - 1


def duplicate_key(text: str) -> bytes:
    """Return a hash that copies share, whatever their spacing, punctuation and letter case."""
    letters = "".join(filter(str.isalnum, _folded(text))) or text.strip()
    return blake2b(letters.encode(errors="replace"), digest_size=12).digest()


def near_duplicates(texts: Iterable[tuple[int, str]]) -> Iterator[tuple[int, int]]:
    """Yield enough pairs of ids to connect the texts that have the same words but for one.

    Numbers and the order of words do not count. Each text is filed under the sum of its words'
    hashes, and under that sum without each word, so no two texts are ever compared.
    """
    sums, owners = array("Q"), array("q")
    for key, text in texts:
        hashes = list(map(hash, _WORD.findall(_NO_LETTERS.sub("", _folded(text)))))
        if len(hashes) >= _LEAST_SHARED:
            whole, spare = sum(hashes), {0, *hashes} if len(hashes) > _LEAST_SHARED else {0}
            sums.extend([(whole - word) & _BITS for word in spare])
            owners.extend([key] * len(spare))
    order = np.argsort(sums)
    filed, keys = np.asarray(sums)[order], np.asarray(owners)[order]
    same = np.flatnonzero(filed[1:] == filed[:-1])
    return zip(keys[same].tolist(), keys[same + 1].tolist(), strict=True)


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()
