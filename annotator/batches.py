"""Work on many rows in parts: queries stay small, and a writer never keeps a save waiting."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from django.db import transaction

from annotator.database.dialects import Many, packed
from expansion.progress import Progress, silent

Item = TypeVar("Item")
SIZE = 500


def batches(
    items: Sequence[Item], progress: Progress = silent, stage: str = "", *, size: int = SIZE
) -> Iterator[Sequence[Item]]:
    for at in range(0, len(items), size):
        progress(stage, at, len(items))
        yield items[at : at + size]


def many(ids: Iterable[int]) -> Many:
    """For an `__in` lookup with more ids than a query may have parameters."""
    return Many(packed(list(ids)))


@contextmanager
def short_transaction() -> Iterator[None]:
    """For a job's batch. Beside loaded models, collecting garbage takes longer than the batch."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with transaction.atomic():
            yield
    finally:
        if was_collecting:
            gc.enable()
