"""The page of proposed lexical units."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from annotator.annotations.services.editor import annotation_data
from annotator.labelers.models import latest_version
from annotator.lexicon.services.frame_data import outlines
from annotator.projects.services.access import actor_of
from annotator.proposals.models import ProposedUnit
from annotator.proposals.services.job_requests import request_units
from annotator.proposals.services.proposed_units import decide_unit, examples_of, proposed_units
from annotator.texts.services.tokens import sentence_data
from annotator.web.pages import project_page, refusal_as_message
from expansion.errors import InputError

SHOWN = 10


@require_GET
def units(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    waiting = proposed_units(project)
    shown = list(waiting[:SHOWN])
    for unit, examples in zip(shown, examples_of(project, shown), strict=True):
        unit.examples = examples
    lines = [
        {"sentence": sentence_data(row), "annotation": annotation_data(row, content, "")}
        for unit in shown
        for row, content in unit.examples
    ]
    return project_page(
        request,
        actor,
        "proposals/units.html",
        units=shown,
        count=waiting.count(),
        refused=proposed_units(project, refused=True),
        data={"frames": outlines(project, (unit.frame_id for unit in shown)), "lines": lines},
        has_labeler=latest_version(project) is not None,
        has_searched=project.events.filter(kind="units").exists(),
    )


@require_POST
def find(request: HttpRequest, project_id: int) -> HttpResponse:
    request_units(actor_of(request, project_id))
    return redirect("units", project_id)


@require_POST
def decide(request: HttpRequest, project_id: int, unit_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    unit = ProposedUnit.objects.filter(frame__in=actor.project.frames.all(), pk=unit_id).first()
    with refusal_as_message(request):
        if unit is None:
            raise InputError("That proposal was replaced by a new search; nothing was changed.")
        messages.success(request, decide_unit(actor, unit, request.POST.get("decision", "")))
    return redirect("units", project_id)
