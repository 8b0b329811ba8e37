"""After a purge no byte of the data folder holds the text or the name, and backups still work."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

import pytest

from annotator.transfer.services import backups
from annotator.transfer.services.backup_purge import purge_copies
from annotator.transfer.services.fingerprints import fingerprint_of
from annotator.transfer.services.traces import Order
from expansion.progress import silent
from tests.commands.test_installation import script
from tests.commands.test_stored_installations import BACKUPS, tables_in
from tests.commands.test_upgrade import RELEASES, install

pytestmark = pytest.mark.both_databases

# The text of the document "more" in the stored installation of 0.3.0.
MORE = "Ida sold the boat\nMax sold the sofa\nAnn sold the coat\nEve sold the rug Tom sold the vase"

# In another process, since closing a file here would drop SQLite's locks.
_SEARCH = """
import pathlib, re, sys, zipfile
def contents(path):
    if not zipfile.is_zipfile(path):
        return [path.read_bytes()]
    with zipfile.ZipFile(path) as packed:
        return [name.encode() + packed.read(name) for name in packed.namelist()]
for path in (p for folder in sys.argv[2:] for p in pathlib.Path(folder).rglob("*") if p.is_file()):
    if any(re.search(sys.argv[1].encode(), data.lower()) for data in contents(path)):
        print(path)
"""


def files_with(words, *folders):
    found = subprocess.check_output(
        [sys.executable, "-S", "-c", _SEARCH, words, *folders], text=True
    )
    return found.splitlines()


def test_a_purge_reaches_every_file_and_spares_all_else(tmp_path):
    steps = (
        "from tests.commands.test_purged_files import purge_everywhere; purge_everywhere(folder)"
    )
    script(tmp_path / "home", steps)


def purge_everywhere(folder):
    """In a process of its own, on an installation's real files."""
    from django.conf import settings
    from django.contrib.auth.models import User
    from django.db import connection

    from annotator.commands.serve import upgrade
    from annotator.db import scrub
    from annotator.jobs.services.runner import run_job
    from annotator.projects.models import Project
    from expansion.encoding.cache import EncodingCache
    from tests.app.conftest import Workbench
    from tests.on_postgresql import database_folders
    from tests.writing import labelled_sale

    def traces(words):
        return files_with(words, home, *database_folders())

    def restore(path):
        connection.close()
        if connection.vendor == "postgresql":
            time.sleep(1 - time.time() % 1)  # its schemas are named by the second
        backups.restore(path, home, backups.applied_migrations(home), silent, replace=True)
        upgrade()

    home = settings.HOME
    EncodingCache.path = home / "encodings.sqlite3"
    settings.JOB_STEPS["train"] = "tests.app.conftest.do_nothing"
    user = User.objects.create_user("ada")
    bench, neighbour = Workbench(user, folder), Workbench(user, folder)
    Project.objects.filter(pk=bench.project.pk).update(name="Numbats")
    neighbour.add(labelled_sale("Zoe", "hat"))
    neighbour.post("training/", lender=bench.project.pk)
    name_it_everywhere(bench)
    backup = home / "backups" / "before-upgrade-1.zip"
    backups.back_up(home, backup, silent)
    restore(backup)  # which leaves a `replaced` folder, and on PostgreSQL a schema
    (home / "backups" / "before-upgrade-0.zip").write_text("damaged")
    assert str(backup) in traces("quokka")
    assert any("replaced-" in path for path in traces("quokka"))

    address = f"texts/{bench.project.documents.get(name='Meyer').pk}/purge/"
    confirmation = bench.get(address).text
    assert all(name in confirmation for name in (backup.name, "replaced", "Meyer’s walks"))
    impatient = patch.object(scrub, "_PATIENCE", 0)
    with impatient, closing(connection.copy()) as export, export.cursor() as cursor:
        is_sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        cursor.execute("SELECT count(*) FROM texts_sentence")
        bench.client.post(bench.url + address, {"word": "purge"})
        run_job(bench.project.jobs.get(kind="purge").pk)
        assert "may still hold it" in bench.get("jobs/").text
        assert "Purged" not in bench.get("history/").text
    bench.work()
    assert traces("quokka|meyer|dossier") == []
    line = bench.project.events.latest("pk").summary
    assert line.startswith("Purged a document of 3 sentences. It may still be in backups/")

    restore(backup)
    assert [document.name for document in bench.project.documents.all()] == ["other"]
    assert bench.hits(word="wombat") == ["wombat"]
    assert neighbour.hits(filler="hat") == ["sold"]
    bench.post("purge/", word="purge")
    assert traces("wombat|numbats") == []
    restore(backup)
    assert [project.pk for project in Project.objects.all()] == [neighbour.project.pk]
    assert neighbour.hits(filler="hat") == ["sold"]
    assert neighbour.project.sources.get().path.exists()


