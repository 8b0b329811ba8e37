"""Use every core for work that spends its time outside the interpreter."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")
_MAX_CORES = 8  # each parser holds its own pipeline in memory


@cache
def usable_cores() -> int:
    from joblib import cpu_count  # it knows a container's quota

    return min(int(cpu_count()), _MAX_CORES)


@cache
def keep_products_on_one_thread() -> None:
    """Limit BLAS in the whole process. Our matrices are small, and its threads spin waiting for
    each other: beside any other work, a product then takes many times as long.
    """
    import scipy.linalg  # noqa: F401 (only a library that is loaded can be limited)

    threadpool_limits(limits=1, user_api="blas")


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    keep_products_on_one_thread()
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(usable_cores()) as threads:
        return list(threads.map(work, items))


def one_ahead(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Yield each result, while the next is being worked out."""
    with ThreadPoolExecutor(1) as thread:
        coming = [thread.submit(work, item) for item in items[:1]]
        for following in range(1, len(items) + 1):
            result = coming.pop().result()
            coming += [thread.submit(work, item) for item in items[following : following + 1]]
            yield result


def watched(
    work: Callable[[Item, Callable[[], None]], Result],
    items: Sequence[Item],
    report: Callable[[], None],
) -> list[Result]:
    """Work as `side_by_side` does while this thread reports. If that raises, the tasks end too.

    A task must often call the function that it is given.
    """
    stopped = threading.Event()

    def check() -> None:
        if stopped.is_set():
            raise CancelledError

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(side_by_side, lambda item: work(item, check), items)
        try:
            while wait([result], timeout=0.2).not_done:
                report()
            return result.result()
        finally:
            stopped.set()
