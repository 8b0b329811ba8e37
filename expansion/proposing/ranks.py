"""The order of a queue: the surest first, but not ten of a kind, and near-duplicates last."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from expansion.sentences import Spans

_WORD = re.compile(r"[^\W\d]+")
_AROUND = 5  # words on either side of the target
_NEAR = 300  # characters within which those are sought
# What each earlier proposal of the same seed, and of the same unit, takes off a confidence.
_SEED_STEP, _UNIT_STEP, _MAX_LOSS = 0.02, 0.01, 0.15
_STEPS = 10_000  # of a confidence
RANKS = 4 * _STEPS


class Entry(NamedTuple):
    confidence: float
    seed: Hashable
    unit: str
    wording: Hashable


def context_key(text: str, target: Spans) -> Hashable:
    """Return a key that targets share if their near words differ only in case, digits or signs."""
    start = target[0][0]
    parts = text[max(start - _NEAR, 0) : start], text[start : start + _NEAR]
    before, after = (_WORD.findall(part.lower()) for part in parts)
    return (*before[-_AROUND:], "", *after[: _AROUND + 1])


def queue_order(
    entries: Sequence[Entry], decided: Iterable[Hashable] = (), per_seed: int | None = None
) -> dict[int, int]:
    """Return the numbers of each seed's best entries, in order. `decided` are the seeds' keys.

    Each comes with a rank, from 0 to RANKS, that depends on the entries of its own unit alone.
    """
    seen = set(decided)
    by_confidence = sorted(range(len(entries)), key=lambda n: -entries[n].confidence)
    is_repeated = {}
    for number in by_confidence:
        is_repeated[number] = entries[number].wording in seen
        seen.add(entries[number].wording)
    of_seed: Counter[Hashable] = Counter()
    of_unit: Counter[str] = Counter()
    ranks = {}
    for number in sorted(by_confidence, key=is_repeated.__getitem__):
        confidence, seed, unit, _ = entries[number]
        if per_seed is None or of_seed[seed] < per_seed:
            loss = min(_SEED_STEP * of_seed[seed] + _UNIT_STEP * of_unit[unit], _MAX_LOSS)
            ranks[number] = round(_STEPS * (2 * is_repeated[number] + 1 + loss - confidence))
            of_seed[seed] += 1
            of_unit[unit] += 1
    return dict(sorted(ranks.items(), key=itemgetter(1)))
