"""Leases say who has which item. They change only under the project's lock."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.db.locks import project_lock
from annotator.projects.models import Membership, Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.teams.models import Assignee, Assignment, Item, Lease, LeaseState, Phase
from annotator.teams.services.guesses import guess_ahead
from annotator.teams.services.settlement import settle
from annotator.teams.services.versions import current_marks, is_finished
from expansion.errors import InputError

AT_A_TIME = 10


def assignments_for(actor: Actor) -> QuerySet[Assignment]:
    assignees = Assignee.objects.filter(assignment=OuterRef("pk"))
    is_theirs = ~Exists(assignees) | Exists(assignees.filter(user=actor.user))
    open_ = actor.project.assignments.filter(is_theirs, is_closed=False).order_by("pk")
    return open_ if actor.rank >= Rank.ANNOTATOR else open_.none()


def _held(project: Project) -> QuerySet[Lease]:
    return Lease.objects.filter(standing=LeaseState.HELD, item__assignment__project=project)


def held_by(actor: Actor) -> QuerySet[Lease]:
    held = _held(actor.project).filter(user=actor.user, item__document__ready=True)
    return held.order_by("item_id")


def on_offer(actor: Actor, assignment: Assignment) -> QuerySet[Item]:
    """Return the items a person may take, oldest first, so that begun ones are soon finished."""
    own = Lease.objects.filter(item=OuterRef("pk"), user=actor.user).exclude(
        standing=LeaseState.LAPSED
    )
    return assignment.items.filter(~Exists(own), free__gt=0, document__ready=True).order_by("pk")


@under_project_lock
def take(actor: Actor, assignment: Assignment, count: int = AT_A_TIME) -> QuerySet[Lease]:
    """Fill up what this person holds of the assignment. Asking twice takes nothing more."""
    actor.require(Rank.ANNOTATOR)
    if not assignments_for(actor).filter(pk=assignment.pk).exists():
        raise InputError(f"“{assignment.title}” is closed, or was not handed to you.")
    end_expired(actor.project)
    held, until = held_by(actor).filter(item__assignment=assignment), expiry_of(assignment)
    held.update(until=until)
    ids = list(
        on_offer(actor, assignment).values_list("pk", flat=True)[: max(0, count - held.count())]
    )
    Item.objects.filter(pk__in=ids).update(free=F("free") - 1)
    Lease.objects.bulk_create(
        (Lease(item_id=pk, user=actor.user, until=until) for pk in ids),
        update_conflicts=True,  # one that had lapsed goes on, with its marks
        unique_fields=["item", "user"],
        update_fields=["standing", "until"],
    )
    if ids:
        guess_ahead(actor, assignment)
    return held.all()


@under_project_lock
def hand_in(actor: Actor, leases: QuerySet[Lease], the_rest: LeaseState | None = None) -> None:
    """Hand in this person's finished leases. Of the rest, only lapsed ones may come back."""
    actor.require(Rank.ANNOTATOR)
    own = leases.filter(user=actor.user, standing=LeaseState.HELD)
    end_leases(actor.project, own, the_rest, by_owner=True)


def end_expired(project: Project) -> None:
    """End the expired leases. Finished work counts, even if its author never handed it in."""
    expired = _held(project).filter(until__lt=timezone.now())
    if expired.exists():
        with project_lock(project.pk):
            end_leases(project, expired)


def release(project: Project, user_ids: Iterable[int], **filters: object) -> None:
    """End these people's leases now, so that others can take the items."""
    end_leases(project, _held(project).filter(user__in=user_ids, **filters))


def unsubmitted_items(project: Project) -> Counter[int]:
    """Count, by each person's id, the items that they hold with labels not yet handed in."""
    owners = dict(_held(project).values_list("pk", "user"))
    return Counter(owners[pk] for pk in current_marks(owners))


def annotators_of(project: Project) -> QuerySet[Membership, int]:
    """Return the ids of the members who may annotate."""
    return project.memberships.filter(rank__gte=Rank.ANNOTATOR).values_list("user", flat=True)


def end_leases(
    project: Project,
    held: QuerySet[Lease],
    otherwise: LeaseState | None = LeaseState.LAPSED,
    *,
    by_owner: bool = False,
) -> None:
    """Hand in the finished leases of people who may annotate. The rest become `otherwise`."""
    leases = list(held.filter(item__document__ready=True).select_related("item__sentence"))
    marks = current_marks(lease.pk for lease in leases)
    finished = [lease for lease in leases if is_finished(lease, marks[lease.pk])]
    if not by_owner:
        able = set(annotators_of(project))
        finished = [lease for lease in finished if lease.user_id in able]
    _set(finished, LeaseState.HANDED_IN, is_collected=not by_owner)
    if otherwise:
        for lease in _set([each for each in leases if each not in finished], otherwise):
            Item.objects.filter(pk=lease.item_id).update(free=F("free") + 1)
    handed_in = Count("leases", filter=Q(leases__standing=LeaseState.HANDED_IN))
    items = Item.objects.filter(pk__in=[lease.item_id for lease in finished], phase=Phase.OPEN)
    whole = items.alias(versions=handed_in).filter(versions__gte=F("wanted"))
    for item in whole.select_related("sentence").order_by("pk"):
        settle(project, item)


def prolong(lease: Lease) -> bool:
    """Renew a lease. Return False if it has ended and others have taken its place."""
    if lease.standing != LeaseState.HELD:
        if not Item.objects.filter(pk=lease.item_id, free__gt=0).update(free=F("free") - 1):
            return False
        _set([lease], LeaseState.HELD)
    assignment = lease.item.assignment
    held = Lease.objects.filter(
        user=lease.user_id, standing=LeaseState.HELD, item__assignment=assignment
    )
    held.update(until=expiry_of(assignment))
    return True


def expiry_of(assignment: Assignment) -> datetime:
    return timezone.now() + timedelta(minutes=assignment.lease_minutes)


def _set(leases: list[Lease], state: LeaseState, **more: bool) -> Iterable[Lease]:
    rows = Lease.objects.filter(pk__in=[lease.pk for lease in leases])
    rows.update(standing=state, until=timezone.now(), **more)
    for lease in leases:
        lease.standing = state
    return leases


def workload(actor: Actor, assignment: Assignment) -> tuple[int, int]:
    """Count the items that this person has handed in, and those that they could still do."""
    own = Lease.objects.filter(user=actor.user, item__assignment=assignment)
    left = own.filter(standing=LeaseState.HELD).count() + on_offer(actor, assignment).count()
    return own.filter(standing=LeaseState.HANDED_IN).count(), left
