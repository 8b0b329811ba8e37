"""Pick up after workers that died, while the others go on."""

import shutil
import time
from contextlib import suppress

from django.conf import settings
from django.db import transaction

from annotator.jobs.models import Job, State
from annotator.jobs.posts import Post, is_manned
from annotator.jobs.running import NO_ROOM_TO_FINISH, finish, queue_again
from expansion.formats.destination import SCRATCH

MAX_ATTEMPTS = 3
_LONGEST_WRITE = 600  # seconds to store a model, or to copy an upload that has arrived


@transaction.atomic  # so no worker takes a job meanwhile
def resume_jobs(post: Post) -> None:
    """For a worker that starts. One does after each death, and after each start of the server."""
    Job.objects.filter(state=State.FAILED, failure=NO_ROOM_TO_FINISH).update(
        state=State.WAITING, failure="", attempts=0, finished=None
    )
    running = Job.objects.filter(state=State.RUNNING)
    for job in list(running):
        if job.worker != post.number and is_manned(settings.HOME, job.worker):
            continue
        if job.attempts >= MAX_ATTEMPTS and not job.cancel_requested:
            reason = "Frameloom was stopped, or the machine is out of memory."
            finish(job, State.FAILED, f"It was interrupted {MAX_ATTEMPTS} times. {reason}")
        else:
            queue_again(job)
    _sweep("models/", _LONGEST_WRITE if running.exists() else 0)
    _sweep("sources/*/", _LONGEST_WRITE)  # the server writes these


def _sweep(folders: str, least_age: float) -> None:
    """Files that a killed process was writing. A purge knows nothing of them."""
    for prefix in (SCRATCH, "arriving-"):
        for path in settings.HOME.glob(f"{folders}{prefix}*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime >= least_age:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
