"""What holds for every request."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token

View = Callable[[HttpRequest], HttpResponse]


def protective_headers(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = (
            "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
        )
        # Going back must not show a page as it was before the last saves.
        response["Cache-Control"] = "no-store"
        return response

    return middleware


class LoginRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        # A script would follow the redirect, and could take the login page for a success.
        if "HX-Request" in request.headers or request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": "Please log in again."}, status=401)
        return super().handle_no_permission(request, view_func)


def page_context(request: HttpRequest) -> dict[str, str]:
    get_token(request)  # scripts read the cookie, which stays right after a login in another tab
    return {"csrf_cookie": settings.CSRF_COOKIE_NAME}
