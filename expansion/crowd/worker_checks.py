"""Signs that a worker does not read: wrong answers where the right one is known, and haste."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import comb
from statistics import median

from expansion.crowd.consensus import Filler
from expansion.sentences import Spans

CAREFUL_ACCURACY = Fraction(7, 10)  # about what the thesis's canonical answers reach
SIGNIFICANCE = 0.05
FEWEST_TIMED = 3  # items
LEAST_SECONDS = 1.0  # for a question
LEAST_PACE = 1 / 3  # of the time that others take for the same item


def is_right(filler: Filler, known: Spans) -> bool:
    """Say whether most of an answer lies in the known filler: a head word does, a sentence not."""
    if filler is None:
        return False
    start, end = filler
    return 2 * sum(max(0, min(end, b) - max(start, a)) for a, b in known) >= end - start


@dataclass
class WorkerRecord:
    """A worker's record on gold items and on time."""

    checked: int = 0  # questions of gold items whose filler is known
    right: int = 0
    seconds: list[float] = field(default_factory=list)  # for a question, on each item
    paces: list[float] = field(default_factory=list)  # each time over the others' median

    @property
    def fails_gold(self) -> bool:
        """Say whether a careful worker would hardly do so badly on the gold items by chance."""
        n, p = self.checked, CAREFUL_ACCURACY
        if self.right >= p * n:
            return False
        chance = sum(comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(self.right + 1))
        return chance < SIGNIFICANCE

    @property
    def is_hasty(self) -> bool:
        return any(
            len(values) >= FEWEST_TIMED and median(values) < least
            for values, least in ((self.seconds, LEAST_SECONDS), (self.paces, LEAST_PACE))
        )

    @property
    def warnings(self) -> list[str]:
        return ["fails gold"] * self.fails_gold + ["too fast"] * self.is_hasty
