"""Work on many rows in parts: queries stay small, and a writer never keeps a save waiting."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from expansion.progress import Progress, silent

Item = TypeVar("Item")
SIZE = 500


def batches(
    items: Sequence[Item], progress: Progress = silent, stage: str = ""
) -> Iterator[Sequence[Item]]:
    for at in range(0, len(items), SIZE):
        progress(stage, at, len(items))
        yield items[at : at + SIZE]
