"""The pages of managers and curators: assignments, progress, agreement and adjudication."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods

from annotator.projects.models import Rank
from annotator.projects.services.access import actor_of
from annotator.teams.services import assignments
from annotator.teams.services.figures import agreement_of, arms_of, people_of, phases_of
from annotator.teams.services.leases import annotators_of, end_expired
from annotator.teams.services.rulings import disputes_of
from annotator.teams.views.forms import AssignmentForm, PeopleForm
from annotator.teams.views.page_data import disputes_data
from annotator.web.pages import project_page, refusal_as_message
from expansion.errors import InputError

DISPUTES_AT_A_TIME = 20


@require_GET
def team(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    end_expired(actor.project)
    listed = list(actor.project.assignments.prefetch_related("assignees__user").order_by("-pk"))
    phases = phases_of(listed)
    return project_page(
        request,
        actor,
        "teams/team.html",
        assignments=[(each, phases[each.pk]) for each in listed],
        people=people_of(actor),
        annotators=set(annotators_of(actor.project)),
    )


@require_http_methods(["GET", "POST"])
def assign(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id, at_least=Rank.MANAGER)
    form = AssignmentForm(actor.project, request.POST or None)
    if form.is_valid():
        with refusal_as_message(request):
            assignments.assign(actor, form.plan())
            return redirect("team", project_id)
    return project_page(request, actor, "teams/assign.html", form=form)


@require_http_methods(["GET", "POST"])
def reassign(request: HttpRequest, project_id: int, assignment_id: int) -> HttpResponse:
    actor = actor_of(request, project_id, at_least=Rank.MANAGER)
    assignment = get_object_or_404(actor.project.assignments, pk=assignment_id)
    form = PeopleForm(actor.project, request.POST if request.method == "POST" else None)
    form.initial["people"] = [each.user.username for each in assignment.assignees.all()]
    if form.is_valid():
        try:
            assignments.reassign(actor, assignment, form.cleaned_data["people"])
            return redirect("team", project_id)
        except InputError as error:
            form.add_error("people", str(error))
    return project_page(request, actor, "teams/reassign.html", form=form, assignment=assignment)


@require_http_methods(["GET", "POST"])
def close(request: HttpRequest, project_id: int, assignment_id: int) -> HttpResponse:
    """Show on GET what closing an assignment would do, and close it on POST."""
    actor = actor_of(request, project_id, at_least=Rank.MANAGER)
    assignment = get_object_or_404(actor.project.assignments, pk=assignment_id)
    if request.method == "GET" and not assignment.is_closed:
        items = assignments.open_items(actor, assignment)
        return project_page(request, actor, "teams/close.html", assignment=assignment, items=items)
    assignments.close(actor, assignment)
    return redirect("team", project_id)


@require_GET
def agreement(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    listed = actor.project.assignments.order_by("-pk")
    number = request.GET.get("assignment", "")
    chosen = listed.filter(pk=int(number[:18])).first() if number.isdecimal() else None
    figures = {"agreement": agreement_of(actor, chosen), "arms": arms_of(actor, chosen)}
    return project_page(
        request, actor, "teams/agreement.html", assignments=listed, chosen=chosen, **figures
    )


@require_GET
def adjudication(request: HttpRequest, project_id: int) -> HttpResponse:
    """Show the open disputes that come after `after`, which is the last one that was skipped."""
    actor = actor_of(request, project_id, at_least=Rank.CURATOR)
    end_expired(actor.project)
    open_, after = disputes_of(actor.project).filter(ruled=None), request.GET.get("after", "")
    later = open_.filter(pk__gt=int(after[:18]) if after.isdecimal() else 0)
    data = disputes_data(actor.project, list(later[:DISPUTES_AT_A_TIME])) | {"count": open_.count()}
    return project_page(request, actor, "teams/adjudication.html", data=data)
