"""Delete a document or a project for good, with all that was made from its text."""

import shutil
from typing import Any
from uuid import uuid4

from django.db import connection, transaction
from django.db.models import Q

from annotator.annotations.models import Revision
from annotator.batches import batches
from annotator.corpora.models import folder_of
from annotator.custody.tables import ARCHIVED, rows_of
from annotator.exchange.corpora import remove_corpus
from annotator.exchange.erasing import erase_hidden
from annotator.exchange.importing import forget_scans
from annotator.exchange.models import Export
from annotator.exchange.retracting import hide_documents
from annotator.jobs.actions import cancel_job, retrain_soon, start_job
from annotator.jobs.models import UNFINISHED
from annotator.learning.lessons import teachers_of
from annotator.learning.models import Version, latest_version, model_path
from annotator.projects.access import Actor
from annotator.projects.models import Event, Project, Rank
from annotator.review.models import Proposal, ProposedUnit
from annotator.texts.models import PURGED, Document, Source, UnitCount
from annotator.texts.sources import forget_source
from annotator.wording import counted
from expansion.progress import Progress, silent

ARRIVING = "\x01"  # begins the name of a project for as long as it is being restored
_GONE = "a purged file"


@transaction.atomic
def purge_document(actor: Actor, document: Document) -> None:
    """It vanishes at once, and a job deletes it. The history says only that one was purged."""
    actor.require(Rank.MANAGER)
    project = actor.project
    hide_documents(project, [document.pk])
    for corpus in project.corpora.filter(source=document.source_id):
        Event.objects.filter(pk=corpus.event_id).update(details=[])  # they may quote it
        remove_corpus(actor, corpus)
    _forget_files(project, document)
    _forget_seeds_in(project, document.name)
    project.events.filter(kind="correction", summary__startswith=f"{document.name}: ").update(
        summary="Corrected a sentence of a purged document."
    )
    Export.objects.filter(event__project=project).delete()  # manifests name files and documents
    project.jobs.filter(kind="import").exclude(state__in=UNFINISHED).update(
        title="Importing a file", failure="", dismissed=True
    )
    summary = f"Purged a document of {counted(document.sentence_count, 'sentence')}."
    actor.record("import", summary, is_upheaval=True)
    start_job(actor, "purge", "Purging a document")


@transaction.atomic
def purge_project(actor: Actor) -> None:
    """Only its manager still sees it, empty, for as long as the job takes."""
    actor.require(Rank.MANAGER)
    project = actor.project
    for job_id in project.jobs.filter(state__in=UNFINISHED).values_list("pk", flat=True):
        cancel_job(actor, job_id)
    project.memberships.exclude(user=actor.user).delete()
    project.invitations.all().delete()
    hide_documents(project, list(project.documents.values_list("pk", flat=True)))
    actor.record("import", "Began to purge the project.", is_upheaval=True)
    start_job(actor, "purge", "Purging the project", whole=True)


def purge(actor: Actor, progress: Progress, whole: bool = False) -> None:
    """The job. It starts when no job that has read the text can still write."""
    from annotator.corpora.building import delete_removed
    from expansion.encoding.store import Store  # only the worker needs the encoder's libraries

    project = actor.project
    forget_scans()
    _forget_labelers(project)
    Store().clear()
    delete_removed(project)
    if whole:
        _empty(project, progress)
        project.jobs.exclude(kind="purge").delete()
        Project.objects.filter(pk=project.pk).update(name="A purged project", flags=[])
    else:
        erase_hidden(project, progress)
        _forget_derived(project)
    progress("Overwriting what was deleted", 0, 0)
    _overwrite_deleted()
    if whole:
        project.delete()  # last, since a job that is killed can only be resumed while it exists
    else:
        retrain_soon(actor)


def erase_project(project: Project) -> None:
    """For one that nobody has seen, such as what a failed restore left."""
    _empty(project, silent)
    project.delete()


def erase_abandoned() -> None:
    """What a restore left that was killed. Only before the server takes requests."""
    restores = Project.objects.filter(is_indexed=False, memberships=None, name__startswith=ARRIVING)
    for project in restores:
        erase_project(project)


