"""Two installations to measure: the demo, and the demo with all of FrameNet 1.7.

Django reads its settings once, so each step on an installation is a process of its own.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

from expansion import resources
from expansion.progress import silent
from tests.rigs.databases import SERVER, environment_for, server_url
from tests.rigs.server import PASSWORD, USERNAME
from tests.rigs.steps import run_in_process, run_step

CLIENTS = 8


def copy_of(size: str, home: Path) -> Path:
    """Copy the "small" or "large" installation. Building the large one once takes ten minutes."""
    built = _built(size)
    if server_url():
        _move_to_postgresql(built, home)
    else:
        shutil.copytree(built, home)
    step("upgrade", home)
    return home


def _built(size: str) -> Path:
    cache = resources.cache_folder() / "benchmark-projects"
    if not (cache / size).is_dir():
        print(f"Building the {size} project, once", file=sys.stderr)
        partial = cache / f"partly-{size}"
        shutil.rmtree(partial, ignore_errors=True)
        with patch.dict(os.environ, {SERVER: ""}):  # it is kept in SQLite
            if size == "small":
                step("demo", partial)
            else:
                step("framenet", copy_of("small", partial))
        partial.rename(cache / size)
    return cache / size


def _move_to_postgresql(built: Path, home: Path) -> None:
    frameloom = [sys.executable, "-m", "annotator"]
    with tempfile.TemporaryDirectory() as scratch:
        copy, backup = shutil.copytree(built, Path(scratch, "home")), Path(scratch, "backup.zip")
        in_sqlite = os.environ | {"FRAMELOOM_HOME": str(copy), "DATABASE_URL": ""}
        for verb, environment in (("backup", in_sqlite), ("restore", environment_for(home))):
            subprocess.check_call([*frameloom, verb, backup], env=environment, stdout=sys.stderr)


def step(name: str, home: Path, given: object = None, module: str = __name__) -> Any:
    return run_in_process(module, name, home, given)


def zip_framenet(path: Path) -> None:
    folder = resources.fetch(resources.FRAMENET)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in sorted(folder.rglob("*.xml")):
            archive.write(file, file.relative_to(folder))


def signed_in_client() -> Any:
    """Return Django's test client, signed in as the first user. Call it within a step."""
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.earliest("pk"))
    return client


def _upgrade(_: None) -> None:
    from annotator.commands.serve import upgrade

    upgrade()


def _demo(_: None) -> None:
    from django.contrib.auth.models import User

    from annotator.projects.services.access import member
    from annotator.transfer.services import demo

    _upgrade(None)
    user = User.objects.create_user(USERNAME, password=PASSWORD)
    project = demo.create_demo(user)
    demo.build(member(user, project.pk), silent)
    project.jobs.update(state="cancelled")
    _colleagues(CLIENTS)


def _colleagues(count: int) -> None:
    from django.contrib.auth.models import User

    from annotator.projects.models import Membership, Rank

    for number in range(User.objects.count() - 1, count):
        user = User.objects.create_user(f"simulated{number}", password=PASSWORD)
        Membership.objects.create(project_id=1, user=user, rank=Rank.ANNOTATOR)


def _framenet(_: None) -> None:
    from django.contrib.auth.models import User

    from annotator.annotations.services.parses import parse_rest
    from annotator.projects.services.access import member
    from annotator.transfer.services import importer

    actor = member(User.objects.get(username=USERNAME), 1)
    with tempfile.TemporaryDirectory() as scratch:
        zip_framenet(path := Path(scratch, "framenet.zip"))
        coming = importer.request_import(actor, "framenet.zip", [path.read_bytes()], confirmed=True)
    importer.load(actor, silent, coming.pk)
    parse_rest(actor, silent)
    actor.project.jobs.update(state="cancelled")


def _frames(_: None) -> tuple[str, ...]:
    from annotator.transfer.services.demo import FRAMES

    return FRAMES


def _addresses(_: None) -> dict[str, list[str]]:
    from benchmarks.addresses import addresses

    return addresses()


def _queries(paths: list[str]) -> list[int]:
    """Count each page's queries, once what is cached has been loaded."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    client, counts = signed_in_client(), []
    for path in paths:
        client.get(f"/projects/1/{path}")
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/projects/1/{path}")
        counts.append(len(queries))
    return counts


if __name__ == "__main__":
    run_step(globals())
