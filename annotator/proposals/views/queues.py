from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from annotator.annotations.models import Origin, Status, instances_of
from annotator.labelers.models import latest_version
from annotator.projects.services.access import actor_of
from annotator.proposals.models import Proposal
from annotator.proposals.services import job_requests
from annotator.proposals.services.outcomes import flagged_seeds
from annotator.proposals.services.queues import next_cards
from annotator.proposals.services.rechecks import open_rechecks, recheck_cards
from annotator.proposals.services.seed_lists import unusable_seeds
from annotator.web.pages import project_page

CARDS_AT_ONCE = 10
MAX_HELD_CARDS = 2000
PER_SEED = {"3": 3, "10": 10, "30": 30, "all": None}
_FILTERS = {"frame": "{}", "unit": "{}", "least": "confidence from {}%", "most": "up to {}%"}


@require_GET
def queue(request: HttpRequest, project_id: int, name: str) -> HttpResponse:
    actor = actor_of(request, project_id)
    project = actor.project
    origin = Origin.PROJECTION if name == "review" else Origin.LABELER
    suggestions = Proposal.objects.filter(run__project=project, run__origin=Origin.LABELER)
    skipped = instances_of(project, Status.SKIPPED).filter(author=actor.user)
    return project_page(
        request,
        actor,
        f"proposals/{name}.html",
        queue=name,
        run=project.runs.filter(origin=origin, live=True).first(),
        has_seeds=instances_of(project, Status.APPROVED).exists(),
        has_labeler=latest_version(project) is not None,
        narrowing=[
            words.format(request.GET[key])
            for key, words in _FILTERS.items()
            if request.GET.get(key)
        ],
        has_had_cards=name == "suggested" and suggestions.exists(),
        per_seed=job_requests.chosen_per_seed(project),
        by_score=request.GET.get("sort") == "score",
        rechecks=open_rechecks(project).count(),
        unusable=unusable_seeds(project).count(),
        flagged=len(flagged_seeds(project)),
        skipped=name != "recheck" and skipped.exists(),
    )


def cards_wanted(request: HttpRequest, usual_count: int) -> tuple[int, set[str]]:
    """Return how many cards to send, and the places of those that the browser has already."""
    without = set(request.GET.get("without", "").split(",")[:MAX_HELD_CARDS]) - {""}
    return 1 if request.GET.get("count") == "1" else usual_count, without


@require_GET
def cards(request: HttpRequest, project_id: int, name: str) -> HttpResponse:
    project = actor_of(request, project_id).project
    count, without = cards_wanted(request, CARDS_AT_ONCE)
    if name == "recheck":
        return JsonResponse(recheck_cards(project, count, without))
    return JsonResponse(next_cards(project, name, count, without, request.GET))


@require_POST
def restore_skipped(request: HttpRequest, project_id: int) -> HttpResponse:
    job_requests.bring_back_skipped(actor_of(request, project_id))
    is_suggested = request.POST.get("queue") == "suggested"
    return redirect("suggested" if is_suggested else "review", project_id)


@require_POST
def expand(request: HttpRequest, project_id: int) -> HttpResponse:
    per_seed = PER_SEED.get(request.POST.get("per_seed", ""), job_requests.USUAL_PER_SEED)
    job_requests.request_expansion(actor_of(request, project_id), per_seed)
    return redirect("review", project_id)


@require_POST
def train(request: HttpRequest, project_id: int) -> HttpResponse:
    job_requests.request_training(actor_of(request, project_id))
    return redirect("suggested", project_id)
