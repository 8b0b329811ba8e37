from uuid import uuid4

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.api.annotations import instance_of
from annotator.annotations.models import Instance
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, identifier, page_of, text
from annotator.comments.models import Act, Thread
from annotator.comments.services.threads import MAX_TEXT, add_comment, threads_of
from annotator.lexicon.api.frames import frame_of
from annotator.lexicon.models import Frame
from annotator.lexicon.services import guidelines


class CommentSerializer(Output):
    token = s.UUIDField()
    author, text = s.CharField(), s.CharField()
    created = s.DateTimeField()
    act = s.CharField(help_text="`resolve`, `reopen`, or empty.")


class ThreadSerializer(Output):
    id = s.IntegerField()
    annotation = s.IntegerField(source="instance_id")
    is_open = s.BooleanField()
    comments = CommentSerializer(many=True)


class ThreadFilter(Paged):
    annotation = identifier(required=False)
    is_open = s.BooleanField(required=False)


class FirstCommentSerializer(Input):
    text = text(MAX_TEXT)
    token = s.UUIDField(required=False, help_text="Sent again with it, a comment is stored once.")


class AnswerSerializer(FirstCommentSerializer):
    text = text(MAX_TEXT, default="")
    act = s.ChoiceField(Act.values, required=False, help_text="With it, no text is needed.")


class GuidelineSerializer(Output):
    version = s.IntegerField(source="pk", allow_null=True, help_text="Null until there is one.")
    frame = s.IntegerField(source="frame_id", allow_null=True, help_text="Null for the project’s.")
    text = s.CharField()
    author = s.CharField(source="event.user", allow_null=True)
    created = s.DateTimeField(source="event.created", allow_null=True)


class GuidelineChoice(Input):
    frame = identifier(required=False, help_text="Without it, the project’s own text.")


class GuidelineFilter(Paged, GuidelineChoice):
    pass


class NewGuidelineSerializer(GuidelineChoice):
    text = text(guidelines.MAX_TEXT)
    base = identifier(required=False, allow_null=True, help_text="The `version` that you read.")


@operation(page_of(ThreadSerializer), query=ThreadFilter)
def list_threads(call: Call) -> object:
    """Comment threads, the oldest first"""
    lookups = call.lookups(annotation="instance", is_open="is_open")
    return call.page(threads_of(call.project).filter(**lookups))


@operation(ThreadSerializer)
def get_thread(call: Call, thread_id: int) -> object:
    """A thread"""
    return get_object_or_404(threads_of(call.project), pk=thread_id)


@operation(ThreadSerializer, body=FirstCommentSerializer, status=201)
def start_thread(call: Call, annotation_id: int) -> object:
    """Start a thread on an annotation"""
    return _commented(call, instance_of(call, annotation_id))


@operation(ThreadSerializer, body=AnswerSerializer, status=201)
def answer_thread(call: Call, thread_id: int) -> object:
    """Answer, resolve or reopen a thread

    An answer to a resolved thread reopens it.
    """
    return _commented(call, get_object_or_404(threads_of(call.project), pk=thread_id))


def _commented(call: Call, place: Instance | Thread) -> Thread:
    token = call.body.pop("token", None) or uuid4()
    comment = add_comment(call.actor, place, token, **call.body)
    return threads_of(call.project).get(pk=comment.thread_id)


@operation(GuidelineSerializer, query=GuidelineChoice)
def get_guideline(call: Call) -> object:
    """The guidelines of the project or of a frame"""
    return _latest(call, _frame(call, call.query.get("frame")))


@operation(GuidelineSerializer, body=NewGuidelineSerializer)
def write_guideline(call: Call) -> object:
    """Replace the guidelines of the project or of a frame"""
    frame = _frame(call, call.body.get("frame"))
    guidelines.write_guideline(call.actor, frame, call.body["text"], call.body.get("base"))
    return _latest(call, frame)


@operation(page_of(GuidelineSerializer), query=GuidelineFilter)
def list_guideline_versions(call: Call) -> object:
    """Every version of those guidelines, the latest first"""
    return call.page(guidelines.versions_of(call.project, _frame(call, call.query.get("frame"))))


@operation(page_of(GuidelineSerializer), query=Paged)
def list_frame_guidelines(call: Call) -> object:
    """The guidelines of all frames that have some"""
    found = guidelines.frame_guidelines(call.project).select_related("event__user")
    return call.page(found.defer("event__journal").order_by("frame__name", "pk"))


def _frame(call: Call, frame_id: int | None) -> Frame | None:
    return frame_of(call, frame_id) if frame_id else None


def _latest(call: Call, frame: Frame | None) -> object:
    nothing = {"version": None, "text": "", "author": None, "created": None}
    latest = guidelines.versions_of(call.project, frame).first()
    return latest or nothing | {"frame": frame and frame.pk}
