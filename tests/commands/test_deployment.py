"""Running as a service behind a reverse proxy. The tests take the proxy's part."""

import logging
import os
import re
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import pytest
from django.test import RequestFactory
from django.urls import get_resolver
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from annotator import cli, installation
from annotator.accounts.services.limits import address_of
from annotator.accounts.services.logs import WithoutSecrets
from annotator.commands.web_server import allow_files, with_health_check
from expansion.errors import InputError
from tests.app.api.test_every_route import addresses

NAME = "frames.localhost"
PROXY = {"Host": NAME, "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.1"}
# Without downloads and the worker, which take long to start. The checks run with its settings.
SERVE = """
import django
from django.core.management import call_command
from annotator import cli, installation
from annotator.commands import serve
installation.use_settings()
django.setup()
call_command("check", deploy=True, fail_level="WARNING")
serve._fetch_resources = serve.supervise_job_workers = lambda *_: None
cli.main(["serve", "--port", "0"])
"""
ECHO = """
import socket
from annotator.commands.web_server import HOST, Server
def echo(environ, start_response):
    start_response("200 OK", [])
    said = f"{environ['wsgi.url_scheme']} {environ['REMOTE_ADDR']} ".encode()
    return [said + environ["wsgi.input"].read()]
listener = socket.create_server((HOST, 0))
server = Server(echo, [listener], is_proxied=False)
print(f"http://{HOST}:{listener.getsockname()[1]}", flush=True)
server.run()
"""


