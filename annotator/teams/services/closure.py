"""End an assignment. Whatever people have labelled goes on to the corpus or to a curator."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.annotations.models import Hold, Status
from annotator.db.batches import many
from annotator.lib.wording import counted
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.teams.models import Assignment, Lease, LeaseState, Mark, Phase
from annotator.teams.services.leases import annotators_of, end_leases
from annotator.teams.services.settlement import settle


class OpenItems(NamedTuple):
    """An assignment's open items, by what closing it would do to them."""

    answered: int  # they are settled, or go to adjudication
    untouched: int  # they are free again
    holders: list[str]


def open_items(actor: Actor, assignment: Assignment) -> OpenItems:
    actor.require(Rank.MANAGER)
    leases = Lease.objects.filter(item__assignment=assignment, item__phase=Phase.OPEN)
    done = leases.filter(standing=LeaseState.HANDED_IN) | _begun(actor, assignment)
    answered = done.values("item").distinct().count()
    holders = leases.filter(standing=LeaseState.HELD).values_list("user__username", flat=True)
    untouched = assignment.items.filter(phase=Phase.OPEN).count() - answered
    return OpenItems(answered, untouched, sorted(set(holders)))


@under_project_lock
def close(actor: Actor, assignment: Assignment) -> None:
    """All answers are handed in. Items that lack a finished version go to adjudication."""
    actor.require(Rank.MANAGER)
    if not Assignment.objects.filter(pk=assignment.pk, is_closed=False).update(is_closed=True):
        return
    leases, now = Lease.objects.filter(item__assignment=assignment), timezone.now()
    held = leases.filter(standing=LeaseState.HELD)
    end_leases(actor.project, held, otherwise=LeaseState.LAPSED, now=now)
    _begun(actor, assignment).update(standing=LeaseState.HANDED_IN, until=now, is_collected=True)
    open_ = assignment.items.filter(phase=Phase.OPEN)
    for item in open_.filter(leases__standing=LeaseState.HANDED_IN).distinct():
        settle(actor.project, item)
    Hold.objects.filter(pk__in=many(open_.values_list("hold", flat=True))).delete()
    dropped = open_.update(phase=Phase.DROPPED)
    assignment.items.update(free=0)
    actor.record(
        "assignment", f"Closed “{assignment.title}”, with {counted(dropped, 'item')} not done."
    )


def _begun(actor: Actor, assignment: Assignment) -> QuerySet[Lease]:
    """The leases of open items that hold work which has not been handed in."""
    marks = Mark.objects.filter(lease=OuterRef("pk"), following=None)
    leases = Lease.objects.filter(
        Exists(marks.exclude(status=Status.WITHDRAWN)) | Q(is_complete=True),
        item__assignment=assignment,
        item__phase=Phase.OPEN,
        item__document__ready=True,
        user__in=annotators_of(actor.project),
    )
    return leases.exclude(standing=LeaseState.HANDED_IN)
