"""A running server with 50 verbs and a million sentences, raw and parsed."""

import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks import full_project, scale_corpora, sets
from benchmarks.figures import Figure
from expansion import formats
from expansion.progress import silent
from expansion.sentences import Sentence
from tests.rigs import installation
from tests.rigs.installation import Rig, until
from tests.rigs.server import USERNAME, Server
from tests.rigs.steps import run_step

VERBS, NEW_SEEDS, WATCHED_SECONDS = 50, 9, 300


def measure() -> dict[str, Figure]:
    return first_proposals() | new_seeds()


def first_proposals() -> dict[str, Figure]:
    data = scale_corpora.raw().read_bytes()
    with _project() as (rig, _):
        began = time.monotonic()
        rig.call("POST", "1/corpora/", files={"file": ("million.txt", data)})
        until(lambda: rig.call("GET", "1/corpora/")["results"][0]["sentences"], every=0.5)
        indexed = time.monotonic() - began
        first = until(lambda: _head(rig), every=0.5)
        waited = time.monotonic() - began
        time.sleep(max(0, WATCHED_SECONDS - waited))
        later, before = _head(rig), _parsed(rig)
        rig.server.kill()
        rig.server.start()
        restarted = time.monotonic()
        after = until(lambda: (now := _parsed(rig)) != before and now, every=0.5)
        resumed = time.monotonic() - restarted
    figures = {
        "raw text: seconds until it is indexed": Figure(indexed),
        "raw text: seconds to the first proposals": Figure(waited, at_most=120),
        f"raw text: sentences parsed after {WATCHED_SECONDS} s": Figure(before),
        "raw text: sentences kept through a kill": Figure(after, at_least=before),
        "raw text: seconds from a restart to more parses": Figure(resumed),
    }
    for when, head in (("at first", first), (f"after {WATCHED_SECONDS} s", later)):
        for name, values in (
            ("confidence", [each["confidence"] for each in head]),
            ("alignment score", [each["score"] or 0 for each in head]),
        ):
            figures[f"raw text: {name} of the first 100, {when}"] = Figure(100 * mean(values))
    return figures


def new_seeds() -> dict[str, Figure]:
    with _project() as (rig, further):
        rig.server.kill()
        full_project.step("add_parsed", rig.server.home, module=__name__)
        rig.server.start()
        began = time.monotonic()
        rig.call("POST", "1/expand/", json={"per_seed": 10})
        rig.settle()
        whole = time.monotonic() - began
        sentences = {
            s["text"]: s["id"] for s in rig.call("GET", "1/sentences/?document=1")["results"]
        }
        *timed, compared = (_annotation(each, sentences[each.text]) for each in further)
        waits = [_until_proposed(rig, annotation) for annotation in timed]
        rig.server.kill()
        differing, changed = full_project.step("compare", rig.server.home, compared, __name__)
    return {
        "parsed million: seconds for a whole expansion": Figure(whole),
        "new seed: median seconds to its proposals": Figure(median(waits), at_most=2),
        "new seed: most seconds": Figure(max(waits), at_most=2),
        "new seed: proposals that it changed": Figure(changed, at_least=1),
        "new seed: proposals that differ from a full run's": Figure(differing, at_most=0),
    }


