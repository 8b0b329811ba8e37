"""Every page with all of FrameNet imported, and "save and fetch the next item" beside the peers."""

import json
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from filelock import FileLock

from benchmarks import full_project
from benchmarks.figures import Figure, seconds
from tests.rigs.client import Client
from tests.rigs.server import USERNAME, Server

_PUBLISHED = {"1_client": 70, "8_clients": 400}  # milliseconds, for the faster peer
_WARM_UP = 3


def measure() -> dict[str, Figure]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        small, large = (full_project.copy_of(n, Path(scratch, n)) for n in ("small", "large"))
        figures = {"pages_whose_queries_grow": _growing(small, large)}
        frames = full_project.step("frames", small)
        addresses = full_project.step("addresses", large)
        # While we hold its lock the worker rests, as it does in the peers.
        with FileLock(large / "worker.lock") as resting, Server(large, "--job-workers=1") as server:
            reader = Client(server, USERNAME, list(frames))
            figures["first_overview_ms"] = Figure(1000 * seconds(partial(reader.get, "")))
            figures |= _pages(reader, addresses)
            team = [
                Client(server, f"simulated{n}", list(frames[n :: full_project.CLIENTS]))
                for n in range(full_project.CLIENTS)
            ]
            figures |= _saving("8_clients", team, 25) | _saving("1_client", [reader], 100)
            resting.release()
            time.sleep(10)
            figures["1_client_while_retraining_ms"] = Figure(statistics.median(reader.review(100)))
    return figures


def _growing(small: Path, large: Path) -> Figure:
    paths = [some[0] for some in full_project.step("addresses", small).values()]
    counts = zip(
        paths, *(full_project.step("queries", home, paths) for home in (small, large)), strict=True
    )
    grown = [f"{path}: {few} queries, then {many}" for path, few, many in counts if many > few]
    print(*grown, sep="\n", file=sys.stderr)
    return Figure(len(grown), at_most=0)


def _pages(client: Client, addresses: dict[str, list[str]]) -> dict[str, Figure]:
    tails, times = {}, []
    for kind, paths in addresses.items():
        times += (its := [1000 * seconds(partial(client.get, path)) for path in paths])
        tails[kind] = statistics.quantiles(its, n=20, method="inclusive")[-1]
        print(f"{statistics.median(its):5.0f} {tails[kind]:5.0f} ms  {kind}", file=sys.stderr)
    return {
        "slowest_page_p95_ms": Figure(max(tails.values()), at_most=150),
        "all_pages_median_ms": Figure(statistics.median(times)),
        "slowest_request_ms": Figure(max(times)),
    }


def _saving(name: str, clients: list[Client], count: int) -> dict[str, Figure]:
    for client in clients:
        client.review(_WARM_UP)
    with ThreadPoolExecutor(len(clients)) as pool:
        times = [each for some in pool.map(lambda c: c.review(count), clients) for each in some]
        batched = [each for some in pool.map(lambda c: c.review(30, ""), clients) for each in some]
    reports = filter(None, os.environ.get("FRAMELOOM_PEER_REPORTS", "").split(os.pathsep))
    peers = [json.loads(Path(path).read_text())[name]["median_ms"] for path in reports]
    ours, theirs = statistics.median(times), min(peers, default=_PUBLISHED[name])
    return {
        f"{name}_median_ms": Figure(ours),
        f"{name}_p95_ms": Figure(statistics.quantiles(times, n=20)[-1]),
        f"{name}_mean_in_batches_ms": Figure(statistics.mean(batched)),
        f"{name}_faster_peer_ms": Figure(theirs),
        f"{name}_share_of_peer": Figure(ours / theirs, at_most=0.25),
    }
