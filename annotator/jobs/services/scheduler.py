"""Choose which of the waiting jobs may start. The table of jobs is the queue."""

from collections.abc import Sequence
from datetime import datetime

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from annotator.jobs.models import UNFINISHED, Job, State
from annotator.jobs.services.kinds import Duration, kind_of


def next_job(workers: int) -> Job | None:
    return next(iter(_startable(_queue(), workers)), None)


def blocks_another_job(job: Job, workers: int) -> bool:
    """Say whether another job could start if this running one were not there."""
    queue = _queue()
    anyway = _startable(queue, workers)
    return any(
        other not in anyway and (other.project_id, other.kind) != (job.project_id, job.kind)
        for other in _startable([each for each in queue if each != job], workers)
    )


def _queue() -> list[Job]:
    jobs = Job.objects.filter(state__in=UNFINISHED)
    return list(
        jobs.filter(Q(state=State.RUNNING) | Q(due__lte=timezone.now())).order_by("due", "pk")
    )


def _startable(queue: Sequence[Job], workers: int) -> list[Job]:
    running = [job for job in queue if job.state == State.RUNNING]
    ahead, found, now = list(running), [], timezone.now()
    for job in (job for job in queue if job.state == State.WAITING):
        if _has_room(job, running, workers) and not any(_waits(job, o, now) for o in ahead):
            found.append(job)
        ahead.append(job)
    return found


def _has_room(job: Job, running: Sequence[Job], workers: int) -> bool:
    return all(
        sum(kind_of(other).duration >= duration for other in running) < max(1, workers - duration)
        for duration in Duration
        if duration <= kind_of(job).duration
    )


def _waits(job: Job, ahead: Job, now: datetime) -> bool:
    kind, other = kind_of(job), kind_of(ahead)
    started = ahead.started if ahead.state == State.RUNNING else None
    if job.project_id != ahead.project_id:
        return bool(kind.erases and other.trains and started and started <= job.created)
    # Jobs that are soon over keep their order: a training after a small import learns from it.
    is_new = (now - (started or ahead.due)).total_seconds() < settings.JOB_SLICE_SECONDS
    return (is_new and not kind.is_urgent) or bool(kind.parts & other.parts)