@contextmanager
def _project() -> Iterator[tuple[Rig, list[Sentence]]]:
    """Serve a project with five seeds for each verb, whose first document awaits more."""
    by_verb = defaultdict(list)
    for sentence in sets.sentences("seeds-10"):
        by_verb[sentence.frames[0].lu or ""].append(replace(sentence, tokens=(), document="seeds"))
    verbs = random.Random(1).sample(sorted(v for v in by_verb if len(by_verb[v]) == 10), VERBS)
    further = [by_verb[verb][5] for verb in verbs[: NEW_SEEDS + 1]]
    sentences = [replace(each, frames=(), document="further") for each in further]
    sentences += [each for verb in verbs for each in by_verb[verb][:5]]
    frames = sets.lexicon().only({each.frames[0].frame or "" for v in verbs for each in by_verb[v]})
    only_verbs = (
        replace(f, units=tuple(u for u in f.units if u.name in verbs)) for f in frames.frames
    )
    with scale_corpora.scratch_folder() as scratch:
        home, *files = (Path(scratch, name) for name in ("home", "frames.zip", "seeds.jsonl"))
        lexicon = replace(frames, frames=tuple(only_verbs))
        formats.write([], files[0], format="framenet", lexicon=lexicon)
        formats.write(sentences, files[1], format="jsonl")
        full_project.step("account", home, module=installation.__name__)
        with Server(home) as server:
            rig = Rig(server)
            project = rig.new_project("en")
            for path in files:
                rig.upload(project, path.name, path.read_bytes())
            rig.settle()
            yield rig, further


def _head(rig: Rig) -> Sequence[Any]:
    found: Sequence[Any] = rig.call("GET", "1/queues/review/?limit=100")["results"]
    return [each for each in found if each["sentence"]["document"].startswith("million")]


def _parsed(rig: Rig) -> int:
    return int(rig.call("GET", "1/corpora/")["results"][0]["parsed"])


def _annotation(sentence: Sentence, number: int) -> dict[str, Any]:
    [given] = sentence.frames
    roles = [{"name": role.name, "spans": role.spans} for role in given.overt_roles]
    place = {"sentence": number, "target": given.target}
    return place | {"frame": given.frame, "lu": given.lu, "roles": roles}


def _until_proposed(rig: Rig, annotation: dict[str, Any]) -> float:
    began = time.monotonic()
    seed = rig.call("POST", "1/annotations/", json=annotation)["id"]
    until(lambda: rig.call("GET", f"1/queues/review/?seed={seed}")["results"], every=0.05)
    waited = time.monotonic() - began
    print(f"{annotation['lu']}: {waited:.2f} s", file=sys.stderr)
    rig.settle()
    return waited


def _add_parsed(_: None) -> None:
    """Add a corpus together with the shards that parsing it would give."""
    from annotator.corpora.services.uploads import add_corpus
    from annotator.projects.models import Project
    from annotator.projects.services.access import a_manager_of

    project, size = Project.objects.get(), scale_corpora.RAW
    corpus = add_corpus(a_manager_of(project), "million.txt", [b""])
    scale_corpora.parsed(size, corpus.folder)
    project.corpora.update(sentences=size, parsed=size)
    project.jobs.filter(kind="corpus").delete()


def _compare(annotation: dict[str, Any]) -> tuple[int, int]:
    from django.contrib.auth.models import User

    from annotator.jobs.services.runner import run_job
    from annotator.projects.services.access import member
    from annotator.proposals.services.jobs import labeler_of
    from annotator.proposals.services.queues import waiting
    from annotator.proposals.services.refresh import Scope, refresh
    from annotator.proposals.services.runs import live_run

    actor = member(User.objects.get(username=USERNAME), 1)
    trained = labeler_of(actor.project, silent)
    assert trained

    def queue() -> set[str]:
        columns = "sentence", "target", "frame", "roles", "seed", "confidence", "score", "rank"
        return set(map(repr, waiting(actor.project, "review").values_list(*columns)))

    refresh(actor, trained, Scope(10), silent)
    before, client = queue(), full_project.signed_in_client()
    client.post("/api/v1/projects/1/annotations/", annotation, "application/json")
    for job in actor.project.jobs.filter(kind="seed", state="waiting"):
        run_job(job.pk)
        # This is what the retraining does next, but with the same labeler.
        scope = Scope(10, live_run(actor.project), [job.arguments["revision_id"]])
        refresh(actor, trained, scope, silent)
    extended = queue()
    refresh(actor, trained, Scope(10), silent)
    return len(queue() ^ extended), len(extended - before)


if __name__ == "__main__":
    run_step(globals())
