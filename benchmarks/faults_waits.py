"""How long saves, retrainings and exports wait while a long job runs, in the demo's project."""

import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from annotator.jobs.services.precedence import waiting_to_write
from benchmarks import full_project
from benchmarks.figures import Figure, seconds
from expansion import resources
from expansion.formats import read_unit
from tests.rigs.installation import Annotator, Rig, sales, until
from tests.rigs.server import Server

_NEW, _KNOWN, _RAW, _POOL, _CORPUS = 40_000, 5_000, 9_000, 10_000, 100_000  # sentences
_BETWEEN_SAVES = 0.2  # seconds
_LONGEST_WAIT = 250  # milliseconds

# How late a retraining began: after it was due, and after the one before it had ended.
_HELD_UP = """SELECT (julianday(started) - julianday(max(due, coalesce((
        SELECT max(finished) FROM jobs_job earlier WHERE earlier.kind = 'train'
        AND earlier.project_id = job.project_id AND earlier.finished <= job.started
    ), due)))) * 86400 FROM jobs_job job WHERE kind = 'train' AND project_id = ? AND id > ?"""
_OVERWRITING = "SELECT 1 FROM jobs_job WHERE state = 'running' AND stage LIKE 'Overwriting%'"


def measure() -> dict[str, Figure]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        home = full_project.copy_of("small", Path(scratch, "home"))
        with Server(home) as server:
            return _measure_on(Rig(server))


def _measure_on(rig: Rig) -> dict[str, Figure]:
    annotator, other = Annotator(rig, 1), rig.selling(30, _POOL)
    annotator.save()
    _export(rig)
    rig.settle()
    framenet = {"lexicon": "all", "with_units": True}
    large, known = rig.new_project(), rig.new_project()
    rig.upload(known, "bare.jsonl", sales("known", _KNOWN))
    rig.settle()
    drawing, corpus = rig.selling(30, 1), ("corpus.jsonl", sales("corpus", _CORPUS))
    annotated, gained = (sales(*each, "unfinished") for each in (("new", _NEW), ("known", _KNOWN)))
    expanding = partial(rig.call, "POST", f"{other}/expand/", json={"per_seed": None})
    jobs: dict[str, Callable[[], object]] = {
        "import": partial(rig.upload, large, "annotated.jsonl", annotated),
        "import_into_known": partial(rig.upload, known, "gained.jsonl", gained),
        "parse": partial(rig.upload, 1, "raw.jsonl", _raw_text()),
        "expand": expanding,
        "corpus": partial(rig.call, "POST", f"{drawing}/corpora/", files={"file": corpus}),
        "lexicon": partial(rig.call, "POST", f"{rig.new_project('en')}/lexicon/", json=framenet),
        "purge": partial(rig.call, "POST", f"{large}/purge/", json={"confirm": "purge"}),
    }
    figures: dict[str, Figure] = {"export_alone_seconds": Figure(seconds(partial(_export, rig)))}
    waits: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for kind, start in jobs.items():
        [(last_job,)] = rig.rows("SELECT max(id) FROM jobs_job")
        size = (rig.server.home / "frameloom.sqlite3").stat().st_size  # at last, before the purge
        start()
        began, exports = time.monotonic(), None
        with ThreadPoolExecutor(2) as threads:
            while rig.kinds("waiting", "running") - {"train", "links"}:
                running, overwrites = rig.kinds("running"), rig.rows(_OVERWRITING)
                lock = threads.submit(_wait_for_the_lock, rig)
                wait = seconds(lambda: annotator.save().raise_for_status()), lock.result()
                waits["overwriting" if overwrites or rig.rows(_OVERWRITING) else kind].append(wait)
                if running - {"train", "links"} and not exports:
                    exports = seconds(partial(_export, rig))
                time.sleep(_BETWEEN_SAVES)
        figures[f"{kind}_seconds"] = Figure(time.monotonic() - began)
        figures[f"export_during_{kind}_seconds"] = Figure(exports or 0)
        rig.settle()
        held_up = max(late for (late,) in rig.rows(_HELD_UP, 1, last_job))
        figures[f"retraining_held_up_by_{kind}_seconds"] = Figure(held_up)
        print(f"Saved during the job “{kind}”", file=sys.stderr)
    figures["database_megabytes"] = Figure(size / 1e6)
    for kind, pairs in waits.items():
        whole, lock_alone = ([1000 * each for each in some] for some in zip(*pairs, strict=True))
        figures |= {
            f"saves_during_{kind}": Figure(len(whole)),
            f"save_during_{kind}_median_ms": Figure(statistics.median(whole)),
            f"save_during_{kind}_longest_ms": Figure(max(whole), at_most=_LONGEST_WAIT),
            f"lock_during_{kind}_longest_ms": Figure(max(lock_alone), at_most=_LONGEST_WAIT),
        }
    figures |= _beside_its_own_expansion(rig, other, expanding)
    return figures | {"saves_lost_beside_jobs": Figure(len(annotator.lost()), at_most=0)}


def _beside_its_own_expansion(
    rig: Rig, project: int, expanding: Callable[[], object]
) -> dict[str, Figure]:
    annotator = Annotator(rig, project)
    expanding()
    until(lambda: "expand" in rig.kinds("running"))
    [(last_job,)] = rig.rows("SELECT max(id) FROM jobs_job")
    annotator.save()
    rig.call("POST", f"{project}/imports/", files={"file": ("few.jsonl", sales("few", 100))})
    preview = seconds(lambda: until(lambda: "import" not in rig.kinds("waiting", "running")))
    rest = seconds(lambda: until(lambda: "expand" not in rig.kinds("running")))
    rig.settle()
    return {
        "own_expansion_seconds": Figure(preview + rest),
        "preview_beside_own_expansion_seconds": Figure(preview),
        "retraining_held_up_by_own_expansion_seconds": Figure(
            rig.rows(f"{_HELD_UP} ORDER BY id", project, last_job)[0][0]
        ),
    }


def _wait_for_the_lock(rig: Rig) -> float:
    with rig.database() as database, waiting_to_write(rig.server.home):
        return seconds(partial(database.executescript, "BEGIN IMMEDIATE; ROLLBACK"))


def _export(rig: Rig) -> None:
    rig.ask("POST", "1/export/", json={}).raise_for_status()


def _raw_text() -> bytes:
    units = sorted((resources.fetch(resources.FRAMENET) / "lu").glob("*.xml"))
    texts = islice((sentence.text for unit in units for sentence in read_unit(unit)), _RAW)
    return "\n".join(json.dumps({"text": text}) for text in texts).encode()
