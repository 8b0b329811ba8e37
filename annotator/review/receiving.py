"""Where a message from a browser's outbox arrives."""

import json
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from annotator.annotations.decisions import Conflict
from annotator.projects.access import Actor, actor_of
from annotator.projects.models import Rank
from annotator.review.deciding import one_writer


def receive(
    request: HttpRequest,
    project_id: int,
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
            remark = carry_out(actor, json.loads(body))
    except conflicts as conflict:
        return JsonResponse({"error": str(conflict), "current": conflict.current.token}, status=409)
    return JsonResponse({"remark": remark})
