"""Let requests write to SQLite before jobs do.

SQLite has no queue for its lock: a waiting writer tries again up to 100 ms later, and by then
another has begun its next write. So requests line up at one file lock and workers at another, and
the first of each line polls often. A waiting request also holds a shared lock, and no worker begins
a write meanwhile. Windows has no such locks, and goes without.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from math import inf
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import OperationalError

if sys.platform != "win32":
    import fcntl

_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
_POLLS, _POLL_EVERY = 50, 0.005  # the worker then goes ahead, or a busy team would stop it
_TRY_EVERY = 0.001
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)

_is_worker = False


def mark_as_worker() -> None:
    """Mark this process as a job worker, whose writes wait for those of requests."""
    global _is_worker
    _is_worker = True


def watch_writes(connection: Any) -> None:
    """Make the writes of a new connection to SQLite line up."""
    if sys.platform != "win32" and _in_order not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_order)


def waiting_to_write(home: Path) -> AbstractContextManager[None]:
    return _if_possible(home / "writers.lock", fcntl.LOCK_SH | fcntl.LOCK_NB)


def _in_order(execute: Callable[..., Any], sql: str, values: Any, many: bool, context: Any) -> Any:
    database, home = context["connection"].connection, settings.HOME
    if many or database.in_transaction or not sql.startswith(_WRITES):
        return execute(sql, values, many, context)
    with (
        nullcontext() if _is_worker else waiting_to_write(home),
        _if_possible(home / f"line-of-{'jobs' if _is_worker else 'requests'}.lock", fcntl.LOCK_EX),
        _without_busy_timeout(database) as timeout,
    ):
        # Nobody is waiting for a worker's answer, so it outwaits even the end of a purge.
        deadline, yields = time.monotonic() + (inf if _is_worker else timeout), _is_worker
        while True:
            yields = yields and _wait_for_requests(home)
            try:
                return execute(sql, values, many, context)
            except OperationalError as error:
                is_busy = getattr(error.__cause__, "sqlite_errorcode", None) in _BUSY
                if not is_busy or time.monotonic() > deadline:
                    raise
            time.sleep(_TRY_EVERY)


@contextmanager
def _without_busy_timeout(database: sqlite3.Connection) -> Iterator[float]:
    """Turn SQLite's busy timeout off, and yield the seconds that it would have waited."""
    [milliseconds] = database.execute("PRAGMA busy_timeout").fetchone()
    database.execute("PRAGMA busy_timeout = 0")
    try:
        yield milliseconds / 1000
    finally:
        database.execute(f"PRAGMA busy_timeout = {milliseconds}")


def _wait_for_requests(home: Path) -> bool:
    """Wait until no request wants to write, and return False if they keep coming."""
    for _ in range(_POLLS):
        try:
            with _locked(home / "writers.lock", fcntl.LOCK_EX | fcntl.LOCK_NB):
                return True
        except BlockingIOError:
            time.sleep(_POLL_EVERY)
        except OSError:
            break
    return False


@contextmanager
def _if_possible(path: Path, kind: int) -> Iterator[None]:
    with ExitStack() as stack:
        with suppress(OSError):  # it is only a courtesy
            stack.enter_context(_locked(path, kind))
        yield


@contextmanager
def _locked(path: Path, kind: int) -> Iterator[None]:
    file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(file, kind)
        yield
    finally:
        os.close(file)
