"""Run a job's step, keep its row up to date, and pick up after a worker that died."""

import logging
import time
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from annotator.jobs.models import UNFINISHED, Job, State
from annotator.projects.access import member
from expansion.errors import InputError

MAX_ATTEMPTS = 3
_REPORT_EVERY = 0.25  # seconds

logger = logging.getLogger(__name__)


class Cancelled(Exception):
    pass


class Reporter:
    """The `Progress` of a job. It is also where a job learns that it has been cancelled."""

    def __init__(self, job_id: int) -> None:
        self._row = Job.objects.filter(pk=job_id, cancel_requested=False)
        self._stage = ""
        self._began = self._reported = 0.0
        self._done_before = 0

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage:
            self._stage, self._began, self._done_before = stage, now, done
        elif now - self._reported < _REPORT_EVERY:
            return
        self._reported = now
        ends = None
        if total and done > self._done_before:
            pace = (now - self._began) / (done - self._done_before)
            ends = timezone.now() + timedelta(seconds=pace * (total - done))
        if not self._row.update(stage=stage, done=done, total=total, stage_ends=ends):
            raise Cancelled


@task()
def run_job(job_id: int) -> None:
    """A step takes the actor, a `Progress` and the job's arguments, and may be run twice."""
    row = Job.objects.filter(pk=job_id)
    start = {"state": State.RUNNING, "started": timezone.now(), "attempts": F("attempts") + 1}
    if not row.filter(state=State.WAITING).update(**start):
        return
    job = row.get()
    state, failure = State.DONE, ""
    try:
        step = import_string(settings.JOB_STEPS[job.kind])
        step(member(job.user, job.project_id), Reporter(job_id), **job.arguments)
    except Cancelled:
        state = State.CANCELLED
    except InputError as error:
        state, failure = State.FAILED, str(error)
    except Exception as error:
        logger.exception("The job “%s” failed", job.title)
        state = State.FAILED
        failure = (
            f"Something unexpected went wrong ({type(error).__name__}: {error}). Your annotations "
            "are safe. The terminal that runs Frameloom has the details."
        )
    _finish(job, state, failure)


@transaction.atomic
def resume_jobs() -> None:
    """Queue anew whatever is unfinished. Only for a worker that knows it is the only one."""
    DBTaskResult.objects.all().delete()
    for job in Job.objects.filter(state__in=UNFINISHED).order_by("pk"):
        if job.cancel_requested:
            _finish(job, State.CANCELLED, "")
        elif job.attempts >= MAX_ATTEMPTS:
            reason = f"It was interrupted {MAX_ATTEMPTS} times. The machine may be out of memory."
            _finish(job, State.FAILED, reason)
        else:
            Job.objects.filter(pk=job.pk).update(state=State.WAITING, total=0, stage_ends=None)
            run_job.enqueue(job.pk)


@transaction.atomic
def _finish(job: Job, state: State, failure: str) -> None:
    if state == State.DONE:  # an earlier failure of the same work is no longer news
        same = Job.objects.filter(project_id=job.project_id, state=State.FAILED, title=job.title)
        same.update(dismissed=True)
    Job.objects.filter(pk=job.pk).update(state=state, failure=failure, finished=timezone.now())
