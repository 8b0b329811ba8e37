"""Serve FrameNet's two reports on a lexical unit: its sentences and its valence patterns."""

from collections import defaultdict

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from annotator.annotations.models import Revision
from annotator.annotations.services.editor import line_data
from annotator.annotations.services.valence import Valence, by_valence, realisations, valences
from annotator.lexicon.services.frame_data import frame_data
from annotator.lexicon.services.loader import unit_of
from annotator.projects.services.access import actor_of
from annotator.web.pages import project_page

SENTENCES = 40


@require_GET
def annotated(request: HttpRequest, project_id: int, unit_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project, query = actor.project, request.GET
    unit = unit_of(project, unit_id)
    shown, ordered = by_valence(project, unit, query)
    page = Paginator(ordered, SENTENCES).get_page(query.get("page"))
    found = Revision.objects.filter(current_of__in=list(page)).prefetch_related("fillings")
    revisions = sorted(
        found.select_related("unit", "instance__sentence__document"),
        key=lambda revision: page.index(revision.instance_id),
    )
    frame = frame_data(project, unit.frame_id)
    return project_page(
        request,
        actor,
        "lexicon/annotated.html",
        unit=unit,
        page=page,
        roles=frame["roles"],
        is_filtered="pattern" in query or "role" in query,
        rows=[{"valence": shown.get(r.instance.pattern), "revision": r} for r in revisions],
        data={"frames": {frame["id"]: frame}, "lines": [line_data(r) for r in revisions]},
    )


@require_GET
def valence(request: HttpRequest, project_id: int, unit_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    unit = unit_of(actor.project, unit_id)
    found = valences(actor.project, unit)
    groups: dict[tuple[int, ...], list[Valence]] = defaultdict(list)
    for each in found:
        groups[tuple(slot.role["id"] for slot in each.slots)].append(each)
    totals = [(sum(each.uses for each in group), group) for group in groups.values()]
    return project_page(
        request,
        actor,
        "lexicon/valence.html",
        unit=unit,
        roles=realisations(actor.project, unit, found),
        page=Paginator(sorted(totals, key=lambda pair: -pair[0]), 25).get_page(
            request.GET.get("page")
        ),
    )
