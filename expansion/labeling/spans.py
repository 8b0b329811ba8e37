"""Every stretch of words that might be a role, and how it lies in the parse.

The parse is evidence and no limit: a ninth of FrameNet's roles are no subtree of it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from expansion.compiled import kernel
from expansion.labeling.candidates import REACH, Candidate, Words
from expansion.learning.keys import Keys, keys

_MAX_BREAKS = 4  # edges of the parse that cross a span's border, its own included

ITEM, FIRST, LAST, TOP, TOPS, OTHER_TOP, CUTS, CUT, TARGET_WORDS = range(9)
Spans = NDArray[np.int64]
"""A row for each span. Words are rows of `Words`; OTHER_TOP and CUT may be -1."""


def all_spans(words: Words) -> Spans:
    lows = np.maximum(words.starts[:-1], words.targets - REACH)
    highs = np.minimum(words.starts[1:], words.targets + REACH + 1)
    out = np.empty((((highs - lows) * (highs - lows + 1) // 2).sum(), 9), np.int64)
    of = words.columns
    count = _fill(lows, highs, of["head"], of["steps"], of["is_word"], of["in_target"], out)
    return out[:count].copy()


@kernel
def _fill(
    lows: Keys, highs: Keys, heads: Keys, steps: Keys, is_word: Keys, in_target: Keys, out: Spans
) -> int:
    count = 0
    for item in range(len(lows)):
        for first in range(lows[item], highs[item]):
            for last in range(first, highs[item] if is_word[first] else first):
                if not is_word[last]:
                    continue
                top, other, cut, tops, cuts, inside = -1, -1, -1, 0, 0, 0
                for word in range(lows[item], highs[item]):
                    hangs_inside = first <= heads[word] <= last and heads[word] != word
                    if not is_word[word]:
                        continue
                    if first <= word <= last:
                        inside += in_target[word]
                        if not hangs_inside:
                            tops += 1
                            if top < 0 or steps[word] < steps[top]:
                                top, other = word, top
                            else:
                                other = word
                    elif hangs_inside:
                        cuts += 1
                        if cut < 0 or steps[word] < steps[cut]:
                            cut = word
                    if tops + cuts > _MAX_BREAKS and not in_target[first]:
                        break
                if top >= 0 and (tops + cuts <= _MAX_BREAKS or inside == last - first + 1):
                    for column, value in enumerate(
                        (item, first, last, top, tops, other, cuts, cut, inside)
                    ):
                        out[count, column] = value
                    count += 1
    return count


def describe(candidates: Sequence[Candidate], words: Words, spans: Spans) -> dict[str, Keys]:
    """Return the columns from which features are joined, each of shape (spans,)."""
    item, first, last, top, tops, other, cuts, cut, inside = spans.T
    target, column = words.targets[item], words.columns
    before = np.where(first > words.starts[item], first - 1, -1)
    after = np.where(last + 1 < words.starts[item + 1], last + 1, -1)
    side = (first > target).astype(np.int64) - (last < target)

    def of(name: str, rows: Keys) -> Keys:
        return np.where(rows < 0, 0, column[name][rows])

    return {
        "unit": keys(each.unit for each in candidates)[item],
        "voice": keys(each.voice for each in candidates)[item],
        "valence": keys(each.valence for each in candidates)[item],
        "target_pos": column["pos"][target],
        "target_relation": column["relation"][target],
        "governor": column["parent"][target],
        "side": side,
        "distance": side * _bucket(np.maximum(first - target, target - last)),
        "length": _bucket(last - first + 1),
        "inside": np.minimum(inside, 2),
        "tops": tops,
        "cuts": cuts,
        **{name: column[name][top] for name in ("content", "content_tag", "parent")},
        **{name: column[name][top] for name in ("path", "short_path", "steps", "relation")},
        **{name: column[name][top] for name in ("pos", "tag", "lemma", "cue")},
        "other_path": of("short_path", other),
        "other_relation": of("relation", other),
        "cut_relation": of("relation", cut),
        "cut_cue": of("cue", cut),
        "cut_steps": of("steps", cut),
        "cut_side": np.where(cut < 0, 0, np.where(cut < first, 1, 2 + (of("head", cut) == top))),
        "first": column["cue"][first],
        "first_tag": column["tag"][first],
        "last_tag": column["tag"][last],
        "before": of("cue", before),
        "before_tag": of("tag", before),
        "after": of("cue", after),
        "after_tag": of("tag", after),
    }


def _bucket(counts: Keys) -> Keys:
    return np.searchsorted([1, 2, 3, 4, 6, 9, 14, 22], counts, side="right")
