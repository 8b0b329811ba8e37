"""Work on many rows in parts: queries stay small, and a writer never keeps a save waiting."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from annotator.db.dialects import Many, packed
from annotator.db.locks import installation_lock, project_lock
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
    """Return the values for an `__in` lookup with more ids than a query may have parameters."""
    return Many(packed(list(ids)))


@contextmanager
def short_transaction(project_id: int | None = None) -> Iterator[None]:
    """Lock the project for a job's batch, without collecting garbage, which would take longer."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with installation_lock() if project_id is None else project_lock(project_id):
            yield
    finally:
        if was_collecting:
            gc.enable()
