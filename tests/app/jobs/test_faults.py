"""A full disk, a damaged model, and who writes first. Real kills are in the benchmark."""

import errno
import os
import sqlite3
import time
from unittest.mock import Mock

import pytest
from django.db import OperationalError, transaction

from annotator.jobs.services import full_disk, precedence, runner
from annotator.jobs.services.queue import start_job
from annotator.jobs.services.worker_locks import WorkerSlot
from annotator.jobs.services.worker_loop import resume_jobs
from annotator.labelers.models import model_path
from annotator.labelers.services.suggestions import _labeler


def fill_the_database(*_):
    database = sqlite3.connect(":memory:")
    try:
        database.executescript("PRAGMA max_page_count = 1; CREATE TABLE full (a)")
    except sqlite3.Error as error:
        raise OperationalError(*error.args) from error  # as Django does
    finally:
        database.close()


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def test_a_full_disk_is_named_and_the_same_save_arrives_later(bench, monkeypatch):
    card = bench.cards()[0]
    with monkeypatch.context() as patch:
        patch.setattr("annotator.annotations.handlers.decide", fill_the_database)
        patch.setattr("annotator.proposals.services.job_requests.start_job", fill_the_database)
        with transaction.atomic():  # the test's own must outlast the failure
            refusal = bench.decide(card, "approved")
        api = bench.client.post(f"/api/v1{bench.url}train/")
    assert (refusal.status_code, api.status_code) == (507, 507)
    assert "is full" in refusal.text
    assert api.json() == {"code": "disk_full", "error": full_disk.MESSAGE}
    assert bench.decide(card, "approved", token=refusal.token).status_code == 200


@pytest.mark.parametrize(("kind", "with_room"), [("expand", "failed"), ("purge", "done")])
def test_a_job_names_a_full_disk_and_a_purge_goes_on_once_there_is_room(
    new_bench, settings, kind, with_room
):
    bench = new_bench()
    settings.JOB_STEPS = {kind: f"{__name__}.fill_the_disk"}
    job = start_job(bench.actor, kind, "Working")
    runner.run_job(job.pk)
    assert "is full" in bench.get("jobs/").text
    settings.JOB_STEPS = {kind: "tests.app.conftest.do_nothing"}
    runner.run_job(job.pk)
    job.refresh_from_db()
    assert job.state == with_room


def test_the_worker_waits_for_room_but_not_for_other_failures(monkeypatch):
    monkeypatch.setattr(runner, "_TRY_AGAIN_AFTER", 0)
    writes = iter([fill_the_database, fill_the_database, lambda: "written"])
    assert runner.retry_on_full_disk(lambda: next(writes)()) == "written"
    with pytest.raises(OperationalError):
        runner.retry_on_full_disk(Mock(side_effect=OperationalError("locked")))


def test_a_damaged_model_suggests_nothing_until_it_has_made_itself_again(bench):
    address = f"sentences/{bench.sentence('car').pk}/words/1/suggestion/"
    _labeler.cache_clear()
    model_path(bench.project).write_text("damaged")
    assert [bench.get(address).json()["suggestion"] for _ in range(2)] == [None, None]
    assert bench.get("jobs/").text.count("whose file is damaged</strong>") == 1
    bench.work()
    assert bench.get(address).json()["suggestion"]


def test_what_a_killed_process_was_writing_is_swept_but_no_upload_under_way(db, tmp_path, settings):
    settings.HOME = tmp_path
    names = ("models/.frameloom-a", "sources/1/.frameloom-b", "sources/1/.frameloom-c")
    for name in names:
        (tmp_path / name).mkdir(parents=True)
    os.utime(tmp_path / names[1], (0, 0))
    resume_jobs(WorkerSlot(0, 1))
    assert [(tmp_path / name).exists() for name in names] == [False, False, True]


@pytest.mark.skipif(os.name == "nt", reason="it has no such locks")
def test_the_worker_lets_a_waiting_save_pass_but_not_for_ever(tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    precedence._wait_for_requests(tmp_path)
    assert not pauses
    with precedence.waiting_to_write(tmp_path):
        precedence._wait_for_requests(tmp_path)
    assert sum(pauses) == pytest.approx(0.25)
