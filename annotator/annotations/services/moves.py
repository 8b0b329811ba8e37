"""Carry annotations to other frames, roles and units."""

from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, QuerySet

from annotator.annotations.models import Instance, Status
from annotator.annotations.services import carried_revisions, hooks
from annotator.annotations.services.content import content_of
from annotator.annotations.services.forwardings import Route
from annotator.annotations.services.usage import ANNOTATED, decisions_on
from annotator.lexicon.models import ForwardedRole, Forwarding, Frame, FrameRole, LexicalUnit
from annotator.lexicon.services.journal import Journal


def also_annotated_as(chosen: QuerySet[Instance], frame: Frame) -> QuerySet[Instance]:
    """Return the chosen annotations whose target has that frame as well."""
    twins = Instance.objects.filter(
        sentence=OuterRef("sentence"),
        start=OuterRef("start"),
        end=OuterRef("end"),
        frame=frame,
        status=Status.APPROVED,
    )
    return chosen.exclude(frame=frame).filter(Exists(twins), status__in=ANNOTATED)


def carry_annotations(journal: Journal, chosen: QuerySet[Instance], route: Route) -> None:
    superfluous = set(also_annotated_as(chosen, route.frame).values_list("pk", flat=True))
    changes = []
    for instance, revision in carried_revisions.current_revisions(chosen):
        content = content_of(revision)
        if instance.pk in superfluous:
            changes.append(carried_revisions.Carried(instance, revision, Status.WITHDRAWN, content))
        elif (moved := route.moved(content)) != content:
            changes.append(carried_revisions.Carried(instance, revision, revision.status, moved))
    revisions = carried_revisions.append_revisions(journal.event, changes)
    for follow in hooks.after_carrying:
        follow(revisions)


def retire(journal: Journal, entries: Iterable[Frame | FrameRole | LexicalUnit]) -> None:
    """Mark entries as removed, with a frame's roles and units, and delete their links."""
    for entry in entries:
        if isinstance(entry, Frame):
            retire(journal, [*entry.roles.all(), *entry.units.all()])
            journal.delete(entry.relations())
        elif isinstance(entry, FrameRole):
            for links in entry.links():
                journal.delete(links)
        journal.change(entry, removed=True)


def reroute(
    journal: Journal, frame: Frame, route: Route, units: Collection[LexicalUnit] | None
) -> None:
    """Send all work on the frame along the route, or only that on some of its units."""
    decided = decisions_on(frame)
    carry_annotations(journal, decided.filter(unit__in=units) if units else decided, route)
    forward(journal, frame, route, units)


def forward(
    journal: Journal, frame: Frame, route: Route, units: Collection[LexicalUnit] | None
) -> None:
    """Send the work that is not in the corpus yet along the route."""
    for follow in hooks.after_rerouting:
        follow(journal, frame, route, units)
    names = {unit.name: route.units.get(unit, unit).name for unit in units} if units else None
    forwarding = Forwarding.objects.create(
        event=journal.event, frame=frame, destination=route.frame, units=names
    )
    ForwardedRole.objects.bulk_create(
        ForwardedRole(forwarding=forwarding, role=old, destination=new)
        for old, new in route.roles.items()
    )
