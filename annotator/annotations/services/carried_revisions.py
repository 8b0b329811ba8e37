"""Give many annotations a new revision at once, when the lexicon changes under them or back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.annotations.models import SETTLED, Filling, Instance, Revision, Status
from annotator.annotations.services.content import (
    Content,
    content_of,
    provenance_of,
    unsaved_fillings,
    unsaved_revision,
)
from annotator.annotations.services.index import MIRRORED, index_fillers, mirror, with_current
from annotator.db.batches import batches, many
from annotator.db.rows import update_all
from annotator.lexicon.services.journal import IN_THE_WAY
from annotator.projects.models import Event
from expansion.errors import InputError


class Carried(NamedTuple):
    instance: Instance
    model: Revision  # the new revision has its author and provenance
    status: str
    content: Content


def current_revisions(chosen: QuerySet[Instance]) -> Iterator[tuple[Instance, Revision]]:
    for batch in batches(list(chosen.order_by("pk").values_list("pk", flat=True))):
        for instance in with_current(Instance.objects.filter(pk__in=batch)).order_by("pk"):
            if instance.current:
                yield instance, instance.current


def append_revisions(event: Event, changes: Iterable[Carried]) -> list[Revision]:
    appended = []
    for batch in batches(list(changes)):
        revisions = [_unsaved(event, change) for change in batch]
        appended += Revision.objects.bulk_create(revisions)
        pairs = list(zip(batch, revisions, strict=True))
        Filling.objects.bulk_create(
            filling for change, new in pairs for filling in unsaved_fillings(new, change.content)
        )
        for change, revision in pairs:
            change.instance.current = revision
            mirror(change.instance, revision, change.content)
        update_all([change.instance for change in batch], ["current", *MIRRORED])
        index_fillers(event.project, [(change.instance, change.content) for change in batch])
    return appended


def changes_to_undo(event: Event) -> tuple[Sequence[Carried], int]:
    """Return what undoes an event's revisions, and how many of them people have changed since."""
    made = event.revisions.select_related("previous").order_by("pk")
    by_instance = {
        r.instance_id: r for r in made.prefetch_related("fillings", "previous__fillings")
    }
    back = []
    for instance, current in current_revisions(Instance.objects.filter(revisions__event=event)):
        revision = by_instance[instance.pk]
        # Not by its id: a later change may have come and been undone.
        if _same(current, revision):
            old = revision.previous or revision
            status = old.status if revision.previous else Status.WITHDRAWN
            back.append(Carried(instance, old, status, content_of(old)))
        elif _only_carried(current, since=revision):
            raise InputError(IN_THE_WAY)
    back = _without_clashes(back)
    return back, len(by_instance) - len(back)


def _same(first: Revision, second: Revision) -> bool:
    return first.status == second.status and content_of(first).same_as(content_of(second))


def _only_carried(revision: Revision, since: Revision) -> bool:
    while revision.event and revision.event.kind == "lexicon" and revision.previous:
        revision = revision.previous
        if revision.pk >= since.pk and _same(revision, since):
            return True
    return False


def _without_clashes(changes: Sequence[Carried]) -> list[Carried]:
    """Drop the changes whose word has since been given that frame anew, or called no target."""
    settled = Instance.objects.filter(
        sentence__in=many(change.instance.sentence_id for change in changes),
        status__in=SETTLED,
    ).exclude(pk__in=many(change.instance.pk for change in changes))
    others = defaultdict(list)
    for other in settled:
        others[other.sentence_id].append(other)
    return [
        change
        for change in changes
        if not any(
            other.start < change.instance.end
            and change.instance.start < other.end
            and other.clashes_with(change.status, change.content.frame_id)
            for other in others[change.instance.sentence_id]
        )
    ]


def _unsaved(event: Event, change: Carried) -> Revision:
    instance, model, status, content = change
    revision = unsaved_revision(model.author_id, instance, status, content, provenance_of(model))
    revision.event, revision.previous, revision.seconds = event, instance.current, model.seconds
    return revision
