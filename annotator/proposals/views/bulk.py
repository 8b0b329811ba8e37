"""Many proposals at a glance, grouped so that a wrong one stands out among its like."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_GET

from annotator.annotations.models import Origin, Revision
from annotator.annotations.services.editor import line_data
from annotator.annotations.services.valence import slots_of
from annotator.lexicon.services.frame_data import outlines
from annotator.projects.models import Project
from annotator.projects.services.access import actor_of
from annotator.proposals.models import Proposal
from annotator.proposals.services.queues import in_groups, narrowing, proposal_data, waiting
from annotator.web.pages import project_page

ROWS = 60
_MOST_HELD_BACK = 500
ORIGINS = {
    Origin.PROJECTION: "Projected from seeds",
    Origin.LABELER: "Suggested by the labeler",
    Origin.IMPORT: "Imported",
}


@require_GET
def bulk(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project, origin = actor.project, request.GET.get("origin", "")
    proposals = waiting(project, "suggested" if origin == Origin.LABELER else "review")
    if origin in ORIGINS:
        proposals = proposals.filter(run__origin=origin)
    if (seed := request.GET.get("seed", "")).isdecimal():
        proposals = proposals.filter(seed__instance=int(seed[:18]))
    proposals = proposals.filter(**narrowing(project, request.GET))
    by_seed = request.GET.get("by") != "pattern"
    ordered, sizes, has_more = in_groups(proposals, by_seed)
    more = request.GET.get("more", "")  # rows that the browser holds back, and gets again
    shown = ordered[: ROWS + min(int(more[:4]) if more.isdecimal() else 0, _MOST_HELD_BACK)]
    total = proposals.count() if has_more else len(ordered)
    data = _data(project, shown, sizes) | {"total": total}
    if request.headers.get("Accept") == "application/json":
        return JsonResponse(data)
    return project_page(
        request,
        actor,
        "proposals/bulk.html",
        by_seed=by_seed,
        origins=ORIGINS.items(),
        is_filtered=any(value for name, value in request.GET.items() if name != "by"),
        data=data,
    )


def _data(
    project: Project, shown: Sequence[tuple[Any, int]], sizes: dict[Any, int]
) -> dict[str, Any]:
    proposals = Proposal.objects.select_related("run", "sentence").in_bulk([pk for _, pk in shown])
    frames = outlines(project, (key[0] for key, _ in shown))
    seeds = (
        Revision.objects.select_related("unit", "instance__sentence")
        .prefetch_related("fillings")
        .in_bulk({key[1] for key, _ in shown if key[1]})
    )
    groups = []
    for key, members in groupby(shown, key=lambda pair: pair[0]):
        frame_id, seed_id, unit, pattern = key
        if frame_id in frames:
            seed = seeds.get(seed_id)
            slots = slots_of(pattern or "", frames[frame_id])
            groups.append(
                {
                    "key": repr(key),
                    "frame": frame_id,
                    "size": sizes[key],
                    "seed": seed and line_data(seed) | {"id": seed.instance_id},
                    "unit": unit,
                    "slots": [[slot.role["id"], slot.realisation] for slot in slots],
                    "rows": [_row(proposals[pk]) for _, pk in members if pk in proposals],
                }
            )
    return {"groups": groups, "frames": frames}


def _row(proposal: Proposal) -> dict[str, Any]:
    retry = proposal.reason if proposal.answers else ""
    return proposal_data(proposal) | {"isBlank": proposal.is_blank, "retry": retry}
