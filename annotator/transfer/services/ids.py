"""From an archive's ids to those of this installation, in columns and inside JSON values."""

import secrets
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import models
from django.utils.dateparse import parse_datetime

from annotator.db.dialects import reserve_ids
from annotator.db.layouts import IdOf, Layout, codec_of, layout_of
from annotator.db.locks import project_lock
from annotator.projects.models import Project
from annotator.transfer.services.tables import LAYOUTS

Convert = Callable[[Any], Any]


class Renumbering:
    """An id that the archive does not list raises LookupError, so no row can point elsewhere."""

    def __init__(
        self, project: Project, users: Mapping[int, int], ids: Mapping[str, Iterable[int]]
    ) -> None:
        self._project, self._users = project, users
        # The same archive may be restored twice, or beside its original, and tokens are unique.
        self._salt = secrets.randbits(128)
        self._ids: dict[str, tuple[array[int], Sequence[int]]] = {}
        with project_lock(project.pk):
            for label, some in ids.items():
                old = array("q", sorted(set(some)))
                self._ids[label] = old, reserve_ids(apps.get_model(label)._meta.db_table, len(old))

    def converter(self, field: Any) -> Convert | None:
        """Return None for a column that stays as it is. No converter is called for a null."""
        if layout := _layout(field):
            codec = codec_of(layout)
            return lambda value: codec(value, self._new_id)
        if isinstance(field, models.UUIDField):
            return lambda token: UUID(int=UUID(token).int ^ self._salt)
        return parse_datetime if isinstance(field, models.DateTimeField) else None

    def _new_id(self, of: IdOf, pk: int) -> int | None:
        match of.label:
            case "projects.Project":
                return self._project.pk
            case "auth.User":
                return self._users[pk]
            case "jobs.Job":
                return None
        old, new = self._ids[of.label]
        if old[at := bisect_left(old, pk)] != pk:
            raise LookupError(f"{of.label} {pk}")
        return new[at]


def mentioned_ids(label: str, row: Mapping[str, Any]) -> list[tuple[str, int]]:
    """Return the ids in a row that may be of deleted rows, each with its model's label."""
    found: list[tuple[IdOf, int]] = []
    for field in apps.get_model(label)._meta.fields:
        codec_of(_layout(field))(row.get(field.attname), lambda of, pk: found.append((of, pk)))
    return [(of.label, pk) for of, pk in found if of.may_be_gone]


@cache
def _layout(field: Any) -> Layout:
    return LAYOUTS.get(str(field)) or layout_of(field)