@contextmanager
def running(source, **environment):
    """The process, its port, and what it has printed so far."""
    with subprocess.Popen(
        [sys.executable, "-c", source],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            printed = ""
            while not (found := re.search(r"http://127.0.0.1:(\d+)", printed)):
                printed += (line := process.stdout.readline())
                assert line, printed
            yield process, int(found[1]), printed
        finally:
            process.kill()


def ask(port, path, headers, form=None):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        kind = {"Content-Type": "application/x-www-form-urlencoded"}
        connection.request("POST" if form else "GET", path, urlencode(form or {}), headers | kind)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


def cookies_of(response):
    lines = response.headers.get_all("Set-Cookie")
    assert all(line.startswith("__Host-") and "; Secure" in line for line in lines)
    return dict(line.partition(";")[0].split("=", 1) for line in lines)


def test_a_service_behind_a_proxy(tmp_path):
    own = {"FRAMELOOM_HOME": str(tmp_path), "FRAMELOOM_PUBLIC_URL": f"https://{NAME}"}
    with running(SERVE, **own) as (process, port, printed):
        assert "no issues (0 silenced)" in printed
        link = (tmp_path / "first-account-link").read_text().strip()
        path = link.removeprefix(f"https://{NAME}")
        assert ask(port, path, {"Host": NAME}).headers["Location"] == link
        assert ask(port, path, PROXY | {"Host": "localhost"}).status == 400

        page = ask(port, path, PROXY)
        assert page.headers["Strict-Transport-Security"].startswith("max-age=31536000")
        assert re.findall(r"'(?!self'|none')\w|[*:]", page.headers["Content-Security-Policy"]) == []
        [(cookie, token)] = cookies_of(page).items()
        browser = PROXY | {"Cookie": f"{cookie}={token}", "X-CSRFToken": token}
        form = {"username": "ada", "password1": "warp-and-weft", "password2": "warp-and-weft"}
        assert ask(port, path, browser | {"Origin": f"http://{NAME}"}, form).status == 403
        welcomed = ask(port, path, browser | {"Origin": f"https://{NAME}"}, form)
        assert (welcomed.status, len(cookies_of(welcomed))) == (302, 3)

        def guess(forwarded):
            return ask(port, "/reset/guess/?a=guess", PROXY | {"X-Forwarded-For": forwarded}).status

        assert [guess(f"198.51.100.{n}, 192.0.2.7") for n in range(21)] == [404] * 20 + [429]
        assert guess("192.0.2.7, 192.0.2.8") == 404

        assert ask(port, "/health/", {}).status == 503
        with FileLock(tmp_path / "worker.lock"):
            assert ask(port, "/health/", {}).text == "ok\n"
        process.terminate()
        log = printed + process.stdout.read()
        assert process.wait() == 0
    assert "192.0.2.7 GET /reset/.../ 429" in log
    assert "no worker" in log
    assert not re.search(f"guess|{path.split('/')[2]}", log)
    assert not (tmp_path / "backups").exists()


def test_without_a_proxy_no_header_is_believed_and_sigterm_lets_a_request_finish():
    with running(ECHO) as (process, port, _):
        assert ask(port, "/", PROXY).text == "http 127.0.0.1 "
        with socket.create_connection(("127.0.0.1", port)) as slow, slow.makefile("rb") as answer:
            slow.sendall(b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n")
            slow.sendall(b"Expect: 100-continue\r\n\r\n")
            assert b"100" in answer.readline()
            process.terminate()
            time.sleep(0.5)
            slow.sendall(b"late")
            assert b"127.0.0.1 late" in answer.read()
        assert process.wait() == 0


def limited(soft, hard, taken=0):
    """The echoing server, with limits on open files and some of them in use."""
    return (
        f"import os, resource; resource.setrlimit(resource.RLIMIT_NOFILE, ({soft}, {hard}))\n"
        f"taken = [os.dup(1) for _ in range({taken})]" + ECHO
    )


def echoes(connection):
    connection.request("GET", "/")
    return connection.getresponse().read() == b"http 127.0.0.1 "


@pytest.mark.skipif(os.name == "nt", reason="it has no limit on open files to set")
@pytest.mark.parametrize(
    "source",
    [limited(256, 4096), limited(1024, 1024), limited(1024, 4096, taken=900)],
    ids=["as on macOS", "with a low hard limit", "beyond the numbers that select takes"],
)
def test_500_idle_connections_are_held(source):
    allow_files(1024)
    with running(source) as (_, port, _), ExitStack() as stack:
        held = [HTTPConnection("127.0.0.1", port, timeout=10) for _ in range(500)]
        assert all(echoes(stack.enter_context(closing(each))) for each in held)
        assert all(map(echoes, held[::50]))


@pytest.mark.skipif(os.name == "nt", reason="it has no limit on open files to set")
def test_a_full_server_closes_its_longest_idle_connection_and_no_busy_one():
    with running(limited(64, 64)) as (_, port, _), ExitStack() as stack:
        slow, *held = (HTTPConnection("127.0.0.1", port, timeout=10) for _ in range(80))
        stack.enter_context(closing(slow)).request("POST", "/", headers={"Content-Length": 4})
        assert all(echoes(stack.enter_context(closing(each))) for each in held)
        assert held[0].sock.recv(1) == b""
        slow.send(b"late")
        assert slow.getresponse().read().endswith(b"late")


def test_the_health_check_fails_without_a_readable_database_and_says_no_more(tmp_path):
    def health():
        statuses, environ = [], RequestFactory().get("/health/").environ
        body = with_health_check(None, tmp_path)(environ, lambda said, _: statuses.append(said))
        return statuses[0][:3], *body

    database = tmp_path / "frameloom.sqlite3"
    with FileLock(tmp_path / "worker.lock"):
        assert health() == ("503", b"failing\n")
        assert not database.exists()
        with closing(sqlite3.connect(database)) as opened:
            opened.execute("CREATE TABLE django_migrations AS SELECT 'auth' app, '0001' name")
        assert health() == ("200", b"ok\n")
        database.write_bytes(b"damaged" * 1000)
        assert health() == ("503", b"failing\n")


@pytest.mark.parametrize(
    ("given", "origin"),
    [("", ""), ("https://A.test:443/", "https://a.test"), ("https://a:8443", "https://a:8443")],
)
def test_the_public_address_is_spelt_as_a_browser_would(given, origin, monkeypatch):
    monkeypatch.setenv("FRAMELOOM_PUBLIC_URL", given)
    assert installation.public_origin() == origin


@pytest.mark.parametrize(
    "given", ["a.test", "http://a.test", "https://a.test/app", "https://*", "https://a:70000"]
)
def test_any_other_public_address_is_refused(given, monkeypatch):
    monkeypatch.setenv("FRAMELOOM_PUBLIC_URL", given)
    with pytest.raises(InputError, match="must be https://NAME"):
        installation.public_origin()


def test_nothing_listens_beside_the_proxy(monkeypatch):
    monkeypatch.setenv("FRAMELOOM_PUBLIC_URL", f"https://{NAME}")
    with pytest.raises(SystemExit, match="past the proxy"):
        cli.main(["serve", "--host", "localhost"])


@pytest.fixture
def wrapper(tmp_path):
    """Runs the docs' wrapper, moved into a folder, around a command that prints its settings."""
    page = (Path(__file__).parents[2] / "docs/deployment.md").read_text()
    [source] = re.findall(r"sbin/frameloom <<'END'\n(.*?)\nEND", page, re.DOTALL)
    scripts = {
        "wrapper": re.sub("/etc|/var/lib/frameloom|/opt/frameloom/bin", str(tmp_path), source),
        "runuser": '#!/bin/sh\nshift 3; exec "$@"',
        "frameloom": '#!/bin/sh\nprintf "%s\\n" "$DATABASE_URL" "$FRAMELOOM_HOME" "$@"',
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)

    def run(settings):
        if settings:
            (tmp_path / "frameloom.env").write_text(settings)
        own = {"PATH": f"{tmp_path}:{os.defpath}", "DATABASE_URL": "postgresql:///roots-own"}
        command = [tmp_path / "wrapper", "backup", "a b.zip"]
        return subprocess.run(command, env=own, stdout=subprocess.PIPE, text=True)

    return run


@pytest.mark.skipif(os.name == "nt", reason="the wrapper is a shell script")
@pytest.mark.parametrize("quote", ["", "'", '"'])
def test_the_wrapper_reads_settings_as_the_service_does(wrapper, quote):
    url = "postgresql://ada:a$b;c(d)*`e`@db/frames?sslmode=require&options=-c a=b"
    settings = (
        f"# it's a note\n; so is this\n\nFRAMELOOM_HOME=/a b\nDATABASE_URL={quote}{url}{quote}"
    )
    assert wrapper(settings).stdout.splitlines() == [url, "/a b", "backup", "a b.zip"]


@pytest.mark.skipif(os.name == "nt", reason="the wrapper is a shell script")
def test_the_wrapper_uses_no_other_database_than_the_service(wrapper):
    for unreadable in (None, "DATABASE_URL = postgresql:///frames\n"):
        done = wrapper(unreadable)
        assert (bool(done.returncode), done.stdout) == (True, "")
    assert wrapper("FRAMELOOM_HOME=/a\n").stdout.splitlines()[:2] == ["", "/a"]


def test_an_ipv6_network_counts_as_one_address():
    given = "2001:db8::1", "2001:db8::ffff:2", "2001:db8:0:1::1", "::ffff:192.0.2.1", "192.0.2.1"
    found = [address_of(RequestFactory().get("/", REMOTE_ADDR=each)) for each in given]
    assert found == ["2001:db8::/64"] * 2 + ["2001:db8:0:1::/64"] + ["192.0.2.1"] * 2


def logged(message):
    return WithoutSecrets().format(logging.makeLogRecord({"msg": message}))


def test_no_route_has_a_secret_that_the_log_would_show():
    routes = [
        re.sub(r"{(\w+_id|node|word)}", "1", a) for a in addresses(get_resolver().url_patterns)
    ]
    assert [route for route in routes if "{" in logged(route)] == []
    assert logged(place := 'File "annotator/crowds/views/campaigns.py", line 3') == place


@given(st.text("abcXYZ019_-~", min_size=1))
def test_a_logged_link_does_not_depend_on_its_secret(secret):
    assert logged(f"Error: /crowd/{secret}/work/") == "Error: /crowd/.../work/"
