"""Answer every failure of the API in one shape."""

import logging
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.core.exceptions import PermissionDenied, RequestDataTooBig, SuspiciousOperation
from django.http import Http404
from rest_framework import exceptions
from rest_framework import serializers as s
from rest_framework.response import Response

from annotator.accounts.services.limits import TooOften
from annotator.annotations.services.decisions import Conflict
from annotator.api.shapes import Output
from annotator.jobs.services import full_disk
from annotator.lib.errors import Outdated
from expansion.errors import InputError

CODES = {
    400: ("invalid", "The request is not in the expected form."),
    401: ("unauthenticated", "There is no valid token or session."),
    403: ("forbidden", "Your rank is too low, or a session’s CSRF token is missing."),
    404: ("not_found", "It does not exist, or is in a project that you are not a member of."),
    405: ("method_not_allowed", "This address does not take that method."),
    409: ("conflict", "Somebody has changed it since you read it."),
    413: ("too_large", "The request is beyond the size limit."),
    415: ("unsupported_media_type", "The body is of a type that this address does not take."),
    422: ("refused", "The request is well formed, but cannot be carried out."),
    429: ("too_often", "It was tried too often. `Retry-After` has the seconds to wait."),
    500: ("server_error", "Something unexpected went wrong. The terminal has the details."),
    full_disk.STATUS: ("disk_full", full_disk.MESSAGE),
}
_FIELDS_LISTED = 20

logger = logging.getLogger(__name__)


class ProblemSerializer(Output):
    field = s.CharField(help_text="Such as `roles.0.spans`.")
    message = s.CharField()


class ErrorSerializer(Output):
    code = s.ChoiceField([code for code, _ in CODES.values()])
    error = s.CharField(help_text="One line for a person.")
    problems = ProblemSerializer(many=True, required=False)
    annotation = s.IntegerField(required=False, help_text="The one that is in the way.")
    current = s.UUIDField(required=False, help_text="Its present revision.")


def failure(status: int, message: str = "", **more: object) -> dict[str, object]:
    code, meaning = CODES[status]
    # It may quote half a character from the request.
    return {"code": code, "error": (message or meaning).encode(errors="replace").decode(), **more}


def answer_to(error: Exception, context: object) -> Response:
    """Turn an exception into a response, as Django REST framework's exception handler."""
    status, message, more = _described(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    if isinstance(error, TooOften):
        headers = {"Retry-After": str(error.seconds)}
    return Response(failure(status, message, **more), status, headers=headers)


def _described(error: Exception) -> tuple[int, str, dict[str, Any]]:
    if full_disk.is_full_disk(error):
        return full_disk.STATUS, "", {}
    match error:
        case exceptions.ValidationError():
            found = list(islice(_problems(error.detail, ()), _FIELDS_LISTED))
            first = ": ".join(filter(None, found[0].values()))
            return 400, first, {"problems": found}
        case exceptions.NotAuthenticated():
            return 401, "Send a token as “Authorization: Bearer <token>”, or log in.", {}
        case exceptions.APIException() if error.status_code in CODES:
            return error.status_code, str(error.detail), {}
        case Http404():
            return 404, "", {}
        case PermissionDenied():
            return 403, str(error), {}
        case Conflict(current=current):
            return 409, str(error), {"annotation": current.instance_id, "current": current.token}
        case Outdated():
            return 409, str(error), {}
        case TooOften():
            return 429, str(error), {}
        case InputError():
            return 422, str(error), {}
        case RequestDataTooBig():
            return 413, str(error), {}
        case SuspiciousOperation():  # too many parameters or files
            return 400, str(error), {}
    logger.error("A request to the API failed", exc_info=error)
    return 500, "", {}


def _problems(detail: Any, path: tuple[object, ...]) -> Iterator[dict[str, str]]:
    if isinstance(detail, str):
        field = ".".join(str(key) for key in path if key != "non_field_errors")
        yield {"field": field, "message": detail}
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_message = isinstance(detail, list) and isinstance(inner, str)
        yield from _problems(inner, path if is_message else (*path, key))
