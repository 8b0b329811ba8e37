from typing import Any

from django.core.paginator import Paginator
from django.db.models import Prefetch, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET

from annotator.annotations.editing import revision_data
from annotator.annotations.models import Instance, Status
from annotator.jobs.pages import project_page
from annotator.lexicon.loading import spellings_of, unit_names
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.presenting import frames_data
from annotator.projects.access import actor_of
from annotator.texts.models import Sentence, sentences_of
from annotator.texts.parsing import unparsed
from annotator.texts.tokens import local_runs, sentence_data
from expansion.syntax.phrases import all_phrases
from expansion.syntax.units import UnitIndex, default_target, unit_key

PAGE_SIZE = 25
_SHOWN = (Status.APPROVED, Status.UNFINISHED, Status.NO_TARGET)


@require_GET
def label(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    instances = Instance.objects.filter(current__status__in=_SHOWN).order_by("start", "pk")
    instances = instances.select_related("current__unit").prefetch_related("current__fillings")
    found = _filtered(sentences_of(project).filter(is_parsed=True), request.GET).order_by("pk")
    page = Paginator(found.values_list("pk", flat=True), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    sentences = list(
        Sentence.objects.filter(pk__in=list(page))
        .order_by("pk")
        .select_related("document")
        .prefetch_related(Prefetch("instance_set", instances))
    )
    keys = {key for sentence in sentences for key in sentence.search_keys.split()}
    index = UnitIndex(unit_names(project, keys), project.language)
    rows = [_row(sentence, index) for sentence in sentences]
    frames = frames_data(shown["frame"] for row in rows for shown in row["annotations"])
    return project_page(
        request,
        actor,
        "annotations/label.html",
        page=page,
        data={"sentences": rows, "frames": frames},
        unparsed=unparsed(project).count(),
        is_filtered=any(request.GET.get(name) for name in ("q", "document", "sentence", "test")),
    )


@require_GET
def word(request: HttpRequest, project_id: int, sentence_id: int, node: int) -> HttpResponse:
    """All that the editor needs to label this word without asking again."""
    project = actor_of(request, project_id).project
    sentence = get_object_or_404(sentences_of(project), pk=sentence_id)
    graph = sentence.graph
    if node >= len(graph):
        raise Http404
    index = UnitIndex(unit_names(project, set(sentence.search_keys.split())), project.language)
    readings = index.readings(graph, node)
    target = readings[0] if readings else default_target(graph, node, project.language)
    units = LexicalUnit.objects.filter(frame__project=project).order_by("frame__name")
    choices = [
        {"frame": unit.frame_id, "unit": unit.name, "target": local_runs(sentence, reading.spans)}
        for reading in readings
        for unit in spellings_of(reading.unit, units)
    ]
    return JsonResponse(
        {
            "target": local_runs(sentence, target.spans),
            "unit": target.unit,
            "choices": choices,
            "frames": frames_data(choice["frame"] for choice in choices),  # type: ignore[misc]
            "phrases": local_runs(sentence, all_phrases(graph, target.node)),
        }
    )


def _filtered(sentences: QuerySet[Sentence], query: QueryDict) -> QuerySet[Sentence]:
    for parameter, column in (("document", "document"), ("sentence", "pk")):
        if (number := query.get(parameter, "")).isdecimal():
            sentences = sentences.filter(**{column: int(number[:18])})
    if query.get("test"):
        sentences = sentences.filter(is_test=True)
    if words := query.get("q", "").strip()[:200]:
        # A word finds all its forms, a unit's name its words, and anything else itself.
        by_words = Q(*(Q(search_keys__contains=f" {word} ") for word in unit_key(words).words))
        sentences = sentences.filter(
            by_words if words.isalnum() else by_words | Q(text__icontains=words)
        )
    return sentences


def _row(sentence: Sentence, index: UnitIndex) -> dict[str, Any]:
    known = [target.spans for target in index.find(sentence.graph)]
    return sentence_data(sentence) | {
        "document": sentence.document.name,
        "complete": sentence.complete,
        "isTest": sentence.is_test,
        "known": [run for spans in known for run in local_runs(sentence, spans)],
        "annotations": [
            revision_data(sentence, instance.current)
            for instance in sentence.instance_set.all()
            if instance.current
        ],
    }
