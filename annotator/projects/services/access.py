"""Decide who may see and change a project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest

from annotator.db.locks import project_lock
from annotator.lib.json_requests import MAX_ID
from annotator.projects.models import Event, Membership, Project, Rank

Change = TypeVar("Change", bound=Callable[..., Any])

MAX_DETAILS = 10_000
# Every request asks this, and the ORM takes longer to compile it than the database to answer.
_WITH_RANK = """SELECT project.*, membership.rank FROM projects_project AS project
    JOIN projects_membership AS membership ON membership.project_id = project.id
    WHERE membership.user_id = %s AND project.id = %s"""


def capped(details: Sequence[str]) -> list[str]:
    more = len(details) - MAX_DETAILS
    return [*details[:MAX_DETAILS], *[f"… and {more:,} more"] * (more > 0)]


@dataclass(frozen=True)
class Actor:
    """A member at work in a project. Every function that changes something takes one."""

    user: User
    project: Project
    rank: int

    def require(self, rank: Rank) -> None:
        if self.rank < rank:
            raise PermissionDenied(f"Only a project’s {rank.label.lower()}s may do that.")

    def record(
        self, kind: str, summary: str, details: Sequence[str] = (), **facts: object
    ) -> Event:
        with project_lock(self.project.pk):
            return self.project.events.create(
                user=self.user, kind=kind, summary=summary, details=capped(details), **facts
            )


def under_project_lock(change: Change) -> Change:
    """Run a function whose first argument is an actor within the lock of their project."""

    @wraps(change)
    def locked(actor: Actor, *args: Any, **kwargs: Any) -> Any:
        with project_lock(actor.project.pk):
            return change(actor, *args, **kwargs)

    return cast(Change, locked)


def member(user: User, project_id: int) -> Actor:
    """Return the user as an actor in the project, or raise `Http404` for a non-member."""
    if project_id <= MAX_ID:
        for project in Project.objects.raw(_WITH_RANK, [user.pk, project_id]):
            return Actor(user, project, vars(project)["rank"])
    raise Http404


def a_manager_of(project: Project) -> Actor:
    managers = Membership.objects.filter(project=project, rank=Rank.MANAGER)
    return Actor(managers.earliest("pk").user, project, Rank.MANAGER)


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)  # the middleware has turned everybody else away


def actor_of(request: HttpRequest, project_id: int, at_least: Rank = Rank.VIEWER) -> Actor:
    actor = member(user_of(request), project_id)
    actor.require(at_least)
    return actor
