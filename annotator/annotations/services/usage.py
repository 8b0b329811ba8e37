"""Find the annotations, and the work on its way to the corpus, that use an entry of the lexicon."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import QuerySet

from annotator.annotations.models import DECIDED, Instance, Status
from annotator.annotations.services.hooks import PendingWork, find_pending_work
from annotator.lexicon.models import Entry, Frame, FrameRole, LexicalUnit

ANNOTATED = (Status.APPROVED, Status.UNFINISHED)


def annotations_using(entry: Entry) -> QuerySet[Instance]:
    annotated = Instance.objects.filter(status__in=ANNOTATED)
    if isinstance(entry, Frame):
        return annotated.filter(project=entry.project_id, frame=entry)
    if isinstance(entry, FrameRole):
        return annotations_using(entry.frame).filter(current__fillings__role=entry).distinct()
    assert isinstance(entry, LexicalUnit)
    return annotated.filter(unit=entry)


def decisions_on(frame: Frame) -> QuerySet[Instance]:
    """Give the frame's annotations, and its proposals that people have refused or put off."""
    statuses = (*DECIDED, Status.UNFINISHED)
    return Instance.objects.filter(project=frame.project_id, status__in=statuses, frame=frame)


def further_ranks(chosen: QuerySet[Instance]) -> Counter[str]:
    """Count how often each role stands on a further rank, where FrameNet gives it by name."""
    ranked = chosen.filter(current__labels__icontains='["FE"').values_list(
        "current__labels", flat=True
    )
    return Counter(name for labels in ranked for layer, name, _, _ in labels if layer == "FE")


def pending_work(frame: Frame) -> Iterator[PendingWork]:
    return (work for find in find_pending_work for work in find(frame))


def is_annotated(entry: Entry) -> bool:
    """Say whether annotations use the entry, or work that may become some."""
    if annotations_using(entry).exists():
        return True
    if isinstance(entry, FrameRole):
        is_pending = any(entry.pk in work.role_ids for work in pending_work(entry.frame))
        return is_pending or entry.name in further_ranks(annotations_using(entry.frame))
    if isinstance(entry, LexicalUnit):
        return any(work.unit == entry.name for work in pending_work(entry.frame))
    assert isinstance(entry, Frame)
    return any(pending_work(entry))


def is_in_use(entry: Entry) -> bool:
    """Say whether annotations or other entries use the entry."""
    if isinstance(entry, Frame):
        if entry.roles.exists() or entry.units.exists() or entry.relations().exists():
            return True
    elif isinstance(entry, FrameRole) and any(links.exists() for links in entry.links()):
        return True
    return is_annotated(entry)
