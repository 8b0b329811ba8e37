"""Change roles and remove members. People's work stays, under their names."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.db.fields import ByCodePoint
from annotator.db.locks import installation_lock
from annotator.jobs.models import UNFINISHED
from annotator.jobs.services.queue import retrain_soon
from annotator.labelers.models import latest_version, model_path
from annotator.labelers.services.examples import source_project_ids
from annotator.labelers.services.options import possible_source_projects
from annotator.projects.models import Membership, Project, Rank
from annotator.projects.services.access import Actor, a_manager_of, member
from annotator.teams.services.leases import release
from expansion.errors import InputError


def members_of(project: Project) -> QuerySet[Membership]:
    return project.memberships.select_related("user").order_by(
        "-rank", ByCodePoint("user__username")
    )


def as_manager(actor: Actor) -> None:
    """Check the rank again under the lock, or two managers could remove each other at once."""
    member(actor.user, actor.project.pk).require(Rank.MANAGER)


@installation_lock()
def set_rank(actor: Actor, user_id: int, rank: Rank) -> Membership:
    as_manager(actor)
    membership = get_object_or_404(members_of(actor.project), user=user_id)
    if membership.rank != rank:
        _step_down(membership)
        is_lower, membership.rank = rank < membership.rank, rank
        membership.save()
        if is_lower:
            _pass_jobs_on(membership)
        if rank < Rank.ANNOTATOR:
            release(actor.project, [user_id])
        actor.record("members", f"Made {membership.user.username} {rank.with_article}.")
    return membership


@installation_lock()
def remove_member(actor: Actor, user_id: int) -> None:
    """Remove a member. That takes a manager, unless they remove themselves."""
    is_leaving = user_id == actor.user.pk
    if not is_leaving:
        as_manager(actor)
    membership = get_object_or_404(members_of(actor.project), user=user_id)
    _step_down(membership)
    name = membership.user.username
    membership.delete()
    _pass_jobs_on(membership)
    release(actor.project, [user_id])
    drop_inaccessible_labelers(membership.user)
    actor.record("members", f"{name} left." if is_leaving else f"Removed {name}.")


def drop_inaccessible_labelers(user: User) -> None:
    """Drop each labeler in the user's projects that has learned from a project closed to them."""
    for project in Project.objects.filter(memberships__user=user):
        used = set(source_project_ids(latest_version(project))) - {project.pk}
        if used and possible_source_projects(project).filter(pk__in=used).count() < len(used):
            model_path(project).unlink(missing_ok=True)
            retrain_soon(a_manager_of(project))


def _step_down(membership: Membership) -> None:
    if membership.rank != Rank.MANAGER:
        return
    project = membership.project
    if project.memberships.filter(rank=Rank.MANAGER).count() == 1:
        raise InputError("A project needs a manager. Make somebody else one first.")
    # Or they could come back through a link of their own.
    project.invitations.filter(maker=membership.user).delete()


def _pass_jobs_on(membership: Membership) -> None:
    """Give a member's jobs to a manager: they run with their owner's rank, and must not stop."""
    jobs = membership.project.jobs.filter(user=membership.user, state__in=UNFINISHED)
    jobs.update(user=a_manager_of(membership.project).user)
