"""Turn plain functions into views of Django REST framework, each described for the schema."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import Http404
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers as s
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.errors import CODES, ErrorSerializer
from annotator.api.shapes import MAX_ID, Input, Output
from annotator.api.validation import LimitedJSONParser, checked
from annotator.db.locks import installation_lock, project_lock
from annotator.projects.models import Project
from annotator.projects.services.access import Actor, member

Handler = Callable[..., HttpResponseBase]
# An operation's tag is its module's name, except for these. Generated clients depend on the tags.
_TAGS = {"archives": "custody", "reshapings": "reshaping"}


@dataclass
class Call:
    request: Request
    user: User
    query: dict[str, Any] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)
    actor: Actor = field(init=False)  # at the addresses of a project

    @property
    def project(self) -> Project:
        return self.actor.project

    @contextmanager
    def locked(self) -> Iterator[None]:
        if not hasattr(self, "actor"):
            with installation_lock():
                yield
            return
        with project_lock(self.project.pk):
            self.actor = member(self.user, self.project.pk)
            yield

    def page(self, items: Any, load: Callable[[list[Any]], Sequence[object]] = list) -> object:
        """Paginate `items`, and let `load` make the results of those that are shown."""
        paginator = LimitOffsetPagination()
        paginator.default_limit = self.query["limit"]
        results = load(paginator.paginate_queryset(items, self.request) or [])
        return SimpleNamespace(**paginator.get_paginated_response(results).data)

    def lookups(self, **names: str) -> dict[str, Any]:
        """Map the lookup of each query parameter that was given to that parameter's value."""
        return {lookup: self.query[name] for name, lookup in names.items() if name in self.query}


@dataclass(frozen=True)
class Operation:
    function: Callable[..., object]
    returns: type[Output] | str | None  # a string is the media type of a download
    query: type[Input]
    body: type[Input] | None
    status: int
    locks: bool
    limited: bool

    @property
    def takes_files(self) -> bool:
        fields = self.body().fields.values() if self.body else ()
        return any(isinstance(each, s.FileField) for each in fields)


def operation(
    returns: type[Output] | str | None,
    *,
    query: type[Input] = Input,
    body: type[Input] | None = None,
    status: int = 200,
    locks: bool = True,
    limited: bool = False,
) -> Callable[[Callable[..., object]], Operation]:
    """Declare an operation. A change runs under one lock, unless it is slow and `locks` is false.

    One that is `limited` in how often it may be tried does too: a failure must stay counted.
    """
    return lambda function: Operation(
        function, returns, query, body, status if returns else 204, locks and not limited, limited
    )


class _View(APIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if (request.encoding or "utf-8").lower() not in ("utf-8", "utf8"):
            raise UnsupportedMediaType(request.content_type, "Text must be sent as UTF-8.")
        super().initial(request, *args, **kwargs)


def route(address: str, **operations: Operation) -> URLPattern:
    """Serve operations at an address. Each keyword is the name of an HTTP method."""
    takes_files = any(each.takes_files for each in operations.values())
    members: dict[str, object] = {
        "http_method_names": list(operations),
        "parser_classes": [MultiPartParser if takes_files else LimitedJSONParser],
    }
    members |= {method: _handler(method, each) for method, each in operations.items()}
    view = cast(type[APIView], type("View", (_View,), members))
    return path(address, view.as_view())


def _handler(method: str, wanted: Operation) -> Handler:
    def run(call: Call, ids: dict[str, int]) -> HttpResponseBase:
        result = wanted.function(call, **ids)
        if isinstance(result, HttpResponseBase):
            return result
        shape = wanted.returns
        return Response(shape(result).data if isinstance(shape, type) else None, wanted.status)

    def handle(_: APIView, request: Request, project_id: int | None = None, **ids: int) -> Any:
        call = Call(request, cast(User, request.user))
        if project_id is not None:  # first, so that a stranger learns nothing from a refusal
            call.actor = member(call.user, project_id)
        if any(number > MAX_ID for number in ids.values()):
            raise Http404
        call.query = checked(wanted.query, request.query_params)
        if wanted.body:
            call.body = checked(wanted.body, request.data, partial=method == "patch")
        if method == "get" or not wanted.locks:
            return run(call, ids)
        with call.locked():
            return run(call, ids)

    return _description(method, wanted)(handle)


def _description(method: str, wanted: Operation) -> Callable[[Handler], Handler]:
    summary, _, details = (inspect.getdoc(wanted.function) or "").partition("\n\n")
    failures = [400, 401, 403, 404, 422]
    failures += [409] * (method != "get") + [429] * wanted.limited + [413, 415] * bool(wanted.body)
    responses: dict[Any, Any] = {
        status: OpenApiResponse(ErrorSerializer, CODES[status][1]) for status in sorted(failures)
    }
    if isinstance(wanted.returns, str):
        success = {(wanted.status, wanted.returns): OpenApiResponse(OpenApiTypes.BINARY, "A file.")}
    else:
        success = {wanted.status: OpenApiResponse(wanted.returns, "Done.")}  # type: ignore[dict-item]
    module = wanted.function.__module__.rpartition(".")[2]
    return extend_schema(
        operation_id=wanted.function.__name__,
        summary=summary,
        description=details or None,
        tags=[_TAGS.get(module, module.replace("_", " "))],
        parameters=[] if wanted.query is Input else [wanted.query],
        request=wanted.body,
        responses=success | responses,
    )
