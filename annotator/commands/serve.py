"""Start everything: downloads, migrations, the workers, the server, the browser."""

import socket
import sys
import threading
import webbrowser
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache, partial
from ipaddress import ip_address

import django
from django.core.management import call_command
from django.urls import reverse
from filelock import FileLock, Timeout

from annotator import installation
from annotator.commands.backups import prepare_to_migrate
from annotator.commands.terminal import progress_bar, remark
from annotator.commands.web_server import HOST
from annotator.commands.web_workers import WebWorkers, web_server
from annotator.jobs.services.supervisor import supervise_job_workers
from annotator.transfer.services.postgresql import naming_failures
from expansion import fetch_encoder, resources, settings_of
from expansion.errors import InputError, MissingResource
from expansion.progress import Progress
from expansion.syntax import fetch_pipeline

USUAL_PORT = 8321


def serve(options: Namespace) -> None:
    home, public, port = installation.home(), installation.public_origin(), options.port
    if public and options.host:
        raise InputError("--host would let people past the proxy that FRAMELOOM_PUBLIC_URL names.")
    if options.web_workers > 1 and sys.platform == "win32":
        raise InputError("several web workers need Linux or macOS; leave --web-workers out.")
    if public and port is None:
        port = USUAL_PORT  # the proxy would not find us at any other
    try:
        lock = FileLock(home / "server.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another Frameloom is already serving the data in {home}.") from None
    with lock, _listeners(port, options.host) as listeners:
        _fetch_resources()
        installation.use_settings()
        django.setup()
        upgrade()
        direct = f"http://{options.host or HOST}:{listeners[0].getsockname()[1]}"
        origin = public or direct
        installation.origin_file().write_text(origin)
        supervise_job_workers(options.job_workers)
        host, count = options.host or "", options.web_workers
        server = WebWorkers(listeners, host, count) if count > 1 else web_server(listeners, host)
        if public:
            _announce_service(origin, direct)
        else:
            print(f"Your data is in {home}. Ctrl+C stops Frameloom.")
            address = _announce(origin)
            if not options.no_browser:
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()


@contextmanager
def _listeners(port: int | None, host: str | None) -> Iterator[list[socket.socket]]:
    """Listen on loopback and, only if a host is named, on the one address that has its name."""
    with ExitStack() as stack:
        found = [stack.enter_context(_listen(port))]
        if host:
            try:
                if (address := _address_of(host)) != HOST:
                    place = address, found[0].getsockname()[1]
                    found.append(stack.enter_context(socket.create_server(place)))
            except OSError as error:
                raise InputError(
                    f"cannot listen as {host}, which must name this computer: {error.strerror}."
                ) from None
        yield found


def _address_of(host: str) -> str:
    address = ip_address(socket.gethostbyname(host))
    if address.is_unspecified:
        raise InputError("--host takes the name or address that other people will type.")
    if address.is_loopback:
        remark(f"{host} is a loopback address here, which other computers cannot reach.")
    else:
        remark(f"Whoever can reach {address} gets the login page, and nothing is encrypted.")
    return str(address)


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise InputError(f"cannot listen on port {port}: {error.strerror}.") from None


def _fetch_resources() -> None:
    """Download what the demo needs. Without it the app still runs, and tries again on need."""
    english = settings_of("en")
    wanted: list[Callable[[Progress], object]] = [partial(resources.fetch, resources.FRAMENET)]
    if english.pipeline:
        wanted.append(partial(fetch_pipeline, "en"))
    if english.encoder:
        wanted.append(partial(fetch_encoder, english.encoder, english.layers))
    for fetch in wanted:
        try:
            with _starting_progress() as progress:
                fetch(progress)
        except MissingResource as error:
            remark(str(error))


@naming_failures()
def upgrade() -> None:
    from annotator.transfer.services.indexes import rebuild_indexes
    from annotator.transfer.services.purge import erase_abandoned

    prepare_to_migrate()
    call_command("migrate", verbosity=0, interactive=False)
    erase_abandoned()
    with _starting_progress() as progress:
        rebuild_indexes(progress)


def _starting_progress() -> AbstractContextManager[Progress]:
    """A service names each stage once, since a bar that redraws itself would garble its log."""
    if not installation.public_origin():
        return progress_bar(always=True)
    remark_once = cache(remark)
    return nullcontext(lambda stage, done, total: remark_once(stage))


def _first_link(origin: str) -> str | None:
    from annotator.accounts.services.links import first_account_token

    token = first_account_token()
    return token and origin + reverse("first_account", args=[token])


def _announce_service(origin: str, direct: str) -> None:
    """A service's output is a log, so the link that makes an administrator goes into a file."""
    kept = installation.private_file("first-account-link")
    if link := _first_link(origin):
        kept.write_text(link + "\n")
        print(f"The one-time link that creates the first account is in {kept}.")
    else:
        kept.unlink()
    print(f"Your data is in {kept.parent}.")
    print(f"Frameloom is running at {direct}/ for the proxy at {origin}/", flush=True)


def _announce(origin: str) -> str:
    if address := _first_link(origin):
        print(f"Create the first account with this one-time link: {address}", flush=True)
        return address
    print(f"Frameloom is running at {origin}/", flush=True)
    return origin + "/"
