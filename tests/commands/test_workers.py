"""Several web and job workers, as real processes."""

import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests

from annotator import cli
from annotator.commands import serve
from annotator.crowds.views.workers import REQUESTS_A_MINUTE
from annotator.jobs.services.worker_locks import was_stopped
from tests.rigs.crowd_workers import SimulatedWorker, check_campaign, open_campaign
from tests.rigs.installation import Annotator, is_alive, sales, small_installation, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it finds the processes in /proc")


@contextmanager
def paused(process):
    """So that the other web worker must answer."""
    os.kill(process, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(process, signal.SIGCONT)


def test_several_workers_share_the_work_and_replace_their_dead(tmp_path):
    with small_installation(tmp_path, "--web-workers=2", "--job-workers=2") as rig:
        project = rig.new_project()
        rig.upload(project, "seeds.jsonl", sales("seeds", 1, "approved"))
        rig.upload(project, "pool.jsonl", sales("pool", 12))
        until(lambda: "import" not in rig.kinds("waiting", "running"))
        a_crowd_meets_one_state(rig, project)
        no_save_or_import_is_lost_in_a_kill(rig, project)
        sigterm_lets_a_request_finish(rig)


def a_crowd_meets_one_state(rig, project):
    address = f"{rig.server.url}/api/v1/projects/{project}/"
    with rig.session() as manager:
        link = open_campaign(manager, address, ["sell.v"], judgments=2, gold_every=0)
    crowd = []
    for process in (web := rig.web_workers()) * 2:
        with paused(process):
            crowd.append(SimulatedWorker(link))  # which stays on its connection
    with ThreadPoolExecutor(len(crowd)) as threads:
        shifts = threads.map(lambda worker: list(iter(worker.answer_one, None)), crowd)
        judgments = [each for shift in shifts for each in shift]
    assert len(judgments) >= 24
    with rig.session() as manager:
        assert not any(check_campaign(manager, address, link, judgments).values())

    hasty, statuses = crowd[0], []
    allowed = REQUESTS_A_MINUTE - len(hasty.times) + 1  # joining does not count
    for process, count in zip(web, (allowed - 1, 2), strict=True):
        with paused(process), requests.Session() as session:
            session.trust_env = False
            for _ in range(count):
                answer = session.post(f"{link}work/", json={"worker": hasty._pass})
                statuses.append(answer.status_code)
    assert statuses == [200] * allowed + [429]


def no_save_or_import_is_lost_in_a_kill(rig, project):
    annotator, other = Annotator(rig, project), rig.new_project()
    victim, survivor = rig.web_workers()
    with paused(survivor):
        assert annotator.save().ok
    rig.upload(other, "long.jsonl", sales("long", 2000))
    until(lambda: rig.rows("SELECT 1 FROM texts_document WHERE NOT ready"), every=0.005)
    os.kill(rig.worker_of("import"), signal.SIGKILL)
    os.kill(victim, signal.SIGKILL)
    assert annotator.save().ok
    until(lambda: set(rig.web_workers()) - {victim, survivor})
    with paused(survivor):
        assert annotator.save().ok
    until(lambda: "import" not in rig.kinds("waiting", "running"))
    assert not annotator.lost()
    job = "SELECT state, attempts FROM jobs_job WHERE project_id = ? AND kind = 'import'"
    assert rig.rows(job, other) == [("done", 2)]
    assert rig.rows("SELECT count(*) FROM texts_sentence WHERE project_id = ?", other) == [(2000,)]


def sigterm_lets_a_request_finish(rig):
    workers = [*rig.web_workers(), *rig.job_workers().values()]
    with socket.create_connection(("127.0.0.1", rig.server.port)) as slow:
        slow.sendall(b"POST /health/ HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n")
        slow.sendall(b"Expect: 100-continue\r\n\r\n")
        with slow.makefile("rb") as answer:
            assert b"100" in answer.readline()
            rig.server.process.terminate()
            until(lambda: len(rig.web_workers()) == 1)
            slow.sendall(b"late")
            assert answer.read().endswith(b"\r\nok\n")
    assert rig.server.process.wait() == 0
    # A service manager now kills what is left, so the workers must have said that they stopped.
    assert not any(map(is_alive, workers))
    assert was_stopped(rig.server.home, 0)


def test_windows_says_that_it_has_one_web_worker(monkeypatch):
    monkeypatch.setattr(serve.sys, "platform", "win32")
    with pytest.raises(SystemExit, match="need Linux or macOS"):
        cli.main(["serve", "--web-workers", "2"])