def name_it_everywhere(bench):
    """The document "Meyer", of the file "dossier.jsonl", speaks of quokkas."""
    from annotator.crowds.models import Campaign
    from annotator.proposals.models import CROWD
    from annotator.proposals.services.outside import outside_run
    from tests.writing import labelled_sale, sale

    secret = labelled_sale("Mia", "quokka"), sale("Al", "quokka"), sale("Bo", "quokka")
    secret = [replace(sentence, document="Meyer") for sentence in secret]
    bench.add(secret[0], name="dossier-draft.jsonl")
    bench.undo_latest()
    bench.work()
    other = labelled_sale("Tom", "wombat")
    origin = {"seed": "s1", "seed_document": "Meyer", "model": f"{CROWD}Meyer’s walks"}
    other = replace(other, document="other", frames=(replace(other.frames[0], provenance=origin),))
    bench.add(*secret, other, name="dossier.jsonl")
    bench.upload("dossier-again.jsonl", bench.export())
    bench.upload("dossier-broken.jsonl", b'{"text": "quokka", "frames": "quokka"}')
    bench.export(alone="", documents="Meyer")
    sentence = bench.sentence("Bo sold")
    change = {"edition": 0, "action": "tag", "word": 3, "lemma": "quokka", "pos": "PROPN"}
    bench.client.post(f"{bench.url}sentences/{sentence.pk}/tokens/", change, "application/json")
    bench.post("crowds/new/", title="Meyer’s walks", names="sell.v", design="marking")
    outside_run(bench.project, CROWD + Campaign.objects.get().title)
    for _ in range(2):  # the second finds nothing left, and fails
        bench.post("team/assign/", kind="documents", names="Meyer", twice=0)
    kinds = set(bench.project.events.values_list("kind", flat=True))
    assert kinds >= {"correction", "crowd", "assignment", "export"}, kinds
    assert bench.project.jobs.filter(kind="assign", failure__contains="Meyer").exists()


@pytest.mark.parametrize("stored", [*RELEASES, *BACKUPS], ids=lambda path: path.name)
def test_a_copy_from_an_earlier_release_is_purged_and_keeps_its_schema(
    db, settings, tmp_path, stored
):
    settings.HOME = home = tmp_path / "home"
    (old := tmp_path / "old").mkdir()
    if stored.suffix == ".sql":
        install(stored, old)
    else:
        shutil.unpack_archive(stored, old)
    with closing(sqlite3.connect(old / backups.DATABASE)) as database:
        key, name, text = database.execute(
            "SELECT p.key, d.name, s.text FROM texts_sentence s JOIN texts_document d"
            " ON d.id = document_id JOIN projects_project p ON p.id = d.project_id"
            " GROUP BY s.text HAVING count(*) = 1 ORDER BY s.id"
        ).fetchone()
    (path := home / "backups" / "before-upgrade-1.zip").parent.mkdir(parents=True)
    backups.pack(old, old / backups.DATABASE, json.dumps({"format": 1}).encode(), path, silent)
    before, _ = tables_in(path, tmp_path)
    assert files_with(text.lower(), home)

    assert purge_copies(key, Order(documents=[name]), silent) == []
    after, _ = tables_in(path, tmp_path)
    assert files_with(text.lower(), home) == []
    assert after.keys() == before.keys()
    assert after["lexicon_frame"] == before["lexicon_frame"]
    assert after["texts_document"] == [d for d in before["texts_document"] if d["name"] != name]
    assert os.name == "nt" or not path.stat().st_mode & 0o077


@pytest.mark.parametrize(
    ("name", "text", "goes"),
    [
        ("renamed", MORE, True),
        ("more", "A later draft\nMax sold the sofa", True),
        ("more", "Another text under the same name", False),
        ("renamed", "Max sold the sofa", False),
    ],
)
def test_a_copy_loses_the_document_with_that_text_whatever_it_was_called(
    db, settings, tmp_path, name, text, goes
):
    settings.HOME = home = tmp_path / "home"
    shutil.unpack_archive(BACKUPS[1], old := home / "replaced-1")
    with closing(sqlite3.connect(old / backups.DATABASE)) as database:
        [key] = database.execute("SELECT key FROM projects_project WHERE id = 1").fetchone()
    order = Order(documents=[name], fingerprint=fingerprint_of(text))
    assert purge_copies(key, order, silent) == []
    assert (files_with("sofa", home) == []) is goes
    assert files_with("the lamp", home)
