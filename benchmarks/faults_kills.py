"""`kill -9` at random moments, and after each a look at what the database holds."""

import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import requests

from benchmarks.figures import Figure
from tests.rigs.installation import Annotator, Rig, is_alive, sales, small_installation, until

KILLS = 200
_WEB, _JOB = 2, 3  # workers
_WORK = ("save", "import", "expand", "train")
_IMPORTED, _SEEDS, _POOL = 1000, 6, 300  # an import is written in four transactions
_SAVING = 0.2  # seconds within which a server that only saves is killed

_IMPORTS = """SELECT i.name, i.outcome = 'done',
    (SELECT count(*) FROM texts_document d JOIN texts_sentence s ON s.document_id = d.id
        WHERE d.source_id = i.source_id AND d.ready),
    (SELECT count(*) FROM texts_document d JOIN annotations_instance a ON a.document_id = d.id
        WHERE d.source_id = i.source_id AND d.ready),
    (SELECT count(*) FROM lexicon_frame f WHERE f.name || '.jsonl' = i.name AND NOT f.removed)
    FROM exchange_import i WHERE i.project_id = ? AND i.id >= ?"""
_QUEUES = """SELECT (SELECT count(*) FROM review_proposal WHERE run_id = r.id) FROM review_run r
    WHERE live AND origin = 'projection' AND project_id = ?"""
_DURATIONS = """SELECT (julianday(finished) - julianday(started)) * 86400 FROM jobs_job
    WHERE state = 'done' AND kind = ? AND project_id = ?"""


