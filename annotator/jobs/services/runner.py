"""Run a job's step, and keep its row up to date."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import TypeVar

from django.conf import settings
from django.db import OperationalError
from django.db.models import F
from django.db.models.functions import Least
from django.http import Http404
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.db.locks import NO_PROJECT, project_lock
from annotator.jobs.models import IRREVOCABLE, Job, State
from annotator.jobs.services import full_disk
from annotator.jobs.services.kinds import kind_of
from annotator.jobs.services.scheduler import next_job
from annotator.jobs.services.time_slices import Preempted, in_time_slices
from annotator.jobs.services.worker_locks import WorkerSlot
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, a_manager_of, member
from expansion.errors import InputError

Result = TypeVar("Result")

_REPORT_EVERY = 0.25  # seconds
_TRY_AGAIN_AFTER = 1.0
_LONGEST_PAUSE = 300  # seconds before another attempt at a job that never gives up
_MOST_COUNTED = 1000  # attempts, for the column is narrow
_NO_ROOM_TO_FINISH = "The disk of the computer that runs Frameloom is full. Free some space there."

logger = logging.getLogger(__name__)


class Cancelled(Exception):
    pass


class Reporter:
    """The `Progress` of a job. It is also where a job learns that it has been cancelled."""

    def __init__(self, job_id: int) -> None:
        self._row = Job.objects.filter(pk=job_id, cancel_requested=False)
        self._project_id = _project_of(job_id)
        self._stage = ""
        self._began = self._reported = 0.0
        self._done_before = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._began, self._done_before = stage, now, done
        elif now - self._reported < _REPORT_EVERY:
            return
        ends = None
        if total and done > self._done_before:
            pace = (now - self._began) / (done - self._done_before)
            ends = timezone.now() + timedelta(seconds=pace * (total - done))
        with project_lock(self._project_id):
            goes_on = self._row.update(stage=stage, done=done, total=total, stage_ends=ends)
        if not goes_on:
            raise Cancelled
        self._reported = time.monotonic()  # beside another job, the write may have had to wait


def run_job(job_id: int, slot: WorkerSlot | None = None) -> bool:
    """Run a job's step with the actor, a `Progress` and the job's arguments. It may run twice.

    A worker runs the job only if it is the next. Returns whether it ran.
    """
    if not (job := retry_on_full_disk(lambda: _claim(job_id, slot))):
        return False
    try:
        step = import_string(settings.JOB_STEPS[job.kind])
        with in_time_slices(job, slot.workers if slot else 1):
            step(_actor_for(job), Reporter(job_id), **job.arguments)
    except Preempted:
        outcome = partial(queue_again, job, due=timezone.now(), attempts=0)
    except Cancelled:
        outcome = partial(finish, job, State.CANCELLED)
    except Exception as error:
        outcome = partial(fail, job, _reason(job, error))
    else:
        outcome = partial(finish, job, State.DONE)
    retry_on_full_disk(outcome)
    return True


def _actor_for(job: Job) -> Actor:
    """Return who started the job, or a manager if it is irrevocable or they have left.

    A version that they had handed in may still be settled, and so ask for a retraining.
    """
    if job.kind not in IRREVOCABLE:
        with suppress(Http404):
            if (actor := member(job.user, job.project_id)).rank >= Rank.ANNOTATOR:
                return actor
    return a_manager_of(job.project)


def _project_of(job_id: int) -> int:
    return Job.objects.filter(pk=job_id).values_list("project", flat=True).first() or NO_PROJECT


def _claim(job_id: int, slot: WorkerSlot | None) -> Job | None:
    """Take the job, if it may start.

    The first lock outwaits a save that counts on this waiting job, and the second other workers.
    """
    with project_lock(_project_of(job_id)), project_lock(NO_PROJECT):
        if slot and next_job(slot.workers) != Job(pk=job_id):
            return None
        row = Job.objects.filter(pk=job_id)
        is_ours = row.filter(state=State.WAITING).update(
            state=State.RUNNING,
            worker=slot.number if slot else 0,
            started=timezone.now(),
            attempts=Least(F("attempts") + 1, _MOST_COUNTED),
            failure="",
        )
        return row.get() if is_ours else None


def retry_on_full_disk(write: Callable[[], Result]) -> Result:
    """Retry a write while the disk is full, when not even a failure can be recorded."""
    is_first_failure = True
    while True:
        try:
            return write()
        except OperationalError as error:
            if not full_disk.is_full_disk(error):
                raise
            if is_first_failure:
                logger.error("The disk is full. Jobs wait until there is room.")
            is_first_failure = False
            time.sleep(_TRY_AGAIN_AFTER)


def _reason(job: Job, error: Exception) -> str:
    if full_disk.is_full_disk(error):
        return _NO_ROOM_TO_FINISH if job.kind in IRREVOCABLE else full_disk.MESSAGE
    if isinstance(error, InputError):
        return str(error)
    logger.error("The job “%s” failed", job.title, exc_info=error)
    return (
        f"Something unexpected went wrong ({type(error).__name__}: {error}). Your annotations "
        "are safe. The terminal that runs Frameloom has the details."
    )


def queue_again(job: Job, **changes: object) -> None:
    row = Job.objects.filter(pk=job.pk, cancel_requested=False)
    with project_lock(job.project_id):
        if not row.update(state=State.WAITING, total=0, stage_ends=None, **changes):
            finish(job, State.CANCELLED)


def fail(job: Job, reason: str) -> None:
    """Mark a job as failed, or retry an irrevocable one after a pause that doubles each time."""
    if job.kind in IRREVOCABLE:
        pause = timedelta(seconds=min(2**job.attempts, _LONGEST_PAUSE))
        queue_again(job, failure=reason, due=timezone.now() + pause)
    else:
        finish(job, State.FAILED, reason)


def finish(job: Job, state: State, failure: str = "") -> None:
    same = Job.objects.filter(project=job.project_id, state=State.FAILED, kind=job.kind)
    if not kind_of(job).recurs:
        same = same.filter(title=job.title)
    with project_lock(job.project_id):
        if state != State.CANCELLED:  # an earlier failure of the same work is no longer news
            same.filter(dismissed=False).update(dismissed=True)
        Job.objects.filter(pk=job.pk).update(state=state, failure=failure, finished=timezone.now())
