from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.corpora.services.uploads import add_corpus, request_preparation
from annotator.projects.models import Rank
from annotator.projects.services.access import actor_of
from annotator.transfer.services.retraction import remove_corpus
from annotator.web.pages import refusal_as_message
from expansion.formats import LAYOUTS


class CorpusForm(forms.Form):
    text_column = forms.CharField(max_length=200, required=False)
    layout = forms.ChoiceField(choices=[(name, name) for name in LAYOUTS])
    credit = forms.CharField(required=False)


@require_POST
def add(request: HttpRequest, project_id: int) -> HttpResponse:
    actor, form = actor_of(request, project_id), CorpusForm(request.POST)
    actor.require(Rank.MANAGER)
    if not (files := request.FILES.getlist("corpora")):
        messages.error(request, "Choose a file first.")
    elif not form.is_valid():
        messages.error(request, f"Check the form’s {' and '.join(form.errors)}.")
    for file in files if form.is_valid() else ():
        with refusal_as_message(request):
            add_corpus(actor, file.name or "corpus", file.chunks(), **form.cleaned_data)
    return redirect("texts", project_id)


@require_POST
def resume(request: HttpRequest, project_id: int) -> HttpResponse:
    request_preparation(actor_of(request, project_id))
    return redirect("texts", project_id)


@require_POST
def remove(request: HttpRequest, project_id: int, corpus_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    corpus = get_object_or_404(actor.project.corpora, pk=corpus_id)
    messages.success(request, remove_corpus(actor, corpus))
    return redirect("texts", project_id)
