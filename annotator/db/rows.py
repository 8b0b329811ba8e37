"""Insert very many rows at once. `bulk_create` spends most of its time compiling each value."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

from django.db import connection, models

from annotator.db.dialects import insert_rows, reserve_ids

_encode = json.JSONEncoder(separators=(",", ":")).encode


def give_ids(rows: Sequence[models.Model]) -> None:
    """Give new rows of one model their ids, so that they can point to each other unsaved."""
    ids = reserve_ids(rows[0]._meta.db_table, len(rows)) if rows else ()
    for row, pk in zip(rows, ids, strict=True):
        row.pk = pk


def insert_all(rows: Sequence[models.Model]) -> None:
    """Store rows of one model exactly as they are: no id and no time of creation is filled in."""
    if not rows:
        return
    meta = rows[0]._meta
    columns = []
    for field in meta.fields:
        values = map(attrgetter(field.attname), rows)
        adapt = _adapter(field)
        columns.append([v if v is None else adapt(v) for v in values] if adapt else list(values))
    insert_rows(meta.db_table, [str(f.column) for f in meta.fields], zip(*columns, strict=True))
    for row in rows:
        row._state.adding, row._state.db = False, connection.alias


def update_all(rows: Sequence[models.Model], fields: Sequence[str]) -> None:
    """Store these fields of rows of one model, by an upsert: `bulk_update` is many times slower."""
    if rows:
        type(rows[0])._default_manager.bulk_create(
            rows, update_conflicts=True, unique_fields=["id"], update_fields=fields
        )


def _adapter(field: "models.Field[Any, Any]") -> Callable[[Any], object] | None:
    if isinstance(field, models.JSONField):
        return lambda value: "[]" if value == () or value == [] else _encode(value)
    if isinstance(field, models.UUIDField):
        return attrgetter("hex")
    if isinstance(field, models.DateTimeField):
        return lru_cache(maxsize=1)(partial(field.get_db_prep_save, connection=connection))
    return None
