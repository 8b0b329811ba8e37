"""Declare the API's annotations and proposals, as they come in and as records.py gives them."""

from typing import Any, get_args

from rest_framework import serializers as s

from annotator.annotations.models import Origin, Reason, Status
from annotator.annotations.services.validation import MAX_NOTE
from annotator.api.shapes import MAX_ID, Input, Output, lines, pair, text
from expansion.formats import MAX_SENTENCE_LENGTH
from expansion.sentences import NullType

ABSENT: dict[str, Any] = {"required": False, "allow_null": True}
MAX_SPANS, MAX_ROLES, MAX_LABELS, MAX_NAME = 100, 100, 500, 500
_SPANS = "Pairs of start and end, in code points of the sentence, end exclusive."


def spans(**options: Any) -> s.ListField:
    return s.ListField(child=pair(s.IntegerField()), help_text=_SPANS, **options)


def _given_spans(**options: Any) -> s.ListField:
    offset = s.IntegerField(min_value=0, max_value=MAX_SENTENCE_LENGTH)
    return s.ListField(child=pair(offset), max_length=MAX_SPANS, help_text=_SPANS, **options)


def _given_flags() -> s.ListField:
    return s.ListField(child=text(MAX_NAME), max_length=50, **ABSENT)


def seen_edition() -> s.IntegerField:
    about = "Of the sentence, as you read it. If there is a later one: 409."
    return s.IntegerField(min_value=0, max_value=MAX_ID, help_text=about, **ABSENT)


class _Given(Input):
    ignores_unknown = True


class GivenMentionSerializer(_Given):
    sentence = text(MAX_NAME, help_text="The `key` of a sentence of the same document.")
    spans = _given_spans(min_length=1)


class GivenRoleSerializer(_Given):
    name = text(MAX_NAME)
    spans = _given_spans(**ABSENT)
    null = s.ChoiceField(get_args(NullType), help_text="For a role that is missing.", **ABSENT)
    antecedent = GivenMentionSerializer(**ABSENT)
    flags = _given_flags()


class GivenLabelSerializer(_Given):
    layer, name = text(MAX_NAME), text(MAX_NAME)
    spans = _given_spans(**ABSENT)
    rank = s.IntegerField(min_value=0, max_value=MAX_ID, **ABSENT)


class GivenAnnotationSerializer(_Given):
    """One item of `frames` in the interchange format. Unknown keys are ignored."""

    target, edition = _given_spans(min_length=1), seen_edition()
    frame = text(MAX_NAME, **ABSENT)
    lu = text(MAX_NAME, help_text="Approving adds a unit that the frame lacks.", **ABSENT)
    roles = GivenRoleSerializer(many=True, max_length=MAX_ROLES, **ABSENT)  # type: ignore[call-arg]
    flags = _given_flags()
    labels = GivenLabelSerializer(many=True, max_length=MAX_LABELS, **ABSENT)  # type: ignore[call-arg]
    note = text(10 * MAX_NOTE, help_text=f"A new one has up to {MAX_NOTE:,} characters.", **ABSENT)


class PlaceSerializer(Output):
    id = s.IntegerField()
    key = s.CharField(help_text="The sentence’s `id` in files.")
    document = s.CharField()
    document_id = s.IntegerField()
    text = s.CharField()
    edition = s.IntegerField(help_text="It rises with each correction.")


class MentionSerializer(Output):
    sentence = s.CharField(help_text="The `key` of a sentence of the same document.")
    spans = spans()


class FilledRoleSerializer(Output):
    name = s.CharField()
    spans = spans(required=False)
    null = s.ChoiceField(get_args(NullType), required=False)
    antecedent = MentionSerializer(required=False)
    flags = lines(required=False)


class LabelSerializer(Output):
    layer, name = s.CharField(), s.CharField()
    spans = spans(required=False)
    rank = s.IntegerField(required=False)


class MarkedSerializer(Output):
    sentence = PlaceSerializer()
    target = spans()
    lu, frame = s.CharField(allow_null=True), s.CharField(allow_null=True)
    roles = FilledRoleSerializer(many=True)
    flags = lines()
    labels = LabelSerializer(many=True)
    note = s.CharField()


class ProvenanceSerializer(Output):
    origin = s.ChoiceField(Origin.values)
    annotator = s.CharField()
    time = s.DateTimeField()
    seconds = s.FloatField(allow_null=True)
    corrected = s.BooleanField(help_text="It differs from what it came from.")
    seed = s.IntegerField(allow_null=True, help_text="The id of that annotation.")
    score = s.FloatField(allow_null=True, help_text="The alignment’s, or else the confidence.")
    labeler_version = s.IntegerField(allow_null=True)
    imported = s.DictField(help_text="What its file said of it, or an outside `model`’s name.")


class AnnotationSerializer(MarkedSerializer):
    id = s.IntegerField()
    revision = s.UUIDField(help_text="The token of this save, and the `base` of the next.")
    status = s.ChoiceField(Status.values)
    reason = s.ChoiceField(Reason.values, allow_null=True, help_text="Of a rejection.")
    event = s.IntegerField(allow_null=True, help_text="The event that made this revision.")
    provenance = ProvenanceSerializer()


class ProposalSerializer(MarkedSerializer):
    id = s.IntegerField()
    status = s.ChoiceField(["proposed"])
    confidence = s.FloatField(allow_null=True)
    origin = s.ChoiceField(Origin.values)
    model = s.CharField(allow_null=True, help_text="The outside model that posted it.")
    labeler_version = s.IntegerField(allow_null=True)
    seed = s.IntegerField(allow_null=True, help_text="The annotation that it was projected from.")
    score = s.FloatField(allow_null=True, help_text="Of its alignment with the seed.")
    why = s.CharField(help_text="Why the labeler asks, or tries again.")


class SuggestionSerializer(MarkedSerializer):
    confidence = s.FloatField(allow_null=True)
    receipt = s.CharField(help_text="Send it with the save, which then says where it came from.")
