"""Let a job that can resume work in time slices, and yield to waiting jobs between them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.conf import settings

from annotator.db.locks import project_lock
from annotator.jobs.models import Job
from annotator.jobs.services.scheduler import blocks_another_job


class Preempted(BaseException):  # as `GeneratorExit`, it is no failure for a step to handle
    pass


class _Run(NamedTuple):
    job: Job
    workers: int
    began: float


_run: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def in_time_slices(job: Job, workers: int) -> Iterator[None]:
    """Time a job's step, so that it can call `yield_to_waiting_jobs`."""
    token = _run.set(_Run(job, workers, time.monotonic()))
    try:
        yield
    finally:
        _run.reset(token)


def should_yield() -> bool:
    """Say whether the calling job has used its time slice and keeps another from starting."""
    run = _run.get()
    if not run or time.monotonic() - run.began < settings.JOB_SLICE_SECONDS:
        return False
    return blocks_another_job(run.job, run.workers)


def yield_to_waiting_jobs() -> None:
    """Note that a batch of work is stored, so that earlier interruptions are forgiven.

    If the job is awaited, this ends its step, which is called anew after the jobs that wait.
    """
    if run := _run.get():
        with project_lock(run.job.project_id):
            Job.objects.filter(pk=run.job.pk, attempts__gt=1).update(attempts=1)
    if should_yield():
        raise Preempted
