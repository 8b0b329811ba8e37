"""An annotator's pages: the work that was handed to them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods

from annotator.database.locks import project_lock
from annotator.jobs.pages import project_page
from annotator.projects.access import actor_of
from annotator.projects.models import Rank
from annotator.team import leasing
from annotator.team.models import Kind
from annotator.team.presenting import context_of, work_data
from expansion.errors import InputError


@require_GET
def my_work(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    leasing.end_expired(actor.project)
    rows = [(each, *leasing.workload(actor, each)) for each in leasing.assignments_for(actor)]
    return project_page(
        request, actor, "team/my_work.html", assignments=rows, is_manager=actor.rank >= Rank.MANAGER
    )


@require_http_methods(["GET", "POST"])
def work(request: HttpRequest, project_id: int, assignment_id: int) -> HttpResponse:
    """Posting hands in what is finished and takes further items. Looking changes nothing."""
    actor = actor_of(request, project_id)
    actor.require(Rank.ANNOTATOR)
    assignment = get_object_or_404(actor.project.assignments, pk=assignment_id)
    held = leasing.held_by(actor).filter(item__assignment=assignment)
    if request.method == "POST":
        try:
            with project_lock(project_id):
                actor = actor_of(request, project_id)
                leasing.hand_in(actor, held, returning_the_rest="pass" in request.POST)
                if "stop" in request.POST:
                    leasing.put_down(actor, held)
                    return redirect("my_work", project_id)
                leasing.take(actor, assignment)
        except InputError as error:
            messages.error(request, str(error))
            return redirect("my_work", project_id)
        return redirect("work", project_id, assignment_id)
    leases = list(held.select_related("item"))
    done, left = leasing.workload(actor, assignment)
    is_running_text = leases and assignment.kind == Kind.DOCUMENTS
    return project_page(
        request,
        actor,
        "team/work.html",
        assignment=assignment,
        data=work_data(actor.project, leases),
        context=context_of(leases[0].item) if is_running_text else "",
        handed_in=done,
        left=left,
    )
