"""Set headers, log, require a login and report refusals, for every request."""

import logging
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.utils import timezone
from django.utils.encoding import escape_uri_path

from annotator.lib.errors import Outdated
from expansion.errors import InputError

Arguments = ParamSpec("Arguments")
View = Callable[[HttpRequest], HttpResponse]

_THEMES = ("light", "dark")

logger = logging.getLogger(__name__)


def protective_headers(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = (
            "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self';"
            " frame-ancestors 'none'"
        )
        # Going back must not show a page as it was before the last saves.
        response["Cache-Control"] = "no-store"
        return response

    return middleware


def note_arrival(get_response: View) -> View:
    """Note when a request came, which is before its view reads anything."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request.META["arrived"] = timezone.now()
        return get_response(request)

    return middleware


def log_requests(get_response: View) -> View:
    """Log each request without its query, which holds searches, workers' ids and return links."""

    def middleware(request: HttpRequest) -> HttpResponse:
        began = time.monotonic()
        response = get_response(request)
        logger.info(
            "%s %s %s %d %.0f ms",
            request.META.get("REMOTE_ADDR"),
            request.method,
            escape_uri_path(request.path),
            response.status_code,
            1000 * (time.monotonic() - began),
        )
        return response

    return middleware


class LoginRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        # A script would follow the redirect, and could take the login page for a success.
        if "HX-Request" in request.headers or request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": "Please log in again."}, status=401)
        if request.method == "POST":  # its address may take no GET, so go back to the form's page
            return redirect_to_login(_page_before(request))
        return super().handle_no_permission(request, view_func)


def _page_before(request: HttpRequest) -> str:
    try:
        return urlsplit(request.headers.get("Referer", "")).path or "/"
    except ValueError:
        return "/"


def with_json_errors(view: Callable[Arguments, HttpResponse]) -> Callable[Arguments, HttpResponse]:
    """Make a view that only scripts call answer a refusal with its status and a message.

    Any other error is a bug. It stays a logged 500, after which a browser sends a save again.
    """

    @wraps(view)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> HttpResponse:
        try:
            return view(*args, **kwargs)
        except InputError as error:
            status = 409 if isinstance(error, Outdated) else 400
            return JsonResponse({"error": str(error)}, status=status)
        except PermissionDenied as error:
            return JsonResponse({"error": str(error)}, status=403)

    return wrapper


def page_context(request: HttpRequest) -> dict[str, str]:
    get_token(request)  # scripts read the cookie, which stays right after a login in another tab
    theme = request.COOKIES.get("frameloom_theme", "")
    return {"csrf_cookie": settings.CSRF_COOKIE_NAME, "theme": theme if theme in _THEMES else ""}


def address_for_others(request: HttpRequest, path: str) -> str:
    """Make a link to pass on, under the public address or the name from `serve --host`."""
    origin: str = settings.NAMED_ORIGIN
    return origin + path if origin else request.build_absolute_uri(path)


def is_local(address: str) -> bool:
    return urlsplit(address).hostname in ("127.0.0.1", "localhost")
