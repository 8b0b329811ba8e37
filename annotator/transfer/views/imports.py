from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from annotator.annotations.services.parses import request_parsing
from annotator.corpora.models import corpora_of
from annotator.jobs.models import UNFINISHED
from annotator.projects.models import Rank
from annotator.projects.services.access import actor_of
from annotator.texts.models import Sentence
from annotator.transfer.models import Stage
from annotator.transfer.services import importer
from annotator.transfer.services.lexicons import request_lexicon
from annotator.transfer.views.forms import LexiconForm, PasteForm
from annotator.web.pages import project_page, refusal_as_message
from expansion.formats import FORMATS

get_or_post = require_http_methods(["GET", "POST"])
_PREVIEWS = 10  # shown at a time


@get_or_post
def texts(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    form = PasteForm(request.POST if "text" in request.POST else None)
    if form.is_valid():
        name, text = form.cleaned_data["name"] or "Pasted text", form.cleaned_data["text"]
        importer.request_import(actor, name, [text.encode()], pasted=True, confirmed=True)
        return redirect("texts", project_id)
    if request.method == "POST" and not form.is_bound:
        for file in request.FILES.getlist("files"):
            with refusal_as_message(request):
                importer.request_import(actor, file.name or "upload", file.chunks())
        if not request.FILES:
            messages.error(request, "Choose a file first.")
        return redirect("texts", project_id)
    documents = actor.project.documents.filter(ready=True).order_by("-pk")
    corpora = list(corpora_of(actor.project))
    opened = next((each for each in corpora if str(each.pk) == request.GET.get("corpus")), None)
    if opened:
        documents = documents.filter(source=opened.source_id)
    else:
        documents = documents.exclude(source__in=[each.source_id for each in corpora])
    if name := request.GET.get("q", "").strip()[:200]:
        documents = documents.filter(name__icontains=name)
    page = Paginator(documents, 25).get_page(request.GET.get("page"))
    complete = Sentence.objects.filter(document__in=list(page), complete=True)
    done = dict(complete.values_list("document").annotate(Count("pk")))
    undecided = importer.undecided_imports(actor.project)
    return project_page(
        request,
        actor,
        "transfer/texts.html",
        corpora=corpora,
        opened=opened,
        format_titles=[format.title for format in FORMATS.values()],
        is_paused=any(not (each.is_complete or each.problem) for each in corpora)
        and not actor.project.jobs.filter(kind="corpus", state__in=UNFINISHED).exists(),
        form=form,
        page=page,
        documents=[(document, done.get(document.pk, 0)) for document in page],
        events=actor.project.events.filter(kind="import").defer("journal").order_by("-pk")[:5],
        imports=undecided[:_PREVIEWS],
        undecided=undecided.count(),
        previewed=undecided.filter(is_confirmed=False, problem="", preview__isnull=False).count(),
    )


@require_POST
def decide(request: HttpRequest, project_id: int, import_id: int | None = None) -> HttpResponse:
    """Act on one preview or, without an id, on all of them."""
    actor, form = actor_of(request, project_id), request.POST
    actor.require(Rank.MANAGER)
    if import_id:
        chosen = [get_object_or_404(actor.project.imports, pk=import_id)]
    else:
        unwanted = Stage.IMPORTING, *([] if "discard" in form else [Stage.FAILED, Stage.READING])
        chosen = [c for c in importer.undecided_imports(actor.project) if c.state not in unwanted]
    with refusal_as_message(request):
        for pending in chosen:
            if "discard" in form:
                importer.discard_import(actor, pending)
            elif "corpus" in form:
                importer.keep_as_corpus(actor, pending, form.get("credit", ""))
            elif "reread" in form:
                options = {name: form[name] for name in ("text_column", "layout") if name in form}
                importer.change_options(actor, pending, options)
            else:
                credit = form.get("credit") or form.get(f"credit-{pending.pk}", "")
                importer.confirm_import(actor, pending, credit)
    return redirect("texts", project_id)


@require_POST
def parse(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id, at_least=Rank.ANNOTATOR)
    request_parsing(actor)
    return redirect("label", project_id)


@get_or_post
def add_frames(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    form = LexiconForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        request_lexicon(actor, form.cleaned_data, confirmed=False)
        is_upload = form.cleaned_data["lexicon"] == "upload"
        return redirect("texts" if is_upload else "lexicon", project_id)
    return project_page(request, actor, "transfer/add_frames.html", form=form)
