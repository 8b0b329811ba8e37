"""Plain SQL for the queries of every save, which the ORM takes ten times as long to build."""

from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Model

from annotator.db.dialects import quoted


def fetch(sql: str, *parameters: Any) -> list[Any]:
    """Return the rows as tuples. A UUID is passed as its `hex`, which both databases take."""
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def insert(*rows: Model) -> None:
    """Store new rows as `save` would, but without signals. Each gets its id."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor:
        for row in rows:
            fields = [field for field in row._meta.fields if not field.primary_key]
            columns, slots = quoted(str(f.column) for f in fields), ", ".join(["%s"] * len(fields))
            cursor.execute(
                f"INSERT INTO {row._meta.db_table} ({columns}) VALUES ({slots}) RETURNING id",
                [f.get_db_prep_save(f.pre_save(row, True), database) for f in fields],
            )
            [row.pk], row._state.adding, row._state.db = cursor.fetchone(), False, database.alias
