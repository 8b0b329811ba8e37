"""A project with its whole history as one zip: JSON Lines for each table, and its uploads."""

import zipfile
from contextlib import suppress
from importlib.metadata import version
from typing import IO

from django.contrib.auth.models import User

from annotator.db.batches import batches, many
from annotator.db.dialects import snapshot
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.texts.models import arriving_documents
from annotator.transfer.services.authors import author_records
from annotator.transfer.services.tables import ARCHIVED, rows_of
from expansion.errors import InputError
from expansion.formats import compact

HEADER = "frameloom-project.json"
FORMAT = 1
# The others name the project in this installation and its caches.
PROJECT_FIELDS_LEFT_OUT = ("id", "key", "lexicon_stamp", "text_stamp", "is_indexed")


def write_archive(actor: Actor, file: IO[bytes]) -> None:
    """People may go on working meanwhile: it holds the project as it was at the start."""
    actor.require(Rank.MANAGER)
    project = actor.project
    with snapshot(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if arriving_documents(project).exists():
            raise InputError(
                "Documents are being added or deleted. Try again when that job is done."
            )
        user_ids: set[int] = set()
        tables = {label: _write_table(archive, project, label, user_ids) for label in ARCHIVED}
        for source in project.sources.order_by("pk"):
            with suppress(FileNotFoundError):  # a purge has deleted it
                archive.write(source.path, f"sources/{source.digest}")
        facts = Project.objects.values().get(pk=project.pk)
        header = {
            "format": FORMAT,
            "frameloom": version("frameloom"),
            "project": {k: v for k, v in facts.items() if k not in PROJECT_FIELDS_LEFT_OUT},
            **author_records(list(User.objects.filter(pk__in=user_ids).order_by("pk"))),
            "tables": tables,
        }
        archive.writestr(HEADER, compact(header, default=str) + b"\n")
    actor.record("archive", "Downloaded the project’s archive.")


def _write_table(
    archive: zipfile.ZipFile, project: Project, label: str, user_ids: set[int]
) -> list[str]:
    """Returns the names of its columns."""
    rows = rows_of(project, label)
    fields = sorted(rows.model._meta.concrete_fields, key=lambda field: not field.primary_key)
    columns = [field.attname for field in fields]
    people = [at for at, field in enumerate(fields) if field.related_model is User]
    with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as member:
        for ids in batches(list(rows.values_list("pk", flat=True))):
            some = rows.model._base_manager.filter(pk__in=many(ids)).order_by("pk")
            batch = list(some.values_list(*columns))
            member.write(b"".join([compact(row, default=str) + b"\n" for row in batch]))
            user_ids.update(row[at] for row in batch for at in people)
    return columns
