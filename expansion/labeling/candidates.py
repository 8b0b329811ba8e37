"""A quick first look at all spans, which leaves the few that deserve the large network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from expansion.labeling.lessons import Lesson
from expansion.labeling.spans import (
    CUTS,
    FIRST,
    LAST,
    SITE,
    TARGET_WORDS,
    TOP,
    TOPS,
    Spans,
    all_spans,
    describe,
)
from expansion.labeling.words import Site, Words
from expansion.learning.kernels import Floats
from expansion.learning.keys import Keys, joined
from expansion.learning.scorer import Questions, Schedule, Scorer, yes_or_no_loss

_AT_LEAST, _AT_MOST = 8, 20
_HOPELESS = -6  # log odds
_MAX_LESSONS = 3000
_SPANS_AT_ONCE = 150_000  # that the sites might have: those of some 250 in ordinary sentences
_SCHEDULE = Schedule(width=16, epochs=2, batch=8)
# No content words: the lessons' own spans would then pass more easily than new ones.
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
class Sieve:
    scorer: Scorer

    @classmethod
    def fit(cls, lessons: Sequence[Lesson]) -> "Sieve":
        whole = [lesson for lesson in lessons if not lesson.is_partial] or lessons
        whole = whole[:: -(-len(whole) // _MAX_LESSONS)]
        features, sizes, is_role, guesses = [], [], [], []
        for at, words, spans, found in _looked_at([lesson.site for lesson in whole]):
            features.append(found)
            guesses.append(first_guess(words, spans))
            sizes.append(np.bincount(spans[:, SITE], minlength=len(words.targets)))
            wanted = [
                (shift + first << 32) + shift + last
                for shift, lesson in zip(words.shifts.tolist(), whole[at:], strict=False)
                for first, last in lesson.roles
                # Rows beyond the window are another site's.
                if lesson.site.window.start <= first and last < lesson.site.window.stop
            ]
            is_role.append(np.isin((spans[:, FIRST] << 32) + spans[:, LAST], wanted))
        questions = Questions.unlabelled(np.concatenate(features), np.concatenate(sizes))
        loss = yes_or_no_loss(questions, np.concatenate(is_role), np.concatenate(guesses))
        return cls(Scorer.fit(questions, loss, _SCHEDULE))

    def candidates(self, sites: Sequence[Site]) -> Iterator[tuple[Sequence[Site], Words, Spans]]:
        """For one group of sites after another, their likeliest spans in the text's order."""
        for at, words, spans, features in _looked_at(sites):
            sizes = np.bincount(spans[:, SITE], minlength=len(words.targets))
            questions = Questions.unlabelled(features, sizes)
            scores = self.scorer.scores(questions) + first_guess(words, spans)
            order = np.lexsort((-scores, spans[:, SITE]))
            ranks = np.arange(len(spans)) - questions.example_starts[spans[:, SITE]]
            kept = order[ranks < np.where(scores[order] > _HOPELESS, _AT_MOST, _AT_LEAST)]
            yield sites[at : at + len(sizes)], words, spans[np.sort(kept)]


def first_guess(words: Words, spans: Spans) -> Floats:
    """Log odds before any lesson: whole phrases near the target. The network corrects them."""
    breaks = spans[:, TOPS] - 1 + spans[:, CUTS] + 2 * (spans[:, TARGET_WORDS] > 0)
    steps = np.maximum(words.columns["steps"][spans[:, TOP]] - 1, 0)
    return (-2.0 * breaks - 1.5 * np.minimum(steps, 3)).astype(np.float32)


def _looked_at(sites: Sequence[Site]) -> Iterator[tuple[int, Words, Spans, Keys]]:
    sizes = np.array([site.window.stop - site.window.start for site in sites], np.int64)
    groups = np.cumsum(sizes * (sizes + 1) // 2) // _SPANS_AT_ONCE
    for at, end in pairwise([*np.flatnonzero(np.diff(groups, prepend=-1)).tolist(), len(sites)]):
        some = sites[at:end]
        words = Words(some)
        spans = all_spans(words)
        yield at, words, spans, joined(describe(some, words, spans), _TEMPLATES)
