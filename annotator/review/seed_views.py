from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_GET

from annotator.annotations.editing import revision_data
from annotator.annotations.models import Status, corpus_revisions
from annotator.jobs.pages import project_page
from annotator.lexicon.presenting import frames_data
from annotator.projects.access import actor_of
from annotator.review.outcomes import flagged_seeds
from annotator.review.rechecks import open_rechecks
from annotator.texts.tokens import sentence_data


@require_GET
def seeds(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    approved = corpus_revisions(actor.project, Status.APPROVED)
    approved = approved.filter(instance__sentence__is_test=False)
    flags = flagged_seeds(actor.project)
    lists = {
        "flagged": approved.filter(pk__in=flags),
        "misfit": approved.filter(seed_check__problem__gt=""),
        "all": approved,
    }
    chosen = next((name for name in lists if name in request.GET), "all")
    shown = lists[chosen].order_by("-pk")
    shown = shown.select_related("unit", "frame", "seed_check", "instance__sentence")
    page = Paginator(shown.prefetch_related("fillings"), 25).get_page(request.GET.get("page"))
    lines = [
        {
            "sentence": sentence_data(revision.instance.sentence),
            "annotation": revision_data(revision.instance.sentence, revision),
        }
        for revision in page
    ]
    return project_page(
        request,
        actor,
        "review/seeds.html",
        page=page,
        rows=[(revision, flags.get(revision.pk)) for revision in page],
        data={"frames": frames_data(revision.frame_id for revision in page), "lines": lines},
        chosen=chosen,
        counts={name: revisions.count() for name, revisions in lists.items()},
        rechecks=open_rechecks(actor.project).count(),
    )
