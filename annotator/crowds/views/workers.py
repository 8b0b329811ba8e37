"""All that is open to somebody with a campaign's link. No cookie counts here, so no CSRF token."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_GET, require_POST
from rest_framework import serializers as s
from rest_framework.serializers import Serializer
from rest_framework.throttling import SimpleRateThrottle

from annotator.crowds.models import Campaign, Stage
from annotator.crowds.services import leases
from annotator.crowds.services.leases import Closed, Forbidden, TooMany
from annotator.db.locks import project_lock
from annotator.lib.json_requests import Shape, json_object, validated
from annotator.web.middleware import with_json_errors

MAX_BYTES = 4096
REQUESTS_A_MINUTE = 120
_NO_LINK = "This link does not work, or no longer. Ask whoever gave it to you for a new one."
_Step = Callable[[Campaign, dict[str, Any]], dict[str, Any]]


class JoinRequest(Shape):
    parameters = s.DictField(child=s.CharField(allow_blank=True))  # those of the link
    passes = s.ListField(child=s.CharField(), default=list)  # that this browser was given before


class WorkRequest(Shape):
    """A request for work. It may answer a lease with each question's first and last word."""

    worker = s.CharField()
    lease = s.UUIDField(required=False)
    marks = s.ListField(
        child=s.ListField(child=s.IntegerField(), min_length=2, max_length=2, allow_null=True),
        default=list,
    )


class _WorkerThrottle(SimpleRateThrottle):
    """Ask it within `project_lock`, so that no two processes count at once."""

    rate = f"{REQUESTS_A_MINUTE}/min"

    def get_cache_key(self, request: Any, view: Any) -> str:
        return f"crowd-{view.key}"


def task_page(request: HttpRequest, campaign: Campaign, **data: object) -> HttpResponse:
    context = {"campaign": campaign, "language": campaign.project.language, "data": data}
    response = render(request, "crowds/task.html", context)
    response["X-Robots-Tag"] = "noindex"
    return response


@login_not_required
@require_GET
def task(request: HttpRequest, link: str) -> HttpResponse:
    if not (campaign := _campaign(link)):
        return render(request, "crowds/no_task.html", {"message": _NO_LINK}, status=404)
    is_closed = campaign.stage == Stage.CLOSED
    return task_page(
        request, campaign, storage=leases.secret_of(campaign, "storage"), closed=is_closed
    )


@login_not_required
@csrf_exempt
@require_POST
def join(request: HttpRequest, link: str) -> HttpResponse:
    return _respond(request, link, JoinRequest, _join)


@login_not_required
@csrf_exempt
@require_POST
def work(request: HttpRequest, link: str) -> HttpResponse:
    return _respond(request, link, WorkRequest, _work)


@with_json_errors
def _respond(
    request: HttpRequest, link: str, shape: type[Serializer[Any]], step: _Step
) -> HttpResponse:
    if not (campaign := _campaign(link)):  # before the lock, which a stranger must not get
        return _refusal(404, _NO_LINK)
    if len(body := request.read(MAX_BYTES + 1)) > MAX_BYTES:
        return _refusal(413, f"A request has up to {MAX_BYTES:,} bytes.")
    message = validated(shape, json_object(body))
    try:
        with project_lock(campaign.project_id):
            if not (campaign := _campaign(link)):
                return _refusal(404, _NO_LINK)
            return JsonResponse(step(campaign, message))
    except (Forbidden, Closed, TooMany) as error:
        return _refusal(error.status, str(error))


def _join(campaign: Campaign, message: dict[str, Any]) -> dict[str, Any]:
    earlier = [key for each in message["passes"] if (key := leases.key_in(each, "pass"))]
    return {"worker": leases.pass_of(leases.join(campaign, message["parameters"], earlier))}


def _work(campaign: Campaign, message: dict[str, Any]) -> dict[str, Any]:
    """Store the worker's answer, if there is one, and return their next step."""
    key = leases.key_in(message["worker"], "pass")
    if not key or not (worker := campaign.workers.filter(key=key).first()):
        raise Forbidden("You have not joined this task.")
    if not _WorkerThrottle().allow_request(None, worker):  # type: ignore[arg-type]
        raise TooMany(f"A worker can send {REQUESTS_A_MINUTE} requests in a minute.")
    if "lease" in message:
        leases.answer(worker, message["lease"], message["marks"])
    return leases.next_step(worker) | {"stored": message.get("lease")}


def _campaign(link: str) -> Campaign | None:
    key = leases.key_in(link, "link")
    published = Campaign.objects.filter(stage__in=(Stage.OPEN, Stage.CLOSED))
    return published.select_related("project").filter(key=key).first() if key else None


def _refusal(status: int, message: str) -> HttpResponse:
    return JsonResponse({"error": message}, status=status)
