"""A logged-in user of a real server, who reviews cards as the page does."""

import time
from typing import Any
from uuid import uuid4

import requests

from tests.rigs.server import PASSWORD, Server


class Client:
    """As in `peer_latency.py`: a user of its own, and a new connection for each request."""

    def __init__(self, server: Server, username: str, frames: list[str]) -> None:
        self.url, self.frames, self.session = server.url, frames, requests.Session()
        self.session.trust_env = False
        self.call("/login/")
        self.call("/login/", data={"username": username, "password": PASSWORD})

    def call(self, path: str, method: str = "", **body: Any) -> requests.Response:
        token = next((c.value or "" for c in self.session.cookies if "csrf" in c.name), "")
        method, headers = method or ("POST" if body else "GET"), {"X-CSRFToken": token}
        response = self.session.request(method, self.url + path, headers=headers, **body)
        self.session.close()
        response.raise_for_status()
        return response

    def get(self, path: str) -> requests.Response:
        return self.call(f"/projects/1/{path}")

    def _next_cards(self, query: str) -> Any:
        """Each client has frames of its own, as people who share a queue would."""
        while True:
            if cards := self.get(f"review/cards/?{query}&frame={self.frames[0]}").json()["cards"]:
                return cards
            self.frames.pop(0)

    def review(self, count: int, query: str = "count=1") -> list[float]:
        """Without the query, cards come ten at a time, as they do for the page."""
        cards, times = self._next_cards(query), []
        for _ in range(count):
            started, card = time.perf_counter(), cards.pop(0)
            decision = {key: card[key] for key in ("proposal", "origin", "annotation")}
            decision |= {"token": str(uuid4()), "sentence": card["sentence"]["id"], "seconds": 1}
            self.call("/projects/1/decisions/", json=decision | {"status": "approved"})
            cards = cards or self._next_cards(query)
            times.append(1000 * (time.perf_counter() - started))
        return times