class _Trial:
    """A trial has a project for each kind of job, so no expansion trains and no job grows."""

    def __init__(self, rig: Rig) -> None:
        self.rig, self.chance = rig, random.Random(0)
        self.projects = {
            "import": rig.new_project(),
            "expand": rig.selling(_SEEDS, _POOL),
            "train": rig.selling(_SEEDS, 50),
        }
        self.annotator = Annotator(rig, self.projects["train"])
        self.queue = rig.rows(_QUEUES, self.projects["expand"])
        self.uploads: list[int] = []
        self.counts: Counter[str] = Counter()
        self.lost: set[str] = set()
        self._seen: set[tuple[str, int, int, int]] = set()
        self.half_imported: set[str] = set()
        for kind in self.projects:
            self._request(kind)
        rig.settle()

    def kill_during(self, work: str) -> None:
        rig, window, victim = self.rig, _SAVING, self.chance.choice(("server", "web_worker"))
        # After a kill, the replacement comes a second later.
        until(lambda: (len(rig.web_workers()), len(rig.job_workers())) == (_WEB, _JOB))
        self._save()  # the first request of a server takes longer than the window
        if work != "save":
            # The quickest run so far, since the first ones of a process also load code.
            window = min(rig.rows(_DURATIONS, work, self.projects[work]))[0]
            victim = self.chance.choice(("server", "job_worker"))
            self._request_unless_queued(self.chance.choice(_WORK[1:]))  # to run beside it
            self._start(work)
        stopping = threading.Event()
        saver = threading.Thread(target=self._keep_saving, args=[stopping, work == "save"])
        saver.start()
        dying = [*rig.web_workers(), *rig.job_workers().values()]  # they end with their server
        if victim == "job_worker":
            dying = [rig.worker_of(work)]
        elif victim == "web_worker":
            dying = [self.chance.choice(rig.web_workers())]
        time.sleep(self.chance.uniform(0, window))
        hit = [n for n, process in rig.job_workers().items() if process in dying]
        if victim == "server":
            rig.server.kill()
        else:
            os.kill(dying[0], signal.SIGKILL)
        stopping.set()
        saver.join()
        until(lambda: not any(map(is_alive, dying)))
        self.counts.update([f"kills_of_the_{victim}"])
        self._inspect(hit)
        if victim == "server":
            rig.server.start()

    def finish(self) -> dict[str, Figure]:
        rig, project = self.rig, self.projects["import"]
        self._save()
        rig.settle()
        outcomes = rig.rows("SELECT state, attempts, failure FROM jobs_job")
        failures = [failure for state, _, failure in outcomes if state != "done"]
        for (number,) in rig.rows("SELECT id FROM exchange_import WHERE outcome = ''"):
            rig.call("POST", f"{project}/imports/{number}/confirm/", json={})
        rig.settle()
        self._inspect(first_import=0)
        left = rig.rows("SELECT id FROM exchange_import WHERE outcome != 'done'")
        left += rig.rows("SELECT id FROM texts_document WHERE NOT ready")
        defects = rig.rows("PRAGMA foreign_key_check")
        defects += [row for row in rig.rows("PRAGMA integrity_check") if row != ("ok",)]
        unexplained = [text for text in failures if not text.startswith("It was interrupted")]
        for text in unexplained:
            print(text, file=sys.stderr)
        bad = {
            "saves_lost": len(self.lost),
            "saves_refused": self.counts.pop("refused", 0),
            "imports_seen_in_part": len(self.half_imported),
            "imports_left_unfinished": len(left),
            "queues_seen_in_part": self.counts.pop("queues", 0),
            "jobs_failed_for_another_reason": len(unexplained),
            "database_defects": len(defects),
        }
        self.counts["saves_acknowledged"] = len(self.annotator.acknowledged)
        self.counts["imports"] = len(self.uploads)
        self.counts["jobs_resumed"] = sum(s == "done" and n > 1 for s, n, _ in outcomes)
        self.counts["jobs_given_up_with_a_reason"] = len(failures) - len(unexplained)
        figures = {name: Figure(count) for name, count in sorted(self.counts.items())}
        return figures | {name: Figure(count, at_most=0) for name, count in bad.items()}

    def _start(self, kind: str) -> None:
        """Wait until a live worker runs such a job. The dead one's is still marked as running."""
        while not any(job[0] == kind for job in self._running() - self._seen):
            self._request_unless_queued(kind)
            time.sleep(0.02)

    def _running(self) -> set[tuple[str, int, int, int]]:
        query = "SELECT kind, id, attempts, worker FROM jobs_job WHERE state = 'running'"
        return set(self.rig.rows(query))

    def _request_unless_queued(self, kind: str) -> None:
        if kind not in self.rig.kinds("waiting", "running"):
            self._request(kind)

    def _request(self, kind: str) -> None:
        project = self.projects[kind]
        if kind == "import":
            name = f"Frame_{len(self.uploads)}"
            data = sales(name, _IMPORTED, "unfinished", frame=name)
            self.uploads.append(self.rig.upload(project, f"{name}.jsonl", data)["id"])
        elif kind == "expand":
            self.rig.call("POST", f"{project}/expand/", json={"per_seed": None})
        else:
            self._save()
            self.rig.call("POST", f"{project}/train/")

    def _save(self) -> None:
        self.counts["refused"] += not self.annotator.save().ok

    def _keep_saving(self, stopping: threading.Event, without_rest: bool) -> None:
        while not stopping.wait(0 if without_rest else 0.1):
            try:
                self._save()
            except requests.RequestException as error:
                # A connection that was never made is no save under way.
                self.counts["kills_during_save"] += "NewConnectionError" not in repr(error)
                return

    def _inspect(self, hit: Collection[int] = (), first_import: int | None = None) -> None:
        """Check the database after a kill. `hit` has the numbers of the killed job workers."""
        rig = self.rig
        # A job that no worker has resumed since the last kill was not hit by this one.
        running = self._running() - self._seen
        self.counts["kills_with_jobs_side_by_side"] += len(running) > 1
        running = {job for job in running if job[-1] in hit}
        self.counts.update(f"kills_during_{kind}" for kind, *_ in running)
        self._seen |= running
        self.lost |= self.annotator.lost()
        first = self.uploads[-3:][0] if first_import is None else first_import
        for name, is_done, *counts in rig.rows(_IMPORTS, self.projects["import"], first):
            if counts != ([_IMPORTED, _IMPORTED, 1] if is_done else [0, 0, 0]):
                self.half_imported.add(name)
        self.counts["queues"] += rig.rows(_QUEUES, self.projects["expand"]) != self.queue
        is_importing = any(kind == "import" for kind, *_ in running)
        if is_importing and rig.rows("SELECT 1 FROM texts_document WHERE NOT ready"):
            self.counts["looks_at_a_half_written_import"] += 1


def measure(kills: int = KILLS) -> dict[str, Figure]:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        small_installation(Path(home), f"--web-workers={_WEB}", f"--job-workers={_JOB}") as rig,
    ):
        trial = _Trial(rig)
        plan = [_WORK[number % len(_WORK)] for number in range(kills)]
        trial.chance.shuffle(plan)
        for number, work in enumerate(plan, 1):
            trial.kill_during(work)
            if number % 20 == 0:
                print(f"{number} kills", file=sys.stderr)
        return trial.finish()
