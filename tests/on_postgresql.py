"""`python -m tests.on_postgresql COMMAND…` runs it beside a PostgreSQL server made for the purpose.

Tests and benchmarks then use that server. If FRAMELOOM_TEST_POSTGRESQL names one, none is started.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from django.db import connection

from tests.rigs.databases import SERVER, execute_at, server_url

# Unlike SQLite's, its order is a language's, as on most real servers.
_INIT = ["--auth=trust", "--username=postgres", "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8"]
_ICU = ["--locale-provider=icu", "--icu-locale=en"]
_QUICK = "-c fsync=off -c full_page_writes=off"


def programs():
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return Path(found[-1]).resolve().parent if found[-1] and os.name != "nt" else None


@contextmanager
def server(folder, settings):
    """Its address. It has only a socket, in a folder that nobody else can enter."""
    with tempfile.TemporaryDirectory(prefix="frameloom-pg-") as scratch:
        user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            shutil.chown(scratch, user)

        def call(program, *arguments, check=True):
            command = [folder / program, "-D", "data", *arguments]
            done = subprocess.run(command, cwd=scratch, user=user, capture_output=True, text=True)
            if check and done.returncode:
                sys.exit(f"{program} failed: {done.stderr}")
            return done.returncode == 0

        call("initdb", *_INIT, *_ICU, check=False) or call("initdb", *_INIT)
        call("pg_ctl", "start", "-l", "log", "-o", f"-h '' -p 5432 -k {scratch} {settings}")
        try:
            place = f"{quote(scratch, safe='')}:5432/postgres"
            execute_at(f"postgresql://postgres@{place}", "CREATE USER frameloom CREATEDB")
            yield f"postgresql://frameloom@{place}"
        finally:
            call("pg_ctl", "stop", "-m", "immediate")


def database_folders():
    """Where a server of ours has the present database's tables, once it has written them all."""
    settings = connection.settings_dict
    data = Path(settings["HOST"], "data")
    if connection.vendor != "postgresql" or not data.is_dir():
        return []
    url = f"postgresql://postgres@{quote(settings['HOST'], safe='')}:5432/{settings['NAME']}"
    execute_at(url, "CHECKPOINT")
    [(number,)] = execute_at(url, "SELECT oid FROM pg_database WHERE datname = current_database()")
    return [data / "base" / str(number)]


def main(command):
    if server_url():
        return subprocess.call(command)
    if not (folder := programs()):
        print("PostgreSQL’s server is not installed, so nothing ran on it.", file=sys.stderr)
        return 1 if os.environ.get("CI") else 0
    # A benchmark must wait for the disk, as an installation does.
    with server(folder, "" if "benchmarks" in command else _QUICK) as url:
        return subprocess.call(command, env=os.environ | {SERVER: url})


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
