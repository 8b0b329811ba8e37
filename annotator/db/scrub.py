"""Make the database's files forget what was deleted from its tables."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import DEFAULT_DB_ALIAS, OperationalError, connections, transaction

from expansion.errors import InputError
from expansion.progress import Progress

_PATIENCE = 60  # seconds, after which a purge lets other jobs work and tries again later
_BRIEFLY = 200  # milliseconds of waiting for a reader, while others queue up behind us
_STAGE = "Overwriting what was deleted"
# PostgreSQL keeps a deleted row for as long as a transaction from before its end might ask for it.
_IS_PAST = """SELECT pg_snapshot_xmin(pg_current_snapshot()) > %(last)s::xid8 AND NOT EXISTS (
    SELECT FROM pg_stat_activity WHERE datname = current_database()
    AND age(backend_xmin) >= age(%(last)s::xid8::xid))"""
# The planner's samples lie in a table that all databases' owners can fill but none can overwrite,
# so they would keep words of a purged text.
_TAKE_NO_SAMPLES = """DO $$ DECLARE found record; BEGIN
    FOR found IN SELECT attrelid::regclass AS place, attname
        FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
        WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
        AND atttypid = 'text'::regtype AND attstattarget IS DISTINCT FROM 0
    LOOP EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', found.place, found.attname);
    END LOOP; END $$"""


def disable_text_statistics(using: str = DEFAULT_DB_ALIAS, **_: object) -> None:
    """Keep PostgreSQL from sampling text. Call it whenever tables or columns have been made."""
    if connections[using].vendor == "postgresql":
        with connections[using].cursor() as cursor:
            cursor.execute(_TAKE_NO_SAMPLES)


def scrub(progress: Progress, using: str = DEFAULT_DB_ALIAS) -> None:
    """Overwrite deleted rows, or raise `InputError` if somebody keeps reading the old state."""
    database = connections[using]
    if database.in_atomic_block:  # where both databases refuse to
        return
    wait_for_readers(progress, using)
    if database.vendor == "postgresql":
        tables = database.introspection.table_names()
        for done, table in enumerate(tables):
            progress(_STAGE, done, len(tables))
            _wait_until(partial(_rewritten, database, table))
    else:
        progress(_STAGE, 0, 0)
        with database.cursor() as cursor:
            cursor.execute("VACUUM")
        _wait_until(partial(_emptied_log, database))


def wait_for_readers(progress: Progress, using: str = DEFAULT_DB_ALIAS) -> None:
    """Wait until no reader can still see what has been deleted so far."""
    database = connections[using]
    if database.in_atomic_block:
        return
    progress("Waiting for exports and backups to end", 0, 0)
    if database.vendor == "postgresql":
        with transaction.atomic(using), database.cursor() as cursor:
            cursor.execute("SELECT pg_current_xact_id()::text")
            [last] = cursor.fetchone()
        _wait_until(partial(_is_past, database, last))
    else:
        _wait_until(partial(_emptied_log, database))


def _emptied_log(database: Any) -> bool:
    """Try to empty SQLite's log. A reader in the way shows in the answer, not as an error."""
    with database.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {_BRIEFLY}")
        try:
            is_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return not is_busy


def _is_past(database: Any, transaction_id: str) -> bool:
    with database.cursor() as cursor:
        cursor.execute(_IS_PAST, {"last": transaction_id})
        return bool(cursor.fetchone()[0])


def _rewritten(database: Any, table: str) -> bool:
    with database.cursor() as cursor:
        cursor.execute("SHOW lock_timeout")
        [usual] = cursor.fetchone()
        cursor.execute(f"SET lock_timeout = {_BRIEFLY}")
        try:
            cursor.execute(f"VACUUM FULL {database.ops.quote_name(table)}")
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
                "The text is deleted, but the database’s files may still hold it until an export,"
                " a backup or another program has finished reading them."
            )
        time.sleep(0.5)
