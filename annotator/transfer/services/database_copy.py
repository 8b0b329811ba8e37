"""Copy a PostgreSQL database into a file of SQLite's, which is what a backup holds, and back.

Tables are made as the migrations that were applied to the source left them, so the copy of an
earlier version's database is one of that version. Rows pass one by one, as they are stored.
"""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.utils import ConnectionHandler

from annotator.db.dialects import insert_rows, last_id, quoted, set_last_id, snapshot
from annotator.db.word_index import WORD_INDEXES, WordIndex
from expansion.progress import Progress

Migrations = Collection[tuple[str, str]]

# That app was there up to version 0.2.0, and is no sign of a later one.
APPLIED = "SELECT app, name FROM django_migrations WHERE app != 'django_tasks_database'"
_STAGE = "Copying the database"


def copy_to_file(path: Path, progress: Progress) -> None:
    """Copy the database into an SQLite file as it was at one moment, while people go on working."""
    with snapshot(), closing(sqlite3.connect(path)) as file:
        file.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")  # only a scratch file
        tables = _models(MigrationRecorder(connection).applied_migrations())
        making, finishing = _sqlite_schema(tables)
        file.executescript(making)
        for done, model in enumerate(tables):
            progress(_STAGE, done, len(tables))
            table, fields = model._meta.db_table, model._meta.concrete_fields
            converters = {at: c for at, field in enumerate(fields) if (c := _for_sqlite(field))}
            _copy_out(file, table, _columns(model), converters)
            if _counts_ids(model):
                file.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
                file.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, last_id(table)])
        for index in _word_indexes(connection.introspection.table_names()):
            file.execute(*index.definition("sqlite"))
            _copy_out(file, index.table, ["rowid", *index.columns], {})
        file.executescript(finishing)


def load_from_file(path: Path, applied: Migrations, progress: Progress) -> None:
    """Load an SQLite file into a database without tables, in one transaction or the caller's."""
    tables = _models(applied)
    with closing(sqlite3.connect(path)) as file, connection.schema_editor() as editor:
        _create(editor, tables)
        last_ids = dict(file.execute("SELECT name, seq FROM sqlite_sequence"))
        for done, model in enumerate(tables):
            progress(_STAGE, done, len(tables))
            table, columns = model._meta.db_table, _columns(model)
            insert_rows(table, columns, file.execute(_selection(table, columns)))
            if _counts_ids(model):
                set_last_id(table, last_ids.get(table, 0))
        progress("Indexing", 0, 0)
        names = [name for (name,) in file.execute("SELECT name FROM sqlite_master")]
        for index in _word_indexes(names):
            making, *finishing = index.definition(connection.vendor)
            editor.execute(making)
            index.add(file.execute(_selection(index.table, ["rowid", *index.columns])))
            editor.deferred_sql[:0] = finishing


def models_after(applied: Migrations) -> Apps:
    loader = MigrationLoader(None)
    return loader.project_state(sorted(loader.graph.nodes.keys() & applied)).apps


def _models(applied: Migrations) -> list[Any]:
    models = models_after(applied).get_models(include_auto_created=True)
    return [MigrationRecorder.Migration, *models]


def _create(editor: Any, tables: Sequence[Any]) -> None:
    """Create the tables. The editor makes indexes and foreign keys when its block is left."""
    for model in tables:
        if not model._meta.auto_created:  # those come with the model that has the relation
            editor.create_model(model)


def _sqlite_schema(tables: Sequence[Any]) -> tuple[str, str]:
    """Return the SQL to run before the rows are inserted, and the SQL to run after them."""
    unused = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
    sqlite = ConnectionHandler({"default": unused})["default"]
    with sqlite.schema_editor(collect_sql=True, atomic=False) as editor:
        _create(editor, tables)
        count = len(editor.collected_sql)
    return "".join(editor.collected_sql[:count]), "".join(editor.collected_sql[count:])


def _word_indexes(tables: Collection[str]) -> list[WordIndex]:
    return [index for index in WORD_INDEXES if index.table in tables]


def _columns(model: Any) -> list[str]:
    return [field.column for field in model._meta.concrete_fields]


def _counts_ids(model: Any) -> bool:
    return isinstance(model._meta.pk, models.AutoField)


def _selection(table: str, columns: Sequence[str]) -> str:
    # With their table, or SQLite would take the name of a missing column for a string.
    return "SELECT {} FROM {}".format(", ".join(f'"{table}"."{c}"' for c in columns), f'"{table}"')


def _for_sqlite(field: Any) -> Callable[[Any], str] | None:
    stored = field.target_field if field.is_relation else field
    if isinstance(stored, models.UUIDField):
        return attrgetter("hex")
    return _naive if isinstance(stored, models.DateTimeField) else None


def _naive(time: datetime) -> str:
    return str(time.astimezone(UTC).replace(tzinfo=None))


def _copy_out(
    file: sqlite3.Connection, table: str, columns: Sequence[str], converters: dict[int, Any]
) -> None:
    def converted(rows: Iterator[Sequence[Any]]) -> Iterator[list[Any]]:
        for row in map(list, rows):
            for at, convert in converters.items():
                row[at] = row[at] and convert(row[at])
            yield row

    slots = ", ".join("?" * len(columns))
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        closing(cursor.stream(_selection(table, columns))) as rows,
    ):
        insertion = f'INSERT INTO "{table}" ({quoted(columns)}) VALUES ({slots})'
        file.executemany(insertion, converted(rows))
