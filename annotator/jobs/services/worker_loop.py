"""Pick up after workers that died, then take jobs until a fresh worker is due."""

import shutil
import time
from contextlib import suppress

from django.conf import settings
from django.utils.module_loading import import_string

from annotator.db.locks import installation_lock
from annotator.jobs.models import Job, State
from annotator.jobs.services import worker_locks
from annotator.jobs.services.kinds import kind_of
from annotator.jobs.services.runner import fail, queue_again, retry_on_full_disk, run_job
from annotator.jobs.services.scheduler import next_job
from expansion.formats import SCRATCH

_POLL_EVERY = 0.1  # seconds
_HEAD_START = 0.25  # for each worker with a lower number
_LONGEST_IDLE = 600  # of a further worker that holds models
MAX_ATTEMPTS = 3
_LONGEST_WRITE = 600  # seconds to store a model, or to copy an upload that has arrived


def work(slot: worker_locks.WorkerSlot) -> None:
    """Run jobs. The first worker keeps its models, and the others take the jobs that it leaves."""
    retry_on_full_disk(lambda: resume_jobs(slot))
    if not slot.number:
        _warm_up()
    worked, purged = None, _last_purge()
    while True:
        job = retry_on_full_disk(lambda: _next_job_for(slot))
        if not worked:
            purged = _last_purge()
        elif purged != _last_purge():
            return  # its caches may hold the text
        elif not job and slot.number and time.monotonic() - worked > _LONGEST_IDLE:
            return
        if job and run_job(job.pk, slot):
            worked = time.monotonic()
            if kind_of(job).erases:
                purged = _note_purge()
        else:
            time.sleep(_HEAD_START if slot.number else _POLL_EVERY)


def resume_jobs(slot: worker_locks.WorkerSlot) -> None:
    """Requeue the jobs of dead workers. Each worker calls this as it starts."""
    running = Job.objects.filter(state=State.RUNNING)
    with installation_lock():  # so no worker takes a job meanwhile
        for job in list(running):
            if job.worker == slot.number or not worker_locks.is_worker_alive(
                settings.HOME, job.worker
            ):
                _resume(job)
        _sweep("models/", _LONGEST_WRITE if running.exists() else 0)
    _sweep("sources/*/", _LONGEST_WRITE)  # the server writes these
    worker_locks.forget_stop(settings.HOME, slot.number)


def _resume(job: Job) -> None:
    if worker_locks.was_stopped(settings.HOME, job.worker):
        queue_again(job, attempts=max(0, job.attempts - 1))
    elif job.attempts < MAX_ATTEMPTS or job.cancel_requested:
        queue_again(job)
    else:
        reason = "Its process was killed; the machine may be out of memory."
        fail(job, f"It was interrupted {job.attempts} times. {reason}")


def _sweep(folders: str, least_age: float) -> None:
    """Delete the files that a killed process was writing, which a purge knows nothing of."""
    for prefix in (SCRATCH, "arriving-"):
        for path in settings.HOME.glob(f"{folders}{prefix}*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime >= least_age:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _next_job_for(slot: worker_locks.WorkerSlot) -> Job | None:
    if job := next_job(slot.workers):
        time.sleep(_HEAD_START * slot.number)  # `run_job` checks again
    return job


def _last_purge() -> int:
    try:
        return int((settings.HOME / "last-purge").stat().st_mtime_ns)
    except FileNotFoundError:
        return 0


def _note_purge() -> int:
    """Record the time of a purge in a file, since the job's row goes with its project."""
    with suppress(OSError):
        (settings.HOME / "last-purge").touch()
    return _last_purge()


def _warm_up() -> None:
    """Load now what the first job would wait for. If that fails, the job will say why."""
    from expansion import resources, settings_of
    from expansion.syntax import load_pipeline

    with suppress(Exception):
        if resources.is_cached(resources.pipeline(settings_of("en").pipeline)):
            load_pipeline("en")
        import_string(settings.JOB_STEPS["train"])
