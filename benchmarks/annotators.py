"""Simulated annotators of an assignment, and a check of what was stored."""

import json
import random
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any
from uuid import uuid4

from lxml import html

from tests.rigs.client import Client
from tests.rigs.databases import execute
from tests.rigs.server import Server

_OVERBOOKED = """
SELECT count(*) FROM team_item WHERE wanted < (
  SELECT count(*) FROM team_lease WHERE item_id = team_item.id AND standing IN ('held', 'handed_in')
)"""


class SimulatedAnnotator(Client):
    """An annotator who mostly takes the suggestion, so that versions both merge and differ."""

    def __init__(self, server: Server, username: str, assignment: int) -> None:
        self.times = list[float]()
        super().__init__(server, username, [])
        self.assignment, self.chance, self.held = assignment, random.Random(username), list[Any]()

    def call(self, path: str, method: str = "", **body: Any) -> Any:
        began = time.perf_counter()
        response = super().call(path, method, **body)
        self.times.append(time.perf_counter() - began)
        return response

    def answer_one(self) -> str | None:
        """Answer an item and return the answer's id, or None if none is left for this person."""
        self.held = self.held or self.take()
        return self.save(self.held.pop(0), self.chance.random() < 0.9) if self.held else None

    def take(self) -> list[Any]:
        raise NotImplementedError

    def save(self, item: Any, agrees: bool) -> str:
        raise NotImplementedError


class OnThePage(SimulatedAnnotator):
    def take(self) -> list[Any]:
        page = self.call(f"/projects/1/work/{self.assignment}/", "POST").text
        scripts: Any = html.fromstring(page).xpath("//script[@id='data']/text()")
        data = json.loads(scripts[0]) if scripts else {}
        sentences = {sentence["id"]: sentence for sentence in data.get("sentences", ())}
        return [(sentences[hit["sentence"]], hit["target"]) for hit in data.get("hits", ())]

    def save(self, item: Any, agrees: bool) -> str:
        sentence, target = item
        guesses = (each["annotation"] for each in sentence["suggestions"] if agrees)
        guess = next((each for each in guesses if each["target"] == target), None)
        token = uuid4()
        message = {
            "token": str(token),
            "assignment": self.assignment,
            "sentence": sentence["id"],
            "edition": sentence["edition"],
            "status": "approved" if guess else "no_target",
            "annotation": guess or {"target": target, "frame": None, "roles": []},
            "seconds": 2,
        }
        self.call("/projects/1/decisions/", json=message)
        return token.hex


class ThroughTheApi(SimulatedAnnotator):
    def take(self) -> list[Any]:
        path = f"/api/v1/projects/1/assignments/{self.assignment}/leases/"
        return list(self.call(path, json={"count": 10}).json()["leases"])

    def save(self, item: Any, agrees: bool) -> str:
        keys = "target", "frame", "lu", "roles"
        annotations = [{key: each[key] for key in keys} for each in item["suggestions"] if agrees]
        path = f"/api/v1/projects/1/leases/{item['id']}/"
        return str(self.call(path, "PUT", json={"annotations": annotations}).json()["id"])


def check_assignments(home: Path, acknowledged: Collection[str]) -> dict[str, int]:
    """Count faults in the database itself, since open versions are blind on every route."""
    marks = execute(home, "SELECT replace(CAST(token AS text), '-', ''), lease_id FROM team_mark")
    stored = {str(name) for names in marks for name in names}
    [(overbooked,)] = execute(home, _OVERBOOKED)
    return {"lost": len(set(acknowledged) - stored), "handed out too often": overbooked}
