"""Time and memory at one size and at ten times that size."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from annotator.cli import main
from benchmarks import full_project, scale_corpora, sets
from benchmarks.figures import Figure, apart, peak_megabytes, seconds
from expansion import formats
from expansion.progress import silent
from expansion.sentences import Sentence
from tests.rigs import installation
from tests.rigs.server import USERNAME
from tests.rigs.steps import run_step

ANNOTATED, EXAMPLES, RAW = 10_000, 1_000, 600_000  # the smaller sizes
_SEARCHES = ("lemma=say", "word=the", "role=Agent", "frame=Self_motion&role=Path&filler=into")

Cost = tuple[float, float]  # seconds, and the peak of megabytes


def measure() -> dict[str, Figure]:
    sentences, costs = _exemplars(), []
    for factor in (1, 10):
        with scale_corpora.scratch_folder() as scratch:
            costs.append(_costs(sentences, factor, scratch))
    figures: dict[str, Figure] = {}
    for name, small in costs[0].items():
        large = costs[1][name]
        figures |= {
            f"{name}: seconds at the larger size": Figure(large[0]),
            f"{name}: megabytes at the larger size": Figure(large[1]),
            f"{name} at ten times the size: time": Figure(large[0] / small[0], at_most=10),
            f"{name} at ten times the size: memory": Figure(large[1] / small[1], at_most=10),
        }
    return figures


def _costs(sentences: list[Sentence], factor: int, scratch: Path) -> dict[str, Cost]:
    home, annotated, examples = (scratch / name for name in ("home", "a.jsonl", "examples.jsonl"))
    formats.write(sentences[: factor * ANNOTATED], annotated, format="jsonl")
    formats.write(sentences[: factor * EXAMPLES], examples, format="jsonl")
    full_project.step("account", home, module=installation.__name__)
    costs = {
        name: full_project.step(f"{name}ing", home, str(annotated), __name__)
        for name in ("import", "search", "export")
    }
    costs["training"] = apart(_command, "train", examples, "-o", scratch / "model")
    text = scale_corpora.raw(factor * RAW)
    costs["indexing"] = apart(_command, "corpus", text, "-o", scratch / "corpus", "--index-only")
    return costs


def _exemplars() -> list[Sentence]:
    """Return FrameNet's exemplars in documents of 100, with the real corpus's parses."""
    by_text = {s.text: s for s in formats.read(sets.path("fulltext/exemplars")).sentences}
    found = []
    for rows in (shard.rows() for shard in scale_corpora.real().parsed()):
        ours = np.flatnonzero([text in by_text for text in rows.column("text").to_pylist()])
        found += [replace(by_text[s.text], tokens=s.tokens) for s in rows.sentences(ours)]
    random.Random(0).shuffle(found)
    return [replace(each, document=f"part {n // 100}") for n, each in enumerate(found)]


def _cost(work: Callable[[], object]) -> Cost:
    return seconds(work), peak_megabytes()


def _command(*arguments: object) -> Cost:
    return _cost(lambda: main(list(map(str, arguments))))


def _importing(path: str) -> Cost:
    from django.contrib.auth.models import User

    from annotator.projects.services.projects import create_project
    from annotator.transfer.services import importer

    actor = create_project(User.objects.get(username=USERNAME), "Growth", "en")
    with Path(path).open("rb") as file:
        coming = importer.request_import(actor, "a.jsonl", file, confirmed=True)
    return _cost(lambda: importer.load(actor, silent, coming.pk))


def _searching(_: str) -> Cost:
    client = full_project.signed_in_client()

    def search() -> None:
        for query in _SEARCHES:
            assert client.get(f"/projects/1/search/?{query}").status_code == 200

    return median(seconds(search) for _ in range(5)), peak_megabytes()


def _exporting(_: str) -> Cost:
    client = full_project.signed_in_client()
    form = {"format": "jsonl", "status": "approved"}
    return _cost(lambda: sum(map(len, client.post("/projects/1/export/", form).streaming_content)))


if __name__ == "__main__":
    run_step(globals())
