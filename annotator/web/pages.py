"""Render a page of a project, with the project's jobs and any refusal beside it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib import messages
from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.jobs.models import UNFINISHED, State
from annotator.lib.json_requests import typed_id
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from expansion.errors import InputError


def project_page(
    request: HttpRequest, actor: Actor, template: str, /, **context: object
) -> HttpResponse:
    jobs = actor.project.jobs
    shown = list(
        jobs.filter(Q(state__in=UNFINISHED) | Q(state=State.FAILED, dismissed=False)).order_by("pk")
    )
    if any(job.kind == "train" and job.state == State.RUNNING for job in shown):
        shown = [job for job in shown if (job.kind, job.state) != ("train", State.WAITING)]
    # The view may have missed the work of a job that ended since, so the page must hear of it.
    earlier = jobs.filter(finished__lte=request.META["arrived"])
    latest = earlier.aggregate(latest=Max("finished"))["latest"]
    around: dict[str, object] = {
        "project": actor.project,
        "rank": actor.rank,
        "can_annotate": actor.rank >= Rank.ANNOTATOR,
        "can_curate": actor.rank >= Rank.CURATOR,
        "can_manage": actor.rank >= Rank.MANAGER,
        "flags": json.dumps(actor.project.flags),
        "jobs": shown,
        "busy": {job.kind: True for job in shown if job.state in UNFINISHED},
        "last_finished": latest.isoformat() if latest else "",
    }
    if (event_id := typed_id(request.GET.get("done", ""))) is not None:
        undoable = actor.project.events.filter(token__isnull=False, is_undone=False)
        around["done"] = undoable.filter(pk=event_id).first()
    return render(request, template, around | context)


@contextmanager
def refusal_as_message(request: HttpRequest) -> Iterator[None]:
    """Leave the block at an `InputError`, and show its message on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
