"""The job that retrains the labeler and fills the queue of suggestions."""

from collections import Counter
from dataclasses import replace

from annotator.annotations.models import Origin
from annotator.lexicon.loading import Ids, load_lexicon
from annotator.projects.access import Actor
from annotator.projects.models import Project, Rank
from annotator.review.models import Proposal, model_path
from annotator.review.pool import open_sentences
from annotator.review.runs import publish, store_run, unsaved_proposal
from annotator.review.seeds import checked_seeds
from expansion.labeling.thesis import training
from expansion.labeling.thesis.labeler import Labeler
from expansion.labeling.thesis.model import Model
from expansion.progress import Progress

SENTENCES_CONSIDERED = 3000
SUGGESTIONS = 200
PER_UNIT_AND_ROUND = 5


def train(actor: Actor, progress: Progress) -> None:
    actor.require(Rank.ANNOTATOR)
    project = actor.project
    seeds = checked_seeds(project, progress).values()
    path = model_path(project)
    suggestions = []
    if seeds:
        sentences = [replace(seed.sentence, frames=(seed.instance,)) for seed in seeds]
        model = training.train(
            sentences, language=project.language, lexicon=load_lexicon(project), progress=progress
        )
        suggestions = _least_sure(project, model, progress)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        model.save(path)
    else:
        path.unlink(missing_ok=True)
    publish(store_run(project, Origin.LABELER, suggestions, progress, len(seeds)))


def _least_sure(project: Project, model: Model, progress: Progress) -> list[Proposal]:
    """Only frames that it has seen, or the labeler would have nothing to offer but a blank."""
    trained = model.frame_counts.keys()
    units = [unit for unit, frames in model.unit_frames.items() if not trained.isdisjoint(frames)]
    rows, pool = open_sentences(project, units, progress, at_most=SENTENCES_CONSIDERED)
    guesses = [
        (row, instance)
        for row, sentence in zip(rows, Labeler(model).label(pool, progress), strict=True)
        for instance in sentence.frames
        if instance.frame in trained
    ]
    guesses.sort(key=lambda guess: guess[1].confidence or 0)
    # In rounds, so that one hard word does not fill the queue.
    seen: Counter[str | None] = Counter()
    rounds = []
    for _, instance in guesses:
        rounds.append(seen[instance.lu] // PER_UNIT_AND_ROUND)
        seen[instance.lu] += 1
    ids = Ids(project)
    order = sorted(range(len(guesses)), key=rounds.__getitem__)[:SUGGESTIONS]
    return [unsaved_proposal(*guesses[number], ids) for number in order]
