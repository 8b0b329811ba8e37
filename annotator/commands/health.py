"""`/health/`, which says whether the installation can work, and nothing else."""

import logging
from collections.abc import Iterable
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from annotator.jobs.services.worker_locks import has_worker
from annotator.transfer.services.backups import applied_migrations
from expansion.errors import InputError

logger = logging.getLogger(__name__)


def with_health_check(application: WSGIApplication, home: Path) -> WSGIApplication:
    """Ahead of Django, so that a monitor needs no login, no host name and no TLS."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] not in ("/health/", "/health"):
            return application(environ, start_response)
        status, body = "200 OK", b"ok\n"
        if trouble := _trouble(home):
            logger.error("The health check failed: %s.", trouble)
            status, body = "503 Service Unavailable", b"failing\n"
        headers = {
            "Content-Type": "text/plain",
            "Content-Length": str(len(body)),
            "Cache-Control": "no-store",
        }
        start_response(status, list(headers.items()))
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    return answer


def _trouble(home: Path) -> str | None:
    try:
        if not applied_migrations(home):
            return "the database is empty"
        return None if has_worker(home) else "no worker is running the jobs"
    except (InputError, OSError) as error:
        return str(error).removesuffix(".")
