"""A project from FrameNet 1.7: a few seeds for each verb, and its other sentences unlabelled."""

import random
import tempfile
from dataclasses import replace
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from annotator.jobs.services.queue import start_job
from annotator.lexicon.services.merge import merge_lexicon
from annotator.projects.models import Project
from annotator.projects.services.access import Actor
from annotator.projects.services.projects import create_project
from annotator.transfer.services import importer
from annotator.transfer.services.exporter import FRAMENET_CREDIT
from expansion import formats, resources
from expansion.formats import exemplars_of
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Sentence

FRAMES = (
    "Abandonment", "Apply_heat", "Arrest", "Borrowing", "Building", "Commerce_buy", "Commerce_pay",
    "Commerce_sell", "Cure", "Cutting", "Departing", "Firing", "Giving", "Hiring", "Lending",
    "Questioning", "Revenge", "Sending", "Smuggling", "Theft",
)  # fmt: skip
SEEDS_PER_VERB = 3


@transaction.atomic
def create_demo(user: User) -> Project:
    actor = create_project(user, "FrameNet demo", "en")
    start_job(actor, "demo", "Building the demo")
    return actor.project


def build(actor: Actor, progress: Progress) -> None:
    # Only the worker needs the compiled aligner.
    from annotator.proposals.services.jobs import expand

    framenet = resources.fetch(resources.FRAMENET, progress)
    lexicon = formats.read_lexicon(framenet, progress=progress).only(FRAMES)
    merge_lexicon(actor, lexicon, resources.FRAMENET.title)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "demo.jsonl")
        formats.write(_seeds_and_pool(framenet, lexicon, progress), path, format="jsonl")
        name, data = "FrameNet 1.7 exemplars.jsonl", [path.read_bytes()]
        pending = importer.request_import(actor, name, data, confirmed=True, credit=FRAMENET_CREDIT)
    importer.load(actor, progress, pending.pk)  # now, so that its own job finds nothing to do
    expand(actor, progress, per_seed=10)


def _seeds_and_pool(framenet: Path, lexicon: Lexicon, progress: Progress) -> list[Sentence]:
    verbs = [unit for frame in lexicon.frames for unit in frame.units if unit.name.endswith(".v")]
    seeds: list[Sentence] = []
    pool: list[Sentence] = []
    seen = set()
    for done, verb in enumerate(verbs):
        progress("Choosing seeds", done, len(verbs))
        labelled = []
        for sentence in exemplars_of(framenet, verb.source_id):
            # FrameNet repeats some sentences with other spacing.
            wording = "".join(filter(str.isalnum, sentence.text.lower()))
            if wording not in seen:
                seen.add(wording)
                labelled.append(replace(sentence, document="Seeds"))
        random.Random(verb.source_id).shuffle(labelled)
        seeds += labelled[:SEEDS_PER_VERB]
        pool += [replace(s, document="Pool", frames=()) for s in labelled[SEEDS_PER_VERB:]]
    random.Random(0).shuffle(pool)
    return seeds + pool
