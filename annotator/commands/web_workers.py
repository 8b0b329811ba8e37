"""The processes that serve the pages: `serve` itself, or several that share its sockets."""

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
from annotator.commands.health import with_health_check
from annotator.commands.web_server import Server
from annotator.jobs.services.lifeline import end_with_server
from annotator.jobs.services.supervisor import Supervised


def web_server(listeners: list[socket.socket], host: str) -> Server:
    """`host` is the name from `serve --host`, or empty."""
    # WhiteNoise serves our files from where they are; nothing is collected.
    warnings.filterwarnings("ignore", "No directory at")
    application = with_health_check(get_wsgi_application(), installation.home())
    if host:
        settings.ALLOWED_HOSTS.append(host)
        settings.NAMED_ORIGIN = installation.origin_file().read_text()
    _calm_the_collector()
    return Server(application, listeners, is_proxied=bool(settings.PUBLIC_ORIGIN))


class WebWorkers:
    """Whichever is free accepts a connection. Those that arrive meanwhile wait at the socket."""

    def __init__(self, listeners: list[socket.socket], host: str, count: int) -> None:
        self._is_stopping = False
        signal.signal(signal.SIGTERM, self._stop)
        files = [listener.fileno() for listener in listeners]
        self._workers = [
            Supervised(f"Web worker {number + 1}", [__name__, host, *files], files)
            for number in range(count)
        ]

    def run(self) -> None:
        """Until Ctrl+C, or until SIGTERM has come and each has answered its last requests."""
        with suppress(KeyboardInterrupt):
            while not self._is_stopping:
                time.sleep(0.1)
            for worker in self._workers:
                worker.stop()
            for worker in self._workers:
                worker.join()

    def _stop(self, *_: object) -> None:
        self._is_stopping = True


def _calm_the_collector() -> None:
    """Or it would stall a request now and then, to go through all the code that is loaded."""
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
