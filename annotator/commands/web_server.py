"""Run Waitress with a health check, a limit on connections and a graceful shutdown."""

import logging
import signal
import socket
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import create_server, wasyncore
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer

from annotator.jobs.services.worker_locks import has_worker
from annotator.transfer.services.backups import applied_migrations
from expansion.errors import InputError
from expansion.formats import MAX_FILE_BYTES, MEGABYTE

HOST = "127.0.0.1"
_CONNECTIONS = 1000
_ON_WINDOWS = 512  # it has no poll(), and its select() takes no more sockets
_IDLE_SECONDS = 1  # after which a connection may have to make room
_LAST_REQUESTS = 20  # seconds that they get to finish
# Of several addresses only the last counts: the proxy wrote that one, and the sender the others.
_TRUSTED_PROXY = {
    "trusted_proxy": HOST,
    "trusted_proxy_count": 1,
    "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
}

logger = logging.getLogger(__name__)


class Server:
    def __init__(
        self, application: WSGIApplication, listeners: list[socket.socket], *, is_proxied: bool
    ) -> None:
        self._sockets: dict[int, Any] = {}
        self._is_stopping = False
        self._limit = _connection_limit()
        self._waitress = create_server(
            application,
            map=self._sockets,
            sockets=listeners,
            threads=6,
            connection_limit=self._limit,
            asyncore_use_poll=True,  # as in `_poll`, or it drops what select() could not watch
            max_request_body_size=MAX_FILE_BYTES + MEGABYTE,
            **(_TRUSTED_PROXY if is_proxied else {}),
        )
        signal.signal(signal.SIGTERM, self._stop)

    def run(self) -> None:
        """Serve until Ctrl+C, or until SIGTERM has come and the requests under way are answered."""
        with suppress(KeyboardInterrupt):
            while not self._is_stopping:
                self._poll()
            self._finish_requests()
        self._waitress.task_dispatcher.shutdown()

    def _stop(self, *_: object) -> None:
        self._is_stopping = True

    def _poll(self) -> None:
        if len(self._sockets) >= self._limit:
            self._make_room()
        # select() fails on a file whose number is 1024 or more.
        wasyncore.loop(timeout=0.2, use_poll=True, map=self._sockets, count=1)

    def _make_room(self) -> None:
        """Close the longest idle connection, or a new one would wait until that timed out."""
        channels = (each for each in list(self._sockets.values()) if isinstance(each, HTTPChannel))
        idle = (each for each in channels if not _is_busy(each) and not each.will_close)
        oldest = min(idle, key=lambda each: each.last_activity, default=None)
        if oldest is not None and time.time() - oldest.last_activity > _IDLE_SECONDS:
            oldest.will_close = True

    def _finish_requests(self) -> None:
        """Finish queued requests and long answers, which Waitress's own shutdown would drop."""
        logger.info("Stopping. Unfinished jobs go on at the next start.")
        for each in self._sockets.values():
            if isinstance(each, BaseWSGIServer):
                each.accepting = False
        deadline = time.monotonic() + _LAST_REQUESTS
        self._poll()
        while any(map(_is_busy, self._sockets.values())) and time.monotonic() < deadline:
            self._poll()


def _connection_limit() -> int:
    """Return a limit that leaves half of the files to the database, uploads and long answers."""
    if sys.platform == "win32":
        return _ON_WINDOWS
    return min(_CONNECTIONS, allow_files(4 * _CONNECTIONS) // 2)


def allow_files(wanted: int) -> int:
    """Raise the soft limit on open files, often 256 or 1024, and say how many are allowed."""
    import resource  # which Windows lacks

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed


def _is_busy(each: Any) -> bool:
    """Say whether a connection is receiving a request, working on one, or sending the answer."""
    return isinstance(each, HTTPChannel) and bool(
        each.request or each.requests or each.total_outbufs_len
    )


def with_health_check(application: WSGIApplication, home: Path) -> WSGIApplication:
    """Answer `/health/` ahead of Django, so that a monitor needs no login, host name or TLS."""

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] not in ("/health/", "/health"):
            return application(environ, start_response)
        status, body = "200 OK", b"ok\n"
        if problem := _health_problem(home):
            logger.error("The health check failed: %s.", problem)
            status, body = "503 Service Unavailable", b"failing\n"
        headers = {
            "Content-Type": "text/plain",
            "Content-Length": str(len(body)),
            "Cache-Control": "no-store",
        }
        start_response(status, list(headers.items()))
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    return answer


def _health_problem(home: Path) -> str | None:
    try:
        if not applied_migrations(home):
            return "the database is empty"
        return None if has_worker(home) else "no worker is running the jobs"
    except (InputError, OSError) as error:
        return str(error).removesuffix(".")
