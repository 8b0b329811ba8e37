"""Serve the pages on which people label."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet, Value
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET

from annotator.annotations.services.concordance import concordance_page
from annotator.annotations.services.corpus import sentences_in_order
from annotator.annotations.services.occurrences import Occurrences, sentences_with
from annotator.annotations.views.passages import concordance_data, passages
from annotator.lexicon.services.loader import unit_of
from annotator.lib.json_requests import typed_id
from annotator.projects.models import Project
from annotator.projects.services.access import actor_of
from annotator.texts.models import Sentence, in_ready_documents, sentences_of, unparsed
from annotator.texts.services.editions import TextOrder, present_id
from annotator.texts.services.segments import MAX_PHRASE
from annotator.web.pages import project_page

PAGE_SIZE = 25


@require_GET
def label(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    page = Paginator(_chosen(project, request.GET), PAGE_SIZE).get_page(request.GET.get("page"))
    return project_page(
        request,
        actor,
        "annotations/label.html",
        page=page,
        data=passages(project, list(sentences_in_order(list(page)))),
        unparsed=unparsed(project).count(),
        gone=_gone(project, request.GET.get("sentence", "")),
        is_filtered=any(request.GET.get(name) for name in ("q", "sentence", "test")),
    )


def _gone(project: Project, number: str) -> int | None:
    if (pk := typed_id(number)) is None:
        return None
    return None if sentences_of(project).filter(pk=present_id(project, pk)).exists() else pk


def _chosen(project: Project, query: QueryDict) -> QuerySet[Sentence, int] | list[int]:
    # As a Value it is compared with “=”, without which SQLite leaves the index aside.
    sentences = in_ready_documents(project, Sentence.objects.filter(is_parsed=Value(True)))
    if (pk := typed_id(query.get("sentence", ""))) is not None:
        sentences = sentences.filter(pk=present_id(project, pk))
    elif query.get("test"):
        test_set = sentences_of(project).filter(is_test=True)
        return TextOrder(project).sorted(test_set.values_list("pk", flat=True))
    elif words := query.get("q", "").strip()[:MAX_PHRASE]:
        return sentences_with(project, words)
    return sentences.order_by("document_id", "start").values_list("pk", flat=True)


@require_GET
def document(request: HttpRequest, project_id: int, document_id: int) -> HttpResponse:
    """Without a page, it opens where the work stopped."""
    actor = actor_of(request, project_id)
    project = actor.project
    shown = get_object_or_404(project.documents, pk=document_id, ready=True)
    in_order = shown.sentences.order_by("start")
    starts = in_order.values_list("start", flat=True)
    if (pk := typed_id(request.GET.get("sentence", ""))) is not None:
        start = starts.filter(pk=present_id(project, pk)).first()
    else:
        start = starts.filter(complete=Value(False)).first()
    position = in_order.filter(start__lt=start or 0).count()
    paginator = Paginator(in_order.values_list("pk", flat=True), PAGE_SIZE)
    page = paginator.get_page(request.GET.get("page") or position // PAGE_SIZE + 1)
    sentences = list(sentences_in_order(list(page)))
    data: dict[str, Any] = passages(project, sentences) | {
        "first": page.start_index(),
        "begin": next((row.pk for row in sentences if row.start == start), None),
        "done": in_order.filter(complete=Value(True)).count(),
        "total": paginator.count,
    }
    return project_page(
        request,
        actor,
        "annotations/document.html",
        document=shown,
        page=page,
        data=data,
        unparsed=sum(not row.is_parsed for row in sentences),
    )


@require_GET
def unit(request: HttpRequest, project_id: int, unit_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    shown = unit_of(project, unit_id)
    occurrences = Occurrences(project, shown, only_open="open" in request.GET)
    stretch = concordance_page(
        project, occurrences.ids, request.GET.get("from", ""), occurrences.in_sentences
    )
    data = concordance_data(project, stretch.hits)
    return project_page(
        request,
        actor,
        "annotations/unit.html",
        unit=shown,
        occurrences=occurrences,
        stretch=stretch,
        data=data | {"unit": {"name": shown.name, "frame": shown.frame_id}},
    )
