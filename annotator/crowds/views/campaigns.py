"""The pages on which a manager runs a campaign."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.crowds.models import Campaign
from annotator.crowds.services import campaigns, reports
from annotator.crowds.services.leases import PROLIFIC, link_of
from annotator.crowds.services.tasks import preview_tasks, templates_of, unasked_questions
from annotator.crowds.views.forms import CampaignForm, ChangeForm, QuestionForms
from annotator.crowds.views.workers import task_page
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, actor_of
from annotator.web.middleware import address_for_others, is_local
from annotator.web.pages import project_page, refusal_as_message
from expansion.errors import InputError

WORKERS_A_PAGE = 100
_get_or_post = require_http_methods(["GET", "POST"])


def _of_campaign(view: Callable[..., HttpResponse | None]) -> Callable[..., HttpResponse]:
    """Load the campaign for a view. If the view returns None or refuses, go to the campaign."""

    @wraps(view)
    def found(request: HttpRequest, project_id: int, campaign_id: int, **ids: int) -> HttpResponse:
        actor, response = actor_of(request, project_id), None
        named = campaigns.campaigns_of(actor).filter(pk=campaign_id)
        if request.POST.get("action") == "delete" and not named:  # the second of two clicks
            return redirect("crowds", project_id)
        campaign = get_object_or_404(named)
        with refusal_as_message(request):
            response = view(request, actor, campaign, **ids)
        return response or redirect("campaign", project_id, campaign_id)

    return found


@require_GET
def crowds(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    listed = [(each, campaigns.counts_of(each)) for each in campaigns.campaigns_of(actor)]
    return project_page(request, actor, "crowds/crowds.html", campaigns=listed)


@_get_or_post
def new_campaign(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id, at_least=Rank.MANAGER)
    form = CampaignForm(actor.project, request.POST or None)
    if form.is_valid():
        try:
            campaign = campaigns.create_campaign(actor, form.settings(), form.choice)
            return redirect("campaign", project_id, campaign.pk)
        except InputError as error:
            form.add_error(None, str(error))
    return project_page(request, actor, "crowds/new.html", form=form)


@_get_or_post
@_of_campaign
def campaign(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse | None:
    form = ChangeForm(campaign, request.POST or None)
    if form.is_valid():
        try:
            campaigns.change_campaign(actor, campaign, form.settings())
            if form.has_changed() or "action" not in request.POST:
                messages.success(request, "The settings are saved.")
            return _act(request, actor, campaign)
        except InputError as error:
            form.add_error(None, str(error))
    path = link_of(campaign)
    link = path and address_for_others(request, path)
    facts = {
        "form": form,
        "counts": campaigns.counts_of(campaign),
        "templates": templates_of(campaign),
        "link": link,
        "path": path,
        "is_local": link and is_local(link),
        "lacks_code": not campaign.code and campaign.workers.filter(platform=PROLIFIC).exists(),
    }
    return project_page(request, actor, "crowds/campaign.html", campaign=campaign, **facts)


@require_POST
@_of_campaign
def act(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse | None:
    return _act(request, actor, campaign)


def _act(
    request: HttpRequest, actor: Actor, campaign: Campaign, frame_id: int | None = None
) -> HttpResponse | None:
    """Do what the pressed button says. A page with a form has saved that form first."""
    action = request.POST.get("action")
    if action == "preview":
        query = {"frame": frame_id} if frame_id else None
        return redirect(reverse("crowd_preview", args=[actor.project.pk, campaign.pk], query=query))
    if action == "delete":
        campaigns.delete_campaign(actor, campaign)
        return redirect("crowds", actor.project.pk)
    if action == "replace":
        if request.POST.get("shown") == link_of(campaign):
            campaigns.replace_link(actor, campaign)
        messages.success(request, "The old link no longer works.")
    elif action in ("open", "close"):
        campaigns.set_open(actor, campaign, action == "open")
    return None


@_get_or_post
@_of_campaign
def template(
    request: HttpRequest, actor: Actor, campaign: Campaign, frame_id: int
) -> HttpResponse | None:
    asked = campaign.questions.filter(frame=frame_id)
    frame = get_object_or_404(actor.project.frames, pk__in=asked.values("frame"))
    rows = [
        asdict(each.plain()) | {"role": each.role_id} for each in asked.filter(role__removed=False)
    ]
    rows += [row | {"DELETE": True} for row in unasked_questions(campaign, frame)]
    forms = QuestionForms(request.POST or None, initial=rows)
    if forms.is_valid():
        with refusal_as_message(request):
            if forms.has_changed() or "action" not in request.POST:
                questions = [form.cleaned_data for form in forms.ordered_forms]
                campaigns.set_template(actor, campaign, frame, questions)
                messages.success(request, "The questions are saved.")
            if "action" in request.POST:
                return _act(request, actor, campaign, frame_id)
            return redirect("crowd_template", actor.project.pk, campaign.pk, frame_id)
    roles = frame.roles.in_bulk()
    named = [(roles.get(form.initial.get("role")), form) for form in forms]
    return project_page(
        request,
        actor,
        "crowds/template.html",
        campaign=campaign,
        frame=frame,
        forms=forms,
        rows=named,
    )


@require_GET
@_of_campaign
def preview(request: HttpRequest, _: Actor, campaign: Campaign) -> HttpResponse:
    number = request.GET.get("frame", "")
    frame_id = int(number[:18]) if number.isdecimal() else None
    return task_page(request, campaign, preview=preview_tasks(campaign, frame_id))


@_get_or_post
@_of_campaign
def workers(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    for name, is_excluded in (("exclude", True), ("admit", False)):
        if (number := request.POST.get(name, "")).isdecimal():
            worker = get_object_or_404(campaign.workers, pk=int(number[:18]))
            campaigns.set_excluded(actor, worker, is_excluded)
            return redirect(request.get_full_path())
    page = Paginator(reports.workers_of(campaign), WORKERS_A_PAGE).get_page(request.GET.get("page"))
    return project_page(request, actor, "crowds/workers.html", campaign=campaign, page=page)


@require_GET
@_of_campaign
def report(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    report = reports.report_of(campaign)
    return project_page(request, actor, "crowds/report.html", campaign=campaign, report=report)


@require_GET
@_of_campaign
def judgments_csv(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    return reports.judgments_csv(campaign)


@require_GET
@_of_campaign
def workers_csv(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    return reports.workers_csv(campaign)
