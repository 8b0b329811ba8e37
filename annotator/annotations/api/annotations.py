from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from uuid import uuid4

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.contents import read_draft
from annotator.annotations.api.editions import named_sentence, sentence_as_read
from annotator.annotations.api.record_shapes import (
    ABSENT,
    AnnotationSerializer,
    GivenAnnotationSerializer,
)
from annotator.annotations.api.records import current_records, revision_record, revision_records
from annotator.annotations.api.search import SearchFilter, search_of
from annotator.annotations.models import Instance, Revision, Status
from annotator.annotations.services.content import Draft, content_of
from annotator.annotations.services.decisions import Conflict
from annotator.annotations.services.saves import (
    LONGEST_DECISION,
    Decision,
    Source,
    decide,
    revision_called,
    source_of,
    undo_revision,
)
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Paged, identifier, page_of, text
from annotator.projects.models import Rank
from annotator.proposals.services.decisions import suggestion_source
from annotator.texts.models import Sentence, sentences_of
from expansion.errors import InputError
from expansion.sentences import shifted

_SAVED = [Status.APPROVED.value, Status.NO_TARGET.value]


class AnnotationFilter(SearchFilter, Paged):
    document, sentence = identifier(required=False), identifier(required=False)


class Named(Input):
    token = s.UUIDField(
        default=uuid4, help_text="Make one up: sent again with it, the change is stored once."
    )


class Timed(Input):
    seconds = s.FloatField(
        min_value=0, max_value=LONGEST_DECISION, required=False, help_text="How long it took."
    )


class BasedSerializer(Named):
    base = s.UUIDField(help_text="The `revision` that you read. If there is a later one: 409.")


class NewAnnotationSerializer(GivenAnnotationSerializer, Named, Timed):
    sentence = identifier()
    status = s.ChoiceField(_SAVED, default=_SAVED[0])
    further = s.BooleanField(default=False, help_text="A further frame for a target that has one.")
    receipt = text(20_000, help_text="Of the suggestion that it came from.", **ABSENT)


class ChangedAnnotationSerializer(GivenAnnotationSerializer, BasedSerializer, Timed):
    status = s.ChoiceField(_SAVED, default=_SAVED[0])


class EarlierSerializer(BasedSerializer):
    revision = s.UUIDField(help_text="From the annotation’s history.")


class UndoSerializer(BasedSerializer):
    revision = s.UUIDField(required=False, help_text="To go back further than before `base`.")


def instance_of(call: Call, annotation_id: int) -> Instance:
    instances = Instance.objects.filter(project=call.project, document__ready=True)
    return get_object_or_404(instances.select_related("sentence"), pk=annotation_id)


def once(call: Call, change: Callable[[], Revision], instance: Instance | None = None) -> object:
    """Make a change, or answer a known token with the revision that it made."""
    call.actor.require(Rank.ANNOTATOR)
    token = call.body["token"]
    if token == call.body.get("base"):
        raise InputError("A change needs a token of its own, not that of its base.")
    stored = Revision.objects.filter(token=token).select_related("instance").first()
    if stored and (
        stored.instance.project_id != call.project.pk or instance not in (None, stored.instance)
    ):
        raise InputError("That token has been used for something else.")
    return revision_record(stored or change())


def decision_on(
    sentence: Sentence, given: Mapping[str, Any], draft: Draft, source: Source, **more: Any
) -> Decision:
    reason, seconds = given.get("reason") or "", given.get("seconds", -1)
    token, status = given["token"], Status(given["status"])
    return Decision(token, status, sentence, draft, source, reason=reason, seconds=seconds, **more)


def resave(call: Call, instance: Instance, status: str, *, restoring: bool = False) -> object:
    """Save an annotation as it is at `base`, or as it was at `revision`, with that status."""

    def change() -> Revision:
        base = revision_of(call, instance, "base")
        old = revision_of(call, instance, "revision") if restoring else base
        given, unit = call.body | {"status": status}, old.unit.name if old.unit else ""
        draft = Draft(replace(content_of(old), unit_id=None, reasons=[]), unit)
        source = source_of(base, restored=old if restoring else None)
        return decide(call.actor, decision_on(instance.sentence, given, draft, source, base=base))

    return once(call, change, instance)


