"""A project's rows and files, in the installation or in a copy of it that any release has made."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.exceptions import FieldDoesNotExist, FieldError
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Q, QuerySet

from annotator.db.batches import batches
from annotator.transfer.services.tables import ARCHIVED

_PROJECT_LOOKUPS = ARCHIVED | {
    "projects.Project": "pk",
    "jobs.Job": "project",
    "texts.UnitCount": "project",
}


class _NoSuchTable(Exception):
    pass


@dataclass(frozen=True)
class ProjectData:
    """A project's data, with tables named by model label. A table that a copy lacks is empty."""

    project_id: int
    home: Path = field(default_factory=lambda: settings.HOME)
    models: Apps = apps
    database: str = DEFAULT_DB_ALIAS

    @property
    def uploads(self) -> Path:
        return self.home / "sources" / str(self.project_id)

    @property
    def labeler(self) -> Path:
        return self.home / "models" / f"{self.project_id}.model"

    def all_projects(self) -> Iterator["ProjectData"]:
        projects = self.models.get_model("projects.Project")._base_manager.using(self.database)
        for pk in list(projects.values_list("pk", flat=True)):
            yield ProjectData(pk, self.home, self.models, self.database)

    def values(self, label: str, *columns: str, where: Q | None = None) -> list[Any]:
        """Return the rows as tuples, or as plain values for a single column."""
        with self._if_present():
            return list(self._rows(label, where).values_list(*columns, flat=len(columns) == 1))
        return []

    def update(self, label: str, where: Q | None = None, **values: object) -> None:
        with self._if_present():
            self._rows(label, where).update(**values)

    def rewrite(
        self, label: str, column: str, change: Callable[[Any], Any], where: Q | None = None
    ) -> None:
        for pk, value in self.values(label, "pk", column, where=where):
            if (changed := change(value)) != value:
                self.update(label, Q(pk=pk), **{column: changed})

    def delete(self, label: str, where: Q | None = None) -> None:
        for ids in batches(self.values(label, "pk", where=where)):
            rows = self.models.get_model(label)._base_manager.using(self.database)
            rows.filter(pk__in=ids).delete()

    def _rows(self, label: str, where: Q | None) -> QuerySet[Any]:
        try:
            rows: QuerySet[Any] = self.models.get_model(label)._base_manager.using(self.database)
        except LookupError as error:
            raise _NoSuchTable(label) from error
        return rows.filter(where or Q(), **{_PROJECT_LOOKUPS[label]: self.project_id}).order_by(
            "pk"
        )

    def _if_present(self) -> AbstractContextManager[None]:
        """Ignore a table or column that a copy lacks. In the installation, that is a bug."""
        is_copy = self.models is not apps
        return suppress(*(_NoSuchTable, FieldError, FieldDoesNotExist) if is_copy else ())
