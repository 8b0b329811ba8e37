"""Receive the saves of the editor and of the cards."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from annotator.annotations.services import messages
from annotator.annotations.services.dispatcher import dispatch
from annotator.web.middleware import with_json_errors

_KINDS = (
    messages.RulingMessage,
    messages.BulkMessage,
    messages.UndoMessage,
    messages.CompletionMessage,
    messages.SaveMessage,
)


@require_POST
@with_json_errors
def decide(request: HttpRequest, project_id: int) -> HttpResponse:
    return dispatch(request, project_id, *_KINDS)
