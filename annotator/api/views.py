"""Serve the API's own pages, its schema, and the answer to an unknown address."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.errors import failure
from annotator.api.tokens import MAX_NAME, create_token, revoke_token, tokens_of
from annotator.projects.services.access import user_of
from annotator.web.resubmissions import showing_secret
from expansion.errors import InputError


@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    """List and create tokens. A redirect would have to keep the new secret in the session."""
    user = user_of(request)
    context: dict[str, object] = {"tokens": tokens_of(user), "max_name": MAX_NAME}
    if request.method == "POST":
        try:
            context["made"], context["secret"] = create_token(user, request.POST.get("name", ""))
        except InputError as error:
            context["problem"] = str(error)
    page = render(request, "api/tokens.html", context)
    return showing_secret(page) if "secret" in context else page


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(user_of(request), token_id)
    return redirect("api_tokens")


@require_GET
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")


@extend_schema(exclude=True)
@api_view(["GET"])
def schema(request: Request) -> Response:
    return Response(openapi_schema())


@cache
def openapi_schema() -> Any:
    return SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest) -> HttpResponse:
    message = "The API has no such address. Each ends with a slash; /api/docs/ lists them."
    return JsonResponse(failure(404, message), status=404)
