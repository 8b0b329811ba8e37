"""What a purge deletes beside the documents themselves, in the installation and in its copies."""

import shutil
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace

from django.db.models import Q

from annotator.labelers.models import Version
from annotator.labelers.services.examples import teachers_of
from annotator.texts.models import OF_A_CORPUS
from annotator.transfer.services import redaction, uploads
from annotator.transfer.services.project_data import ProjectData
from annotator.transfer.services.tables import ARCHIVED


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
    """In a transaction, and once the documents are hidden."""
    files = {*order.files, *uploads.names_of(data, source_ids)}
    uploads.delete_uploads(data, source_ids)
    redaction.forget_seeds_in(data, order.documents)
    redaction.forget_corrections(data, order.documents)
    redaction.redact(data, order.documents, files)
    # The manifest of an export without text knows a file by its digest alone.
    redaction.drop_manifests(data, [digest.removesuffix(OF_A_CORPUS) for digest in order.digests])


def forget_labelers(data: ProjectData) -> None:
    """Its own, and those that borrowed from it. Each is trained anew when it is next needed."""
    for other in data.all_projects():
        latest = other.values("learning.Version", "state")[-1:]
        if other == data or any(data.project_id in teachers_of(Version(state=s)) for s in latest):
            other.labeler.unlink(missing_ok=True)


def forget_derived(data: ProjectData) -> None:
    """Once the documents are deleted."""
    data.update("learning.Version", disputes=[])
    data.delete("review.ProposedUnit", Q(refused_by=None))
    data.update("review.ProposedUnit", examples=[], reasons={})
    data.delete("texts.UnitCount", Q(sentences__lte=0))
    uploads.drop_unused_credits(data)


def forget_order(data: ProjectData, order: Order) -> None:
    """The job's own row is the last place that holds the names."""
    nameless = asdict(replace(order, documents=[], files=[], digests=[], fingerprint=[]))
    data.rewrite(
        "jobs.Job",
        "arguments",
        lambda arguments: nameless if Order(**arguments) == order else arguments,
        Q(kind="purge"),
    )


def empty(data: ProjectData) -> None:
    """Once the project's documents are deleted."""
    for label in (*reversed(ARCHIVED), "texts.UnitCount"):
        data.delete(label)
    if data.uploads.exists():
        shutil.rmtree(data.uploads)
