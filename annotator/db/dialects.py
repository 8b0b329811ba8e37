"""Spell the app's few pieces of plain SQL for SQLite and for PostgreSQL."""

import json
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

from annotator.db.locks import ensure_lock

_IN_JSON = "SELECT value FROM json_each(%s)"


def is_postgresql() -> bool:
    return connection.vendor == "postgresql"


class Many(RawSQL):
    """The values of an `__in` lookup, sent as the one parameter that `packed` makes."""

    def __init__(self, parameter: object) -> None:
        super().__init__(_IN_JSON, [parameter])

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "(SELECT unnest(%s::bigint[]))", self.params


def among() -> str:
    """Return the SQL that follows a column to test it against one `packed` parameter."""
    return "= ANY(%s)" if is_postgresql() else f"IN ({_IN_JSON})"


def packed(values: Sequence[Any]) -> Any:
    if not is_postgresql():
        return json.dumps(values)
    if values and isinstance(values[0], str):
        return list(values)
    # No row has a larger number, and PostgreSQL would refuse to look.
    numbers = [str(n) for n in values if n is not None and abs(n) < 2**63]
    return f"{{{','.join(numbers)}}}"


def unique_text(column: str) -> str:
    """Spell a column of free text as its `UniqueText` constraint does."""
    return f"md5({column})" if is_postgresql() else column


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def insert_rows(table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows whose values are already in the form that the database stores."""
    place = f'"{table}" ({quoted(columns)})'
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if not is_postgresql():
            slots = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {place} VALUES ({slots})", list(rows))
            return
        ensure_lock(connection)  # COPY passes no wrapper
        with connection.wrap_database_errors, cursor.copy(f"COPY {place} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)


def last_id(table: str) -> int:
    """Return the highest id that the table has ever given out, even to a row since deleted."""
    with connection.cursor() as cursor:
        if is_postgresql():
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, 'id'))", [table]
            )
        else:
            cursor.execute("SELECT seq FROM sqlite_sequence WHERE name = %s", [table])
        [last] = cursor.fetchone() or [0]
    return last or 0


def set_last_id(table: str, last: int) -> None:
    """Make the table's next id follow `last`. Call it in a transaction."""
    with connection.cursor() as cursor:
        if not is_postgresql():
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        elif last:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])


def reserve_ids(table: str, count: int) -> Sequence[int]:
    """Return ascending ids that no other row will get. Call it in a transaction."""
    if not is_postgresql():
        last = last_id(table)
        set_last_id(table, last + count)
        return range(last + 1, last + count + 1)
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT array_agg(nextval((SELECT pg_get_serial_sequence(%s, 'id')::regclass)))"
            " FROM generate_series(1, %s)",
            [table, count],
        )
        return array("q", sorted(cursor.fetchone()[0] or ()))


@contextmanager
def snapshot() -> Iterator[None]:
    """All reads see one state of the database, while others go on saving. Nothing may write."""
    if connection.in_atomic_block:
        yield
        return
    mode = "ISOLATION LEVEL REPEATABLE READ READ ONLY" if is_postgresql() else "DEFERRED"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {mode}")  # `atomic` would take the lock for writing
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
