"""A small network prunes the spans to the few that deserve the large network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from expansion.labeling.candidates import Candidate, Example, Words
from expansion.labeling.spans import (
    CUTS,
    FIRST,
    ITEM,
    LAST,
    TARGET_WORDS,
    TOP,
    TOPS,
    Spans,
    all_spans,
    describe,
)
from expansion.learning.keys import Keys, joined
from expansion.learning.network import Floats
from expansion.learning.scorer import Dataset, Schedule, Scorer, yes_or_no_loss

_AT_LEAST, _AT_MOST = 8, 20
_HOPELESS = -6  # log odds
_MAX_EXAMPLES = 3000
_SPANS_AT_ONCE = 150_000  # that the candidates might have: those of some 250 in ordinary sentences
_SCHEDULE = Schedule(width=16, epochs=2, batch=8)
# No content words: the examples' own spans would then pass more easily than new ones.
_TEMPLATES = (
    "short_path target_pos",
    "path",
    "steps side",
    "relation steps",
    "tops cuts",
    "tops cuts steps inside target_pos",
    "other_path tops",
    "other_relation relation",
    "cut_relation cut_side cuts",
    "cut_cue cut_side",
    "cut_steps cut_side",
    "distance target_pos",
    "length",
    "pos side",
    "first side",
    "before first_tag",
    "last_tag after",
    "before side",
    "after side",
    "before_tag first_tag",
    "last_tag after_tag",
)


@dataclass(frozen=True)
class SpanPruner:
    scorer: Scorer

    @classmethod
    def fit(cls, examples: Sequence[Example]) -> "SpanPruner":
        whole = [example for example in examples if not example.is_partial] or examples
        whole = whole[:: -(-len(whole) // _MAX_EXAMPLES)]
        features, sizes, is_role, guesses = [], [], [], []
        for at, words, spans, found in _with_spans([example.candidate for example in whole]):
            features.append(found)
            guesses.append(first_guess(words, spans))
            sizes.append(np.bincount(spans[:, ITEM], minlength=len(words.targets)))
            wanted = [
                (shift + first << 32) + shift + last
                for shift, example in zip(words.shifts.tolist(), whole[at:], strict=False)
                for first, last in example.roles
                # Rows beyond the window are another candidate's.
                if example.candidate.window.start <= first and last < example.candidate.window.stop
            ]
            is_role.append(np.isin((spans[:, FIRST] << 32) + spans[:, LAST], wanted))
        dataset = Dataset.unlabelled(np.concatenate(features), np.concatenate(sizes))
        loss = yes_or_no_loss(dataset, np.concatenate(is_role), np.concatenate(guesses))
        return cls(Scorer.fit(dataset, loss, _SCHEDULE))

    def prune(
        self, candidates: Sequence[Candidate]
    ) -> Iterator[tuple[Sequence[Candidate], Words, Spans]]:
        """Yield groups of candidates, each with their likeliest spans in the text's order."""
        for at, words, spans, features in _with_spans(candidates):
            sizes = np.bincount(spans[:, ITEM], minlength=len(words.targets))
            dataset = Dataset.unlabelled(features, sizes)
            scores = self.scorer.scores(dataset) + first_guess(words, spans)
            order = np.lexsort((-scores, spans[:, ITEM]))
            ranks = np.arange(len(spans)) - dataset.row_starts[spans[:, ITEM]]
            kept = order[ranks < np.where(scores[order] > _HOPELESS, _AT_MOST, _AT_LEAST)]
            yield candidates[at : at + len(sizes)], words, spans[np.sort(kept)]


def first_guess(words: Words, spans: Spans) -> Floats:
    """Return the log odds that the network corrects. They favour whole phrases near the target."""
    breaks = spans[:, TOPS] - 1 + spans[:, CUTS] + 2 * (spans[:, TARGET_WORDS] > 0)
    steps = np.maximum(words.columns["steps"][spans[:, TOP]] - 1, 0)
    return (-2.0 * breaks - 1.5 * np.minimum(steps, 3)).astype(np.float32)


def _with_spans(candidates: Sequence[Candidate]) -> Iterator[tuple[int, Words, Spans, Keys]]:
    sizes = np.array([each.window.stop - each.window.start for each in candidates], np.int64)
    groups = np.cumsum(sizes * (sizes + 1) // 2) // _SPANS_AT_ONCE
    for at, end in pairwise(
        [*np.flatnonzero(np.diff(groups, prepend=-1)).tolist(), len(candidates)]
    ):
        some = candidates[at:end]
        words = Words(some)
        spans = all_spans(words)
        yield at, words, spans, joined(describe(some, words, spans), _TEMPLATES)
