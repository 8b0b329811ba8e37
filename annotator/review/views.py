import json

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from annotator.annotations import decisions
from annotator.annotations.editing import revision_data
from annotator.annotations.models import Origin, Revision, Status, corpus_revisions
from annotator.jobs.actions import start_job
from annotator.jobs.pages import project_page
from annotator.lexicon.presenting import frames_data
from annotator.projects.access import actor_of
from annotator.projects.models import Project
from annotator.review.deciding import carry_out
from annotator.review.models import model_path
from annotator.review.queues import next_cards
from annotator.texts.tokens import sentence_data
from expansion.errors import InputError

CARDS_AT_ONCE = 10
MAX_HELD_CARDS = 2000
PER_SEED = {"3": 3, "10": 10, "30": 30, "all": None}


@require_GET
def queue(request: HttpRequest, project_id: int, name: str) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    origin = Origin.PROJECTION if name == "review" else Origin.LABELER
    return project_page(
        request,
        actor,
        f"review/{name}.html",
        queue=name,
        run=project.runs.filter(origin=origin, live=True).first(),
        has_seeds=corpus_revisions(project, Status.APPROVED).exists(),
        unusable=_unusable_seeds(project).count(),
        skipped=corpus_revisions(project, Status.SKIPPED).filter(author=actor.user).exists(),
    )


@require_GET
def cards(request: HttpRequest, project_id: int, name: str) -> HttpResponse:
    project = actor_of(request, project_id).project
    without = set(request.GET.get("without", "").split(",")[:MAX_HELD_CARDS])
    count = 1 if request.GET.get("count") == "1" else CARDS_AT_ONCE
    return JsonResponse(next_cards(project, name, count, without))


@require_POST
def decide(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    try:
        carry_out(actor, json.loads(request.body))
    except decisions.Conflict as conflict:
        return JsonResponse({"error": str(conflict), "current": conflict.current.token}, status=409)
    except InputError as error:
        return JsonResponse({"error": str(error)}, status=400)
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        return JsonResponse({"error": "The decision is not in the expected form."}, status=400)
    return JsonResponse({})


@require_POST
def restore_skipped(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    if decisions.restore_skipped(actor):
        # The runs that were made since have left those words out.
        decisions.retrain_soon(actor)
        if last := actor.project.jobs.filter(kind="expand").order_by("-pk").first():
            start_job(actor, last.kind, last.title, **last.arguments)
    is_suggested = request.POST.get("queue") == "suggested"
    return redirect("suggested" if is_suggested else "review", project_id)


@require_POST
def expand(request: HttpRequest, project_id: int) -> HttpResponse:
    per_seed = PER_SEED.get(request.POST.get("per_seed", ""), 10)
    start_job(actor_of(request, project_id), "expand", "Expanding the seeds", per_seed=per_seed)
    return redirect("review", project_id)


@require_POST
def train(request: HttpRequest, project_id: int) -> HttpResponse:
    start_job(actor_of(request, project_id), "train", "Retraining the labeler")
    return redirect("suggested", project_id)


@require_GET
def model(request: HttpRequest, project_id: int) -> FileResponse:
    path = model_path(actor_of(request, project_id).project)
    if not path.exists():
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True, filename="labeler.model")


@require_GET
def seeds(request: HttpRequest, project_id: int) -> HttpResponse:
    actor = actor_of(request, project_id)
    approved = corpus_revisions(actor.project, Status.APPROVED)
    unusable = _unusable_seeds(actor.project)
    shown = (unusable if "unusable" in request.GET else approved).order_by("-pk")
    shown = shown.select_related("unit", "frame", "seed_check", "instance__sentence")
    page = Paginator(shown.prefetch_related("fillings"), 25).get_page(request.GET.get("page"))
    data = {
        "frames": frames_data(revision.frame_id for revision in page),
        "seeds": [
            {
                "sentence": sentence_data(revision.instance.sentence),
                "annotation": revision_data(revision.instance.sentence, revision),
            }
            for revision in page
        ],
    }
    return project_page(
        request,
        actor,
        "review/seeds.html",
        page=page,
        data=data,
        total=approved.count(),
        unusable=unusable.count(),
    )


def _unusable_seeds(project: Project) -> QuerySet[Revision]:
    return corpus_revisions(project, Status.APPROVED).filter(seed_check__problem__gt="")
