"""Fewer rounds of the garbage collector, which otherwise take a fifth of a large job."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS = 100_000  # between two rounds


@contextmanager
def reduced_gc() -> Iterator[None]:
    usual = gc.get_threshold()
    if usual[0] in (0, _ALLOCATIONS):  # whoever set it will set it back
        yield
        return
    gc.set_threshold(_ALLOCATIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
