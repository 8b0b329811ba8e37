"""Allocate ids. A release's are kept where they fit, and others take the smallest free ones."""

from collections.abc import Hashable
from itertools import count

from expansion.formats.framenet.schema import number_in

REPLACED = "Replaced ids of {} that were too large, not unique or no numbers"


class IdAllocator:
    """An allocator hands out unique ids. Reserve all wanted ids before claiming the first."""

    def __init__(self) -> None:
        self.replaced: list[tuple[str, str]] = []
        self._owners: dict[str, Hashable] = {}  # None while it is only reserved
        self._substitutes: dict[tuple[str, Hashable], str] = {}
        self._free = (number for number in map(str, count(1)) if number not in self._owners)

    def reserve(self, wanted: object) -> None:
        if type(wanted) is str and number_in(wanted) is not None:
            self._owners[wanted] = None

    def claim(self, wanted: object, owner: Hashable = None) -> str:
        """Return the wanted id or a free one. Only the same owner gets the same id again."""
        if type(wanted) is not str or not wanted:
            return next(self._free)
        holder = self._owners.get(wanted, self)
        if holder is None or (owner is not None and holder == owner):
            self._owners[wanted] = self if owner is None else owner
            return wanted
        if owner is None or (wanted, owner) not in self._substitutes:
            self._substitutes[wanted, owner] = next(self._free)
            self.replaced.append((wanted, self._substitutes[wanted, owner]))
        return self._substitutes[wanted, owner]

    def claim_quietly(self, wanted: str) -> str:
        """Claim an id that the file also holds elsewhere, so replacing it is not reported."""
        return self.claim(wanted if self._owners.get(wanted, self) is None else None)

    def report(self, what: str) -> list[str]:
        if not self.replaced:
            return []
        shown = ", ".join(f"{old[:30]!r} to {new}" for old, new in self.replaced[:3])
        return [f"{REPLACED.format(what)} ({len(self.replaced):,}), such as {shown}"]


def numbered(requested: list[object]) -> tuple[list[str], IdAllocator]:
    numbers = IdAllocator()
    for wanted in requested:
        numbers.reserve(wanted)
    return [numbers.claim(wanted) for wanted in requested], numbers
