"""Sharing out groups of sentences so that each part gets its share of them and of each frame."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

_TOLERANCE = 2  # a part may have half its share of the sentences, or twice its share
_MOST_LACKING = 0.25  # of all annotations may be in frames that a part is due and lacks
_MAIN = 0.1  # a frame with this much of all annotations is due in every part
_WORTH_OF_PRESENCE = 20  # what a part gains by having a frame that it is due, in units of cost
_SIZE_AS_FRAME = 30  # the size of a part weighs as much as a frame with so many sentences
_RARE = 10  # rarer frames weigh no more, or a long tail of them would keep the small parts short
_PASSES = 4
_ATTEMPTS, _GROUPS_IN_ATTEMPTS = 50, 5000  # few groups leave few ways, which one attempt may miss


class Group(NamedTuple):
    """A group of sentences that must stay together."""

    size: int
    frames: Mapping[str, int]  # in how many of them each frame occurs
    is_for_test: bool = False


class Outcome(NamedTuple):
    parts: list[str]  # of each group
    fault: str  # what makes the split useless, if anything does


class _Part:
    def __init__(self, name: str, share: float, size: int, frames: Counter[str]) -> None:
        self.name, self._share, self._all, self._totals = name, share, size, frames
        self.size = 0
        self._frames: Counter[str] = Counter()
        self._annotations = frames.total()
        self._due = {
            frame: count
            for frame, count in frames.items()
            if count * share >= 1 or count >= _MAIN * self._annotations
        }
        self._lacking = sum(self._due.values())
        # A large part must not be left with the crumbs of a main frame.
        self._floors = {
            frame: int(count * share / _TOLERANCE)
            for frame, count in frames.items()
            if share >= 0.5 and count >= _MAIN * self._annotations
        }
        self._least = max(1, int(share * size / _TOLERANCE))
        self._most = int(share * size * _TOLERANCE) + 1

    def add(self, group: Group) -> None:
        self._lacking -= sum(self._new(group))
        self._frames.update(group.frames)
        self.size += group.size

    def remove(self, group: Group) -> None:
        self._frames.subtract(group.frames)
        self._lacking += sum(self._new(group))
        self.size -= group.size

    def cost(self, group: Group) -> float:
        """Return what the group adds to the chi-square of sizes and frames, but for a constant."""
        cost = group.size * (2 * self.size + group.size) / _SIZE_AS_FRAME
        for frame, count in group.frames.items():
            cost += count * (2 * self._frames[frame] + count) / max(self._totals[frame], _RARE)
        return cost / self._share

    def final_cost(self, group: Group) -> tuple[float, float]:
        """Once all groups are placed, what counts first is how far the part is from being sound."""
        new = self._new(group)
        after = self._excess(self.size + group.size, self._lacking - sum(new))
        relief = sum(min(n, group.frames.get(frame, 0)) for frame, n in self._shortfalls().items())
        change = round(after - self._excess(self.size, self._lacking) - relief / self._all, 9)
        return change, self.cost(group) - _WORTH_OF_PRESENCE * len(new)

    def fault(self) -> str:
        if not self.size:
            return f"{self.name} would be empty"
        if not self._least <= self.size <= self._most:
            return f"{self.name} would have {self.size:,} of the {self._all:,} sentences"
        if not self._excess(self.size, self._lacking):
            for frame in self._shortfalls():
                share = f"{self._frames[frame]:,} of the {self._totals[frame]:,}"
                return f"{self.name} would have only {share} sentences with {frame}"
            return ""
        lacking = sorted((-n, frame) for frame, n in self._due.items() if not self._frames[frame])
        more = f" and {len(lacking) - 1:,} more" * (len(lacking) > 1)
        return f"{self.name} would lack the frame {lacking[0][1]}{more}"

    def _shortfalls(self) -> dict[str, int]:
        missing = {frame: floor - self._frames[frame] for frame, floor in self._floors.items()}
        return {frame: count for frame, count in missing.items() if count > 0}

    def _new(self, group: Group) -> list[int]:
        """Return the counts of the due frames that the group has and the part lacks."""
        return [self._due[f] for f in group.frames if f in self._due and not self._frames[f]]

    def _excess(self, size: int, lacking: int) -> float:
        of_size = max(0, self._least - size, size - self._most) / self._all
        return of_size + max(0, lacking / (self._annotations or 1) - _MOST_LACKING)


def stratify(groups: Sequence[Group], shares: Mapping[str, float], test_size: int = 0) -> Outcome:
    """Assign each group a part. The same groups in the same order give the same outcome.

    `test_size` counts the sentences of a test set, which may be larger than its share.
    """
    shares = {name: share / sum(shares.values()) for name, share in shares.items() if share}
    size, kept = sum(g.size for g in groups), sum(g.size for g in groups if g.is_for_test)
    if "test" not in shares:
        groups = [group._replace(is_for_test=False) for group in groups]
    elif kept > _TOLERANCE * max(test_size, shares["test"] * size) + 1:
        return Outcome([], f"the test set would take {kept:,} of the {size:,} sentences to test")
    elif len(shares) > 1 and kept and kept >= shares["test"] * size:
        # The test set fills its part alone, and the other parts share what is left.
        parts, fault = stratify([g for g in groups if not g.is_for_test], shares | {"test": 0})
        others = iter(parts)
        return Outcome(["test" if g.is_for_test else next(others) for g in groups], fault)
    if not groups:
        return Outcome([], f"{next(iter(shares))} would be empty")
    # Large groups come first, while small ones are left to even the parts out.
    order = sorted(range(len(groups)), key=lambda number: -groups[number].size)
    first, random = _attempt(groups, shares, order), Random(0)
    for _ in range(min(_ATTEMPTS, _GROUPS_IN_ATTEMPTS // len(groups)) if first.fault else 0):
        random.shuffle(order)
        if not (outcome := _attempt(groups, shares, order)).fault:
            return outcome
    return first


def _attempt(groups: Sequence[Group], shares: Mapping[str, float], order: list[int]) -> Outcome:
    """Put each group where it costs least, and then move those that do better elsewhere."""
    size, frames = sum(group.size for group in groups), Counter[str]()
    for group in groups:
        frames.update(group.frames)
    parts = {name: _Part(name, share, size, frames) for name, share in shares.items()}
    homes = {number: parts["test"] for number in order if groups[number].is_for_test}
    for number, part in homes.items():
        part.add(groups[number])
    free = [number for number in order if number not in homes]
    for number in free:
        homes[number] = min(parts.values(), key=lambda part: part.cost(groups[number]))
        homes[number].add(groups[number])
    for _ in range(_PASSES):
        has_moved = False
        for number in reversed(free):
            group, home = groups[number], homes[number]
            home.remove(group)
            homes[number] = min(home, *parts.values(), key=lambda part: part.final_cost(group))
            homes[number].add(group)
            has_moved |= homes[number] is not home
        if not has_moved:
            break
    faults = (part.fault() for part in sorted(parts.values(), key=lambda part: part.size > 0))
    return Outcome([homes[n].name for n in range(len(groups))], next(filter(None, faults), ""))
