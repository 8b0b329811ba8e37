"""Crowd workers over HTTP, who do what their page does, and a check of what was stored."""

import random
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import requests


def open_campaign(
    manager: requests.Session, project_url: str, names: Sequence[str], **settings: Any
) -> str:
    """Returns the link. `names` are frames or units; its job waits for any that is running."""
    body = {"title": "Benchmark", "names": list(names), "per_worker": 1000} | settings
    created = _json(manager.post(f"{project_url}campaigns/", json=body))
    url = f"{project_url}campaigns/{created['id']}/"
    while _json(manager.get(url))["stage"] == "preparing":
        job = _json(manager.get(f"{project_url}jobs/", params={"kind": "crowd"}))["results"][0]
        if job["state"] in ("failed", "cancelled"):
            raise RuntimeError(f"The campaign could not be prepared: {job['failure']}")
        time.sleep(0.1)
    return str(_json(manager.post(f"{url}open/"))["link"])


class SimulatedWorker:
    """It marks words near the target at random. `times` holds the seconds of each request."""

    def __init__(self, link: str, seed: int | None = None) -> None:
        self.link, self.times = link, list[float]()
        self._chance, self._session = random.Random(seed), requests.Session()
        self._session.trust_env = False
        self._session.get(link).raise_for_status()
        self._pass = self._post("join/", parameters={})["worker"]
        self._task = self._post("work/", worker=self._pass)["task"]

    def answer_one(self) -> str | None:
        """The id of the acknowledged judgment, or None if there is no item left for this worker."""
        if not (task := self._task):
            return None
        marks = [self._mark(task) for _ in task["questions"]]
        step = self._post("work/", worker=self._pass, lease=task["lease"], marks=marks)
        self._task = step["task"]
        return str(step["stored"])

    def _mark(self, task: Any) -> list[int] | None:
        end = len(task["words"]) - 1
        first = min(task["target"][-1] + self._chance.randint(1, 3), end)
        last = min(first + self._chance.randint(0, 2), end)
        return self._chance.choice([[first, last], [first, last], [0, 0], None])

    def _post(self, path: str, **body: Any) -> Any:
        began = time.perf_counter()
        answer = _json(self._session.post(self.link + path, json=body))
        self.times.append(time.perf_counter() - began)
        return answer


def check_campaign(
    manager: requests.Session, project_url: str, link: str, acknowledged: Collection[str]
) -> dict[str, int]:
    """Counts of faults, which should all be 0. Gold is for every worker, so it has no limit."""
    [campaign] = [c for c in _all(manager, f"{project_url}campaigns/") if c["link"] == link]
    stored = list(_all(manager, f"{project_url}campaigns/{campaign['id']}/judgments/"))
    per_item = Counter(each["item"] for each in stored if not each["gold"])
    return {
        "lost": len(set(acknowledged) - {each["judgment"] for each in stored}),
        "handed out too often": sum(n > campaign["judgments"] for n in per_item.values()),
        "twice to one worker": len(stored) - len({(j["item"], j["worker"]) for j in stored}),
    }


def _all(manager: requests.Session, url: str) -> Iterator[Any]:
    address = f"{url}?limit=500"
    while address:
        page = _json(manager.get(address))
        yield from page["results"]
        address = page["next"]


def _json(response: requests.Response) -> Any:
    if not response.ok:
        raise requests.HTTPError(f"{response.status_code}: {response.text[:300]}")
    return response.json()
