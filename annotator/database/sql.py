"""Plain SQL for the queries of every save, which the ORM takes ten times as long to build."""

from typing import Any

from django.db import connection


def fetch(sql: str, *parameters: Any) -> list[Any]:
    """Return the rows as tuples. A UUID is passed as its `hex`, which both databases take."""
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())
