"""The queue's page, and what the linking view asks for and sends in the background."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET, require_POST
from rest_framework import serializers as s

from annotator.annotations.chains import detach_mention, join_mentions, undo_chaining
from annotator.annotations.content import content_of
from annotator.annotations.editing import document_spans, edited_content
from annotator.annotations.forwarding import check_entries
from annotator.annotations.messages import EditedAnnotation, Sent, spans
from annotator.annotations.models import Revision
from annotator.errors import Outdated
from annotator.jobs.pages import project_page
from annotator.json_requests import Shape, any_text, json_object, number, validated
from annotator.linking.links import set_link
from annotator.linking.presenting import cards_data, context_data
from annotator.linking.questions import question_about
from annotator.linking.queue import in_order
from annotator.linking.ranking import MOST_AROUND, USUALLY_BEFORE, answers_to
from annotator.middleware import answering_in_json
from annotator.projects.access import Actor, actor_of
from annotator.review.deciding import revision_called
from annotator.review.receiving import receive
from annotator.review.views import MAX_HELD_CARDS
from annotator.texts.editions import sentence_as_seen, sentence_at
from annotator.texts.models import Sentence
from expansion.errors import InputError

CARDS_AT_ONCE = 3  # each is ranked while the request waits


class _ContextQuery(Shape):
    role, reaching = number(), number(required=False)
    before, after = s.IntegerField(required=False), s.IntegerField(required=False)


class _SavedQuery(_ContextQuery):
    base = s.UUIDField()


class _EditedQuery(_ContextQuery):
    sentence, edition, annotation = number(), number(), any_text()


class _LinkMessage(Sent):
    base, role, link, unrecoverable = s.UUIDField(), number(), spans(), s.BooleanField()


class _ChainMessage(Sent):
    document, undo = number(), s.UUIDField(required=False)
    join, detach = s.ListField(child=spans(), required=False), spans(default=list)


@require_GET
def queue(request: HttpRequest, project_id: int) -> HttpResponse:
    return project_page(request, actor_of(request, project_id), "linking/queue.html")


@require_GET
def cards(request: HttpRequest, project_id: int) -> HttpResponse:
    """`without` holds the places of the cards that the browser has, decided or not."""
    project = actor_of(request, project_id).project
    without = set(request.GET.get("without", "").split(",")[:MAX_HELD_CARDS]) - {""}
    count = 1 if request.GET.get("count") == "1" else CARDS_AT_ONCE
    waiting = in_order(project)
    first = waiting.values_list("pk", "instance", "role")[: count + len(without)]
    ids = [pk for pk, instance_id, role_id in first if f"{instance_id}-{role_id}" not in without]
    held, data = len(first) - len(ids), cards_data(project, ids[:count])
    return JsonResponse(data | {"more": max(waiting.count() - held - len(ids[:count]), 0)})


@require_GET
@answering_in_json
def context(request: HttpRequest, project_id: int) -> HttpResponse:
    """For a role of the revision `base`, or of an `annotation` as the editor has it.

    The sentences are widened to take in the offset `reaching`, where its present link lies.
    """
    actor = actor_of(request, project_id)
    query = validated(_SavedQuery if "base" in request.GET else _EditedQuery, request.GET.dict())
    if "base" in query:
        revision = revision_called(actor, query["base"])
        document_id, content = revision.instance.document_id, content_of(revision)
        unit = revision.unit.name if revision.unit else ""
    else:
        seen, _ = sentence_as_seen(actor.project, query["sentence"], query["edition"])
        given = validated(EditedAnnotation, json_object(query["annotation"]))
        document_id, unit = seen.document_id, given["unit"]
        content = edited_content(actor, seen, given, None)
        check_entries(actor.project, content)
    sentence = sentence_at(_shown_document(actor, document_id), content.target[0][0])
    away = _sentences_up_to(sentence, query.get("reaching", sentence.start))
    before, after = (
        min(max(query.get(name, usual), 0), MOST_AROUND)
        for name, usual in (("before", max(USUALLY_BEFORE, -away)), ("after", away))
    )
    question = question_about(actor, sentence, content, unit, query["role"])
    [answer] = answers_to(actor.project, [question], before, after)
    return JsonResponse(context_data(question, answer, before, after))


@require_POST
@answering_in_json
def decide(request: HttpRequest, project_id: int) -> HttpResponse:
    return receive(request, project_id, _shape_of, _carry_out)


def _shape_of(message: Mapping[str, Any]) -> type[Shape]:
    return _LinkMessage if "role" in message else _ChainMessage


def _carry_out(actor: Actor, message: Mapping[str, Any]) -> str:
    """A link from the queue, or a change to a chain."""
    (_link if "role" in message else _chain)(actor, message["token"], message)
    return ""


def _link(actor: Actor, token: UUID, message: Mapping[str, Any]) -> None:
    if not Revision.objects.filter(token=token).exists():  # or it was sent twice
        set_link(
            actor,
            revision_called(actor, message["base"]),
            message["role"],
            document_spans(message["link"]),
            is_unrecoverable=message["unrecoverable"],
            token=token,
            seconds=message["seconds"],
        )


def _chain(actor: Actor, token: UUID, message: Mapping[str, Any]) -> None:
    if message.get("assignment"):
        raise InputError("Everybody sees a chain at once, so handed-out work changes none.")
    document_id = _shown_document(actor, message["document"])
    if "undo" in message:
        undo_chaining(actor, document_id, message["undo"], token)
    elif "join" in message:
        join_mentions(actor, document_id, [*map(document_spans, message["join"])], token)
    else:
        detach_mention(actor, document_id, document_spans(message["detach"]), token)


def _sentences_up_to(sentence: Sentence, offset: int) -> int:
    """How far away a place of its document is; negative if it is earlier."""
    rows = Sentence.objects.filter(document=sentence.document_id)
    if offset < sentence.start:
        return -rows.filter(start__gt=offset, start__lte=sentence.start).count()
    return rows.filter(start__gt=sentence.start, start__lte=offset).count()


def _shown_document(actor: Actor, document_id: int) -> int:
    if not actor.project.documents.filter(pk=document_id, ready=True).exists():
        raise Outdated("That document is not in this project, or no longer.")
    return document_id
