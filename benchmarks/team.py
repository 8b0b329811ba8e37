"""Thirty simulated annotators and crowd workers at once, while the seeds are being expanded."""

import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import requests

from benchmarks import full_project
from benchmarks.annotators import OnThePage, SimulatedAnnotator, ThroughTheApi, check_assignments
from benchmarks.api import Script
from benchmarks.figures import Figure
from tests.rigs.crowd_workers import SimulatedWorker, check_campaign, open_campaign
from tests.rigs.server import Server

ANNOTATORS, WORKERS = 20, 10
DECISIONS, PACE = 45, 2.0  # for each of them; seconds

Person = SimulatedAnnotator | SimulatedWorker


class Shift(NamedTuple):
    acknowledged: list[str]
    errors: int


def measure(web_workers: int = 1) -> dict[str, Figure]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = full_project.copy_of("small", Path(scratch, "home"))
        frames = full_project.step("frames", home)
        full_project.step("colleagues", home, ANNOTATORS)
        with Server(home, f"--web-workers={web_workers}") as server:
            manager = Script(server)
            link = open_campaign(manager.session, manager.url, frames[::3])
            assignment = manager.call("assignments/", kind="units", names=frames, copies=3)["id"]
            while manager.call("jobs/?state=unfinished")["count"]:
                time.sleep(0.2)
            annotators = [
                (OnThePage, ThroughTheApi)[n % 2](server, f"simulated{n}", assignment)
                for n in range(ANNOTATORS)
            ]
            # People are at different places in their pages, so they do not all hand in at once.
            earlier = [
                each.answer_one() for n, each in enumerate(annotators) for _ in range(n // 2)
            ]
            for each in annotators:
                each.times.clear()
            workers = [SimulatedWorker(link, seed) for seed in range(WORKERS)]
            shifts, expanding = _while_expanding(manager, [*annotators, *workers])
            saves, judgments = (
                [each for shift in some for each in shift.acknowledged]
                for some in (shifts[:ANNOTATORS], shifts[ANNOTATORS:])
            )
            faults = Counter(check_campaign(manager.session, manager.url, link, judgments))
            failed = manager.call("jobs/?state=failed")["count"]
            print(manager.first("assignments/")["counts"], file=sys.stderr)
        # The server has been killed by now.
        faults.update(check_assignments(home, [*saves, *filter(None, earlier)]))
    everybody: list[Person] = [*annotators, *workers]
    return {
        "decisions": Figure(len(saves) + len(judgments), at_least=len(everybody) * DECISIONS),
        "share_of_time_expanding": Figure(expanding, at_least=0.9),
        "errors": Figure(failed + sum(shift.errors for shift in shifts), at_most=0),
        **{name.replace(" ", "_"): Figure(count, at_most=0) for name, count in faults.items()},
        "median_ms": Figure(statistics.median(_milliseconds(everybody))),
        "p95_ms": _tail(everybody),
        "pages_p95_ms": _tail(annotators[::2]),
        "api_p95_ms": _tail(annotators[1::2]),
        "workers_p95_ms": _tail(workers),
        "slowest_ms": Figure(max(_milliseconds(everybody))),
    }


def _while_expanding(manager: Script, people: list[Person]) -> tuple[list[Shift], float]:
    """Return everybody's shift, and the share of the time in which an expansion was running."""

    def is_expanding() -> bool:
        manager.call("expand/", per_seed=None)  # so that the next one is always waiting
        return bool(manager.call("jobs/?kind=expand&state=running")["count"])

    while not is_expanding():
        time.sleep(0.1)
    with ThreadPoolExecutor(len(people)) as pool:
        shifts = [pool.submit(_work, each, n * PACE / len(people)) for n, each in enumerate(people)]
        samples = []
        while not all(shift.done() for shift in shifts):
            samples.append(is_expanding())
            time.sleep(1)
    return [shift.result() for shift in shifts], statistics.mean(samples)


def _work(person: Person, delay: float) -> Shift:
    """Answer by the clock, so that a slow server does not lighten its own load."""
    start, acknowledged, errors = time.monotonic() + delay, list[str](), 0
    for number in range(DECISIONS):
        time.sleep(max(0, start + number * PACE - time.monotonic()))
        try:
            acknowledged += filter(None, [person.answer_one()])
        except requests.RequestException as error:
            print(error, file=sys.stderr)
            errors += 1
    return Shift(acknowledged, errors)


def _milliseconds(people: list[Any]) -> list[float]:
    return [1000 * seconds for person in people for seconds in person.times]


def _tail(people: list[Any]) -> Figure:
    return Figure(statistics.quantiles(_milliseconds(people), n=20)[-1], at_most=250)
