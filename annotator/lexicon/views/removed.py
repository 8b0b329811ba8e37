"""An address of a frame, role or unit that has left the lexicon leads to where it went."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from annotator.lexicon.models import Entry, Forwarding, Frame, FrameRole, LexicalUnit
from annotator.lib.json_requests import MAX_ID


class RemovedEntryMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (isinstance(error, Http404) and (entry := _removed_entry(request))):
            return None
        home, news = _successor(entry), f"{entry.name} has left the lexicon."
        if home != getattr(entry, "frame", entry):
            news = f"{entry.name} has gone into {home.name}."
        if request.headers.get("Accept") == "application/json":
            return JsonResponse({"error": f"{news} Reload the page."}, status=409)
        if request.method == "POST":
            news += " Nothing was changed."
        return after_reshaping(request, home, news)


def after_reshaping(request: HttpRequest, frame: Frame, news: str) -> HttpResponse:
    messages.info(request, news)
    if frame.removed:
        return redirect("lexicon", frame.project_id)
    return redirect("frame", frame.project_id, frame.pk)


def _removed_entry(request: HttpRequest) -> Entry | None:
    """Return the removed entry that the address names, if a member of its project asks."""
    match = request.resolver_match
    if not match or not ("lexicon/" in match.route or "guidelines/" in match.route):
        return None
    ids = match.kwargs
    if "project_id" not in ids or max(ids.values()) > MAX_ID:
        return None
    frames = Frame.with_removed.filter(
        project=ids["project_id"], project__memberships__user=request.user.pk
    )
    gone = {"removed": True, "is_arriving": False}
    return (
        frames.filter(pk=ids.get("frame_id", 0), **gone).first()
        or FrameRole.with_removed.filter(pk=ids.get("role_id", 0), frame__in=frames, **gone).first()
        or LexicalUnit.with_removed.filter(
            pk=ids.get("unit_id", 0), frame__in=frames, **gone
        ).first()
    )


def _successor(entry: Entry) -> Frame:
    """Return the frame that has the entry's annotations now, or else the entry's own."""
    assert isinstance(entry, Frame | FrameRole | LexicalUnit)
    frame = entry if isinstance(entry, Frame) else entry.frame
    steps = Forwarding.objects.filter(frame=frame, event__is_undone=False).order_by("-pk")
    for step in steps.select_related("destination"):
        is_whole = step.units is None and frame.removed
        if is_whole or (isinstance(entry, LexicalUnit) and entry.name in (step.units or ())):
            return step.destination
    return frame
