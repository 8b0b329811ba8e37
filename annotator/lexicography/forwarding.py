"""Teams' versions and crowds' answers stay as they were given, and are read through reshapings."""

from collections.abc import Collection
from datetime import datetime
from functools import cache

from annotator.annotations.content import Content
from annotator.lexicography.moving import Route, carry_annotations, carry_proposals
from annotator.lexicon.journal import Journal
from annotator.lexicon.models import ForwardedRole, Forwarding, Frame, LexicalUnit
from annotator.prepared import prepared
from annotator.review.usage import decisions_on, imported_proposals

_leaving = prepared(
    lambda frame: (
        Forwarding.objects.filter(frame=frame, event__is_undone=False)
        .select_related("destination", "event")
        .defer("event__journal")
        .order_by("pk")
    )
)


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


class Forwarder:
    """It remembers what it has read, so it is for one request or job."""

    def __init__(self) -> None:
        self._steps = cache(_steps_from)

    def forward(self, content: Content, unit: str, since: datetime) -> tuple[Content, str]:
        """What has become of an annotation that was made then, and of its unit's name."""
        for step, route in self._steps(content.frame_id) if content.frame_id else ():
            if step.event.created > since and (step.units is None or unit in step.units):
                unit = step.units[unit] if step.units else unit
                return self.forward(route.moved(content), unit, step.event.created)
        return content, unit


def _steps_from(frame_id: int) -> list[tuple[Forwarding, Route]]:
    return [
        (step, Route(step.destination, {pair.role: pair.destination for pair in pairs}))
        for step in _leaving(frame=frame_id)
        for pairs in [step.roles.select_related("role", "destination")]
    ]
