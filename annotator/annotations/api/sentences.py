from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Value
from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.annotations import Named
from annotator.annotations.api.editions import named_sentence
from annotator.annotations.api.record_shapes import (
    AnnotationSerializer,
    PlaceSerializer,
    seen_edition,
)
from annotator.annotations.api.records import revision_records, sentence_record
from annotator.annotations.models import SHOWN, Revision
from annotator.annotations.services.corpus import sentences_in_order
from annotator.annotations.services.corrections import PARTS_OF_SPEECH, correct
from annotator.annotations.services.decisions import mark_complete
from annotator.annotations.services.occurrences import sentences_with
from annotator.annotations.services.parses import ensure_parsed
from annotator.api.routes import Call, operation
from annotator.api.shapes import MAX_ID, Input, Output, Paged, identifier, page_of, text
from annotator.db.batches import many
from annotator.texts.models import Sentence, in_ready_documents, sentences_of
from annotator.texts.services.editions import TextOrder, present_id
from annotator.texts.services.segments import MAX_PHRASE
from expansion.formats import MAX_SENTENCE_LENGTH

_CORRECTIONS = ("tag", "split word", "join words", "split sentence", "join sentences")


class WordTokenSerializer(Output):
    start, end = s.IntegerField(), s.IntegerField()
    lemma, pos, dep, tag = s.CharField(), s.CharField(), s.CharField(), s.CharField()
    head = s.IntegerField(help_text="Counted from 0; a root points to itself.")


class SentenceSerializer(PlaceSerializer):
    complete = s.BooleanField(help_text="Somebody decided that no further word is a target.")
    is_test = s.BooleanField()
    tokens = WordTokenSerializer(many=True, help_text="Empty until it is parsed.")
    annotations = AnnotationSerializer(many=True, help_text="Approved, unfinished and no_target.")
    metadata = s.DictField()


class CorrectedSerializer(Output):
    sentences = SentenceSerializer(many=True, help_text="Those that take its place.")


class SentenceFilter(Paged):
    document = identifier(required=False)
    key = text(500, required=False, help_text="Its `id` in files.")
    q = text(MAX_PHRASE, default="", help_text="A word in any form, a unit’s name, or a phrase.")
    complete, is_test = s.BooleanField(required=False), s.BooleanField(required=False)
    is_parsed = s.BooleanField(required=False)


class CompletenessSerializer(Named):
    complete, edition = s.BooleanField(), seen_edition()


class CorrectionSerializer(Input):
    action = s.ChoiceField(_CORRECTIONS)
    edition = s.IntegerField(min_value=0, max_value=MAX_ID, help_text="As you read it, or 409.")
    word = s.IntegerField(
        min_value=0, max_value=MAX_SENTENCE_LENGTH, default=0, help_text="Its place in `tokens`."
    )
    at = s.IntegerField(
        min_value=0, max_value=MAX_SENTENCE_LENGTH, default=0, help_text="Code points before a cut."
    )
    lemma = text(100, required=False)
    pos = s.ChoiceField(PARTS_OF_SPEECH, required=False)


def sentence_of(call: Call, sentence_id: int) -> Sentence:
    """Return the sentence, and parse it if it has no tokens yet."""
    sentences = sentences_of(call.project).select_related("document")
    sentence = get_object_or_404(sentences, pk=sentence_id)
    ensure_parsed([sentence])
    return sentence


def _to_change(call: Call, sentence_id: int) -> Sentence:
    """Return the sentence to change. One that was joined to another is outdated, not unknown."""
    sentence = sentences_of(call.project).filter(pk=sentence_id).first()
    if sentence is None and present_id(call.project, sentence_id) == sentence_id:
        raise Http404
    return named_sentence(call.project, sentence, call.body, number=sentence_id)


def _records(ids: Sequence[int]) -> list[dict[str, Any]]:
    shown = Revision.objects.filter(current_of__sentence__in=ids, status__in=SHOWN)
    annotations = defaultdict(list)
    for record in revision_records(shown.order_by("current_of__start", "current_of")):
        annotations[record["sentence"]["id"]].append(record)
    return [
        sentence_record(row)
        | {name: getattr(row, name) for name in ("complete", "is_test", "metadata")}
        | {"tokens": [token._asdict() for token in row.parse], "annotations": annotations[row.pk]}
        for row in sentences_in_order(ids)
    ]


@operation(page_of(SentenceSerializer), query=SentenceFilter)
def list_sentences(call: Call) -> object:
    """Sentences with their tokens and annotations

    They come in the order of the text.
    """
    project, query = call.project, call.query
    # As a Value it is compared with “=”, without which SQLite leaves the index aside.
    states = {
        name: Value(query[name]) for name in query.keys() & {"complete", "is_test", "is_parsed"}
    }
    lookups = states | call.lookups(document="document", key="key")
    rows = Sentence.objects.filter(**lookups)
    if words := query["q"].strip():
        ids = sentences_with(project, words)
        if not lookups:
            return call.page(ids, _records)
        rows = rows.filter(pk__in=many(ids))
    elif "document" in query or "complete" in query:  # by the documents' index
        rows = rows.filter(document__in=project.documents.filter(ready=True))
    else:
        rows = in_ready_documents(project, rows)
    by_id = "document" not in query and not TextOrder(project).halves  # the same, and quicker
    in_order = rows.order_by("pk") if by_id else rows.order_by("document_id", "start")
    return call.page(in_order.values_list("pk", flat=True), _records)


@operation(SentenceSerializer)
def get_sentence(call: Call, sentence_id: int) -> object:
    """A sentence, which is parsed now if it has not been"""
    return _records([sentence_of(call, sentence_id).pk])[0]


@operation(SentenceSerializer, body=CompletenessSerializer)
def set_complete(call: Call, sentence_id: int) -> object:
    """Say that no further word of a sentence is a target, or take that back"""
    sentence = _to_change(call, sentence_id)
    mark_complete(call.actor, sentence, call.body["complete"], token=call.body["token"])
    return _records([sentence_id])[0]


@operation(CorrectedSerializer, body=CorrectionSerializer, locks=False)
def correct_sentence(call: Call, sentence_id: int) -> object:
    """Correct a sentence’s bounds, tokens, lemmas or tags

    `tag` gives the `word` a `lemma` or a `pos`. `split word` cuts it `at` a place, and `join words`
    joins it to the next. `split sentence` begins a new sentence at it, and `join sentences` joins
    the next sentence to this one. Annotations keep their characters.
    """
    sentence = _to_change(call, sentence_id)
    ensure_parsed([sentence])
    word = sentence.parse[call.body["word"] :][:1]
    kept = {"lemma": word[0].lemma, "pos": word[0].pos} if word else {}
    return {"sentences": _records(correct(call.actor, sentence, kept | call.body))}
