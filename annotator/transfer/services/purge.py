"""Delete a document or a project for good, with all that was made from its text."""

import logging
import shutil
from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import QuerySet

import expansion
from annotator.annotations.models import SHOWN, instances_of
from annotator.corpora.models import folder_of
from annotator.corpora.services.uploads import delete_removed
from annotator.db.locks import installation_lock
from annotator.db.scrub import scrub, wait_for_readers
from annotator.db.word_index import WORD_INDEXES
from annotator.jobs.models import UNFINISHED, Job, State
from annotator.jobs.services.queue import cancel_job, retrain_soon, start_job
from annotator.lib.wording import counted
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.texts.models import PURGED, Document
from annotator.transfer.services import redaction, traces
from annotator.transfer.services.backup_purge import copies, purge_copies
from annotator.transfer.services.deletion import erase_hidden
from annotator.transfer.services.fingerprints import fingerprint_of
from annotator.transfer.services.importer import forget_scans, undecided_imports
from annotator.transfer.services.project_data import ProjectData
from annotator.transfer.services.retraction import hide_documents, remove_corpus
from annotator.transfer.services.traces import Order
from expansion.progress import Progress, silent

ARRIVING = "\x01"  # begins the name of a project for as long as it is being restored
_BEGAN, _DONE = "Began to purge", "Purged"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Preview:
    """A summary of what a document's purge would delete. The lists hold names."""

    annotations: int
    source_ids: set[int]  # of the uploads that are deleted
    corpus: str | None
    uploads: list[str]
    failed_uploads: list[str]
    unchecked_uploads: list[str]  # they stay
    titles: list[str]
    copies: list[str]


def preview_purge(actor: Actor, document: Document) -> Preview:
    actor.require(Rank.MANAGER)
    project, data = actor.project, ProjectData(actor.project.pk)
    holding = traces.uploads_holding(data, [document.pk]) | traces.lexicons_holding(document)
    failed = traces.failed_uploads(data) - holding
    doomed, files = holding | failed, project.sources.exclude(digest__startswith=PURGED)
    names = {document.name, *traces.upload_names(data, doomed)}
    titles = redaction.titles_with(data, redaction.PurgedNames(data, names, are_hidden=False))
    return Preview(
        annotations=instances_of(project, *SHOWN).filter(document=document).count(),
        source_ids=doomed,
        corpus=next(iter(_names(project.corpora.filter(source=document.source_id))), None),
        uploads=_names(files.filter(pk__in=holding, corpus=None)),
        failed_uploads=_names(files.filter(pk__in=failed)),
        unchecked_uploads=[
            *_names(undecided_imports(project).exclude(source__in=doomed)),
            *_names(project.corpora.exclude(source__in=doomed)),
        ],
        titles=[title for *_, title in titles],
        copies=list(copies()),
    )


def _names(rows: QuerySet[Any]) -> list[str]:
    return list(rows.order_by("pk").values_list("name", flat=True))


def purge_document(actor: Actor, document: Document, preview: Preview | None = None) -> Job:
    """Hide a document at once, and start the job that deletes it. History does not name it."""
    actor.require(Rank.MANAGER)
    project, data = actor.project, ProjectData(actor.project.pk)
    preview = preview or preview_purge(actor, document)  # it may read files, so saves do not wait
    with installation_lock():
        if job := purge_of(actor, document.pk):
            return job
        sources = preview.source_ids | traces.uploads_holding(data, [document.pk])
        digests = project.sources.filter(pk__in=sources).values_list("digest", flat=True)
        summary = f"{_BEGAN} a document of {counted(document.sentence_count, 'sentence')}."
        order = Order(
            document_id=document.pk,
            event_id=actor.record("import", summary, is_upheaval=True).pk,
            documents=[document.name],
            files=sorted(traces.upload_names(data, sources)),
            digests=list(digests),
            fingerprint=fingerprint_of(document.documenttext.text),
        )
        hide_documents(project, [document.pk])
        for corpus in project.corpora.filter(source=document.source_id):
            project.events.filter(pk=corpus.event_id).update(details=[])  # they may quote it
            remove_corpus(actor, corpus)
        traces.forget_mentions(data, order, sources)
        return start_job(actor, "purge", "Purging a document", **asdict(order))


