"""Give a database that 0.3.0's own PostgreSQL backend made the schema that Django's makes."""

from typing import Any

from django.db import migrations, models
from django.db.migrations.recorder import MigrationRecorder

from annotator.db.fields import UniqueText

_COLUMNS = """SELECT attrelid::regclass::text, attname::text,
        replace(format_type(atttypid, atttypmod), 'character varying', 'varchar')
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE relkind = 'r' AND pg_table_is_visible(attrelid)"""
_HASH_INDEXES = """SELECT indexname::text FROM pg_indexes
    WHERE schemaname = current_schema() AND indexdef ~ ' USING hash '"""


def convert(apps: Any, editor: Any) -> None:
    if editor.connection.vendor != "postgresql":
        return
    with editor.connection.cursor() as cursor:
        types = {(table, column): kind for table, column, kind in cursor.execute(_COLUMNS)}
        hash_indexes = cursor.execute(_HASH_INDEXES).fetchall()
    if types["auth_user", "id"] != "bigint":  # that backend had one width of integer
        return
    for (name,) in hash_indexes:
        editor.execute(f'DROP INDEX "{name}"')
    for model in [MigrationRecorder.Migration, *apps.get_models(include_auto_created=True)]:
        unique_texts = [each for each in model._meta.constraints if isinstance(each, UniqueText)]
        parts = [*model._meta.indexes, *unique_texts]
        for part in parts:
            editor.execute(part.remove_sql(model, editor), None)
        _convert_columns(model, types, editor)
        for part in parts:
            editor.execute(part.create_sql(model, editor), None)


def _convert_columns(model: Any, types: dict[tuple[str, str], str], editor: Any) -> None:
    table, changes = model._meta.db_table, []
    for field in model._meta.fields:
        column, kind = f'"{field.column}"', field.db_type(editor.connection)
        is_django_text = type(field) is models.TextField
        if is_django_text or kind != types[table, field.column]:
            changes.append(f"ALTER {column} TYPE {kind}")  # which also resets its collation
        if kind.startswith("varchar"):
            changes.append(f"ALTER {column} SET STATISTICS -1")
        if kind.startswith("varchar") and (field.unique or field.db_index):
            editor.deferred_sql.append(f"CREATE INDEX ON {table} ({column} varchar_pattern_ops)")
    if changes:
        editor.execute(f"ALTER TABLE {table} {', '.join(changes)}")
        editor.deferred_sql.append(f"ANALYZE {table}")


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("annotations", "0004_linking"),
        ("api", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("corpora", "0002_expansions"),
        ("crowd", "0002_requires_id"),
        ("discussion", "0001_initial"),
        ("exchange", "0001_initial"),
        ("jobs", "0003_take_up_failed_purges"),
        ("learning", "0001_initial"),
        ("lexicon", "0008_unit_suffixes"),
        ("members", "0001_initial"),
        ("projects", "0002_workbench"),
        ("review", "0006_corpora"),
        ("sessions", "0001_initial"),
        ("team", "0002_collected_leases"),
        ("texts", "0006_segments"),
    ]
    operations = [migrations.RunPython(convert)]
