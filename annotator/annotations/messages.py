"""The shapes of what a browser's outbox sends about annotations."""

from typing import Any, get_args

from rest_framework import serializers as s

from annotator.annotations.models import Origin, Reason, Status
from annotator.json_requests import ABSENT, Shape, any_text, number
from expansion.sentences import NullType


def spans(**options: Any) -> s.ListField:
    """In code points of the document."""
    return s.ListField(child=s.ListField(child=number(), min_length=2, max_length=2), **options)


def _runs() -> s.ListField:
    """See `Run` in texts/tokens.py."""
    return s.ListField(child=s.ListField(child=number(), min_length=2, max_length=4))


class EditedRole(Shape):
    id, runs = number(), _runs()
    null = s.ChoiceField(get_args(NullType), allow_blank=True)
    link, unrecoverable = spans(required=False), s.BooleanField(required=False)


class EditedAnnotation(Shape):
    target, frame, unit = _runs(), number(allow_null=True), any_text(default="")
    roles = EditedRole(many=True, default=list)
    supports = s.DictField(child=_runs(), required=False)
    flags, note = s.ListField(child=any_text(), required=False), any_text(required=False)


class Sent(Shape):
    token, base = s.UUIDField(), s.UUIDField(**ABSENT)
    assignment = number(**ABSENT)  # whose page it was sent from
    seconds = s.FloatField(default=-1)


class UndoMessage(Sent):
    undo = s.UUIDField()


class CompletionMessage(Sent):
    sentence, edition, complete = number(), number(default=0), s.BooleanField()


class DecisionMessage(Sent):
    sentence, edition = number(), number(default=0)
    as_of = s.DateTimeField(**ABSENT)  # see `Project.lexicon_as_of`
    status, annotation = s.ChoiceField(Status.values), EditedAnnotation()
    reason = s.ChoiceField(Reason.values, allow_blank=True, **ABSENT)
    further = s.BooleanField(default=False)
    # What it came from. The origin and the model stand in for a proposal that is long gone.
    proposal, origin = number(**ABSENT), s.ChoiceField(Origin.values, **ABSENT)
    model, receipt, restores = any_text(**ABSENT), any_text(**ABSENT), s.UUIDField(**ABSENT)


class BulkMessage(Sent):
    decisions = s.ListField(child=DecisionMessage())


class RulingMessage(Sent):
    dispute, annotations = number(), EditedAnnotation(many=True)
    as_of = s.DateTimeField(**ABSENT)


def shape_of(message: dict[str, Any]) -> type[Shape]:
    kinds = {
        "dispute": RulingMessage,
        "decisions": BulkMessage,
        "undo": UndoMessage,
        "complete": CompletionMessage,
    }
    return next((shape for key, shape in kinds.items() if key in message), DecisionMessage)
