"""Tell a full disk from other failures, and say so."""

import errno
import sqlite3

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

STATUS = 507
MESSAGE = (
    "The disk of the computer that runs Frameloom is full. What was saved before is safe. "
    "Free some space there, and try again."
)
_SQLITE_CODES = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)  # the log's index grows too
_POSTGRESQL_CODE = "53100"


def is_full_disk(error: BaseException | None) -> bool:
    """Say whether a full disk caused this error, even by way of others such as a failed cleanup."""
    while error is not None:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            return True
        if getattr(error, "sqlite_errorcode", None) in _SQLITE_CODES:
            return True
        if getattr(error, "sqlstate", None) == _POSTGRESQL_CODE:
            return True
        error = error.__cause__ or error.__context__
    return False


class FullDiskMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_full_disk(error):
            return None
        if request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": MESSAGE}, status=STATUS)
        return HttpResponse(render_to_string("500.html", {"reason": MESSAGE}), status=STATUS)
