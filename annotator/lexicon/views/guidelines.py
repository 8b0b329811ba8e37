"""Serve the pages on which guidelines are read and written."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods

from annotator.lexicon.services import guidelines
from annotator.lib.json_requests import typed_id
from annotator.projects.services.access import actor_of
from annotator.web.pages import project_page
from expansion.errors import InputError

VERSIONS_SHOWN = 20


@require_http_methods(["GET", "POST"])
def guideline(request: HttpRequest, project_id: int, frame_id: int | None = None) -> HttpResponse:
    """Show and edit guidelines. What cannot be saved stays in the form, below the present text."""
    actor, typed = actor_of(request, project_id), None
    project = actor.project
    frame = None if frame_id is None else get_object_or_404(project.frames, pk=frame_id)
    if request.method == "POST":
        typed, base = request.POST.get("text", ""), typed_id(request.POST.get("base", ""))
        try:
            guidelines.write_guideline(actor, frame, typed, base)
            return redirect(request.path)
        except InputError as error:
            messages.error(request, f"{error} Yours is not saved yet, and is still in the form.")
    versions = guidelines.versions_of(project, frame)
    of_frames = guidelines.frame_guidelines(project).order_by("frame__name", "pk")
    return project_page(
        request,
        actor,
        "lexicon/guideline.html",
        frame=frame,
        latest=versions.first(),
        typed=typed,
        page=Paginator(versions, VERSIONS_SHOWN).get_page(request.GET.get("page")),
        of_frames=of_frames.values_list("frame", "frame__name", "text"),
        max_text=guidelines.MAX_TEXT,
    )


@require_GET
def project_text(request: HttpRequest, project_id: int) -> HttpResponse:
    """Send the editor the project's own guidelines. It gets each frame's with the frame."""
    project = actor_of(request, project_id).project
    return JsonResponse({"text": guidelines.guideline_text(project, None)})
