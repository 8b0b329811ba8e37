"""Pick up after workers that died, while the others go on."""

import shutil
import time
from contextlib import suppress

from django.conf import settings

from annotator.db.locks import installation_lock
from annotator.jobs.models import Job, State
from annotator.jobs.services.runner import fail, queue_again
from annotator.jobs.services.worker_locks import Post, forget_stop, is_manned, was_stopped
from expansion.formats import SCRATCH

MAX_ATTEMPTS = 3
_LONGEST_WRITE = 600  # seconds to store a model, or to copy an upload that has arrived


def resume_jobs(post: Post) -> None:
    """Requeue the jobs of dead workers. Each worker calls this as it starts."""
    running = Job.objects.filter(state=State.RUNNING)
    with installation_lock():  # so no worker takes a job meanwhile
        for job in list(running):
            if job.worker == post.number or not is_manned(settings.HOME, job.worker):
                _resume(job)
        _sweep("models/", _LONGEST_WRITE if running.exists() else 0)
    _sweep("sources/*/", _LONGEST_WRITE)  # the server writes these
    forget_stop(settings.HOME, post.number)


def _resume(job: Job) -> None:
    if was_stopped(settings.HOME, job.worker):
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
