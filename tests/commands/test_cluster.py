"""Real Dask processes on loopback."""

import json
import os
import subprocess
import sys
import threading
import time

import pytest
from distributed import Client

from annotator.cli import main
from expansion import cluster, formats
from expansion.corpus import folder, parser
from expansion.corpus.folder import CorpusFolder
from expansion.errors import InputError
from tests.engine.test_corpus import contents
from tests.writing import NAMES, THINGS, annotate

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, place):
        self.file, self.processes = place / "scheduler.json", []
        self.start("scheduler", "--port", "0")
        while not self.file.exists() or not self.file.read_text().strip().endswith("}"):
            assert self.processes[0].poll() is None
            time.sleep(0.05)
        self.address = json.loads(self.file.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def start(self, kind, *options):
        command = [sys.executable, "-m", "dask", kind, "--scheduler-file", self.file, *LOOPBACK]
        self.processes.append(subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL))

    def add_worker(self):
        present = len(self.client.nthreads())
        self.start("worker", "--nthreads", "1", "--no-nanny", "--name", str(len(self.processes)))
        self.client.wait_for_workers(present + 1, timeout=60)

    def kill_one_at_work(self):
        """In the background. The list then holds the process."""
        names = {a: int(w["name"]) for a, w in self.client.scheduler_info()["workers"].items()}
        killed = []

        def watch():
            while not (busy := [a for a, tasks in self.client.processing().items() if tasks]):
                time.sleep(0.002)
            killed.append(self.processes[names[busy[0]]])
            killed[0].kill()

        threading.Thread(target=watch, daemon=True).start()
        return killed


@pytest.fixture
def dask(tmp_path):
    made = Cluster(tmp_path)
    yield made
    made.client.close()
    for process in made.processes:
        process.kill()
        process.wait()


def test_a_cluster_gives_the_local_result_though_its_workers_are_killed(
    dask, tmp_path, monkeypatch, languages
):
    monkeypatch.setattr(folder, "SHARD_SENTENCES", 32)
    monkeypatch.setattr(parser, "TASK", 16)
    monkeypatch.chdir(tmp_path)
    languages.write_text("")
    lines = [f"{a} sold the {thing} to {b}." for a in NAMES for b in NAMES[:4] for thing in THINGS]
    (tmp_path / "text.txt").write_text("\n".join(lines))
    seed = annotate("Kim sold a truck to Lee.", "sold", "Selling", Seller="Kim", Goods="a truck")
    formats.write([seed], tmp_path / "seeds.jsonl", format="jsonl")

    def expand(name):
        main(["expand", "seeds.jsonl", name, "-o", f"{name}.jsonl", "--method", "thesis"])
        return (tmp_path / f"{name}.jsonl").read_text()

    main(["corpus", "text.txt", "-o", "local"])
    expected = expand("local")
    assert expected.count("Selling") == 5

    monkeypatch.setenv(cluster.VARIABLE, dask.address)
    dask.add_worker()
    dask.add_worker()
    killed = dask.kill_one_at_work()
    main(["corpus", "text.txt", "-o", "remote"])
    assert killed[0].wait() == -9
    assert contents(CorpusFolder(tmp_path / "remote")) == contents(CorpusFolder(tmp_path / "local"))

    dask.add_worker()
    killed = dask.kill_one_at_work()
    assert expand("remote") == expected
    assert killed[0].wait() == -9

    monkeypatch.setenv("FRAMELOOM_LANGUAGES", str(other := tmp_path / "other.toml"))
    other.write_text("[en]\nvectors = false")
    with pytest.raises(SystemExit, match=r"A Dask worker has .* vectors 'pipeline', but this"):
        expand("remote")

    for process in dask.processes[1:]:
        process.kill()
    monkeypatch.setattr(cluster, "PATIENCE", 0.5)
    with pytest.raises(InputError, match="has had no worker"), cluster.workers("en") as workers:
        list(workers.map(os.getenv, [("HOME",)]))


def test_an_address_that_is_none_is_named(monkeypatch):
    monkeypatch.setenv(cluster.VARIABLE, "nonsense://127.0.0.1")
    with pytest.raises(InputError, match="no Dask scheduler answers"), cluster.workers("en"):
        pass
