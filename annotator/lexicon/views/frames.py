"""Serve the list of frames and the page of a frame."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET

from annotator.annotations.services.coverage import Coverage, listed_frames
from annotator.lexicon.models import CoreType, Frame, FrameRelation
from annotator.lexicon.services.berkeley import missing_frames
from annotator.lexicon.services.definitions import RELATIONS
from annotator.lexicon.services.frame_data import frame_data, role_names
from annotator.lexicon.views.graph import relation_graph
from annotator.projects.services.access import actor_of
from annotator.web.pages import project_page

FRAMES_SHOWN = 50


@require_GET
def frames(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project, query = actor.project, request.GET.get("q", "").strip()
    order, cover = request.GET.get("order"), Coverage(project)
    ids = listed_frames(cover, query, order)
    page = Paginator(ids, FRAMES_SHOWN).get_page(request.GET.get("page"))
    loaded = project.frames.defer("examples").in_bulk(list(page))
    figures = dict(zip(page, cover.progress(list(page)), strict=True))
    return project_page(
        request,
        actor,
        "lexicon/frames.html",
        page=page,
        rows=[(loaded[pk], *figures[pk]) for pk in page if pk in loaded],
        query=query,
        order=order,
        berkeley=missing_frames(project, query, 8),
    )


@require_GET
def frame(request: HttpRequest, project_id: int, frame_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    shown = get_object_or_404(project.frames, pk=frame_id)
    data, cover = frame_data(project, frame_id), Coverage(project)
    names, types = role_names(data), dict(shown.roles.values_list("pk", "core_type"))
    related = shown.relations().select_related("parent", "child").order_by("kind", "pk")
    relations = list(related.only("kind", "parent__name", "child__name"))
    units = sorted(cover.units([frame_id]), key=lambda unit: unit.name.lower())
    roles = [
        role
        | {
            "type": CoreType(types[role["id"]]).label,
            "rules": [(kind, names[b]) for a, kind, b in data["rules"] if a == role["id"]],
        }
        for role in data["roles"]
    ]
    return project_page(
        request,
        actor,
        "lexicon/frame.html",
        frame=shown,
        guideline=data["guideline"],
        roles=roles,
        core_sets=[[names[pk] for pk in members] for members in data["coreSets"]],
        units=units,
        counted_units=[(unit, cover.by_unit[unit.pk]) for unit in units],
        annotations=cover.by_frame[frame_id],
        relations=[_seen_from(shown, relation) for relation in relations],
        graph=relation_graph(shown, relations),
        kinds=RELATIONS.items(),
        core_types=CoreType.choices,
    )


def _seen_from(frame: Frame, relation: FrameRelation) -> tuple[FrameRelation, str, Frame]:
    is_parent, kind = relation.parent_id == frame.pk, relation.kind
    other = relation.child if is_parent else relation.parent
    return relation, RELATIONS.get(kind, (kind, kind))[is_parent], other
