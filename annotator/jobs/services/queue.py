from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotator.db.sql import fetch
from annotator.jobs.models import IRREVOCABLE, UNFINISHED, Job, State, last_training_time
from annotator.jobs.services.kinds import kind_of
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, under_project_lock

_RETRAIN_AFTER = timedelta(seconds=2)
_ORDER_AFTER = timedelta(seconds=0.1)  # so that jobs which are asked for with it go first

_TRAINING_WAITS = """SELECT 1 FROM jobs_job
    WHERE project_id = %s AND state = 'waiting' AND kind = 'train'"""


@under_project_lock
def start_job(
    actor: Actor, kind: str, title: str, *, delay: timedelta = timedelta(), **arguments: Any
) -> Job:
    """Queue a job, unless the same one is still waiting."""
    actor.require(Rank.ANNOTATOR)
    waiting, now = actor.project.jobs.filter(state=State.WAITING, kind=kind), timezone.now()
    if same := next((job for job in waiting if job.arguments == arguments), None):
        if kind_of(same).erases:  # it must also outlast the jobs that have begun since
            waiting.filter(pk=same.pk).update(created=now)
        return same
    return actor.project.jobs.create(
        user=actor.user, kind=kind, title=title, arguments=arguments, due=now + delay
    )


def retrain_soon(actor: Actor) -> None:
    """Queue a retraining. Every save calls this, so it looks for a waiting one in plain SQL."""
    if not fetch(_TRAINING_WAITS, actor.project.pk):
        start_job(actor, "train", "Retraining the labeler", delay=retraining_delay(actor))


def retraining_delay(actor: Actor) -> timedelta:
    """Return as long as the last training took, so that training never fills a worker's day."""
    return max(_RETRAIN_AFTER, last_training_time(actor.project))


def order_links_soon(actor: Actor) -> None:
    start_job(actor, "links", "Ordering the missing roles", delay=_ORDER_AFTER)


@under_project_lock
def cancel_job(actor: Actor, job_id: int) -> None:
    actor.require(Rank.ANNOTATOR)
    jobs = actor.project.jobs.filter(pk=job_id, state__in=UNFINISHED).exclude(kind__in=IRREVOCABLE)
    if job := jobs.first():
        jobs.update(cancel_requested=True)
        jobs.filter(state=State.WAITING).update(state=State.CANCELLED, finished=timezone.now())
        actor.record("job", f"Cancelled: {job.title}.")


@under_project_lock
def dismiss_job(actor: Actor, job_id: int) -> None:
    actor.require(Rank.ANNOTATOR)
    actor.project.jobs.filter(pk=job_id).update(dismissed=True)
