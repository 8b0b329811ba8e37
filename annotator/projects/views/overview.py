"""Serve a project's overview and its history."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods

from annotator.annotations.services.coverage import ENOUGH, Coverage
from annotator.labelers.models import latest_version
from annotator.lexicon.services.frame_data import outlines
from annotator.projects.models import Rank
from annotator.projects.services.access import actor_of
from annotator.projects.views.figures import DAYS, Activity, counts_of, next_step
from annotator.proposals.services.job_requests import chosen_per_seed
from annotator.proposals.services.undo import undo_event
from annotator.transfer.services.retraction import preview_retraction
from annotator.web.pages import project_page, refusal_as_message

ROWS = 6


@require_GET
def overview(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    cover = Coverage(project)
    counts = counts_of(cover)
    needs = cover.needs(ROWS, counts["frames"])
    largest = [pk for pk, _ in cover.by_frame.most_common(ROWS)]
    frames = outlines(project, [*largest, *(need.unit.frame_id for need in needs)])
    return project_page(
        request,
        actor,
        "projects/overview.html",
        counts=counts,
        step=next_step(project, counts, has_needs=bool(needs)),
        labeler=latest_version(project),
        needs=[(*need, frames.get(need.unit.frame_id)) for need in needs],
        largest=[
            (frames.get(pk), *n) for pk, n in zip(largest, cover.progress(largest), strict=True)
        ],
        enough=ENOUGH,
        per_seed=chosen_per_seed(project),
        activity=Activity(project),
        days=DAYS,
        events=project.events.defer("journal", "details").order_by("-pk")[:ROWS],
    )


@require_GET
def history(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    events = actor.project.events.defer("journal").select_related("user").order_by("-pk")
    page = Paginator(events, 30).get_page(request.GET.get("page"))
    return project_page(request, actor, "projects/history.html", page=page, events=page)


@require_http_methods(["GET", "POST"])
def undo(request: HttpRequest, project_id: int, event_id: int) -> HttpResponse:
    """Undo an event. A GET previews what undoing an import would do."""
    actor = actor_of(request, project_id)
    event = get_object_or_404(actor.project.events, pk=event_id, token__isnull=False)
    if request.method == "GET":
        actor.require(Rank.MANAGER)
        if event.kind != "import" or event.is_undone:
            return redirect("history", project_id)
        plan = preview_retraction(actor, event)
        return project_page(request, actor, "projects/undo_import.html", event=event, plan=plan)
    with refusal_as_message(request):
        messages.success(request, undo_event(actor, event))
    return redirect("history", project_id)
