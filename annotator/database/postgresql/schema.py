"""Tables whose text sorts as in SQLite, may have any length, and is copied nowhere else.

- Text has the collation "C", whatever the server's locale: it sorts by code point, and only ASCII
  has capitals.
- An entry of a B-tree may have 2,704 bytes, so none holds free text. A unique constraint has the
  text's MD5, and a hash index finds it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.backends.ddl_references import Statement
from django.db.backends.postgresql.schema import DatabaseSchemaEditor
from django.db.models import F, TextField, UniqueConstraint
from django.db.models.functions import MD5

# The planner's samples lie in a table that all databases' owners can fill but none can overwrite,
# so they would keep words of a purged text.
_TAKE_NO_SAMPLES = """DO $$ DECLARE found record; BEGIN
    FOR found IN SELECT attrelid::regclass AS place, attname
        FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
        WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')
        AND atttypid = 'text'::regtype AND attstattarget IS DISTINCT FROM 0
    LOOP EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS 0', found.place, found.attname);
    END LOOP; END $$"""
_TEXT = ("text", "varchar")
_Base: Any = DatabaseSchemaEditor  # the stubs lack its hooks


def _free_text(fields: Sequence[Any]) -> list[Any]:
    return [field for field in fields if isinstance(field, TextField)]


class SchemaEditor(_Base):  # type: ignore[misc]
    sql_delete_unique = (
        "ALTER TABLE %(table)s DROP CONSTRAINT IF EXISTS %(name)s; DROP INDEX IF EXISTS %(name)s"
    )
    _sql_create_hash = "CREATE INDEX IF NOT EXISTS %(name)s ON %(table)s USING hash (%(columns)s)"

    def __exit__(self, *error: Any) -> None:
        self.deferred_sql.append(_TAKE_NO_SAMPLES)
        super().__exit__(*error)

    def _iter_column_sql(self, column_db_type: str, *args: Any) -> Iterator[str]:
        collation = ' COLLATE "C"' if column_db_type in _TEXT else ""
        yield from super()._iter_column_sql(column_db_type + collation, *args)

    def _alter_column_type_sql(
        self, model: Any, old: Any, new: Any, new_type: str, old_collation: Any, new_collation: Any
    ) -> Any:
        collation = "C" if new_type in _TEXT else new_collation
        return super()._alter_column_type_sql(model, old, new, new_type, old_collation, collation)

    def _create_like_index_sql(self, model: Any, field: Any) -> None:
        """With this collation, the ordinary index serves."""

    def _create_index_sql(
        self, model: Any, *, fields: Any = None, col_suffixes: Any = (), **options: Any
    ) -> Any:
        orders = zip(fields or (), col_suffixes or [""] * len(fields or ()), strict=True)
        kept = {field: order for field, order in orders if not isinstance(field, TextField)}
        if fields and not kept:
            hashed = options | {"using": " USING hash"}
            return super()._create_index_sql(model, fields=fields[:1], **hashed)
        if len(kept) > 1 and model._meta.pk not in kept:
            options["include"] = [model._meta.pk.column]  # as any of SQLite's: lists read no rows
        # As compiler.py sorts.
        suffixes = [f"{o} NULLS LAST" if o == "DESC" and f.null else o for f, o in kept.items()]
        return super()._create_index_sql(model, fields=[*kept], col_suffixes=suffixes, **options)

    def _unique_sql(self, model: Any, fields: Any, name: str, **options: Any) -> Any:
        if not _free_text(fields):
            return super()._unique_sql(model, fields, name, **options)
        self.deferred_sql.append(self._create_unique_sql(model, fields, name, **options))
        return None

    def _create_unique_sql(self, model: Any, fields: Any, name: Any = None, **options: Any) -> Any:
        if not (texts := _free_text(fields)):
            return super()._create_unique_sql(model, fields, name, **options)
        parts = [MD5(field.name) if field in texts else F(field.name) for field in fields]
        constraint: Any = UniqueConstraint(*parts, name=name)
        options["expressions"] = constraint._get_index_expressions(model, self)
        return Statement(
            "%(unique)s; %(finding)s",
            unique=super()._create_unique_sql(model, [], name, **options),
            finding=super()._create_index_sql(
                model, fields=texts[:1], suffix="_hash", sql=self._sql_create_hash
            ),
        )
