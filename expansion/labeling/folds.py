"""Several networks learn side by side, each without a different part of the examples.

Together they are better than one, and each can be validated on the part that it has not seen.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from expansion.cores import side_by_side, watched
from expansion.labeling.candidates import Example
from expansion.learning.keys import key
from expansion.learning.network import Floats
from expansion.learning.scorer import Dataset, Indices, Loss, Schedule, Scorer
from expansion.progress import Progress

SEEN_BY_ALL = -1
_TOO_FEW = 12  # examples, for any to be spared


def held_out_by(examples: Sequence[Example], members: int, parts: int) -> Indices:
    """Return for each example the member that does not see it. A sentence stays together."""
    found = np.array(
        [key(example.candidate.text.graph.text) % parts for example in examples], np.int64
    )
    may_hold_out = np.array([not example.is_partial for example in examples], bool)
    is_enough = len(set(found[may_hold_out])) > 1 and may_hold_out.sum() >= _TOO_FEW
    return np.where(may_hold_out & (found < members) & is_enough, found, SEEN_BY_ALL)


@dataclass(frozen=True)
class Ensemble:
    members: list[Scorer]

    @classmethod
    def fit(
        cls,
        dataset: Dataset,
        loss: Loss,
        schedule: Schedule,
        items_of: Callable[[int], Indices],
        count: int,
        progress: Progress,
        stage: str,
    ) -> "Ensemble":
        shares = [0.0] * count

        def member(number: int, check: Callable[[], None]) -> Scorer:
            def tick(share: float) -> None:
                shares[number] = share
                check()

            among = items_of(number)
            return Scorer.fit(dataset, loss, schedule, among=among, seed=number, tick=tick)

        def report() -> None:
            progress(stage, round(100 * sum(shares) / count), 100)

        return cls(watched(member, range(count), report))

    def scores(self, dataset: Dataset, held_out: Indices | None = None) -> Floats:
        """Return the members' mean or, for an item that one has not seen, that one's score."""
        each = np.stack(side_by_side(lambda member: member.scores(dataset), self.members))
        mean: Floats = each.mean(axis=0)
        if held_out is None:
            return mean
        blind = np.repeat(held_out, np.diff(dataset.pair_starts))
        return np.where(blind == SEEN_BY_ALL, mean, each[blind, np.arange(len(mean))])