def purge_of(actor: Actor, document_id: int) -> Job | None:
    """Return the job that purges a document, if that has been asked for already."""
    actor.require(Rank.MANAGER)
    jobs = actor.project.jobs.filter(kind="purge")
    return next((job for job in jobs if job.arguments.get("document_id") == document_id), None)


@installation_lock()
def purge_project(actor: Actor) -> Job:
    """Start a project's purge. Only this manager still sees it, empty, while the job runs."""
    actor.require(Rank.MANAGER)
    project = actor.project
    for job_id in project.jobs.filter(state__in=UNFINISHED).values_list("pk", flat=True):
        cancel_job(actor, job_id)
    project.memberships.exclude(user=actor.user).delete()
    project.invitations.all().delete()
    hide_documents(project, list(project.documents.values_list("pk", flat=True)))
    actor.record("import", f"{_BEGAN} the project.", is_upheaval=True)
    return start_job(actor, "purge", "Purging the project", whole=True)


def purge(actor: Actor, progress: Progress, **arguments: Any) -> None:
    """Run a purge's job, which starts when no job that has read the text can still write."""
    project, order = actor.project, Order(**arguments)
    forget_scans()
    traces.forget_labelers(ProjectData(project.pk))
    expansion.EncodingCache().clear()
    delete_removed(project)
    if order.whole:
        _purge_project(project, order, progress)
    else:
        _purge_documents(actor, order, progress)


def _purge_documents(actor: Actor, order: Order, progress: Progress) -> None:
    project, data = actor.project, ProjectData(actor.project.pk)
    line = project.events.filter(pk=order.event_id or 0)
    erase_hidden(project, progress)
    traces.forget_derived(data)
    if order.documents:  # else an earlier attempt came as far as the scrubbing
        notes = _purge_copies(project, order, progress)
        wait_for_readers(progress)
        with installation_lock():
            # Again, for what the jobs and exports that were under way have written since.
            redaction.redact(data, order.documents, order.files)
            traces.forget_order(data, order)
            line.update(details=notes)
    _scrub(progress)
    with installation_lock():
        for event in line.filter(summary__startswith=_BEGAN):
            line.update(summary=" ".join([event.summary.replace(_BEGAN, _DONE), *event.details]))
            line.update(details=[])
        retrain_soon(actor)


def _purge_project(project: Project, order: Order, progress: Progress) -> None:
    _empty(project, progress)
    _purge_copies(project, order, progress)
    wait_for_readers(progress)
    with installation_lock():
        project.events.all().delete()  # of an export that was under way
        project.jobs.exclude(kind="purge", state=State.RUNNING).delete()
        redaction.redact_source_project(ProjectData(project.pk))
        Project.objects.filter(pk=project.pk).update(name="A purged project", flags=[])
    _scrub(progress)
    project.delete()  # last, since a job that is killed can only be resumed while it exists


def _purge_copies(project: Project, order: Order, progress: Progress) -> list[str]:
    """Purge the installation's copies, and return a note for each that may still hold the text."""
    notes = [
        f"It may still be in {name}, which Frameloom cannot read; that is yours to delete."
        for name in purge_copies(project.key, order, progress)
    ]
    for note in notes:
        logger.error("A text was purged. %s", note)
    return notes


def _scrub(progress: Progress) -> None:
    for index in WORD_INDEXES:
        index.drop_deleted_terms()
    scrub(progress)


def erase_project(project: Project) -> None:
    """Delete a project that nobody has seen, such as one that a failed restore has left."""
    _empty(project, silent)
    project.delete()


def erase_abandoned() -> None:
    """Delete what killed restores have left. Call it only before the server takes requests."""
    restores = Project.objects.filter(is_indexed=False, memberships=None, name__startswith=ARRIVING)
    for project in restores:
        erase_project(project)


def _empty(project: Project, progress: Progress) -> None:
    project.documents.update(ready=False)
    erase_hidden(project, progress)
    traces.empty(ProjectData(project.pk))
    if (shards := folder_of(project.pk)).exists():
        shutil.rmtree(shards)
