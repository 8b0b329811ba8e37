"""Take jobs from a worker's start until it makes room for a fresh one."""

import time
from contextlib import suppress

from django.conf import settings
from django.utils.module_loading import import_string

from annotator.jobs.models import Job
from annotator.jobs.services.kinds import kind_of
from annotator.jobs.services.recovery import resume_jobs
from annotator.jobs.services.runner import once_there_is_room, run_job
from annotator.jobs.services.scheduler import next_job
from annotator.jobs.services.worker_locks import Post

_LOOK_EVERY = 0.1  # seconds
_HESITATION = 0.25  # for each worker with a lower number
_LONGEST_REST = 600  # of a further worker that holds models


def work(post: Post) -> None:
    """Run jobs. The first worker keeps its models, and the others take the jobs that it leaves."""
    once_there_is_room(lambda: resume_jobs(post))
    if not post.number:
        _warm_up()
    worked, purged = None, _last_purge()
    while True:
        job = once_there_is_room(lambda: _job_left_for(post))
        if not worked:
            purged = _last_purge()
        elif purged != _last_purge():
            return  # its caches may hold the text
        elif not job and post.number and time.monotonic() - worked > _LONGEST_REST:
            return
        if job and run_job(job.pk, post):
            worked = time.monotonic()
            if kind_of(job).erases:
                purged = _note_purge()
        else:
            time.sleep(_HESITATION if post.number else _LOOK_EVERY)


def _job_left_for(post: Post) -> Job | None:
    if job := next_job(post.workers):
        time.sleep(_HESITATION * post.number)  # `run_job` looks again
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
