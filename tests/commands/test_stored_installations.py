"""A backup of each release opens whole, in SQLite and in PostgreSQL, and comes back from there."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.commands.test_installation import script
from tests.rigs.databases import execute

pytestmark = pytest.mark.both_databases

BACKUPS = sorted((Path(__file__).parents[1] / "releases").glob("installations/*.zip"))
# What a start may change: its own records, and what it rebuilds.
NOT_KEPT = ("django_migrations", "django_tasks_", "sqlite_", "sentence_index_", "filler_index_")
REBUILT = {"sentence_index", "filler_index"}
RENEWED = {"is_indexed", "text_stamp", "lexicon_stamp"}
# In one process, since each takes seconds to start.
OPEN_AND_LOOK = """
import json
from django.test import Client
then = json.loads(Path(%r).read_text())
cli.main(["backup", str(folder / "opened.zip")])
client = Client(headers=then["headers"])
everything = {"status": ["approved", "proposed"], "with_unlabelled": True, "alone": True}
answers = {path: client.get(path).json() for path in then["answers"]}
export = client.post("/api/v1/projects/1/export/", everything, "application/json")
lines = b"".join(export.streaming_content).splitlines()
assert Client().login(username="ada", password="loom-and-shuttle")
assert all(source.path.exists() for source in Project.objects.get(pk=1).sources.all())
new = client.post("/api/v1/projects/1/frames/", {"name": "New"}, "application/json")
assert new.status_code == 201, new.text
print(json.dumps({"export": [*map(json.loads, lines)], "answers": answers}))
"""


def tables_in(backup, folder):
    """The rows of each table, and the last id that each has given out."""
    with zipfile.ZipFile(backup) as archive:
        path = archive.extract("frameloom.sqlite3", folder)
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = lambda cursor, row: {
            column[0]: value for column, value in zip(cursor.description, row, strict=True)
        }
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        tables = {}
        for name in (row["name"] for row in names if not row["name"].startswith(NOT_KEPT)):
            keys = database.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [name])
            key = (keys.fetchone() or {"name": "rowid"})["name"]
            tables[name] = database.execute(f"SELECT {key}, * FROM {name} ORDER BY 1").fetchall()
        last_ids = database.execute("SELECT name, seq FROM sqlite_sequence WHERE seq").fetchall()
    return tables, {row["name"]: row["seq"] for row in last_ids if row["name"] in tables}


def as_far_as_in(then, now):
    """`now` without the keys that a later version has added, and with `then`'s renewed values."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {k: v if k in RENEWED else as_far_as_in(v, now.get(k)) for k, v in then.items()}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as_in, then, now))
    return now


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_every_row_and_answer_is_as_it_was(backup, tmp_path):
    home, recorded = tmp_path / "home", backup.with_suffix(".json")
    printed = script(home, OPEN_AND_LOOK % str(recorded), RESTORE=str(backup))
    then, now = json.loads(recorded.read_text()), json.loads(printed.splitlines()[-1])
    assert now["export"] == then["export"]
    for answers in (then["answers"], now["answers"]):  # a release may order the queue anew
        answers["/api/v1/projects/1/queues/review/"]["results"].sort(key=lambda each: each["id"])
    assert as_far_as_in(then["answers"], now["answers"]) == then["answers"]

    tables, last_ids = tables_in(backup, tmp_path)
    [before_upgrade] = home.glob("backups/*")
    assert tables_in(before_upgrade, tmp_path) == (tables, last_ids)
    opened, _ = tables_in(tmp_path / "opened.zip", tmp_path)
    for name, rows in tables.items():
        if name in REBUILT:
            assert len(opened[name]) >= len(rows), name
            continue
        # New tables bring their content types and permissions.
        assert as_far_as_in(rows, opened[name][: len(rows)]) == rows, name
    assert execute(home, "SELECT max(id) FROM lexicon_frame") == [(last_ids["lexicon_frame"] + 1,)]
