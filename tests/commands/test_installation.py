"""Backups and purges, on an installation's real files."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from filelock import FileLock

from tests.rigs.databases import environment_for, execute, server_url

pytestmark = pytest.mark.both_databases

PREAMBLE = """
import django, os, subprocess, sys
from annotator import cli, installation
installation.use_settings()
django.setup()
from django.conf import settings
from django.contrib.auth.models import User
from django.test.utils import setup_test_environment
from dataclasses import replace
from pathlib import Path
from annotator.commands.serve import upgrade
from annotator.projects.models import Project
from tests.app.conftest import Workbench
from tests.writing import labelled_sale, sale
setup_test_environment()
if backup := os.environ.get("RESTORE"):
    cli.main(["restore", backup])
upgrade()
folder = Path(sys.argv[1])
"""


def run(home, *arguments, **settings):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=environment_for(home) | settings,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )


def script(home, source, **settings):
    done = run(home, "-c", PREAMBLE + source, home.parent, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


def frameloom(home, *arguments, **settings):
    return run(home, "-m", "annotator", *arguments, **settings)


def test_after_a_purge_no_file_holds_the_text(tmp_path):
    found = script(
        tmp_path / "home",
        """
from expansion.encoding.cache import EncodingCache
from tests.on_postgresql import database_folders
COUNT = '''import sys, pathlib
files = (f for folder in sys.argv[2:] for f in pathlib.Path(folder).rglob("*") if f.is_file())
print(sum(sys.argv[1].encode() in f.read_bytes().lower() for f in files))'''
EncodingCache.path = settings.HOME / "encodings.sqlite3"
def traces(word):
    # In another process, since closing a file here would drop SQLite's locks.
    folders = [settings.HOME, *database_folders()]
    return int(subprocess.check_output([sys.executable, "-c", COUNT, word, *folders]))
bench = Workbench(User.objects.create_user("ada"), folder)
secret = labelled_sale("Mia", "quokka"), sale("Al", "quokka")
secret = [replace(s, document="quokka") for s in secret]
bench.add(*secret, replace(sale("Tom", "wombat"), document="other"), name="quokka.jsonl")
bench.post("expand/")
for card in bench.cards(count=2):
    bench.decide(card, "approved")
bench.upload("again.jsonl", bench.export())
bench.upload("broken.jsonl", b'{"text": "quokka", "frames": "quokka"}')
django.db.connection.cursor().execute("ANALYZE")  # which takes samples of the tables
print(traces("quokka") > 0)
bench.post(f"texts/{bench.project.documents.get(name='quokka').pk}/purge/", word="purge")
print(traces("quokka"), len(bench.project.documents.all()))
bench.post("purge/", word="purge")
print(traces("wombat"), Project.objects.count())
""",
    )
    assert found.split() == ["True", "0", "1", "0", "0"]


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """Made while somebody saves. With it comes the number of all saves."""
    folder = tmp_path_factory.mktemp("backup")
    saves = script(
        folder / "home",
        """
settings.JOB_STEPS["train"] = "tests.app.conftest.do_nothing"
bench = Workbench(User.objects.create_user("ada"), folder)
bench.add(labelled_sale("Mia", "bike"))
def save(note):
    assert bench.save("bike", bench.annotations("bike")[0] | {"note": str(note)}).status_code == 200
save(count := 1)
backing_up = subprocess.Popen(
    [sys.executable, "-m", "annotator", "backup", folder / "all.zip"], stdout=subprocess.DEVNULL
)
while backing_up.poll() is None:
    save(count := count + 1)
assert backing_up.returncode == 0 and count > 1
print(count)
""",
    )
    return folder / "all.zip", int(saves)


def test_a_backup_made_during_work_restores_into_another_folder(backup, tmp_path):
    path, saves = backup
    assert frameloom(tmp_path / "new", "restore", path).returncode == 0
    found = script(
        tmp_path / "new",
        """
from annotator.annotations.models import Instance
instance = Instance.objects.get()
print(instance.current.note, instance.revisions.count(), instance.document.source.path.exists())
""",
    )
    note, revisions, has_upload = found.split()
    assert 1 <= int(note) == int(revisions) - 1 <= saves
    assert has_upload == "True"
    assert (tmp_path / "new/secret-key").read_text() == (
        path.parent / "home/secret-key"
    ).read_text()
    assert os.name == "nt" or not path.stat().st_mode & 0o077


def test_a_restore_overwrites_nothing(backup, tmp_path):
    path, home = backup[0], backup[0].parent / "home"
    assert "--replace" in frameloom(home, "restore", path).stderr
    with FileLock(home / "server.lock"):
        assert "Stop it first" in frameloom(home, "restore", path, "--replace").stderr
    with zipfile.ZipFile(tmp_path / "cut.zip", "w") as cut, zipfile.ZipFile(path) as whole:
        cut.writestr("frameloom-backup.json", whole.read("frameloom-backup.json"))
        cut.writestr("frameloom.sqlite3", whole.read("frameloom.sqlite3")[:9000])
        cut.writestr("../outside", "")
    assert "damaged" in frameloom(home, "restore", tmp_path / "cut.zip", "--replace").stderr
    assert not list(home.glob("replaced-*")) + list(home.glob("outside"))
    assert "is now in" in frameloom(home, "restore", path, "--replace").stdout
    assert list(home.glob("replaced-*/sources/1/*"))
    if server_url():
        [(schema,)] = execute(home, "SELECT nspname FROM pg_namespace WHERE nspname ~ '^replaced'")
        assert execute(home, f"SELECT username FROM {schema}.auth_user") == [("ada",)]
    else:
        assert list(home.glob("replaced-*/frameloom.sqlite3"))
