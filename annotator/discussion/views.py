"""The Comments page, and what the editor asks for and sends."""

from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Exists, Max, OuterRef, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET, require_POST
from rest_framework import serializers as s

from annotator.annotations.editing import line_data
from annotator.annotations.models import Instance, Revision
from annotator.discussion.models import Act, Comment, Thread
from annotator.discussion.threads import add_comment, threads_of
from annotator.jobs.pages import project_page
from annotator.json_requests import ABSENT, Shape, any_text, json_object, number, validated
from annotator.lexicon.presenting import outlines
from annotator.middleware import answering_in_json
from annotator.projects.access import actor_of
from annotator.projects.models import Project, Rank
from expansion.errors import InputError

THREADS_SHOWN = 20


class _ThreadsQuery(Shape):
    on = s.UUIDField()


class _CommentMessage(Shape):
    token, thread, on = s.UUIDField(), number(**ABSENT), s.UUIDField(**ABSENT)
    text, act = any_text(), s.ChoiceField(Act.values, allow_blank=True, **ABSENT)


@require_GET
def comments(request: HttpRequest, project_id: int) -> HttpResponse:
    actor, shown = actor_of(request, project_id), request.GET.get("show")
    threads = threads_of(actor.project).filter(is_open=shown != "resolved")
    if shown == "mine":
        spoke = Comment.objects.filter(thread=OuterRef("pk"), author=actor.user)
        threads = threads.filter(Q(Exists(spoke)) | Q(instance__author=actor.user))
    latest_first = threads.annotate(latest=Max("comments")).order_by("-latest")
    page = Paginator(latest_first, THREADS_SHOWN).get_page(request.GET.get("page"))
    revisions = Revision.objects.filter(current_of__in=[thread.instance_id for thread in page])
    loaded = revisions.select_related(
        "author", "frame", "unit", "instance__sentence", "instance__document"
    )
    current = {revision.instance_id: revision for revision in loaded.prefetch_related("fillings")}
    rows = [(thread, current[thread.instance_id]) for thread in page]
    return project_page(
        request,
        actor,
        "discussion/comments.html",
        page=page,
        rows=rows,
        shown=shown,
        data={
            "frames": outlines(actor.project, (revision.frame_id for _, revision in rows)),
            "lines": [line_data(revision) for _, revision in rows],
        },
    )


def _instance(project: Project, revision_token: UUID) -> Instance | None:
    """The editor knows an annotation by a revision, which unsettled handed-out work lacks."""
    revision = Revision.objects.filter(token=revision_token).select_related("instance")
    found = revision.filter(instance__project=project, instance__document__ready=True).first()
    return found.instance if found else None


@require_GET
@answering_in_json
def threads(request: HttpRequest, project_id: int) -> HttpResponse:
    project = actor_of(request, project_id).project
    if (instance := _instance(project, validated(_ThreadsQuery, request.GET.dict())["on"])) is None:
        return JsonResponse({"threads": None})
    found = threads_of(project).filter(instance=instance)
    return JsonResponse({"threads": [_thread_data(thread) for thread in found]})


def _thread_data(thread: Thread) -> dict[str, object]:
    said = [
        {
            "who": comment.author.username,
            "time": comment.created,
            "text": comment.text,
            "did": comment.get_act_display(),
        }
        for comment in thread.comments.all()
    ]
    return {"id": thread.pk, "isOpen": thread.is_open, "comments": said}


@require_POST
@answering_in_json
def say(request: HttpRequest, project_id: int) -> HttpResponse:
    """A message from the outbox, for a `thread` or `on` a revision."""
    actor = actor_of(request, project_id)
    actor.require(Rank.ANNOTATOR)
    message = validated(_CommentMessage, json_object(request.body))
    place: Thread | Instance | None
    if message.get("thread"):
        place = threads_of(actor.project).filter(pk=message["thread"]).first()
    else:
        place = _instance(actor.project, message["on"]) if message.get("on") else None
    if place is None:
        raise InputError("Its annotation is not in the corpus.")
    add_comment(actor, place, message["token"], message["text"], message.get("act") or "")
    return JsonResponse({})
