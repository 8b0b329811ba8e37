"""Hand a shard's work to this machine's cores or, if a scheduler is named, to a Dask cluster."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from expansion.cores import keep_products_on_one_thread, usable_cores
from expansion.errors import InputError
from expansion.languages import settings_of

Result = TypeVar("Result")

VARIABLE = "FRAMELOOM_DASK_SCHEDULER"
PATIENCE = 60  # seconds that a cluster may be without any worker
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Workers:
    executor: Executor
    size: Callable[[], int]  # how many tasks can run now
    is_remote: bool = False  # then they see none of our files

    def map(
        self,
        work: Callable[..., Result],
        tasks: Iterable[tuple[Any, ...]],
        waiting: Callable[[], None] = lambda: None,
    ) -> Generator[Result, None, None]:
        """Yield results in order. A task is taken once there is room, and may use earlier ones."""
        running: deque[Future[Result]] = deque()
        remaining = iter(tasks)
        try:
            while True:
                room = self.size() + 1 + self.is_remote * self.size()
                while len(running) < room and (task := next(remaining, None)):
                    running.append(self.executor.submit(work, *task))
                if not running:
                    return
                while wait([running[0]], _POLL_SECONDS).not_done:
                    waiting()
                    self.size()  # raises once a cluster is gone
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


@contextmanager
def workers(language: str, *, processes: int = 0) -> Iterator[Workers]:
    """Yield a cluster's workers, else threads, or up to so many `processes` for pure Python."""
    if address := os.environ.get(VARIABLE, "").strip():
        with _cluster(address, language) as found:
            yield found
        return
    count = min(processes, usable_cores()) if processes else usable_cores()
    if processes and count > 1:
        from joblib.externals.loky import ProcessPoolExecutor

        executor = ProcessPoolExecutor(count, initializer=_step_back, initargs=[os.getpid()])
        try:
            yield Workers(executor, lambda: count)
        finally:
            executor.shutdown(kill_workers=True)
    else:
        keep_products_on_one_thread()
        with ThreadPoolExecutor(count) as threads:
            yield Workers(threads, lambda: count)


def _step_back(parent: int) -> None:
    """Lower this worker's priority, and make it end with the process that started it."""
    import psutil

    def follow() -> None:
        psutil.wait_procs([psutil.Process(parent)])
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(19)


@contextmanager
def _cluster(address: str, language: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            f"{VARIABLE} is set, but Dask is missing; install Frameloom with its extra [cluster]."
        ) from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"{VARIABLE}: no Dask scheduler answers at {address}.") from error
    with client:
        try:
            yield Workers(_Checked(client, language), _Headcount(client, address), is_remote=True)
        except KilledWorker as error:
            raise InputError(
                f"A shard has ended several workers of {address}, which may lack memory."
            ) from error
        except Exception as error:
            if client.status != "running":
                raise InputError(f"The Dask scheduler at {address} is gone.") from error
            raise


class _Checked(Executor):
    """An executor that checks the worker's setup with each task, since workers come and go."""

    def __init__(self, client: Any, language: str) -> None:
        self._executor, self._language = client.get_executor(pure=False), language

    def submit(self, work: Callable[..., Result], /, *given: Any, **_: Any) -> Future[Result]:
        call = _Call(self._language, _setup(self._language), work, given)
        future: Future[Result] = self._executor.submit(_Call.run, call)
        return future


class _Call:
    """A call that is opaque to Dask, which would take apart a dataclass or a tuple."""

    def __init__(
        self, language: str, setup: str, work: Callable[..., Any], given: tuple[Any, ...]
    ) -> None:
        self.language, self.setup, self.work, self.given = language, setup, work, given

    def run(self) -> Any:
        if (theirs := _setup(self.language)) != self.setup:
            raise InputError(f"A Dask worker has {theirs}, but this machine has {self.setup}.")
        return self.work(*self.given)


def _setup(language: str) -> str:
    """Describe what a shard's result depends on. Folders may differ between machines."""
    named = settings_of(language)
    named = replace(named, pipeline=Path(named.pipeline).name, vectors=Path(named.vectors).name)
    return (
        f"Frameloom {version('frameloom')} with the pipeline '{named.pipeline}' and the vectors "
        f"'{named.vectors}'"
    )


class _Headcount:
    """A count of the cluster's threads that raises where Dask would wait for ever for a worker."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._count, self._asked, self._seen = 0, 0.0, time.monotonic()

    def __call__(self) -> int:
        if (now := time.monotonic()) - self._asked > _POLL_SECONDS:
            self._count, self._asked = sum(self._client.nthreads().values()), now
            self._seen = now if self._count else self._seen
        if now - self._seen > PATIENCE:
            raise InputError(
                f"The Dask scheduler at {self._address} has had no worker for {PATIENCE} s."
            )
        return self._count
