from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction

from annotator.projects.models import Membership, Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from expansion.errors import InputError

MAX_FLAGS, MAX_FLAG_LENGTH = 9, 40  # each flag has a digit for its key


@transaction.atomic
def create_project(user: User, name: str, language: str) -> Actor:
    project = Project.objects.create(name=name, language=language)
    Membership.objects.create(project=project, user=user, rank=Rank.MANAGER)
    actor = Actor(user, project, Rank.MANAGER)
    actor.record("project", "Created the project.")
    return actor


@under_project_lock
def set_flags(actor: Actor, names: Iterable[str]) -> None:
    """Set the flags that the editor offers. Annotations keep a flag that is no longer offered."""
    actor.require(Rank.MANAGER)
    flags = list(dict.fromkeys(filter(None, (" ".join(name.split()) for name in names))))
    if len(flags) > MAX_FLAGS or not all(
        flag.isprintable() and len(flag) <= MAX_FLAG_LENGTH for flag in flags
    ):
        raise InputError(
            f"A project has up to {MAX_FLAGS} flags of up to {MAX_FLAG_LENGTH} characters."
        )
    actor.project.flags = flags
    actor.project.save(update_fields=["flags"])
    actor.record("project", f"Set the flags to {', '.join(flags) or 'none'}.")
