"""Where a message from a browser's outbox arrives."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from annotator.annotations.decisions import Conflict
from annotator.json_requests import Shape, json_object, validated
from annotator.projects.access import Actor, actor_of
from annotator.projects.models import Rank
from annotator.review.deciding import one_writer


def receive(
    request: HttpRequest,
    project_id: int,
    shape_of: Callable[[dict[str, Any]], type[Shape]],
    carry_out: Callable[[Actor, Any], str],
    conflicts: tuple[type[Any], ...] = (Conflict,),
) -> HttpResponse:
    """`carry_out` returns what the person should be told, if anything.

    Each of the `conflicts` has the `current` save, which got there first.
    """
    body = request.body  # before the lock, since it may be slow to come
    try:
        with one_writer():
            actor = actor_of(request, project_id)
            actor.require(Rank.ANNOTATOR)
            message = json_object(body)
            remark = carry_out(actor, validated(shape_of(message), message))
    except conflicts as conflict:
        return JsonResponse({"error": str(conflict), "current": conflict.current.token}, status=409)
    return JsonResponse({"remark": remark})
