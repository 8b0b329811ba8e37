"""What the measurements of faults share: a small installation, a script on it, and its saves."""

import json
import os
import random
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch
from uuid import UUID, uuid4

import requests

from tests.rigs.client import Client
from tests.rigs.server import PASSWORD, USERNAME, Server
from tests.rigs.steps import run_in_process, run_step

Result = TypeVar("Result")

_PATIENCE = 900  # seconds
_NAMES = ("Mia", "Tom", "Ann", "Bo", "Eve", "Ida", "Max", "Zoe")


class Rig:
    """It acts through the API, and looks at the database itself, which needs no server."""

    def __init__(self, server: Server) -> None:
        self.server, self.browser = server, Client(server, USERNAME, [])
        secret = self.browser.call("/api/v1/tokens/", json={"name": "faults"}).json()["secret"]
        self._headers = {"Authorization": f"Bearer {secret}"}

    def session(self) -> requests.Session:
        session = requests.Session()
        session.trust_env = False
        session.headers.update(self._headers)
        return session

    def ask(self, method: str, path: str, **body: Any) -> requests.Response:
        with self.session() as session:
            address = f"{self.server.url}/api/v1/projects/{path}"
            return session.request(method, address, timeout=600, **body)

    def call(self, method: str, path: str, **body: Any) -> Any:
        response = self.ask(method, path, **body)
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
        return response.json()

    def new_project(self, language: str = "und") -> int:
        return int(self.call("POST", "", json={"name": "Faults", "language": language})["id"])

    def upload(self, project: int, name: str, data: bytes) -> Any:
        form = {"files": {"file": (name, data)}, "data": {"confirmed": "true"}}
        return self.call("POST", f"{project}/imports/", **form)

    def selling(self, seeds: int, pool: int) -> int:
        """A project with a labeler and a queue."""
        project = self.new_project()
        self.upload(project, "seeds.jsonl", sales("seeds", seeds, "approved"))
        self.upload(project, "pool.jsonl", sales("pool", pool))
        self.call("POST", f"{project}/expand/", json={"per_seed": None})
        self.settle()
        return project

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        path = self.server.home / "frameloom.sqlite3"
        with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as opened:
            yield opened

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.database() as database:
            return database.execute(query, values).fetchall()

    def kinds(self, *states: str) -> set[str]:
        """Of the jobs that are in one of these states."""
        query = "SELECT kind FROM jobs_job WHERE state IN (SELECT value FROM json_each(?))"
        return {kind for (kind,) in self.rows(query, json.dumps(states))}

    def settle(self) -> None:
        until(lambda: not self.kinds("waiting", "running"), every=0.1)

    def web_workers(self) -> list[int]:
        return sorted(self._children("annotator.commands.web_workers"))

    def job_workers(self) -> dict[int, int]:
        """The id of each one's process, by its number."""
        children = self._children("annotator.jobs.worker")
        return {int(command[-2]): process for process, command in children.items()}

    def worker_of(self, kind: str) -> int:
        """The process that took the latest job of this kind."""
        query = "SELECT worker FROM jobs_job WHERE kind = ? ORDER BY started DESC"
        return self.job_workers()[self.rows(query, kind)[0][0]]

    def _children(self, module: str) -> dict[int, list[str]]:
        """Linux lists the children of each thread."""
        found = {}
        for listing in Path(f"/proc/{self.server.process.pid}/task").glob("*/children"):
            with suppress(OSError):
                for child in map(int, listing.read_text().split()):
                    if module in (command := _command_of(child)):
                        found[child] = command
        return found


