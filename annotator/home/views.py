from django.db import transaction
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.annotations.models import Status, corpus_revisions
from annotator.exchange.lexicons import request_lexicon
from annotator.home.demo import create_demo
from annotator.home.forms import ProjectForm
from annotator.jobs.pages import project_page
from annotator.learning.models import latest_version
from annotator.projects.access import actor_of, user_of
from annotator.projects.actions import create_project
from annotator.projects.models import Project
from annotator.review.queues import waiting


@require_GET
def start(request: HttpRequest) -> HttpResponse:
    projects = Project.objects.filter(memberships__user=user_of(request)).order_by("-pk")
    return render(request, "home/start.html", {"projects": projects})


@require_http_methods(["GET", "POST"])
def new_project(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None, request.FILES or None)
    if not form.is_valid():
        return render(request, "home/new_project.html", {"form": form})
    with transaction.atomic():
        name, language = form.cleaned_data["name"], form.cleaned_data["language"]
        actor = create_project(user_of(request), name, language)
        request_lexicon(actor, form)
    return redirect("overview", actor.project.pk)


@require_POST
def new_demo(request: HttpRequest) -> HttpResponse:
    return redirect("review", create_demo(user_of(request)).pk)


@require_GET
def overview(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    documents = project.documents.filter(ready=True)
    counts = {
        "frames": project.frames.count(),
        "sentences": documents.aggregate(total=Sum("sentence_count"))["total"] or 0,
        "approved": corpus_revisions(project, Status.APPROVED).count(),
        "review": waiting(project, "review").count(),
        "suggested": waiting(project, "suggested").count(),
    }
    if not counts["sentences"]:
        step = "texts"
    elif counts["review"]:
        step = "review"
    else:
        step = "expand" if counts["approved"] else "label"
    return project_page(
        request,
        actor,
        "home/overview.html",
        counts=counts,
        step=step,
        labeler=latest_version(project),
        events=project.events.order_by("-pk")[:12],
    )
