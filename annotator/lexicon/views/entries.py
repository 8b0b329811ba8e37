"""Find frames and add to the lexicon, for the editor and for forms."""

from collections.abc import Callable

from django.contrib import messages
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from annotator.lexicon.models import CoreType, Frame
from annotator.lexicon.services import entries
from annotator.lexicon.services.berkeley import adopt_frame, missing_frames
from annotator.lexicon.services.entries import matching_frames
from annotator.lexicon.services.frame_data import frame_data, frames_data
from annotator.projects.services.access import Actor, actor_of
from expansion.errors import InputError

_OFFERED = 6


@require_GET
def search(request: HttpRequest, project_id: int) -> HttpResponse:
    project = actor_of(request, project_id).project
    query = request.GET.get("q", "").strip()
    ids = matching_frames(project, query)[:_OFFERED]
    found = frames_data(project, ids)
    elsewhere = missing_frames(project, query, max(_OFFERED - len(ids), 2))
    return JsonResponse({"frames": [found[pk] for pk in ids if pk in found], "berkeley": elsewhere})


@require_GET
def names(request: HttpRequest, project_id: int) -> HttpResponse:
    frames = actor_of(request, project_id).project.frames.order_by(Lower("name"), "pk")
    return JsonResponse({"names": list(frames.values_list("name", flat=True))})


@require_POST
def new_frame(request: HttpRequest, project_id: int) -> HttpResponse:
    actor, form = actor_of(request, project_id), request.POST
    name = form.get("name", "")

    def add() -> Frame:
        if "berkeley" in form:
            return adopt_frame(actor, form["berkeley"], name.strip())
        if "proto" in form:
            return entries.add_proto_frame(actor, form["proto"])
        return entries.add_frame(actor, name, form.get("definition", "").strip())

    return _answer(request, actor, add)


@require_POST
def clone(request: HttpRequest, project_id: int, frame_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    frame, name = get_object_or_404(actor.project.frames, pk=frame_id), request.POST.get("name", "")
    return _answer(request, actor, lambda: entries.clone_frame(actor, frame, name), frame)


@require_POST
def new_role(request: HttpRequest, project_id: int, frame_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    owner = get_object_or_404(actor.project.frames, pk=frame_id)
    name, definition = request.POST.get("name", ""), request.POST.get("definition", "").strip()
    core_type = request.POST.get("core_type", CoreType.CORE)
    return _answer(
        request,
        actor,
        lambda: entries.add_role(actor, owner, name, core_type, definition).frame,
        owner,
    )


@require_POST
def new_unit(request: HttpRequest, project_id: int, frame_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    owner = get_object_or_404(actor.project.frames, pk=frame_id)
    name = request.POST.get("name", "")
    return _answer(request, actor, lambda: entries.add_unit(actor, owner, name).frame, owner)


def _answer(
    request: HttpRequest, actor: Actor, change: Callable[[], Frame], back: Frame | None = None
) -> HttpResponse:
    """Make a change, then send the editor the changed frame, or lead a form to the frame's page."""
    is_script = request.headers.get("Accept") == "application/json"
    own = actor.project.events.filter(kind="lexicon", user=actor.user).order_by("-pk")
    before = own.values_list("pk", flat=True).first() or 0
    try:
        back = change()
    except InputError as error:
        if is_script:
            return JsonResponse({"error": str(error)}, status=400)
        messages.error(request, str(error))
        project_id = actor.project.pk
        return redirect("frame", project_id, back.pk) if back else redirect("lexicon", project_id)
    if is_script:
        return JsonResponse(frame_data(actor.project, back.pk))
    address = reverse("frame", args=[actor.project.pk, back.pk])
    if done := own.filter(pk__gt=before).values_list("pk", flat=True).first():
        return redirect(f"{address}?done={done}")
    _say_nothing_was_added(request)
    return redirect(address)


def _say_nothing_was_added(request: HttpRequest) -> None:
    form = request.POST
    news = f"{form.get('name') or form.get('berkeley')} is there already, and stays as it is."
    if "core_type" in form:
        news += " Its type and definition are changed on its own page."
    if typed := form.get("definition", "").strip():
        news += f" Your definition was not saved: “{typed}”"
    messages.warning(request, news)
