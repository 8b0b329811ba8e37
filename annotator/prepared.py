"""Queries that are compiled once, for the few that run on every decision.

Django takes ten times as long to build and compile one of those as a database takes to answer it.
"""

from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, NamedTuple, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

from annotator.database.dialects import Many, packed, quoted

Row = TypeVar("Row")


class _Parameter(NamedTuple):
    name: str


class _Tokens(Many):
    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "(SELECT unnest(%s::uuid[]))", self.params


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Keyword arguments become parameters of the SQL, and a list one for an `__in` lookup.

    Positional arguments are passed as they are, and each combination is compiled by itself.
    """

    @cache
    def compiled(options: tuple[Hashable, ...], names: tuple[tuple[str, bool], ...]) -> Any:
        slots = {
            name: (_Tokens if name == "tokens" else Many)(_Parameter(name))
            if is_list
            else RawSQL("%s", [_Parameter(name)])
            for name, is_list in names
        }
        queryset = build(*options, **slots)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column[0] for column in compiler.select])
        vars(compiler)["get_converters"] = lambda _: converters
        return queryset, compiler, sql, parameters

    def run(*options: Hashable, **values: object) -> list[Row]:
        names = tuple((name, isinstance(value, list)) for name, value in values.items())
        queryset, compiler, sql, slots = compiled(options, names)
        parameters = [_stored(values[s.name]) if isinstance(s, _Parameter) else s for s in slots]
        bound = _like(
            compiler, connection=connections[DEFAULT_DB_ALIAS], as_sql=lambda: (sql, parameters)
        )
        fresh = _like(queryset, _query=_like(queryset.query, get_compiler=lambda *_, **__: bound))
        return list(fresh)

    return run


def insert(*rows: Model) -> None:
    """Like `save` for new rows, without its signals and checks. Each gets its id."""
    connection = connections[DEFAULT_DB_ALIAS]
    with connection.cursor() as cursor:
        for row in rows:
            fields, sql = _insertion(type(row))
            values = [f.get_db_prep_save(f.pre_save(row, True), connection) for f in fields]
            cursor.execute(sql, values)
            [row.pk], row._state.adding, row._state.db = cursor.fetchone(), False, DEFAULT_DB_ALIAS


@cache
def _insertion(model: Any) -> tuple[list[Any], str]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, slots = quoted(field.column for field in fields), ["%s"] * len(fields)
    table = model._meta.db_table
    return fields, f'INSERT INTO "{table}" ({columns}) VALUES ({", ".join(slots)}) RETURNING "id"'


def _like(original: Any, **changes: object) -> Any:
    """A shallow copy. `copy` is slower, and would run a queryset."""
    twin = object.__new__(type(original))
    vars(twin).update(vars(original), **changes)
    return twin


def _stored(value: object) -> object:
    if isinstance(value, UUID):
        return value.hex
    if isinstance(value, int) and value.bit_length() > 63:
        return None  # no row has it, and SQLite would refuse to look
    return packed(value) if isinstance(value, list) else value
