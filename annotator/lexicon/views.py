from collections.abc import Callable

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_POST

from annotator.jobs.pages import project_page
from annotator.lexicon import actions
from annotator.lexicon.models import CoreType, Frame, FrameRole, LexicalUnit
from annotator.lexicon.presenting import frame_data
from annotator.projects.access import Actor, actor_of
from expansion.errors import InputError


@require_GET
def frames(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    query = request.GET.get("q", "").strip()
    found = _matching(actor, query).order_by("name").prefetch_related("units")
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    return project_page(request, actor, "lexicon/frames.html", page=page, query=query)


@require_GET
def frame(request: HttpRequest, project_id: int, frame_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    shown = get_object_or_404(actor.project.frames, pk=frame_id)
    return project_page(
        request,
        actor,
        "lexicon/frame.html",
        frame=shown,
        roles=frame_data(shown)["roles"],
        units=shown.units.order_by("name"),
        core_types=CoreType.choices,
    )


@require_GET
def search(request: HttpRequest, project_id: int) -> HttpResponse:
    query = request.GET.get("q", "").strip()[: actions.MAX_NAME]
    name = query.replace(" ", "_")
    closeness = Case(
        When(name__iexact=name, then=0), When(name__istartswith=name, then=1), default=2
    )
    found = _matching(actor_of(request, project_id), query)
    best = found.order_by(closeness, Length("name"), "name").prefetch_related("roles")[:9]
    return JsonResponse({"frames": [frame_data(frame) for frame in best]})


@require_POST
def new_frame(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    name, definition = request.POST.get("name", ""), request.POST.get("definition", "")
    return _answer(request, actor, lambda: actions.add_frame(actor, name, definition.strip()))


@require_POST
def new_role(request: HttpRequest, project_id: int, frame_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    owner = get_object_or_404(actor.project.frames, pk=frame_id)
    name, definition = request.POST.get("name", ""), request.POST.get("definition", "").strip()
    core_type = request.POST.get("core_type", CoreType.CORE)
    return _answer(
        request,
        actor,
        lambda: actions.add_role(actor, owner, name, core_type, definition).frame,
        owner,
    )


@require_POST
def new_unit(request: HttpRequest, project_id: int, frame_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    owner = get_object_or_404(actor.project.frames, pk=frame_id)
    name = request.POST.get("name", "")
    return _answer(request, actor, lambda: actions.add_unit(actor, owner, name).frame, owner)


@require_POST
def remove(request: HttpRequest, project_id: int, frame_id: int) -> HttpResponse:
    """The frame, or the role or unit that the form names."""
    actor = actor_of(request, project_id)
    owner = get_object_or_404(actor.project.frames, pk=frame_id)
    entry: Frame | FrameRole | LexicalUnit = owner
    if "role" in request.POST:
        entry = get_object_or_404(owner.roles, name=request.POST["role"])
    elif "unit" in request.POST:
        entry = get_object_or_404(owner.units, name=request.POST["unit"])
    try:
        actions.remove_entry(actor, entry)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("frame", project_id, frame_id) if owner.pk else redirect("lexicon", project_id)


def _matching(actor: Actor, query: str) -> QuerySet[Frame]:
    query = query[: actions.MAX_NAME]
    units = LexicalUnit.objects.filter(first_word=query.lower().partition(".")[0].partition(" ")[0])
    named = Q(name__icontains=query.replace(" ", "_"))
    return actor.project.frames.filter(named | Q(pk__in=units.values("frame")))


def _answer(
    request: HttpRequest, actor: Actor, change: Callable[[], Frame], back: Frame | None = None
) -> HttpResponse:
    """The editor gets the changed frame; a form leads to its page."""
    is_script = request.headers.get("Accept") == "application/json"
    try:
        back = change()
    except InputError as error:
        if is_script:
            return JsonResponse({"error": str(error)}, status=400)
        messages.error(request, str(error))
    if back is None:
        return redirect("lexicon", actor.project.pk)
    return (
        JsonResponse(frame_data(back))
        if is_script
        else redirect("frame", actor.project.pk, back.pk)
    )
