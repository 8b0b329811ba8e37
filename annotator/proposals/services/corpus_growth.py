"""The job that indexes and parses a project's corpora, and has the queue renewed as they grow."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

from annotator.annotations.models import Status, instances_of
from annotator.corpora.models import Corpus
from annotator.corpora.services.builder import indexed, note_damage
from annotator.corpora.services.uploads import delete_removed, request_preparation
from annotator.jobs.models import State
from annotator.jobs.services.runner import Cancelled
from annotator.jobs.services.time_slices import yield_to_waiting_jobs
from annotator.lexicon.models import LexicalUnit
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.proposals.services.job_requests import (
    USUAL_PER_SEED,
    request_expansion,
    request_training,
)
from annotator.proposals.services.runs import live_run
from expansion.corpus import CorpusFolder, DamagedShard, WantedWords, parse_corpus
from expansion.progress import Progress
from expansion.syntax import unit_key

_FIRST_QUEUE_AT, _GROWTH = 1000, 4  # sentences for the first queue, and the factor to each next


def prepare_corpora(actor: Actor, progress: Progress) -> None:
    actor.require(Rank.ANNOTATOR)
    delete_removed(actor.project)
    ready = [
        (corpus, shards)
        for corpus in actor.project.corpora.filter(problem="").order_by("pk")
        if (shards := indexed(actor, corpus, progress))
    ]
    for only_wanted in (True, False):
        for corpus, shards in ready:
            try:
                if not _parse(actor, corpus, shards, progress, only_wanted):
                    return
            except Cancelled:
                Corpus.objects.filter(pk=corpus.pk).update(parsed=shards.count_parsed())
                raise
            except DamagedShard:
                note_damage(actor, corpus.name, 1)
                request_preparation(actor)
                return


def _parse(
    actor: Actor, corpus: Corpus, shards: CorpusFolder, progress: Progress, only_wanted: bool
) -> bool:
    """Return False if a later job takes over, as the corpora or wanted words have changed."""
    project = actor.project
    wanted_words = partial(_wanted_words, project)
    seeded, others = wanted_words()
    steps = parse_corpus(shards, wanted_words, progress, only_wanted=only_wanted)
    with shards.writing(), closing(steps):
        for step in steps:
            Corpus.objects.filter(pk=corpus.pk).update(parsed=step.parsed)
            if step.wanted_changed:
                seeded, others = wanted_words()
                if not only_wanted:
                    request_preparation(actor)  # which begins with them, in every corpus
            is_unfinished = step.wanted_changed or step.wanted_left
            _expand_if_due(actor, corpus, [] if is_unfinished else seeded)
            if project.jobs.filter(kind="corpus", state=State.WAITING).exists():
                return False
            yield_to_waiting_jobs()
    _expand_if_due(actor, corpus, [*seeded, *others])
    return True


@under_project_lock
def _expand_if_due(actor: Actor, corpus: Corpus, finished_words: Sequence[str]) -> None:
    """Request an expansion if the corpus's row says that one is due. The row survives restarts."""
    project, row = actor.project, Corpus.objects.filter(pk=corpus.pk)
    if not (now := row.first()):
        return
    if new_words := set(finished_words).difference(now.finished_words):
        row.update(finished_words=sorted(new_words.union(now.finished_words)))
    has_grown = now.parsed >= max(_FIRST_QUEUE_AT, _GROWTH * now.expanded_at)
    if now.parsed == now.expanded_at or not (has_grown or new_words or now.is_complete):
        return
    row.update(expanded_at=now.parsed)
    if instances_of(project, Status.APPROVED).exists():
        run = live_run(project)
        request_expansion(actor, run.per_seed if run else USUAL_PER_SEED)
    project.corpora.update(examples_for=None)
    request_training(actor)  # which draws examples


def _wanted_words(project: Project) -> WantedWords:
    """Return the words of the seeds' frames, then the lexicon's others."""
    seeded = set(instances_of(project, Status.APPROVED).values_list("frame", flat=True).distinct())
    units = list(LexicalUnit.objects.filter(frame__project=project).values_list("frame", "name"))
    first = {unit_key(name).words[0] for frame, name in units if frame in seeded}
    return sorted(first), sorted({unit_key(name).words[0] for _, name in units} - first)
