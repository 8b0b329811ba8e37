"""Each worker has a number, and holds that number's file lock for as long as it lives.

The system drops the lock however the process ends, so no heartbeat is needed.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout


class WorkerSlot(NamedTuple):
    number: int
    workers: int  # how many there are in all


def lock_file(home: Path, number: int) -> Path:
    return home / (f"worker-{number}.lock" if number else "worker.lock")


def note_stop(home: Path, number: int) -> None:
    """Record that a worker was stopped and did not crash, in a file: the database may be locked."""
    with suppress(OSError):
        _stop_file(home, number).touch()


def was_stopped(home: Path, number: int) -> bool:
    return _stop_file(home, number).exists()


def forget_stop(home: Path, number: int) -> None:
    _stop_file(home, number).unlink(missing_ok=True)


def is_worker_alive(home: Path, number: int) -> bool:
    return _is_held(lock_file(home, number))


def has_worker(home: Path) -> bool:
    return any(map(_is_held, _lock_files(home)))


@contextmanager
def without_workers(home: Path, timeout: float) -> Iterator[None]:
    """Hold all workers' locks, or raise `Timeout` if a worker outlasts `timeout` seconds."""
    with ExitStack() as stack:
        for path in _lock_files(home):
            stack.enter_context(FileLock(path, timeout))
        yield


def _stop_file(home: Path, number: int) -> Path:
    return lock_file(home, number).with_suffix(".stopped")


def _lock_files(home: Path) -> list[Path]:
    return [lock_file(home, 0), *home.glob("worker-*.lock")]


def _is_held(path: Path) -> bool:
    # One check at a time, or it would take another's hold on the lock for the worker's.
    with FileLock(path.with_name("looking.lock"), poll_interval=0.002):
        try:
            with FileLock(path, 0):
                return False
        except Timeout:
            return True
