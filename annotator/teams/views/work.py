"""An annotator's pages: the work that was handed to them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods

from annotator.db.locks import project_lock
from annotator.projects.models import Rank
from annotator.projects.services.access import actor_of
from annotator.teams.models import Kind, LeaseState
from annotator.teams.services import leases
from annotator.teams.views.page_data import context_of, work_data
from annotator.web.pages import project_page
from expansion.errors import InputError

_BUTTONS = {"pass": LeaseState.RETURNED, "stop": LeaseState.LAPSED}  # for unfinished items


@require_GET
def my_work(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    leases.end_expired(actor.project)
    rows = [(each, *leases.workload(actor, each)) for each in leases.assignments_for(actor)]
    return project_page(request, actor, "teams/my_work.html", assignments=rows)


@require_http_methods(["GET", "POST"])
def work(request: HttpRequest, project_id: int, assignment_id: int) -> HttpResponse:
    """Show a person's items. A POST hands in what is finished and takes further items."""
    actor = actor_of(request, project_id, at_least=Rank.ANNOTATOR)
    assignment = get_object_or_404(actor.project.assignments, pk=assignment_id)
    held = leases.held_by(actor).filter(item__assignment=assignment)
    if request.method == "POST":
        the_rest = next((state for key, state in _BUTTONS.items() if key in request.POST), None)
        try:
            with project_lock(project_id):
                actor = actor_of(request, project_id)
                leases.hand_in(actor, held, the_rest)
                if "stop" in request.POST:
                    return redirect("my_work", project_id)
                leases.take(actor, assignment)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("my_work", project_id)
        return redirect("work", project_id, assignment_id)
    shown = list(held.select_related("item"))
    done, left = leases.workload(actor, assignment)
    is_running_text = shown and assignment.kind == Kind.DOCUMENTS
    return project_page(
        request,
        actor,
        "teams/work.html",
        assignment=assignment,
        data=work_data(actor.project, shown),
        context=context_of(shown[0].item) if is_running_text else "",
        handed_in=done,
        left=left,
    )
