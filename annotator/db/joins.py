"""Load rows with what they point to, as `select_related` does, but by SQL that is written once."""

from collections.abc import Collection, Sequence
from typing import Any, Generic, TypeVar

from django.db import connection, models

from annotator.db.dialects import among, packed
from annotator.db.sql import fetch

Row = TypeVar("Row", bound=models.Model)


class Join(Generic[Row]):
    """Each of the `paths` extends an earlier one by a foreign key, such as "seed__unit".

    Times are deferred, since each database spells them in its own way. So are the `unneeded`.
    """

    def __init__(self, model: type[Row], *paths: str, unneeded: Collection[str] = ()) -> None:
        self._parts: dict[str, tuple[Any, list[Any]]] = {}
        tables, columns = [f'{model._meta.db_table} AS "t"'], []
        for path in ("", *paths):
            meta = model._meta
            if path:
                owner, _, name = path.rpartition("__")
                meta = self._parts[owner][0]._meta.get_field(name).related_model._meta
                link = f'"t{path}".id = "t{owner}".{name}_id'
                tables.append(f'LEFT JOIN {meta.db_table} AS "t{path}" ON {link}')
            fields = [f for f in meta.fields if not isinstance(f, models.DateTimeField)]
            self._parts[path] = meta.model, [f for f in fields if f.name not in unneeded]
            columns += [f'"t{path}"."{field.column}"' for field in self._parts[path][1]]
        self._sql = f"SELECT {', '.join(columns)} FROM {' '.join(tables)} WHERE t.id"

    def in_bulk(self, ids: Sequence[int]) -> dict[int, Row]:
        rows = fetch(f"{self._sql} {among()}", packed(ids))
        return {row.pk: row for row in map(self._instance, rows)}

    def _instance(self, stored: Sequence[Any]) -> Any:
        cells, found = iter(stored), {}
        for path, (model, fields) in self._parts.items():
            values = [_value(field, next(cells)) for field in fields]
            if values[0] is not None:  # its id
                found[path] = model.from_db(connection.alias, [f.attname for f in fields], values)
                if path:
                    owner, _, name = path.rpartition("__")
                    setattr(found[owner], name, found[path])
        return found[""]


def _value(field: Any, stored: Any) -> Any:
    if isinstance(field, models.JSONField):
        return field.from_db_value(stored, None, connection)  # type: ignore[arg-type]
    is_spelled = isinstance(field, models.UUIDField | models.BooleanField) and stored is not None
    return field.to_python(stored) if is_spelled else stored
