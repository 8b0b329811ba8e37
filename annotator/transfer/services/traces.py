"""What a purge deletes beside the documents themselves, in the installation and in its copies."""

import shutil
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.db.models import Q

from annotator.jobs.models import State
from annotator.labelers.models import Version
from annotator.labelers.services.examples import source_project_ids
from annotator.texts.models import OF_A_CORPUS, PURGED, Document, Source
from annotator.texts.services.sources import purge_file
from annotator.transfer.services import redaction
from annotator.transfer.services.fingerprints import SentenceMatcher
from annotator.transfer.services.project_data import ProjectData
from annotator.transfer.services.tables import ARCHIVED
from expansion.errors import InputError
from expansion.formats import Findings, Options, read_path
from expansion.progress import silent

_GONE = "a purged file"


@dataclass(frozen=True)
class Order:
    """The arguments of a purge's job."""

    whole: bool = False  # the project, so that the rest is not needed
    document_id: int | None = None
    event_id: int | None = None  # its line in History
    documents: list[str] = field(default_factory=list)  # names
    files: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)
    fingerprint: list[str] = field(default_factory=list)  # of its text; 0.3.0 took none


def forget_mentions(data: ProjectData, order: Order, source_ids: Collection[int]) -> None:
    """Delete uploads and redact names. Call it in a transaction, once the documents are hidden."""
    files = {*order.files, *upload_names(data, source_ids)}
    delete_uploads(data, source_ids)
    redaction.forget_seeds_in(data, order.documents)
    redaction.forget_corrections(data, order.documents)
    redaction.redact(data, order.documents, files)
    # The manifest of an export without text knows a file by its digest alone.
    redaction.drop_manifests(data, [digest.removesuffix(OF_A_CORPUS) for digest in order.digests])


def forget_labelers(data: ProjectData) -> None:
    """Delete the project's labeler and those trained on its data. Each is retrained when needed."""
    for other in data.all_projects():
        latest = other.values("learning.Version", "state")[-1:]
        if other == data or any(
            data.project_id in source_project_ids(Version(state=s)) for s in latest
        ):
            other.labeler.unlink(missing_ok=True)


def forget_derived(data: ProjectData) -> None:
    """Delete what was derived from the purged documents, once those are deleted."""
    data.update("learning.Version", disputes=[])
    data.delete("review.ProposedUnit", Q(refused_by=None))
    data.update("review.ProposedUnit", examples=[], reasons={})
    data.delete("texts.UnitCount", Q(sentences__lte=0))
    drop_unused_credits(data)


def forget_order(data: ProjectData, order: Order) -> None:
    """Clear the names from the purge job's own row, which is the last place that holds them."""
    nameless = asdict(replace(order, documents=[], files=[], digests=[], fingerprint=[]))
    data.rewrite(
        "jobs.Job",
        "arguments",
        lambda arguments: nameless if Order(**arguments) == order else arguments,
        Q(kind="purge"),
    )


def empty(data: ProjectData) -> None:
    """Delete all of a project's other rows and its uploads, once its documents are deleted."""
    for label in (*reversed(ARCHIVED), "texts.UnitCount"):
        data.delete(label)
    if data.uploads.exists():
        shutil.rmtree(data.uploads)


def uploads_holding(data: ProjectData, document_ids: Collection[int]) -> set[int]:
    """Return the ids of the uploads whose imports brought or met these documents."""
    ids = set(document_ids)
    found = {source for pk, source in data.values("texts.Document", "pk", "source") if pk in ids}
    imports = data.values("exchange.Import", "source", "event__journal", where=~Q(event=None))
    return found | {source for source, journal in imports if ids & _documents_in(journal)}


def failed_uploads(data: ProjectData) -> set[int]:
    """Return the ids of the uploads of which nothing was imported, and which may hold anything."""
    has_failed = Q(outcome="") & (~Q(problem="") | Q(job__state=State.FAILED))
    return set(data.values("exchange.Import", "source", where=has_failed)) - {
        *data.values("exchange.Import", "source", where=~has_failed),
        *data.values("texts.Document", "source"),
    }


def lexicons_holding(document: Document) -> set[int]:
    """Find the lexicon uploads that hold a document's text, as an annotated corpus may be one."""
    project = document.project
    done = project.imports.filter(outcome="done").values_list("source", "options")
    ids = [source for source, options in done if options.get("lexicon_only")]
    # Before imports had rows of their own, a lexicon's upload left only its source.
    unread = project.sources.filter(Q(pk__in=ids) | Q(imports=None), documents=None, corpus=None)
    if not (sources := [source for source in unread.distinct() if not source.is_purged]):
        return set()
    texts = SentenceMatcher(document.documenttext.text)
    return {source.pk for source in sources if _has_any(source, texts, project.language)}


def _has_any(source: Source, texts: SentenceMatcher, language: str) -> bool:
    sentences = read_path(source.path, source.name, Options(language), silent, Findings())
    with suppress(InputError), closing(sentences):  # type: ignore[type-var]
        return any(texts.overlap(sentence.text) for sentence in sentences)
    return False  # it is nothing but a lexicon


def upload_names(data: ProjectData, source_ids: Collection[int]) -> set[str]:
    """Return the uploads' names, and those of undone imports, which may be earlier copies."""
    theirs = Q(source__in=source_ids)
    undone = data.values("projects.Event", "summary", where=Q(kind="import", is_undone=True))
    return {
        *data.values("texts.Source", "name", where=Q(pk__in=source_ids)),
        *data.values("exchange.Import", "name", where=theirs),
        *data.values("corpora.Corpus", "name", where=theirs),
        *(summary.removeprefix("Imported ").rpartition(": ")[0] for summary in undone),
    } - {_GONE, ""}


def delete_uploads(data: ProjectData, source_ids: Collection[int]) -> None:
    """Delete uploads and what was quoted from them. Their rows stay for now, with the credits."""
    theirs = Q(source__in=source_ids)
    events = [
        *data.values("exchange.Import", "event", where=theirs & ~Q(event=None)),
        *data.values("corpora.Corpus", "event", where=theirs),
    ]
    data.update("projects.Event", Q(pk__in=events), details=[])
    data.update("projects.Event", Q(kind="import", is_undone=True), details=[])
    data.delete("corpora.Corpus", theirs)
    data.delete("exchange.Import", theirs & Q(event=None))
    data.update("exchange.Import", theirs, name=_GONE, preview=None, problem="")
    for pk, digest in data.values("texts.Source", "pk", "digest", where=Q(pk__in=source_ids)):
        data.update("texts.Source", Q(pk=pk), name=_GONE, digest=purge_file(data.uploads / digest))


def drop_unused_credits(data: ProjectData) -> None:
    """Delete the rows of purged uploads, unless exports still owe them a credit."""
    is_unused = Q(digest__startswith=PURGED, documents=None)
    existing = set(data.values("texts.Document", "pk"))
    for pk in data.values("texts.Source", "pk", where=is_unused):
        done = Q(source=pk, outcome="done") & ~Q(event=None)
        held = map(_documents_in, data.values("exchange.Import", "event__journal", where=done))
        if not any(not some or some & existing for some in held):
            data.delete("texts.Source", Q(pk=pk))


def _documents_in(journal: Iterable[Any]) -> set[int]:
    return {pk for label, pk, *_ in journal if label == Document._meta.label}
