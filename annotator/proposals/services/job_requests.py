"""Ask for the jobs that fill the queues."""

from annotator.annotations.models import Revision, Status
from annotator.annotations.services import decisions
from annotator.jobs.models import Job, State
from annotator.jobs.services.queue import retrain_soon, start_job
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.proposals.services.runs import live_run

USUAL_PER_SEED = 10
MOST_WAITING = 3  # extensions; when seeds come faster, the next full run serves them better


def request_expansion(actor: Actor, per_seed: int | None) -> Job:
    """Ask for a whole new review queue. None keeps all of each seed's proposals."""
    return start_job(actor, "expand", "Expanding the seeds", per_seed=per_seed)


def chosen_per_seed(project: Project) -> int | None:
    """Return the number of proposals for each seed that the latest expansion was asked for."""
    asked = project.jobs.filter(kind="expand").order_by("-pk").values_list("arguments", flat=True)
    chosen: int | None = (asked.first() or {}).get("per_seed", USUAL_PER_SEED)
    return chosen


def request_extension(actor: Actor, revision: Revision) -> None:
    """Ask for the proposals of what may be a new seed, if there is a queue to extend."""
    # The labeler has learnt a corrected seed's mistake, so that one waits for the retraining.
    is_correction = revision.previous and revision.previous.status == Status.APPROVED
    if revision.status != Status.APPROVED or is_correction or not live_run(actor.project):
        return
    waiting = actor.project.jobs.filter(state=State.WAITING, kind="seed")
    if waiting.count() < MOST_WAITING and (unit := revision.unit):
        start_job(actor, "seed", f"Proposing for {unit.name}", revision_id=revision.pk)


def request_training(actor: Actor) -> Job:
    return start_job(actor, "train", "Retraining the labeler")


def request_units(actor: Actor) -> Job:
    return start_job(actor, "units", "Looking for new lexical units")


def bring_back_skipped(actor: Actor) -> int:
    """Return the words that the person has skipped to the queues, and count them."""
    actor.require(Rank.ANNOTATOR)
    if restored := decisions.restore_skipped(actor):
        # The runs that were made since have left those words out.
        retrain_soon(actor)
        if last := actor.project.jobs.filter(kind="expand").order_by("-pk").first():
            start_job(actor, last.kind, last.title, **last.arguments)
    return restored
