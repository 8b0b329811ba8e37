"""Make the database's files forget what was deleted from its tables."""

import time
from collections.abc import Callable
from functools import partial

from django.db import OperationalError, connection, transaction

from annotator.database.dialects import is_postgresql
from expansion.errors import InputError
from expansion.progress import Progress

_PATIENCE = 1800  # seconds
_STAGE = "Overwriting what was deleted"
# PostgreSQL keeps a deleted row for as long as a transaction from before its end might ask for it.
_IS_PAST = """SELECT pg_snapshot_xmin(pg_current_snapshot()) > %(last)s::xid8 AND NOT EXISTS (
    SELECT FROM pg_stat_activity WHERE datname = current_database()
    AND age(backend_xmin) >= age(%(last)s::xid8::xid))"""


def scrub(progress: Progress) -> None:
    progress(_STAGE, 0, 0)
    if connection.in_atomic_block:  # where both databases refuse to
        return
    if is_postgresql():
        _rewrite_tables(progress)
        return
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _rewrite_tables(progress: Progress) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT pg_current_xact_id()::text")
        [last] = cursor.fetchone()
    _wait_until(partial(_is_past, last))
    tables = connection.introspection.table_names()
    for done, table in enumerate(tables):
        progress(_STAGE, done, len(tables))
        _wait_until(partial(_rewritten, table))


def _is_past(transaction_id: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(_IS_PAST, {"last": transaction_id})
        return bool(cursor.fetchone()[0])


def _rewritten(table: str) -> bool:
    """It soon gives way to a long export, since all other readers queue up behind it."""
    with connection.cursor() as cursor:
        cursor.execute("SHOW lock_timeout")
        [usual] = cursor.fetchone()
        cursor.execute("SET lock_timeout = '200ms'")
        try:
            cursor.execute(f"VACUUM FULL {connection.ops.quote_name(table)}")
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) != "55P03":  # lock_not_available
                raise
            return False
        finally:
            cursor.execute("SET lock_timeout = %s", [usual])
    return True


def _wait_until(attempt: Callable[[], bool]) -> None:
    began = time.monotonic()
    while not attempt():
        if time.monotonic() - began > _PATIENCE:
            raise InputError(
                "The text is deleted, but PostgreSQL’s files may still hold it, because a"
                " transaction on that server has been open for half an hour. When it has ended,"
                " run VACUUM FULL in Frameloom’s database."
            )
        time.sleep(0.5)
