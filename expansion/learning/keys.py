"""Features as 64-bit keys, so that whole columns of them can be joined at once."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from expansion.compiled import kernel

Keys = NDArray[np.int64]
ABSENT = 0
_MIXER = 0x2545F4914F6CDD1D
_LOW_BITS = 48
_HALF = 1 << (63 - _LOW_BITS)


@lru_cache(maxsize=1 << 18)
def key(name: str) -> int:
    digest = blake2b(name.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def keys(names: Iterable[str]) -> Keys:
    return np.fromiter(map(key, names), np.int64)


def bags(names: Sequence[Sequence[str]]) -> Keys:
    """Make a row of keys for each list of names, filled up with ABSENT."""
    rows = np.full((len(names), max(map(len, names), default=0)), ABSENT, np.int64)
    for row, some in zip(rows, names, strict=True):
        row[: len(some)] = [key(name) for name in some]
    return rows


def joined(columns: Mapping[str, NDArray[np.integer]], templates: Sequence[str]) -> Keys:
    """Return keys of shape (rows, templates). "path voice" gives a key to each pair of values."""
    result = np.empty((len(templates), len(columns[templates[0].split()[0]])), np.int64)
    for row, template in zip(result, templates, strict=True):
        row[:] = key(template)
        for name in template.split():
            row ^= columns[name]
            row *= _MIXER
    return np.ascontiguousarray(result.T)


@dataclass(frozen=True)
class Vocabulary:
    known: Keys  # ascending

    @classmethod
    def of(cls, found: Keys, min_count: int = 1) -> "Vocabulary":
        distinct, counts = np.unique(found, return_counts=True)
        return cls(distinct[(counts >= min_count) & (distinct != ABSENT)])

    def __len__(self) -> int:
        return len(self.known)

    def numbers(self, found: Keys) -> NDArray[np.int32]:
        """Return each key's place, or -1."""
        out = np.empty(found.shape, np.int32)
        _look_up(self.known, self._buckets, found.reshape(-1), out.reshape(-1))
        return out

    @cached_property
    def _buckets(self) -> Keys:
        """Index the keys by their top bits, which nearly give their place: they spread evenly."""
        sizes = np.bincount((self.known >> _LOW_BITS) + _HALF, minlength=2 * _HALF)
        return np.concatenate(([0], np.cumsum(sizes)))


@kernel
def _look_up(known: Keys, buckets: Keys, found: Keys, out: NDArray[np.int32]) -> None:
    for at in range(len(found)):
        bucket = (found[at] >> _LOW_BITS) + _HALF
        out[at] = -1
        for place in range(buckets[bucket], buckets[bucket + 1]):
            if known[place] == found[at]:
                out[at] = place
