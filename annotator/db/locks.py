"""Transactions that may read, check and then write, because nobody else writes the same data.

SQLite has one writer at a time. On PostgreSQL, `project_lock` excludes the writers of one project,
and every other transaction or lone write excludes all writers. So a forgotten lock costs time, but
never a save. Readers take no lock. Ids appear in order within a project, but not across projects.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from django.db import connection, transaction

# In place of a project's id, for sessions, tokens and the taking of a job. Take it last.
NO_PROJECT = 0

_INSTALLATION = int.from_bytes(b"frameloo")
_PROJECTS = int.from_bytes(b"fram")
# A connection keeps its plans for checking foreign keys. One that reads a whole table, made while
# that was small, would make a large import take quadratic time.
_BY_INDEX = "SET LOCAL enable_seqscan = off"
_LOCK_ALL = f"{_BY_INDEX}; SELECT pg_advisory_xact_lock({_INSTALLATION})"
_LOCK_ONE = f"""{_BY_INDEX}; SELECT pg_advisory_xact_lock_shared({_INSTALLATION});
    SELECT pg_advisory_xact_lock({_PROJECTS}, %d)"""
_WRITES = ("INSERT", "UPDATE", "DELETE")
_SQLITE_WRITER = threading.Lock()  # SQLite has no queue for its lock, so threads line up here


@contextmanager
def project_lock(project_id: int) -> Iterator[None]:
    """Open a transaction in which nobody else writes to this project.

    Read the project within it, so that its cached lexicon is the one that holds.
    """
    with _locked(_LOCK_ONE % (project_id % 2**31)):
        yield


@contextmanager
def installation_lock() -> Iterator[None]:
    """Open a transaction in which nobody else writes at all. It also serves as a decorator.

    It is for what changes several projects. Within a `project_lock` it is safe, but two
    transactions that do so at once wait for each other, and PostgreSQL then ends one of them.
    """
    with _locked(_LOCK_ALL):
        yield


@contextmanager
def _locked(locking: str) -> Iterator[None]:
    is_sqlite = connection.vendor == "sqlite"
    begins_on_sqlite = is_sqlite and not connection.in_atomic_block
    with _SQLITE_WRITER if begins_on_sqlite else nullcontext(), transaction.atomic():
        if not is_sqlite:
            _execute(connection, locking)
        yield


def lock_by_default(
    execute: Callable[..., Any], sql: Any, values: Any, many: bool, context: Any
) -> Any:
    """Wrap each statement on PostgreSQL, so that no write goes without a lock."""
    database = context["connection"]
    if database.get_autocommit() and str(sql).lstrip().startswith(_WRITES):
        with transaction.atomic(database.alias):
            return lock_by_default(execute, sql, values, many, context)
    ensure_lock(database)
    return execute(sql, values, many, context)


def ensure_lock(database: Any) -> None:
    """Lock the installation if a transaction on PostgreSQL is about to begin without a lock."""
    if not database.get_autocommit() and database.connection.info.transaction_status.name == "IDLE":
        _execute(database, _LOCK_ALL)


def _execute(database: Any, sql: str) -> None:
    with database.wrap_database_errors:
        database.connection.execute(sql)
