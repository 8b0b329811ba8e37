"""Restart a job if the lexicon or the sentences change between its reading and its storing."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from django.db import IntegrityError
from django.db.models import Max
from django.utils import timezone

from annotator.annotations.models import Origin
from annotator.projects.models import Project
from annotator.projects.services.access import Actor

Arguments = ParamSpec("Arguments")
Step = Callable[Concatenate[Actor, Arguments], None]


def restarted_on_change(step: Step[Arguments]) -> Step[Arguments]:
    """Make a job run again if names or sentences that it may have read changed meanwhile."""

    @wraps(step)
    def restarting(actor: Actor, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        while True:
            began, before = timezone.now(), last_breaking_change(actor.project)
            try:
                step(actor, *args, **kwargs)
            except (LookupError, IntegrityError):
                if last_breaking_change(actor.project) == before:
                    raise
            else:
                if last_breaking_change(actor.project) == before:
                    return
            # Its queue is as old as what it had read, so the next attempt finds it outdated.
            made = actor.project.runs.filter(origin=Origin.PROJECTION, created__gt=began)
            made.update(created=began)

    return restarting


def last_breaking_change(project: Project) -> object:
    return project.events.filter(is_upheaval=True).aggregate(Max("pk"))