def _forget_files(project: Project, document: Document) -> None:
    """Every upload that may hold its text, and what their imports quoted of it."""
    holding = {document.source_id}
    for each in project.imports.select_related("event", "job"):
        journal = each.event.journal if each.event and each.state == "done" else []
        held = {pk for label, pk, *_ in journal if label == Document._meta.label}
        # A file may hold anything if it failed, was a repeat, or gave only its lexicon.
        if document.pk in held or (not held and each.state in ("failed", "undone", "done")):
            holding.add(each.source_id)
    undone = project.events.filter(kind="import", is_undone=True).values_list("summary", flat=True)
    for summary in list(undone):
        _forget_name(project, summary.removeprefix("Imported ").rpartition(": ")[0])
    unknown = project.sources.filter(imports=None, documents=None, corpus=None)
    for source in project.sources.filter(Q(pk__in=holding) | Q(pk__in=unknown)):
        for name in {source.name, *source.imports.values_list("name", flat=True)}:
            _forget_name(project, name)
        source.imports.all().delete()
        source.path.unlink(missing_ok=True)
        source.name, source.digest = _GONE, f"{PURGED}{uuid4()}"
        source.save()


def _forget_seeds_in(project: Project, name: str) -> None:
    """Imported annotations name their seeds' documents."""

    def without(facts: Any) -> Any:
        if not isinstance(facts, dict):
            return facts
        gone = ("seed", "seed_document") if facts.get("seed_document") == name else ()
        return {key: without(value) for key, value in facts.items() if key not in gone}

    for rows in (
        Revision.objects.filter(instance__project=project),
        Proposal.objects.filter(run__project=project),
    ):
        seeded = rows.filter(imported_provenance__icontains="seed_document")
        for pk, facts in list(seeded.values_list("pk", "imported_provenance")):
            if (left := without(facts)) != facts:
                rows.model.objects.filter(pk=pk).update(imported_provenance=left)


def _forget_name(project: Project, name: str) -> None:
    for kind, before, after in (
        ("import", "Imported ", ": "),
        ("import", "", " is in the project already"),
        ("lexicon", " from ", "."),
        ("job", "ing ", "."),
    ):
        phrase = before + name + after
        for event in project.events.filter(kind=kind, summary__contains=phrase).defer("journal"):
            event.summary, event.details = event.summary.replace(phrase, before + _GONE + after), []
            if event.summary.startswith("Undid"):  # it may go on to name documents
                event.summary = f"Undid the import of {_GONE}."
            event.save(update_fields=["summary", "details"])


def _forget_labelers(project: Project) -> None:
    """Its own, and those that borrowed from it. Each is trained anew when it is next needed."""
    for other in Project.objects.all():
        if other == project or project.pk in teachers_of(latest_version(other)):
            model_path(other).unlink(missing_ok=True)


@transaction.atomic
def _forget_derived(project: Project) -> None:
    Version.objects.filter(project=project).update(disputes=[])
    units = ProposedUnit.objects.filter(frame__project=project)
    units.filter(refused_by=None).delete()
    units.update(examples=[], reasons={})
    UnitCount.objects.filter(project=project, sentences__lte=0).delete()
    for source in project.sources.filter(digest__startswith=PURGED, documents=None):
        forget_source(source)


def _empty(project: Project, progress: Progress) -> None:
    project.documents.update(ready=False)
    erase_hidden(project, progress)
    for label in reversed(ARCHIVED):
        rows = rows_of(project, label)
        for ids in batches(list(rows.values_list("pk", flat=True))):
            rows.model._base_manager.filter(pk__in=ids).delete()
    UnitCount.objects.filter(project=project).delete()
    for folder in (Source(project=project).path, folder_of(project.pk)):
        shutil.rmtree(folder, ignore_errors=True)


def _overwrite_deleted() -> None:
    """SQLite keeps deleted text in its full-text indexes, its free pages and its log."""
    with connection.cursor() as cursor:
        for index in ("sentence_index", "filler_index"):
            cursor.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")
        if not connection.in_atomic_block:  # where SQLite refuses both
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
