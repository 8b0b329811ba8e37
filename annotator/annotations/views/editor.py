"""Answer what the editor and its pages ask for in the background, and receive their saves."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.annotations.services import messages
from annotator.annotations.services.corrections import PARTS_OF_SPEECH, correct, preload_parser
from annotator.annotations.services.dispatcher import dispatch
from annotator.annotations.services.editor import annotation_data
from annotator.annotations.services.history import history_of
from annotator.annotations.views.hints import hints_in, targets_at
from annotator.labelers.services.suggestions import Suggestion, suggestion_for
from annotator.lexicon.services.frame_data import frames_data, outlines
from annotator.lib.json_requests import json_object, parsed
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import actor_of
from annotator.proposals.services.queues import proposal_data
from annotator.texts.models import Sentence, sentences_of
from annotator.texts.services.editions import sentence_as_seen
from annotator.texts.services.tokens import local_runs, sentence_data
from annotator.web.middleware import with_json_errors
from expansion.errors import InputError
from expansion.syntax import all_phrases, likely_roles

MAX_SENTENCES = 25
_SAVE_KINDS = (
    messages.RulingMessage,
    messages.BulkMessage,
    messages.UndoMessage,
    messages.CompletionMessage,
    messages.SaveMessage,
)


@dataclass(frozen=True)
class _WordQuery:
    sentence: int
    edition: int = 0
    frame: int = 0


@dataclass(frozen=True)
class _SuggestionsQuery:
    sentences: list[int]


@dataclass(frozen=True)
class _Correction:
    edition: int
    action: str
    word: int = 0
    at: int = 0
    lemma: str = ""
    pos: str = ""


def _query(request: HttpRequest, sentence_id: int) -> _WordQuery:
    given = {name: value for name, value in request.GET.items() if value}
    return parsed(_WordQuery, given | {"sentence": sentence_id})


def _word(request: HttpRequest, project_id: int, pk: int, node: int) -> tuple[Project, Sentence]:
    project, query = actor_of(request, project_id).project, _query(request, pk)
    try:
        sentence, _ = sentence_as_seen(project, pk, query.edition)
    except InputError:
        raise Http404 from None
    if node >= len(sentence.parse):
        raise Http404
    return project, sentence


def _suggestion_data(guess: Suggestion) -> dict[str, Any]:
    return {
        "sentence": guess.sentence.pk,
        "annotation": annotation_data(guess.sentence, guess.content, guess.unit),
        "confidence": guess.confidence,
        "receipt": guess.receipt,
    }


@require_GET
@with_json_errors
def word(request: HttpRequest, project_id: int, sentence_id: int, node: int) -> HttpResponse:
    """Give all that the editor needs to label this word without asking again."""
    project, sentence = _word(request, project_id, sentence_id, node)
    graph = sentence.graph
    target, units = targets_at(project, sentence, node)
    choices: list[dict[str, Any]] = [
        {"frame": unit.frame_id, "unit": unit.name, "target": local_runs(sentence, spans)}
        for unit, spans in units
    ]
    wanted = [*(choice["frame"] for choice in choices), _query(request, sentence_id).frame]
    return JsonResponse(
        {
            "target": local_runs(sentence, target.spans),
            "unit": target.unit,
            "choices": choices,
            "frames": frames_data(project, wanted),
            "phrases": local_runs(sentence, all_phrases(graph, target.node)),
            "likely": local_runs(sentence, likely_roles(graph, target.node)),
        }
    )


@require_GET
@with_json_errors
def suggestion(request: HttpRequest, project_id: int, sentence_id: int, node: int) -> HttpResponse:
    project, sentence = _word(request, project_id, sentence_id, node)
    found = suggestion_for(project, sentence, node)
    frames = frames_data(project, [found.content.frame_id] if found else [])
    return JsonResponse({"suggestion": found and _suggestion_data(found), "frames": frames})


@require_GET
@with_json_errors
def history(request: HttpRequest, project_id: int, sentence_id: int, node: int) -> HttpResponse:
    return JsonResponse(history_of(*_word(request, project_id, sentence_id, node), node))


@require_GET
@with_json_errors
def suggestions(request: HttpRequest, project_id: int) -> HttpResponse:
    """Give each open word of some sentences its waiting proposal, else the labeler's guess."""
    project = actor_of(request, project_id).project
    named = request.GET.get("sentences", "").split(",")[:MAX_SENTENCES]
    ids = parsed(_SuggestionsQuery, {"sentences": named}).sentences
    sentences = list(sentences_of(project).filter(pk__in=ids).order_by("pk"))
    proposals, guesses = hints_in(project, sentences)
    found: list[dict[str, Any]] = [
        proposal_data(each) | {"sentence": each.sentence_id} for each in proposals
    ]
    found += map(_suggestion_data, guesses)
    return JsonResponse(
        {
            "suggestions": found,
            "editions": {sentence.pk: sentence.edition for sentence in sentences},
            "frames": outlines(project, (each["annotation"]["frame"] for each in found)),
        }
    )


@require_http_methods(["GET", "POST"])
@with_json_errors
def tokens(request: HttpRequest, project_id: int, sentence_id: int) -> HttpResponse:
    """Give a sentence's tokens, after a correction if one is sent."""
    actor = actor_of(request, project_id)
    sentences = sentences_of(actor.project)
    sentence = get_object_or_404(sentences, pk=sentence_id)
    if request.method == "POST":
        actor.require(Rank.ANNOTATOR)
        wanted = vars(parsed(_Correction, json_object(request.body)))
        sentence = sentences.get(pk=correct(actor, sentence, wanted)[0])
    elif not sentence.parse_supplied:
        preload_parser(actor.project.language)
    tags = [[token.lemma, token.pos] for token in sentence.parse]
    facts = {"tags": tags, "partsOfSpeech": PARTS_OF_SPEECH, "hasTree": sentence.tree is not None}
    return JsonResponse(sentence_data(sentence) | facts)


@require_POST
@with_json_errors
def decide(request: HttpRequest, project_id: int) -> HttpResponse:
    """Receive a save from the editor or from a card."""
    return dispatch(request, project_id, *_SAVE_KINDS)
