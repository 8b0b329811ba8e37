"""Serve the pages in the process of `serve`, or in several that share its sockets."""

import gc
import signal
import socket
import sys
import time
import warnings
from contextlib import suppress

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from annotator import installation
from annotator.commands.web_server import Server, with_health_check
from annotator.jobs.services.lifeline import end_with_server
from annotator.jobs.services.supervisor import Supervised


def web_server(listeners: list[socket.socket], host: str) -> Server:
    """Return the app's server. `host` is the name from `serve --host`, or empty."""
    # WhiteNoise serves our files from where they are; nothing is collected.
    warnings.filterwarnings("ignore", "No directory at")
    application = with_health_check(get_wsgi_application(), installation.home())
    if host:
        settings.ALLOWED_HOSTS.append(host)
        settings.NAMED_ORIGIN = installation.origin_file().read_text()
    _tune_garbage_collector()
    return Server(application, listeners, is_proxied=bool(settings.PUBLIC_ORIGIN))


class WebWorkers:
    """These processes share the listening sockets, and whichever is free takes a connection."""

    def __init__(self, listeners: list[socket.socket], host: str, count: int) -> None:
        self._is_stopping = False
        signal.signal(signal.SIGTERM, self._stop)
        files = [listener.fileno() for listener in listeners]
        self._workers = [
            Supervised(f"Web worker {number + 1}", [__name__, host, *files], files)
            for number in range(count)
        ]

    def run(self) -> None:
        """Wait for Ctrl+C, or for SIGTERM and then for each worker to answer its last requests."""
        with suppress(KeyboardInterrupt):
            while not self._is_stopping:
                time.sleep(0.1)
            for worker in self._workers:
                worker.stop()
            for worker in self._workers:
                worker.join()

    def _stop(self, *_: object) -> None:
        self._is_stopping = True


def _tune_garbage_collector() -> None:
    """Keep the collector from stalling a request to go through all the code that is loaded."""
    reverse("start")  # which imports the views
    gc.freeze()
    gc.set_threshold(20_000)


def _main(host: str, *files: str) -> None:
    end_with_server()
    listeners = [socket.socket(fileno=int(file)) for file in files]
    for listener in listeners:
        listener.set_inheritable(False)
    installation.use_settings()
    web_server(listeners, host).run()


if __name__ == "__main__":
    _main(*sys.argv[1:])
