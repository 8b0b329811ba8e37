"""Several networks learn side by side, each without a different part of the lessons.

Together they are better than one, and each can be examined on the part that it has not seen.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from expansion.cores import side_by_side, watched
from expansion.labeling.lessons import Lesson
from expansion.learning.kernels import Floats
from expansion.learning.keys import key
from expansion.learning.scorer import Indices, Loss, Questions, Schedule, Scorer
from expansion.progress import Progress

SEEN_BY_ALL = -1
_TOO_FEW = 12  # lessons, for any to be spared


def held_out_by(lessons: Sequence[Lesson], members: int, parts: int) -> Indices:
    """For each lesson, the member that does not see it. A sentence stays together."""
    found = np.array([key(lesson.site.text.graph.text) % parts for lesson in lessons], np.int64)
    is_examinable = np.array([not lesson.is_partial for lesson in lessons], bool)
    is_enough = len(set(found[is_examinable])) > 1 and is_examinable.sum() >= _TOO_FEW
    return np.where(is_examinable & (found < members) & is_enough, found, SEEN_BY_ALL)


@dataclass(frozen=True)
class Ensemble:
    members: list[Scorer]

    @classmethod
    def fit(
        cls,
        questions: Questions,
        loss: Loss,
        schedule: Schedule,
        lessons_of: Callable[[int], Indices],
        count: int,
        progress: Progress,
        stage: str,
    ) -> "Ensemble":
        shares = [0.0] * count

        def member(number: int, check: Callable[[], None]) -> Scorer:
            def tick(share: float) -> None:
                shares[number] = share
                check()

            among = lessons_of(number)
            return Scorer.fit(questions, loss, schedule, among=among, seed=number, tick=tick)

        def report() -> None:
            progress(stage, round(100 * sum(shares) / count), 100)

        return cls(watched(member, range(count), report))

    def scores(self, questions: Questions, held_out: Indices | None = None) -> Floats:
        """The members' mean; for a question that one of them has not seen, that one's."""
        each = np.stack(side_by_side(lambda member: member.scores(questions), self.members))
        mean: Floats = each.mean(axis=0)
        if held_out is None:
            return mean
        blind = np.repeat(held_out, np.diff(questions.pair_starts))
        return np.where(blind == SEEN_BY_ALL, mean, each[blind, np.arange(len(mean))])
