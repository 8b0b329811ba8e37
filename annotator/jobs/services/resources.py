"""Lock what two jobs of one project both write, such as an expansion and a retraining."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Literal

from django.conf import settings
from filelock import FileLock, Timeout

from annotator.projects.models import Project
from expansion.progress import Progress

Shared = Literal["review queue", "labeler"]  # a job that needs both takes them in this order
_REPORT_EVERY = 0.25  # seconds


@contextmanager
def try_job_lock(project: Project, shared: Shared, timeout: float = 0) -> Iterator[bool]:
    """Try to take the lock, and yield whether this job now holds it."""
    lock = FileLock(settings.HOME / "locks" / f"{project.pk} {shared}.lock", timeout)
    with ExitStack() as stack:
        with suppress(Timeout):
            stack.enter_context(lock)
        yield lock.is_locked


@contextmanager
def wait_for_job_lock(project: Project, shared: Shared, progress: Progress) -> Iterator[None]:
    """Wait for the lock and hold it. The job can be cancelled while it waits."""
    while True:
        with try_job_lock(project, shared, _REPORT_EVERY) as is_ours:
            if is_ours:
                yield
                return
        progress(f"Waiting for another job’s work on the {shared}", 0, 0)
