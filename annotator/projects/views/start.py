from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.projects.models import Project
from annotator.projects.services.access import user_of
from annotator.projects.services.projects import create_project
from annotator.projects.views.forms import ProjectForm
from annotator.transfer.services.demo import create_demo
from annotator.transfer.services.lexicons import request_lexicon


@require_GET
def start(request: HttpRequest) -> HttpResponse:
    projects = Project.objects.filter(memberships__user=user_of(request)).order_by("-pk")
    return render(request, "projects/start.html", {"projects": projects})


@require_http_methods(["GET", "POST"])
def new_project(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None, request.FILES or None)
    if not form.is_valid():
        return render(request, "projects/new_project.html", {"form": form})
    with transaction.atomic():
        name, language = form.cleaned_data["name"], form.cleaned_data["language"]
        actor = create_project(user_of(request), name, language)
        request_lexicon(actor, form.cleaned_data)
    return redirect("overview", actor.project.pk)


@require_POST
def new_demo(request: HttpRequest) -> HttpResponse:
    return redirect("review", create_demo(user_of(request)).pk)
