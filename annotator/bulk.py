"""Store and read very many rows. `bulk_create` spends most of its time compiling each value."""

import json
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Any, TypeVar, cast

from django.db import connection, models
from django.db.models import QuerySet
from django.db.models.base import ModelState

from annotator.database.dialects import insert_rows, last_id, set_last_id
from expansion.formats.validation import parse_value

Row = TypeVar("Row", bound=models.Model)

_encode = json.JSONEncoder(separators=(",", ":")).encode


def unsaved(model: type[Row], /, **values: Any) -> Row:
    """As `model(**values)`, in a fifth of the time. It sends no signals and checks no names."""
    constants, makers, links = _blank(model)
    row, state = object.__new__(model), ModelState()
    columns = vars(row)
    columns.update(constants, _state=state)
    for name, make in makers:
        if name not in values:
            columns[name] = make()
    for name in links & values.keys():
        linked = state.fields_cache[name] = values.pop(name)
        columns[f"{name}_id"] = linked.pk
    columns.update(values)
    return row


def reserve_ids(model: type[models.Model], count: int) -> range:
    """Ids that no other row will get. Call it in a transaction."""
    table = model._meta.db_table
    last = last_id(table)
    set_last_id(table, last + count)
    return range(last + 1, last + count + 1)


def give_ids(rows: Sequence[models.Model]) -> None:
    """So that rows can point to each other before any is stored."""
    for row, pk in zip(rows, reserve_ids(type(rows[0]), len(rows)) if rows else (), strict=True):
        row.pk = pk


def insert_all(rows: Sequence[models.Model]) -> None:
    """Rows of one model, exactly as they are: even a time of creation is not filled in."""
    if not rows:
        return
    names, values_of, adapters = _insertion(type(rows[0]))
    columns: list[Any] = list(zip(*map(values_of, rows), strict=True))
    for at, adapt in adapters:
        columns[at] = [None if value is None else adapt(value) for value in columns[at]]
    insert_rows(rows[0]._meta.db_table, names, zip(*columns, strict=True))
    for row in rows:
        row._state.adding, row._state.db = False, connection.alias


def quick_rows(rows: QuerySet[Any, Any]) -> list[list[Any]]:
    """As `values_list` gives them, in half the time where they hold JSON."""
    compiler = rows.query.get_compiler(connection=connection)
    with connection.cursor() as cursor:
        cursor.execute(*compiler.as_sql())
        columns: list[Any] = list(zip(*cursor.fetchall(), strict=True))
    selected = [column for column, _, _ in compiler.select]
    for at, (converters, expression) in (
        compiler.get_converters(selected).items() if columns else ()
    ):
        if isinstance(expression.output_field, models.JSONField):
            columns[at] = _decoded(columns[at])
            continue
        for convert in converters:
            known = {value: convert(value, expression, connection) for value in set(columns[at])}
            columns[at] = [known[value] for value in columns[at]]
    return list(map(list, zip(*columns, strict=True)))


def _decoded(texts: Sequence[str | None]) -> list[Any]:
    return cast(list[Any], parse_value(f"[{','.join([text or 'null' for text in texts])}]"))


@cache
def _blank(model: Any) -> tuple[dict[str, Any], list[tuple[str, Any]], set[str]]:
    fields = model._meta.concrete_fields
    return (
        {field.attname: field.get_default() for field in fields},
        [(f.attname, f.default) for f in fields if f.has_default() and callable(f.default)],
        {field.name for field in fields if field.is_relation},
    )


@cache
def _insertion(model: Any) -> tuple[list[str], Callable[[Any], Any], list[tuple[int, Any]]]:
    fields = model._meta.concrete_fields
    names = [field.column for field in fields]
    adapters = [(at, adapt) for at, field in enumerate(fields) if (adapt := _adapter(field))]
    return names, attrgetter(*(field.attname for field in fields)), adapters


def _adapter(field: Any) -> Callable[[Any], object] | None:
    if isinstance(field, models.JSONField):
        return lambda value: "[]" if value == () or value == [] else _encode(value)
    if isinstance(field, models.UUIDField):
        return attrgetter("hex")
    if isinstance(field, models.DateTimeField):
        return lru_cache(maxsize=1)(partial(field.get_db_prep_save, connection=connection))
    return None
