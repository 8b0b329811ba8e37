"""Hand each message from a browser's outbox to the feature that has registered for it."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse, JsonResponse

from annotator.annotations.services.decisions import Superseded
from annotator.annotations.services.messages import Message
from annotator.db.locks import project_lock
from annotator.lib.json_requests import json_object, parsed
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, actor_of

Handler = Callable[[Actor, Any], str | None]
"""A handler returns what the person should be told, or None to leave the message to the next."""
AnyHandler = TypeVar("AnyHandler", bound=Handler)

_handlers: dict[type[Message], list[Handler]] = defaultdict(list)


def handles(*kinds: type[Message], first: bool = False) -> Callable[[AnyHandler], AnyHandler]:
    """Register a handler. One that takes only some messages of a kind asks to come `first`."""

    def register(handler: AnyHandler) -> AnyHandler:
        for kind in kinds:
            _handlers[kind].insert(0 if first else len(_handlers[kind]), handler)
        return handler

    return register


def dispatch(request: HttpRequest, project_id: int, *kinds: type[Message]) -> HttpResponse:
    """Read a request as the first of the `kinds` whose key it has, or the last, and handle it."""
    body = request.body  # before the lock, since it may be slow to come
    try:
        with project_lock(project_id):
            actor = actor_of(request, project_id, at_least=Rank.ANNOTATOR)
            data = json_object(body)
            kind = next((each for each in kinds if each.key in data), kinds[-1])
            message = parsed(kind, data)
            for handler in _handlers[kind]:
                if (remark := handler(actor, message)) is not None:
                    return JsonResponse({"remark": remark})
            raise LookupError(f"No handler has taken the {kind.__name__}.")
    except Superseded as refusal:
        return JsonResponse({"error": str(refusal), "current": refusal.current.token}, status=409)
