"""What was stored with an earlier release opens whole, and is backed up first."""

import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from annotator import cli, installation
from annotator.commands import backups
from expansion.errors import InputError

RELEASES = sorted((Path(__file__).parents[1] / "releases").glob("*.sql"))
UPGRADE_AND_LOOK = """
import json, django
django.setup()
from django.contrib.auth.models import User
from django.test import Client
from annotator.commands.serve import upgrade

upgrade()
client = Client(headers={"Host": "localhost"})
client.force_login(User.objects.get())
pages = {path: client.get(f"/projects/1/{path}").text for path in %r}
form = {"format": "jsonl", "status": "approved", "with_unlabelled": 1, "alone": 1}
export = client.post("/projects/1/export/", form)
print(json.dumps(pages | {"export": b"".join(export.streaming_content).decode()}))
"""
SAID = {
    "search/?filler=van&origin=projection": "<strong>1</strong> approved annotation",
    "search/?lemma=sell": "<strong>5</strong> sentences",
    "lexicon/units/1/valence/": "NP.Obj",
    "bulk/?by=pattern": '"total": 1',
    "review/cards/": '"drawing"',
    "": "<strong>2</strong>approved annotations",
}


def install(dump, home):
    with closing(sqlite3.connect(home / "frameloom.sqlite3")) as database:
        database.execute("PRAGMA synchronous=OFF")
        database.executescript(dump.read_text())
    return contents(home)


def contents(home):
    with closing(sqlite3.connect(home / "frameloom.sqlite3")) as database:
        return sorted(database.iterdump())


def upgrade_and_look(dump, environment):
    command = [sys.executable, "-c", UPGRADE_AND_LOOK % list(SAID)]
    own = {"DJANGO_SETTINGS_MODULE": "annotator.settings"}
    seen = json.loads(subprocess.check_output(command, env=environment | own))
    then = dump.with_suffix(".jsonl").read_text().splitlines()
    assert [*map(json.loads, seen["export"].splitlines())] == [*map(json.loads, then)]
    assert [path for path, words in SAID.items() if words not in seen[path]] == []


@pytest.mark.parametrize("dump", RELEASES, ids=lambda path: path.stem)
def test_a_stored_installation_is_backed_up_exports_the_same_and_is_indexed(dump, tmp_path):
    before = install(dump, tmp_path)
    upgrade_and_look(dump, os.environ | {"FRAMELOOM_HOME": str(tmp_path)})
    [backup] = tmp_path.glob("backups/*")
    with zipfile.ZipFile(backup) as archive:
        archive.extractall(tmp_path / "unpacked")
    assert contents(tmp_path / "unpacked") == before != contents(tmp_path)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Of the first release, for commands that run in this process."""
    monkeypatch.setenv("FRAMELOOM_HOME", str(tmp_path))
    monkeypatch.setattr(installation, "use_settings", lambda: None)
    monkeypatch.setattr("django.setup", lambda: None)
    install(RELEASES[0], tmp_path)
    return tmp_path


def mark_applied(home, migrations):
    with closing(sqlite3.connect(home / "frameloom.sqlite3")) as database, database:
        insert = "INSERT INTO django_migrations (app, name, applied) VALUES (?, ?, '')"
        database.executemany(insert, migrations)


def test_there_is_one_backup_for_each_schema_that_is_left(home, capsys):
    backups.prepare_to_migrate()
    backups.prepare_to_migrate()
    [first] = home.glob("backups/*")
    assert str(first) in capsys.readouterr().err
    mark_applied(home, [max(backups._migrations())])
    backups.prepare_to_migrate()
    assert len(list(home.glob("backups/*"))) == 2
    mark_applied(home, backups._migrations())
    backups.prepare_to_migrate()
    assert len(list(home.glob("backups/*"))) == 2


def test_nothing_is_upgraded_without_a_backup(home):
    (home / "backups").write_text("A file is in the way.")
    before = contents(home)
    with pytest.raises(SystemExit, match=r"nothing was upgraded.*backups.*: File exists"):
        cli.main(["manage", "migrate"])
    assert contents(home) == before


def test_a_later_or_damaged_database_is_refused(home):
    mark_applied(home, [("texts", "9999_of_a_later_release")])
    with pytest.raises(InputError, match="a later version"):
        backups.prepare_to_migrate()
    (home / "frameloom.sqlite3").write_bytes(b"damaged" * 1000)
    with pytest.raises(InputError, match="cannot be read: file is not a database"):
        backups.prepare_to_migrate()
    assert not (home / "backups").exists()
