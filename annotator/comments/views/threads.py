"""Serve the Comments page, and the editor's requests for threads."""

from dataclasses import dataclass
from uuid import UUID

from django.core.paginator import Paginator
from django.db.models import Exists, Max, OuterRef, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET, require_POST

from annotator.annotations.models import Revision
from annotator.annotations.services.dispatcher import dispatch
from annotator.annotations.services.editor import line_data
from annotator.comments.handlers import CommentMessage
from annotator.comments.models import Comment, Thread
from annotator.comments.services.threads import instance_at, threads_of
from annotator.lexicon.services.frame_data import outlines
from annotator.lib.json_requests import parsed
from annotator.projects.services.access import actor_of
from annotator.web.middleware import with_json_errors
from annotator.web.pages import project_page

THREADS_SHOWN = 20


@dataclass(frozen=True)
class _ThreadsQuery:
    on: UUID


@require_GET
def comments(request: HttpRequest, project_id: int) -> HttpResponse:
    actor, shown = actor_of(request, project_id), request.GET.get("show")
    threads = threads_of(actor.project).filter(is_open=shown != "resolved")
    if shown == "mine":
        spoke = Comment.objects.filter(thread=OuterRef("pk"), author=actor.user)
        threads = threads.filter(Q(Exists(spoke)) | Q(instance__author=actor.user))
    latest_first = threads.annotate(latest=Max("comments")).order_by("-latest", "pk")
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
        "comments/comments.html",
        page=page,
        rows=rows,
        shown=shown,
        data={
            "frames": outlines(actor.project, (revision.frame_id for _, revision in rows)),
            "lines": [line_data(revision) for _, revision in rows],
        },
    )


@require_GET
@with_json_errors
def threads(request: HttpRequest, project_id: int) -> HttpResponse:
    project = actor_of(request, project_id).project
    if (instance := instance_at(project, parsed(_ThreadsQuery, request.GET.dict()).on)) is None:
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
@with_json_errors
def say(request: HttpRequest, project_id: int) -> HttpResponse:
    return dispatch(request, project_id, CommentMessage)
