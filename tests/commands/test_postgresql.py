"""What only PostgreSQL needs: its address, its lock for writers, and its schema."""

import gzip
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection, connections, transaction
from django.db.models import Max

from annotator.db import configuration, scrub
from annotator.db.dialects import snapshot
from annotator.jobs.services.full_disk import is_full_disk
from annotator.projects.models import Project
from annotator.transfer.services import backups, database_copy, postgresql
from expansion.errors import InputError
from expansion.progress import silent
from tests.commands.test_installation import frameloom, script
from tests.commands.test_stored_installations import BACKUPS, REBUILT, as_far_as_in, tables_in
from tests.commands.test_upgrade import RELEASES, install, upgrade_and_look
from tests.rigs.databases import environment_for, execute, new_database, server_url

on_postgresql = pytest.mark.skipif(not server_url(), reason="runs in the pass on PostgreSQL")
committing = pytest.mark.usefixtures("transactional_db")


@pytest.mark.parametrize(
    "url",
    [
        "hunter2",
        "mysql://ada:hunter2@localhost/frames",
        "sqlite:///hunter2",
        "postgresql://ada:hunter2@localhost",
        "postgresql://ada:hunter2/x@localhost/frames",
        "postgresql://ada:12/hunter2@localhost/frames",
        "postgresql://ada:[hunter2@localhost/frames",
    ],
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="postgresql://USER:PASSWORD@HOST") as refusal:
        configuration.postgresql_settings(url)
    assert "hunter2" not in str(refusal.value)


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setattr(configuration, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install 'psycopg\[binary\]'"):
        configuration.postgresql_settings("postgresql:///frames")


def refusal(home, url, *command):
    done = frameloom(home, *command, DATABASE_URL=url)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    return done.stderr


def test_a_server_that_does_not_answer_takes_one_line_without_the_password(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"postgresql://ada:hunter2@127.0.0.1:{deaf.getsockname()[1]}/frames"
        said = refusal(tmp_path, url, "manage", "migrate")
    assert "database frames cannot be used" in said
    assert "hunter2" not in said


@on_postgresql
@pytest.mark.both_databases
def test_another_encoding_is_refused(tmp_path):
    url = new_database(f"latin_{os.getpid()}", "ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    assert "its encoding is LATIN1" in refusal(tmp_path, url, "manage", "migrate")


@on_postgresql
@pytest.mark.both_databases
def test_the_first_release_moves_over_in_its_own_folder_but_only_by_a_restore(tmp_path):
    (home := tmp_path / "home").mkdir()
    install(RELEASES[0], home)
    url, backup = environment_for(home)["DATABASE_URL"], tmp_path / "move.zip"
    assert "back up with the old setting" in refusal(home, url, "manage", "migrate")
    backups.back_up(home, backup, silent)
    assert "is now in" in frameloom(home, "restore", "--replace", backup).stdout
    upgrade_and_look(RELEASES[0], environment_for(home))
    assert not (home / "frameloom.sqlite3").exists()


def in_threads(*tasks):
    """Each has a connection of its own, as another process would."""

    def alone(task):
        try:
            return task()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(tasks)) as pool:
        return list(pool.map(alone, tasks))


def add_project():
    return Project.objects.create(name="0", language="und")


@on_postgresql
@committing
def test_writers_take_turns_so_no_update_is_lost_and_ids_appear_in_order():
    counter = add_project()

    def count():
        for _ in range(25):
            with transaction.atomic():
                added = add_project()
                number = int(Project.objects.get(pk=counter.pk).name)
                Project.objects.filter(pk=counter.pk).update(name=str(number + 1))
                assert Project.objects.aggregate(last=Max("pk"))["last"] == added.pk
            add_project()  # outside any block

    in_threads(*[count] * 4)
    assert Project.objects.get(pk=counter.pk).name == "100"


@on_postgresql
@committing
def test_a_lone_write_waits_for_a_block_but_a_reader_does_not():
    def impatient():
        connection.cursor().execute("SET lock_timeout = 20")
        with pytest.raises(OperationalError, match="lock timeout"):
            add_project()
        with snapshot():
            return Project.objects.count()

    with transaction.atomic():
        add_project()
        assert in_threads(impatient) == [0]


@on_postgresql
@committing
def test_a_snapshot_keeps_its_state_and_a_purge_waits_for_it(monkeypatch):
    monkeypatch.setattr(scrub, "_PATIENCE", 0)
    with snapshot():
        assert not Project.objects.exists()
        in_threads(add_project)
        assert not Project.objects.exists()
        with pytest.raises(InputError, match="may still hold it"):
            in_threads(lambda: scrub.scrub(silent))
    assert Project.objects.exists()


@on_postgresql
@committing
def test_a_request_after_a_lost_connection_gets_a_new_one():
    connection.ensure_connection()
    ending = f"SELECT pg_terminate_backend({connection.connection.info.backend_pid}, 5000)"
    in_threads(lambda: connection.cursor().execute(ending))
    connection.close_if_unusable_or_obsolete()  # as at the start of a request
    assert add_project().pk


@on_postgresql
def test_its_full_disk_is_recognised(db):
    with pytest.raises(OperationalError) as failure:
        connection.cursor().execute("DO 'BEGIN RAISE disk_full; END'")
    assert is_full_disk(failure.value)


@on_postgresql
def test_foreign_keys_are_checked_by_index_even_while_a_table_is_small(db):
    project, cursor = add_project(), connection.cursor()
    cursor.execute("ANALYZE projects_project; DISCARD PLANS")
    asking = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'projects_project'"
    before = cursor.execute(asking).fetchone()
    project.frames.create(name="Sale")
    connection.check_constraints()
    assert cursor.execute(asking).fetchone() == before


SCHEMA = """
SELECT tablename, regexp_replace(indexdef, 'INDEX [^ ]+', '') FROM pg_indexes
WHERE schemaname = 'public'
UNION SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
WHERE connamespace = 'public'::regnamespace
UNION SELECT table_name, concat_ws(' ', column_name, data_type,
    character_maximum_length, collation_name, is_nullable)
FROM information_schema.columns WHERE table_schema = 'public'
"""


@on_postgresql
def test_a_database_of_our_former_backend_keeps_its_rows_and_gets_the_same_schema(db, tmp_path):
    """The dump is of 0.3.0's stored installation, restored by the backend of that release."""
    home, dump = (
        tmp_path / "home",
        (Path(__file__).parents[1] / "releases") / "0.3.0.postgresql.sql.gz",
    )
    execute(home, gzip.decompress(dump.read_bytes()).decode())
    # As that backend stored "a\0b\ufdd0", and JSON that jsonb would change.
    odd = """'a\ufdd0b\ufdd1\ufdd0', metadata = '{"z": "\\u0000", "a": 1e+22}'"""
    execute(home, f"UPDATE texts_document SET name = {odd} WHERE id = 1")
    script(home, 'cli.main(["backup", str(folder / "after.zip")])')

    assert set(execute(home, SCHEMA)) == schema()
    [stored] = (path for path in BACKUPS if path.stem == "0.3.0")
    (before, last_ids), (after, ids) = (
        tables_in(b, tmp_path) for b in (stored, tmp_path / "after.zip")
    )
    before["texts_document"][0] |= {
        "name": "a\0b\ufdd0",
        "metadata": '{"z": "\\u0000", "a": 1e+22}',
    }
    for name in (name for name in before if name not in REBUILT):
        assert as_far_as_in(before[name], after[name][: len(before[name])]) == before[name], name
    assert all(ids[name] >= last_ids[name] for name in last_ids)


def schema():
    with connection.cursor() as cursor:
        cursor.execute(SCHEMA)
        return set(cursor.fetchall())


@on_postgresql
@committing
def test_a_restore_makes_the_schema_that_the_migrations_make_or_changes_nothing(tmp_path):
    User.objects.create_user("ada")
    migrated, applied = schema(), postgresql.applied_migrations()
    database_copy.copy_to_file(tmp_path / "copy", silent)
    User.objects.create_user("bea")

    def interrupted():
        with postgresql.replacing(tmp_path / "copy", applied, None, silent):
            assert (schema(), User.objects.count()) == (migrated, 1)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert User.objects.count() == 2
