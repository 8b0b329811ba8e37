from collections import Counter

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET

from annotator.annotations.models import Revision
from annotator.annotations.services.editor import line_data
from annotator.lexicon.services.frame_data import outlines
from annotator.projects.services.access import actor_of
from annotator.proposals.models import Proposal
from annotator.proposals.services.job_requests import chosen_per_seed
from annotator.proposals.services.outcomes import flagged_seeds
from annotator.proposals.services.queues import proposal_data
from annotator.proposals.services.rechecks import open_rechecks
from annotator.proposals.services.seed_lists import WAITING, neighbours, seed_lists
from annotator.web.pages import project_page

SHOWN = 25
_REVISIONS = Revision.objects.select_related("unit", "frame", "instance__sentence")


@require_GET
def seeds(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    lists, flags = seed_lists(project)
    chosen = next((name for name in lists if name in request.GET), "all")
    page = Paginator(lists[chosen].ids()[::-1], SHOWN).get_page(request.GET.get("page"))
    shown = _REVISIONS.filter(current_of__in=list(map(int, page))).order_by("-instance_id")
    revisions = list(shown.select_related("seed_check").prefetch_related("fillings"))
    frames = outlines(project, (revision.frame_id for revision in revisions))
    return project_page(
        request,
        actor,
        "proposals/seeds.html",
        per_seed=chosen_per_seed(actor.project),
        page=page,
        rows=[(revision, flags.get(revision.pk)) for revision in revisions],
        data={"frames": frames, "lines": [line_data(revision) for revision in revisions]},
        chosen=chosen,
        counts={name: len(some) for name, some in lists.items()},
        rechecks=open_rechecks(project).count(),
    )


@require_GET
def seed(request: HttpRequest, project_id: int, instance_id: int) -> HttpResponse:
    """Show the proposals from any revision of a seed, and what became of them."""
    actor = actor_of(request, project_id)
    project = actor.project
    shown = get_object_or_404(
        _REVISIONS,
        current_of=instance_id,
        instance__project=project,
        instance__document__ready=True,
    )
    ranked = neighbours(project, shown)
    page = Paginator(ranked, 2 * SHOWN).get_page(request.GET.get("page"))
    revisions = _REVISIONS.prefetch_related("fillings").in_bulk(
        [pk for _, fate, pk in page if fate != WAITING]
    )
    proposals = Proposal.objects.select_related("run", "sentence").in_bulk(
        [pk for _, fate, pk in page if fate == WAITING]
    )
    rows = [
        (score, fate, proposal_data(proposals[pk]) if fate == WAITING else line_data(revisions[pk]))
        for score, fate, pk in page
        if fate != WAITING or pk in proposals
    ]
    lines = [line_data(shown), *(line for _, _, line in rows)]
    frames = outlines(project, (line["annotation"]["frame"] for line in lines))
    fates = Counter(fate for _, fate, _ in ranked)
    return project_page(
        request,
        actor,
        "proposals/seed.html",
        seed=shown,
        flag=flagged_seeds(project, [shown.pk]).get(shown.pk),
        fates=fates.most_common(),
        is_waited_for=fates[WAITING],
        page=page,
        rows=rows,
        data={"frames": frames, "lines": lines},
    )