def revision_of(call: Call, instance: Instance, key: str) -> Revision:
    revision = revision_called(call.actor, call.body[key])
    if revision.instance_id != instance.pk:
        raise InputError(f"The {key} belongs to another annotation.")
    return revision


def _save(call: Call, sentence: Sentence, source: Source, **more: Any) -> Revision:
    draft = read_draft(call.project, sentence, call.body)
    return decide(call.actor, decision_on(sentence, call.body, draft, source, **more))


@operation(page_of(AnnotationSerializer), query=AnnotationFilter)
def list_annotations(call: Call) -> object:
    """Annotations, the oldest first

    Letter case never matters, and all filters must hold together.
    """
    found = search_of(call).instances()
    if lookups := call.lookups(document="document", sentence="pk"):
        found = found.having(
            "sentence", Sentence.objects.filter(**lookups).values_list("pk", flat=True)
        )
    return call.page(found.ids(), current_records)


@operation(AnnotationSerializer)
def get_annotation(call: Call, annotation_id: int) -> object:
    """An annotation as it is now"""
    return current_records([instance_of(call, annotation_id).pk])[0]


@operation(AnnotationSerializer, body=NewAnnotationSerializer, status=201)
def add_annotation(call: Call) -> object:
    """Annotate a word, or say that it is no target

    It is stored as your decision; a program’s output belongs among the proposals. If the word has
    an annotation already: 409.
    """

    def change() -> Revision:
        body, number = call.body, call.body["sentence"]
        found = sentences_of(call.project).filter(pk=number).first()
        sentence = named_sentence(call.project, found, body, number=number)
        source = suggestion_source(sentence, body["receipt"]) if body.get("receipt") else Source()
        return _save(call, sentence, source, is_further_frame=body["further"])

    return once(call, change)


@operation(AnnotationSerializer, body=ChangedAnnotationSerializer)
def change_annotation(call: Call, annotation_id: int) -> object:
    """Save an annotation anew, whole

    What you leave out is gone from this revision on.
    """
    instance = instance_of(call, annotation_id)

    def change() -> Revision:
        base, present = revision_of(call, instance, "base"), instance.sentence
        if base.pk != instance.current_id:
            raise Conflict(instance)
        target = shifted(base.target, 0)
        seen = sentence_as_read(call.project, present, call.body, target, base.created)
        return _save(call, seen, source_of(base), base=base, is_present=seen is present)

    return once(call, change, instance)


@operation(AnnotationSerializer, body=BasedSerializer)
def withdraw_annotation(call: Call, annotation_id: int) -> object:
    """Take an annotation out of the corpus, as if nobody had looked at its word"""
    return resave(call, instance_of(call, annotation_id), Status.WITHDRAWN)


@operation(AnnotationSerializer, body=EarlierSerializer)
def restore_annotation(call: Call, annotation_id: int) -> object:
    """Approve an earlier revision again, with its provenance"""
    return resave(call, instance_of(call, annotation_id), Status.APPROVED, restoring=True)


@operation(AnnotationSerializer, body=UndoSerializer)
def undo_decision(call: Call, annotation_id: int) -> object:
    """Undo a decision, by appending what held before it"""
    instance = instance_of(call, annotation_id)

    def change() -> Revision:
        base = revision_of(call, instance, "base")
        undone = revision_of(call, instance, "revision") if "revision" in call.body else base
        return undo_revision(call.actor, undone, token=call.body["token"], base=base)

    return once(call, change, instance)


@operation(page_of(AnnotationSerializer), query=Paged)
def list_revisions(call: Call, annotation_id: int) -> object:
    """Every revision of an annotation, the newest first"""
    revisions = instance_of(call, annotation_id).revisions.order_by("-pk")
    ids = revisions.values_list("pk", flat=True)
    return call.page(ids, lambda shown: revision_records(revisions.filter(pk__in=shown)))
