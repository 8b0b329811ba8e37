"""Purge the copies that Frameloom has made of itself: before an upgrade, and at a restore.

They are somebody's safety net. So each loses only what is purged, and keeps its release's schema.
"""

import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import Q
from django.db.utils import ConnectionHandler
from filelock import FileLock

from annotator.db.batches import batches
from annotator.db.configuration import SQLITE_FILE
from annotator.db.dialects import is_postgresql
from annotator.db.scrub import scrub
from annotator.db.word_index import WORD_INDEXES
from annotator.texts.models import Document
from annotator.transfer.services import backups, postgresql, redaction, traces
from annotator.transfer.services.database_copy import APPLIED, Migrations, models_after
from annotator.transfer.services.fingerprints import is_same_text, shares_a_sentence
from annotator.transfer.services.project_data import ProjectData
from annotator.transfer.services.traces import Order
from expansion.errors import InputError
from expansion.formats import SCRATCH
from expansion.progress import Progress, silent

_COPY = "copy"  # the alias of its database


def copies() -> dict[str, Callable[[UUID, Order], object]]:
    """Return the name of each copy of the installation, with the function that purges it."""
    home = settings.HOME
    found: dict[str, Callable[[UUID, Order], object]] = {
        f"backups/{path.name}": partial(_purge_backup, path)
        for path in sorted(home.glob("backups/before-upgrade-*.zip"))
    }
    folders = sorted(home.glob("replaced-*/"))
    for schema in postgresql.replaced_schemas() if is_postgresql() else ():
        prefix = f"replaced-{schema.removeprefix('replaced_')}-"
        folder = next((each for each in folders if each.name.startswith(prefix)), home / prefix)
        found[f"the schema {schema}"] = partial(_purge_schema, schema, folder)
        if folder in folders and not backups.has_file(folder):
            folders.remove(folder)  # it holds that schema's uploads
    return found | {folder.name: partial(_purge_folder, folder) for folder in folders}


def purge_copies(project_key: UUID, order: Order, progress: Progress) -> list[str]:
    """Purge every copy, and return the names of those that cannot be read and stay as they are."""
    home, unreadable = settings.HOME, []
    with FileLock(home / "copies.lock"):
        for left in (*home.glob(f"backups/{SCRATCH}*"), *home.glob(f"{backups.RESTORING}*")):
            shutil.rmtree(left)  # by a process that was killed
        for name, purge in copies().items():
            progress(f"Purging {name}", 0, 0)
            try:
                purge(project_key, order)
            except backups.Unreadable:
                unreadable.append(name)
            except (DatabaseError, OSError) as error:
                raise InputError(f"{name} cannot be rewritten: {error}.") from error
    return unreadable


def _purge_backup(path: Path, project_key: UUID, order: Order) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=SCRATCH) as scratch:
        folder = Path(scratch)
        applied = backups.unpack(path, folder, _known())
        if _purge_file(folder, applied, project_key, order):
            backups.pack(folder, folder / SQLITE_FILE, backups.header_of(path), path, silent)


def _purge_folder(folder: Path, project_key: UUID, order: Order) -> None:
    applied = backups.checked_migrations(folder / SQLITE_FILE, _known(), folder)
    _purge_file(folder, applied, project_key, order)


def _purge_file(folder: Path, applied: Migrations, project_key: UUID, order: Order) -> bool:
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / SQLITE_FILE}
    with _as_copy(ConnectionHandler({"default": {}, _COPY: file})[_COPY]):
        return _purge(folder, applied, project_key, order)


def _purge_schema(schema: str, folder: Path, project_key: UUID, order: Order) -> None:
    with _as_copy(connection.copy(_COPY)) as cursor:
        cursor.execute(f"SET search_path = {connection.ops.quote_name(schema)}")
        cursor.execute(APPLIED)
        if (applied := set(cursor.fetchall())) - {*_known()}:
            raise backups.Unreadable(f"A later version of Frameloom made {schema}.")
        _purge(folder, applied, project_key, order)


