"""Carry annotations and imported proposals to other frames, roles and units."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.annotations.carrying import Carried, append_revisions, current_revisions
from annotator.annotations.content import content_of, stored_roles
from annotator.annotations.forwarding import Route
from annotator.annotations.models import Instance, Status
from annotator.annotations.valence import pattern_of
from annotator.lexicon.journal import Journal
from annotator.lexicon.models import (
    ForwardedRole,
    Forwarding,
    Frame,
    FrameRelation,
    FrameRole,
    LexicalUnit,
)
from annotator.review.models import Proposal
from annotator.review.outcomes import follow_carried
from annotator.review.usage import (
    ANNOTATED,
    decisions_on,
    drop_machine_proposals,
    imported_proposals,
)


def doubled(chosen: QuerySet[Instance], frame: Frame) -> QuerySet[Instance]:
    """Those whose target has that frame as well."""
    twins = Instance.objects.filter(
        sentence=OuterRef("sentence"),
        start=OuterRef("start"),
        end=OuterRef("end"),
        frame=frame,
        status=Status.APPROVED,
    )
    return chosen.exclude(frame=frame).filter(Exists(twins), status__in=ANNOTATED)


def carry_annotations(journal: Journal, chosen: QuerySet[Instance], route: Route) -> None:
    superfluous = set(doubled(chosen, route.frame).values_list("pk", flat=True))
    changes = []
    for instance, revision in current_revisions(chosen):
        content = content_of(revision)
        if instance.pk in superfluous:
            changes.append(Carried(instance, revision, Status.WITHDRAWN, content))
        elif (moved := route.moved(content)) != content:
            changes.append(Carried(instance, revision, revision.status, moved))
    follow_carried(append_revisions(journal.event, changes))


def carry_proposals(
    journal: Journal, frame: Frame, imported: QuerySet[Proposal], route: Route
) -> None:
    names = {old.name: new.name for old, new in route.units.items()}
    for proposal in imported.select_related("sentence"):
        moved = route.moved(proposal.content)
        journal.change(
            proposal,
            frame_id=route.frame.pk,
            unit=names.get(proposal.unit, proposal.unit),
            roles=stored_roles(moved),
            pattern=pattern_of(proposal.sentence, moved),
        )
    drop_machine_proposals([frame.pk])


def relations_of(frame: Frame) -> QuerySet[FrameRelation]:
    return FrameRelation.objects.filter(Q(parent=frame) | Q(child=frame))


def retire(journal: Journal, entries: Iterable[Frame | FrameRole | LexicalUnit]) -> None:
    """With the rules and relations that name them, and a frame with its roles and units."""
    for entry in entries:
        parts: list[Any] = []
        if isinstance(entry, Frame):
            parts = [*entry.roles.all(), *entry.units.all()]
            retire(journal, parts)
            journal.delete(relations_of(entry))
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
    imported = imported_proposals(frame.pk)
    if units:
        imported = imported.filter(unit__in=[unit.name for unit in units])
    carry_proposals(journal, frame, imported, route)
    record_forwarding(journal, frame, route, units)


def record_forwarding(
    journal: Journal, frame: Frame, route: Route, units: Collection[LexicalUnit] | None
) -> None:
    names = {unit.name: route.units.get(unit, unit).name for unit in units} if units else None
    forwarding = Forwarding.objects.create(
        event=journal.event, frame=frame, destination=route.frame, units=names
    )
    ForwardedRole.objects.bulk_create(
        ForwardedRole(forwarding=forwarding, role=old, destination=new)
        for old, new in route.roles.items()
    )
