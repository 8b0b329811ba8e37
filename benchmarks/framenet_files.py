"""All of FrameNet 1.7 through our reader and writer, beside NLTK's reader.

Each reader runs in a fresh process and is timed by its CPU time. NLTK takes nearly all of the run.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

from benchmarks.figures import Figure
from expansion import formats, resources
from tests.rigs.framenet import nltk_view, round_trip, unlisted_differences

_MEGABYTE = 1_000_000
_WRITTEN_SENTENCES = 20_000


def measure() -> dict[str, Figure]:
    release = resources.fetch(resources.FRAMENET)
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(2, get_context("forkserver"), max_tasks_per_child=1) as pool,
    ):
        export = Path(scratch, "export")
        original = pool.submit(nltk_view, release)
        ours, memory = pool.submit(_reading, release).result()
        writing = pool.submit(_writing, release, Path(scratch, "part.zip")).result()
        differences, defects = pool.submit(round_trip, release, export).result()
        seen_in_export, _ = pool.submit(nltk_view, export).result()
        seen, theirs = original.result()
    unlisted = unlisted_differences(seen, seen_in_export, release, defects)
    return {
        "FrameNet 1.7: reading, seconds": Figure(ours),
        "FrameNet 1.7: reading with NLTK, seconds": Figure(theirs),
        "FrameNet 1.7: reading, times as fast as NLTK": Figure(theirs / ours, at_least=2),
        "FrameNet 1.7: reading, peak MB": Figure(memory, at_most=300),
        "FrameNet 1.7: writing its lexicon and 20,000 sentences, seconds": Figure(writing),
        "FrameNet 1.7: differences after a round trip": Figure(differences, at_most=0),
        "FrameNet 1.7: annotation sets that NLTK sees": Figure(seen.total()),
        "FrameNet 1.7: unlisted differences in NLTK's view": Figure(unlisted, at_most=0),
    }


def _reading(release: Path) -> tuple[float, float]:
    """Return seconds and peak megabytes, with the sentences spooled as for an import."""
    started = time.process_time()
    formats.scan(release, release.name, formats.Options())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    unit = 1 if sys.platform == "darwin" else 1024
    return time.process_time() - started, peak * unit / _MEGABYTE


def _writing(release: Path, path: Path) -> float:
    files = sorted((release / "lu").glob("*.xml"))
    annotated = (s for file in files for s in formats.read(file).sentences if s.frames)
    sentences, lexicon = list(islice(annotated, _WRITTEN_SENTENCES)), formats.read_lexicon(release)
    started = time.process_time()
    formats.write(sentences, path, format="framenet", lexicon=lexicon)
    return time.process_time() - started