class Annotator:
    """Simulated. Like the browser's outbox, it sends a save again until it is acknowledged."""

    def __init__(self, rig: Rig, project: int) -> None:
        self._rig, self._address = rig, f"{project}/annotations/"
        found = rig.call("GET", self._address)["results"]
        self._shown = next(each for each in found if len(each["roles"]) > 1)
        self._unsent: dict[str, Any] | None = None
        self.acknowledged: dict[str, tuple[str, int]] = {}  # a note and the number of roles

    def save(self) -> requests.Response:
        shown, count = self._shown, len(self.acknowledged)
        sent = self._unsent = self._unsent or shown | {
            "token": str(uuid4()),
            "base": shown["revision"],
            "note": f"Save {count}",
            "roles": shown["roles"][count % 2 :],
        }
        response = self._rig.ask("PUT", f"{self._address}{shown['id']}/", json=sent)
        if response.ok:
            shown["revision"], self._unsent = response.json()["revision"], None
            self.acknowledged[UUID(sent["token"]).hex] = sent["note"], len(sent["roles"])
        return response

    def lost(self) -> set[str]:
        """The acknowledged saves that are missing, or not as they were sent."""
        query = """SELECT token, note, (SELECT count(*) FROM annotations_filling
            WHERE revision_id = r.id) FROM annotations_revision r WHERE instance_id = ?"""
        expected = dict(self.acknowledged)
        stored = {token: (n, r) for token, n, r in self._rig.rows(query, self._shown["id"])}
        return {token for token, sent in expected.items() if stored.get(token) != sent}


@contextmanager
def small_installation(home: Path, *options: str) -> Iterator[Rig]:
    """Its projects bring their parses, so its processes load no parser and start quickly."""
    home.mkdir(exist_ok=True)
    (languages := home / "languages.toml").write_text("[en]\npipeline = false\nencoder = false\n")
    with patch.dict(os.environ, FRAMELOOM_LANGUAGES=str(languages)):
        run_in_process(__name__, "account", home)
        with Server(home, *options) as server:
            yield Rig(server)


def sales(name: str, count: int, status: str = "", frame: str = "Commerce_sell") -> bytes:
    """Generated and parsed sentences in documents of 100. With a status, each is annotated."""
    chance, lines = random.Random(name), []
    for number in range(count):
        thing = "".join(chance.choices("abcdefghiklmnoprstu", k=7))
        words = (
            (chance.choice(_NAMES), "PROPN", 1, "nsubj"),
            ("sold", "VERB", 1, "root"),
            ("the", "DET", 3, "det"),
            (thing, "NOUN", 1, "obj"),
        )
        tokens: list[dict[str, Any]] = []
        for word, pos, head, dep in words:
            start = tokens[-1]["end"] + 1 if tokens else 0
            place = {"start": start, "end": start + len(word)}
            lemma = "sell" if word == "sold" else word
            tokens.append(place | {"lemma": lemma, "pos": pos, "head": head, "dep": dep})
        seller, verb, the, goods = ([token["start"], token["end"]] for token in tokens)
        roles = [
            {"name": "Seller", "spans": [seller]},
            {"name": "Goods", "spans": [[the[0], goods[1]]]},
        ]
        marked = {"target": [verb], "lu": "sell.v", "frame": frame, "roles": roles}
        sentence = {
            "document": f"{name} {number // 100}",
            "text": " ".join(word for word, *_ in words),
            "tokens": tokens,
            "frames": [marked | {"status": status}] if status else [],
        }
        lines.append(json.dumps(sentence))
    return "\n".join(lines).encode()


def until(found: Callable[[], Result], every: float = 0.03) -> Result:
    deadline = time.monotonic() + _PATIENCE
    while not (result := found()):
        if time.monotonic() > deadline:
            raise TimeoutError("Frameloom has not recovered.")
        time.sleep(every)
    return result


def is_alive(process: int) -> bool:
    return bool(_command_of(process))  # a zombie has none


def _command_of(process: int) -> list[str]:
    try:
        return Path(f"/proc/{process}/cmdline").read_text().split("\0")[:-1]
    except OSError:
        return []


def _account(_: None) -> None:
    from django.contrib.auth.models import User

    from annotator.commands.serve import upgrade

    upgrade()
    User.objects.create_user(USERNAME, password=PASSWORD)


if __name__ == "__main__":
    run_step(globals())
