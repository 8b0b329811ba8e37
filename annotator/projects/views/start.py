from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.projects.models import Project
from annotator.projects.services.access import user_of
from annotator.projects.services.projects import create_project
from annotator.transfer.services.demo import create_demo
from annotator.transfer.services.lexicons import request_lexicon
from annotator.transfer.views.forms import LexiconForm


class ProjectForm(LexiconForm):
    name = forms.CharField(max_length=100)
    language = forms.ChoiceField(choices=[("en", "English"), ("de", "German"), ("other", "Other")])
    language_code = forms.RegexField(
        r"^[A-Za-z]{2,3}$",
        required=False,
        error_messages={"invalid": "A language code has two or three letters, such as nl."},
    )

    def clean(self) -> None:
        super().clean()
        data: dict[str, Any] = self.cleaned_data
        if data.get("language") == "other" and "language_code" in data:
            data["language"] = data["language_code"].lower()
            if not data["language"]:
                self.add_error("language_code", "Give the language’s code, such as nl.")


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
