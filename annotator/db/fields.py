"""Fields, an index and a constraint for people's text, which behave on PostgreSQL as on SQLite.

Text sorts by code point whatever the server's locale, and may have any length. An entry of one of
PostgreSQL's B-trees may only have 2,704 bytes, so none of them holds such text.
"""

import json
from typing import Any

from django.db import models
from django.db.models import F, lookups
from django.db.models.functions import MD5

from annotator.db.layouts import Layout


class _IContains(lookups.IContains):
    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        """Make both sides know the same capitals, which are those of ASCII."""
        sql, parameters = self.as_sql(compiler, connection)
        return sql.replace("UPPER(%s)", 'UPPER(%s COLLATE "C")'), parameters


class ByCodePoint(models.Func):
    """An ordering by code point, for a column of Django's own tables such as the user name."""

    template = "%(expressions)s"

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template='%(expressions)s COLLATE "C"')


class _PlainText(models.Field):
    def __init__(self, *args: Any, layout: Layout = None, **kwargs: Any) -> None:
        """If the field's values hold ids of rows, `layout` says where."""
        super().__init__(*args, **kwargs)
        self.layout = layout

    def db_type(self, connection: Any) -> str | None:
        return "text" if connection.vendor == "postgresql" else super().db_type(connection)

    def db_parameters(self, connection: Any) -> Any:
        collation = "C" if connection.vendor == "postgresql" else None
        return {**super().db_parameters(connection), "collation": collation}


_PlainText.register_lookup(_IContains)


class TextField(_PlainText, models.TextField):
    pass


class CharField(_PlainText, models.CharField):
    """A text field whose `max_length` only validates. Short codes use Django's own field."""


class JSONField(_PlainText, models.JSONField):
    """JSON stored as text, since `jsonb` would sort keys, respell numbers and refuse NUL.

    A query cannot look up its keys.
    """

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str:
        return json.dumps(value, cls=self.encoder)


def _split(model: Any, names: Any) -> tuple[list[str], list[str]]:
    """Return the names of the fields that are free text, and those of the others."""
    texts = [n for n in names if isinstance(model._meta.get_field(n.lstrip("-")), TextField)]
    return texts, [name for name in names if name not in texts]


class Index(models.Index):
    """An index that on PostgreSQL leaves out free text, or hashes it if it has nothing else.

    As in SQLite, it puts nulls lowest and holds the id, so that a list of ids reads no rows.
    """

    def create_sql(self, model: Any, schema_editor: Any, using: str = "", **kwargs: Any) -> Any:
        if schema_editor.connection.vendor != "postgresql":
            return super().create_sql(model, schema_editor, using, **kwargs)
        texts, others = _split(model, self.fields)
        if others:
            columns = [F(n[1:]).desc(nulls_last=True) if n[0] == "-" else F(n) for n in others]
            index = models.Index(*columns, name=self.name, include=["id"])
        else:
            index, using = models.Index(fields=texts[:1], name=self.name), " USING hash"
        return index.create_sql(model, schema_editor, using, **kwargs)


class UniqueText(models.UniqueConstraint):
    """A unique constraint that on PostgreSQL holds the text's MD5, with a hash index beside it."""

    def _on_postgresql(self, model: Any) -> tuple[models.UniqueConstraint, Index]:
        texts, _ = _split(model, self.fields)
        parts = [MD5(name) if name in texts else F(name) for name in self.fields]
        unique = models.UniqueConstraint(*parts, name=self.name, condition=self.condition)
        return unique, Index(fields=texts, name=f"{self.name}_hash")

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        if schema_editor.connection.vendor != "postgresql":
            return super().constraint_sql(model, schema_editor)
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))
        return None

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        if schema_editor.connection.vendor != "postgresql":
            return super().create_sql(model, schema_editor)
        return "; ".join(
            str(p.create_sql(model, schema_editor)) for p in self._on_postgresql(model)
        )

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        if schema_editor.connection.vendor != "postgresql":
            return super().remove_sql(model, schema_editor)
        return "; ".join(
            str(p.remove_sql(model, schema_editor)) for p in self._on_postgresql(model)
        )
