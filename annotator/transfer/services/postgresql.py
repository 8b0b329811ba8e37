"""What backups, restores and the health check need to know of a PostgreSQL database as a whole."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.db import Error, connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from annotator.db.scrub import disable_text_statistics
from annotator.db.sql import fetch
from annotator.db.word_index import WORD_INDEXES
from annotator.transfer.services.database_copy import APPLIED, Migrations, load_from_file
from expansion.errors import InputError
from expansion.progress import Progress


def name() -> str:
    return f"the PostgreSQL database {connection.settings_dict['NAME']}"


@contextmanager
def naming_failures() -> Iterator[None]:
    """Turn the driver's errors into a command's. They name server and user, never the password."""
    try:
        yield
    except Error as error:
        if connection.vendor != "postgresql":
            raise
        cause = str(error).strip().partition("\n")[0].removeprefix("connection failed: ")
        raise InputError(f"{name()} cannot be used: {' '.join(cause.split())}.") from None


def applied_migrations() -> set[tuple[str, str]]:
    """Read the applied migrations through a new connection, which no restart has left stale."""
    with naming_failures(), closing(connection.copy()) as own, own.cursor() as cursor:
        if MigrationRecorder.Migration._meta.db_table not in own.introspection.table_names(cursor):
            return set()
        cursor.execute(APPLIED)
        return set(cursor.fetchall())


def has_data() -> bool:
    """Say whether the database has accounts, or tables that may be somebody else's."""
    ours = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    ours |= {MigrationRecorder.Migration._meta.db_table, *(index.table for index in WORD_INDEXES)}
    tables = set(connection.introspection.table_names())
    if "auth_user" not in tables or tables - ours:
        return bool(tables)
    return apps.get_model("auth", "User").objects.exists()


def replaced_schemas() -> list[str]:
    """Return the schemas to which a restore has moved an installation."""
    rows = fetch(
        "SELECT schemaname FROM pg_tables WHERE tablename = 'projects_project'"
        " AND schemaname ~ '^replaced_[0-9_]+$' AND schemaname != current_schema() ORDER BY 1"
    )
    return [schema for (schema,) in rows]


def refuse_if_in_use() -> None:
    """Refuse if a server uses the database. With another data folder, we cannot see its locks."""
    if fetch(
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
        " AND application_name = 'frameloom' AND pid <> pg_backend_pid()"
    ):
        raise InputError(f"Frameloom is using {name()}, and saves would be lost. Stop it first.")


@contextmanager
def replacing(
    file: Path, applied: Migrations, aside: str | None, progress: Progress
) -> Iterator[None]:
    """Load a file in place of the tables, which move to `aside` or go. An error undoes it all."""
    quote = connection.ops.quote_name
    with transaction.atomic(), connection.cursor() as cursor:
        if aside:
            cursor.execute(f"CREATE SCHEMA {quote(aside)}")
        for table in map(quote, connection.introspection.table_names()):
            moving = f"ALTER TABLE {table} SET SCHEMA {quote(aside or '')}"
            cursor.execute(moving if aside else f"DROP TABLE {table} CASCADE")
        load_from_file(file, applied, progress)
        disable_text_statistics()
        yield
    with connection.cursor() as cursor:
        # Until then the planner knows nothing of the tables.
        cursor.execute(
            f"VACUUM ANALYZE {', '.join(map(quote, connection.introspection.table_names()))}"
        )
