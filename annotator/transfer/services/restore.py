"""Make a new project from an archive, under new ids. Nobody sees it until all of it is there."""

import io
import json
import logging
import re
import secrets
import zipfile
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from django.apps import apps
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import Error as DatabaseError
from django.db import connection, models, transaction
from django.utils.dateparse import parse_datetime

from annotator.annotations.models import Status, instances_of
from annotator.annotations.services.parses import request_parsing
from annotator.db.batches import SIZE, batches
from annotator.db.dialects import reserve_ids
from annotator.db.layouts import IdOf, Layout, codec_of, layout_of
from annotator.db.locks import project_lock
from annotator.db.rows import insert_all
from annotator.jobs.services.queue import retrain_soon, start_job
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.transfer.services.archives import FORMAT, HEADER, PROJECT_FIELDS_LEFT_OUT, Authors
from annotator.transfer.services.purge import ARRIVING, erase_project
from annotator.transfer.services.tables import ARCHIVED, LAYOUTS, MENTIONING
from expansion.errors import InputError
from expansion.formats import MAX_FILE_BYTES, MEGABYTE, check_size, write_file

Convert = Callable[[Any], Any]
MAX_UNPACKED_BYTES = 20_000 * MEGABYTE
_MAX_HEADER_BYTES = 10 * MEGABYTE
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, DatabaseError, ValidationError),
    *(LookupError, TypeError, ValueError, AttributeError, OverflowError),
)


class Renumbering:
    """A map from an archive's ids to new ones. An unlisted id raises LookupError."""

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


def restore_archive(
    user: User, file: IO[bytes] | Path, name: str, same_people: Collection[str] | None = ()
) -> Project:
    """Restore a project with `user` as its only member. For `same_people`, see `Authors`."""
    project = None
    try:
        with zipfile.ZipFile(file) as archive:
            header = _header(archive, name)
            authors = Authors(header, same_people)
            facts = {k: v for k, v in header["project"].items() if k not in PROJECT_FIELDS_LEFT_OUT}
            _check_columns(Project, facts, name)
            new = Project(**facts, is_indexed=False)
            new.full_clean(exclude=[f.name for f in Project._meta.fields if f.has_default()])
            new.name = ARRIVING + new.name
            new.save()
            project = new
            _fill(project, archive, header, authors.accounts())
        return _hand_over(project, user, name, authors.notes)
    except BaseException as error:
        if project:
            erase_project(project)
        if isinstance(error, _DAMAGE):
            if project:  # past its header, the fault may as well be ours
                logging.getLogger(__name__).exception("Restoring an archive failed")
            raise InputError(f"{name}: this is no project archive, or a damaged one.") from error
        raise


def _header(archive: zipfile.ZipFile, name: str) -> Any:
    if HEADER not in archive.namelist():
        raise InputError(f"{name}: this is no project archive. A corpus is imported under Texts.")
    unpacked = sum(entry.file_size for entry in archive.infolist())
    check_size(unpacked, f"{name}, unpacked", MAX_UNPACKED_BYTES)
    check_size(archive.getinfo(HEADER).file_size, f"{name}/{HEADER}", _MAX_HEADER_BYTES)
    header = json.loads(archive.read(HEADER))
    if header["format"] > FORMAT or header["tables"].keys() - ARCHIVED.keys():
        raise _too_new(name)
    for label, columns in header["tables"].items():
        _check_columns(apps.get_model(label), columns, name)
    return header


def _check_columns(model: Any, columns: Any, name: str) -> None:
    """Refuse columns of a later release. Those that an earlier one lacked get their defaults."""
    if set(columns) - {field.attname for field in model._meta.concrete_fields}:
        raise _too_new(name)


def _too_new(name: str) -> InputError:
    return InputError(f"{name}: a later version of Frameloom made this archive; upgrade first.")


def _fill(
    project: Project, archive: zipfile.ZipFile, header: Any, users: Mapping[int, int]
) -> None:
    tables = {label: header["tables"][label] for label in ARCHIVED if label in header["tables"]}
    renumbering = Renumbering(project, users, _ids(archive, tables))
    current_ids: list[tuple[int, int]] = []
    for label, columns in tables.items():
        rows = _instances(apps.get_model(label), columns, _rows(archive, label), renumbering)
        while batch := list(islice(rows, SIZE)):
            for row in batch if label == "annotations.Instance" else ():
                current_ids.append((row.current_id, row.pk))
                row.current_id = None
            with project_lock(project.pk):
                insert_all(batch)
    for some in batches(current_ids):
        with project_lock(project.pk), connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE annotations_instance SET current_id = %s WHERE id = %s", some
            )
    members = set(archive.namelist())
    for source in project.sources.all():
        if not re.fullmatch(r"[\w-]{1,80}", source.digest, re.ASCII):
            raise ValueError("a source's digest is a path")
        if (member := f"sources/{source.digest}") in members:
            source.path.parent.parent.mkdir(mode=0o700, exist_ok=True)
            with archive.open(member) as upload:
                write_file(source.path, iter(partial(upload.read, MEGABYTE), b""))


def _lines(archive: zipfile.ZipFile, label: str) -> Iterator[bytes]:
    with io.BufferedReader(archive.open(f"tables/{label}.jsonl")) as member:  # type: ignore[type-var]
        yield from iter(partial(member.readline, 2 * MAX_FILE_BYTES), b"")


def _rows(archive: zipfile.ZipFile, label: str) -> Iterator[list[Any]]:
    return map(json.loads, _lines(archive, label))


def _ids(archive: zipfile.ZipFile, tables: Mapping[str, list[str]]) -> dict[str, "array[int]"]:
    own = [label for label in ARCHIVED if not apps.get_model(label)._meta.pk.is_relation]
    ids = {label: array("q") for label in own}
    for label in tables.keys() & own:
        # The id comes first in each line, so the rest need not be parsed twice.
        ids[label].extend(int(line[1 : line.index(b",")]) for line in _lines(archive, label))
    for label in tables.keys() & MENTIONING:
        for row in _rows(archive, label):
            for its_label, pk in mentioned_ids(label, dict(zip(tables[label], row, strict=True))):
                ids.get(its_label, array("q")).append(pk)
    return ids


def _instances(
    model: Any, columns: list[str], rows: Iterator[list[Any]], renumbering: Renumbering
) -> Iterator[Any]:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    if missing := [
        name
        for name, field in fields.items()
        if name not in columns and (field.primary_key or (field.is_relation and not field.null))
    ]:
        raise LookupError(missing)
    converters = [
        (at, c) for at, name in enumerate(columns) if (c := renumbering.converter(fields[name]))
    ]
    for row in rows:
        for at, convert in converters:
            if row[at] is not None:
                row[at] = convert(row[at])
        yield model(**dict(zip(columns, row, strict=True)))


@transaction.atomic
def _hand_over(project: Project, user: User, name: str, notes: list[str]) -> Project:
    project.name = project.name.removeprefix(ARRIVING)
    project.save()
    project.memberships.create(user=user, rank=Rank.MANAGER)
    actor = Actor(user, project, Rank.MANAGER)
    actor.record("project", f"Restored the project from {name}.", notes)
    start_job(actor, "index", "Indexing the project")
    request_parsing(actor)
    if instances_of(project, Status.APPROVED).exists():
        retrain_soon(actor)
    return project
