"""The API's lists and a save, with all of FrameNet imported."""

import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import requests
from filelock import FileLock

from benchmarks import full_project
from benchmarks.figures import Figure, seconds
from tests.rigs.client import Client
from tests.rigs.server import USERNAME, Server

_READS = """
    overview/ frames/ frames/?order=most frames/?q=sell frames/{frame}/ roles/{role}/ units/
    units/?offset=13000 units/?name=run units/{unit}/occurrences/ units/{unit}/annotations/
    units/{unit}/valences/ relations/ documents/ documents/?offset=100 sentences/
    sentences/?offset=150000 sentences/?q=the sentences/?complete=true sentences/?complete=false
    sentences/?is_parsed=true sentences/?key=none sentences/?document={document}
    sentences/{sentence}/ sentences/{sentence}/suggestions/ sentences/{sentence}/words/1/
    annotations/ annotations/?offset=190000 annotations/?role=Agent&filler=he
    annotations/?word=the annotations/?document={document} search/words/?lemma=be search/counts/
    queues/review/ queues/review/?sort=score queues/suggested/ queues/groups/ queues/recheck/
    seeds/ seeds/1/neighbours/ quality/ quality/disputes/ proposed-units/ jobs/ events/
"""
_REPEATS = 5


class Script:
    def __init__(self, server: Server) -> None:
        browser = Client(server, USERNAME, [])
        secret = browser.call("/api/v1/tokens/", json={"name": "benchmark"}).json()["secret"]
        self.url, self.session = f"{server.url}/api/v1/projects/1/", requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {secret}"

    def call(self, path: str, **body: Any) -> Any:
        response = self.session.request(
            "POST" if body else "GET", self.url + path, json=body or None
        )
        response.raise_for_status()
        return response.json()

    def first(self, path: str) -> Any:
        return self.call(path)["results"][0]


def measure() -> dict[str, Figure]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return _measure_in(full_project.copy_of("large", Path(scratch, "large")))


def _measure_in(home: Path) -> dict[str, Figure]:
    with FileLock(home / "worker.lock"), Server(home, "--job-workers=1") as server:  # it rests
        script, times = Script(server), {}
        frame = script.first("frames/?order=most")["id"]
        units = script.call(f"units/?frame={frame}&limit=500")["results"]
        sentence = script.first("queues/review/")["sentence"]
        ids = {
            "frame": frame,
            "role": script.call(f"frames/{frame}/")["roles"][0]["id"],
            "unit": max(units, key=lambda unit: unit["annotations"])["id"],
            "sentence": sentence["id"],
            "document": sentence["document_id"],
        }
        for path in _READS.format(**ids).split():
            read = partial(script.call, path)
            times[path] = 1000 * statistics.median(seconds(read) for _ in range(_REPEATS))
            print(f"{times[path]:5.0f} ms  {path}", file=sys.stderr)
        waiting = script.call("queues/review/")["results"]
        saves = [
            seconds(partial(script.call, f"proposals/{each['id']}/decision/", status="approved"))
            for each in {each["sentence"]["id"]: each for each in waiting}.values()
        ]
    return {
        "median_read_ms": Figure(statistics.median(times.values())),
        "slowest_read_ms": Figure(max(times.values()), at_most=300),
        "decision_ms": Figure(1000 * statistics.median(saves)),
    }
