"""Store and read very many rows. `bulk_create` spends most of its time compiling each value."""

from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar, cast

from django.db import connection, models
from django.db.models import QuerySet
from django.db.models.base import ModelState

from annotator.database.rows import give_ids as give_ids
from annotator.database.rows import insert_all as insert_all
from expansion.formats.validation import parse_value

Row = TypeVar("Row", bound=models.Model)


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