@contextmanager
def _as_copy(database: Any) -> Iterator[Any]:
    connections[_COPY] = database
    try:
        with closing(database), database.cursor() as cursor:
            yield cursor
    finally:
        del connections[_COPY]


def _known() -> Migrations:
    return set(MigrationLoader(None).disk_migrations)


def _purge(folder: Path, applied: Migrations, project_key: UUID, order: Order) -> bool:
    """Purge one copy, and say whether it had the project. It can be interrupted and run again."""
    models = models_after(applied)
    projects = models.get_model("projects.Project")._base_manager.using(_COPY)
    if pk := projects.filter(key=project_key).values_list("pk", flat=True).first():
        data = ProjectData(pk, folder, models, _COPY)
        _clear_indexes(data)
        traces.forget_labelers(data)
        if order.whole:
            _purge_project(data)
        else:
            _purge_documents(data, order, project_key)
    scrub(silent, _COPY)
    return bool(pk)


def _purge_documents(data: ProjectData, order: Order, project_key: UUID) -> None:
    names = dict(data.values("texts.Document", "pk", "name"))
    existing = Document.objects.filter(project__key=project_key, ready=True)
    ids = _holding_the_text(data, order, names, set(existing.values_list("name", flat=True)))
    others = {names[pk] for pk in names.keys() - ids}
    purged = sorted({*order.documents, *(names[pk] for pk in ids)} - others)
    same_files = data.values("texts.Source", "pk", where=Q(digest__in=order.digests))
    with transaction.atomic(_COPY):
        for some in batches(ids):
            data.update("texts.Document", Q(pk__in=some), ready=False)
        sources = {*same_files, *traces.uploads_holding(data, ids), *traces.failed_uploads(data)}
        traces.forget_mentions(data, replace(order, documents=purged), sources)
    _erase(data, ids)
    traces.forget_derived(data)
    traces.forget_order(data, order)


def _holding_the_text(
    data: ProjectData, order: Order, names: Mapping[int, str], existing: Collection[str]
) -> list[int]:
    """Find the purged documents in a copy, where names and texts may be paired differently.

    A twin that still stands in the project has not been purged.
    """
    if not order.fingerprint:
        return [pk for pk, name in names.items() if name in order.documents]
    found = []
    for some in batches(list(names)):
        for pk, text in data.values("texts.DocumentText", "pk", "text", where=Q(pk__in=some)):
            if names[pk] in order.documents:
                found += [pk] * shares_a_sentence(text, order.fingerprint)
            elif names[pk] not in existing:
                found += [pk] * is_same_text(text, order.fingerprint)
    return found


def _purge_project(data: ProjectData) -> None:
    redaction.redact_source_project(data)
    _erase(data, data.values("texts.Document", "pk"))
    traces.empty(data)
    data.delete("projects.Project")


def _erase(data: ProjectData, document_ids: list[int]) -> None:
    for some in batches(document_ids):
        data.update("annotations.Revision", Q(seed__instance__document__in=some), seed=None)
        data.delete("texts.Sentence", Q(document__in=some))
        data.delete("texts.Document", Q(pk__in=some))


def _clear_indexes(data: ProjectData) -> None:
    """Empty a copy's search indexes, which any release rebuilds in its own way when it starts."""
    database = connections[_COPY]
    with transaction.atomic(_COPY), database.cursor() as cursor:
        if database.vendor == "postgresql":
            for table in {i.table for i in WORD_INDEXES} & {*database.introspection.table_names()}:
                cursor.execute(f"TRUNCATE {table}")
        else:
            cursor.execute("SELECT name, sql FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL %'")
            for table, making in cursor.fetchall():
                cursor.execute(f"DROP TABLE {table}")
                cursor.execute(making)
        for each in data.all_projects():
            each.delete("texts.UnitCount")
            each.update("projects.Project", is_indexed=False)
