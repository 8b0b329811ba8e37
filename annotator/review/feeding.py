"""The job that indexes and parses a project's corpora, and has the queue renewed as they grow."""

from contextlib import closing
from functools import partial

from annotator.annotations.models import Origin, Status, instances_of
from annotator.corpora.actions import request_tending
from annotator.corpora.building import delete_removed, indexed, note_damage
from annotator.corpora.models import Corpus
from annotator.jobs.models import State
from annotator.jobs.running import Cancelled
from annotator.jobs.turns import give_way
from annotator.lexicon.models import LexicalUnit
from annotator.projects.access import Actor
from annotator.projects.models import Project, Rank
from annotator.review.starting import USUAL_PER_SEED, request_expansion, request_training
from expansion.corpus import folder
from expansion.corpus.parsing import Turn, Wishes, parse_corpus
from expansion.progress import Progress
from expansion.syntax.units import unit_key

_FIRST_HELPING, _GROWTH = 1000, 4  # sentences for the first queue, and the factor to each next


def tend(actor: Actor, progress: Progress) -> None:
    actor.require(Rank.ANNOTATOR)
    delete_removed(actor.project)
    feeder, ready = _Feeder(actor), []
    for corpus in actor.project.corpora.filter(problem="").order_by("pk"):
        if found := indexed(actor, corpus, progress):
            shards, was_read = found
            ready.append((corpus, shards))
            feeder.has_news |= was_read and bool(shards.parsed())
    for only_wished in (True, False):
        for corpus, shards in ready:
            try:
                if not feeder.parse(corpus, shards, progress, only_wished):
                    return
            except Cancelled:
                parsed = (shards.header.sentences or 0) - len(shards.unparsed())
                Corpus.objects.filter(pk=corpus.pk).update(parsed=parsed)
                raise
            except folder.DamagedShard:
                note_damage(actor, corpus.name, 1)
                request_tending(actor)
                return
        feeder.feed()


class _Feeder:
    def __init__(self, actor: Actor) -> None:
        self.actor, self.project, self.has_news = actor, actor.project, False
        self._due = _FIRST_HELPING

    def parse(
        self, corpus: Corpus, shards: folder.Corpus, progress: Progress, only_wished: bool
    ) -> bool:
        """False if a later job takes over, because the corpora or the wishes have changed."""
        wishes, was_needed = partial(_wishes, self.project), False
        turns = parse_corpus(shards, wishes, progress, only_wished=only_wished)
        with shards.writing(), closing(turns):
            for turn in turns:
                Corpus.objects.filter(pk=corpus.pk).update(parsed=turn.parsed)
                self.has_news = True
                if self._is_due(turn, was_needed):
                    self.feed()
                was_needed = turn.still_wished_for > 0
                if turn.has_new_wishes and not only_wished:
                    request_tending(self.actor)  # which begins with them, in every corpus
                if self.project.jobs.filter(kind="corpus", state=State.WAITING).exists():
                    return False
                give_way()
        return True

    def _is_due(self, turn: Turn, was_needed: bool) -> bool:
        if turn.parsed >= self._due:
            self._due = _GROWTH * turn.parsed
            return True
        return was_needed and not turn.still_wished_for

    def feed(self) -> None:
        if not self.has_news:
            return
        self.has_news = False
        if instances_of(self.project, Status.APPROVED).exists():
            run = self.project.runs.filter(origin=Origin.PROJECTION, live=True).first()
            request_expansion(self.actor, run.per_seed if run else USUAL_PER_SEED)
        self.project.corpora.update(examples_for=None)
        request_training(self.actor)  # which draws examples


def _wishes(project: Project) -> Wishes:
    """The words of the seeds' frames, then the lexicon's others."""
    seeded = set(instances_of(project, Status.APPROVED).values_list("frame", flat=True).distinct())
    units = list(LexicalUnit.objects.filter(frame__project=project).values_list("frame", "name"))
    first = {unit_key(name).words[0] for frame, name in units if frame in seeded}
    return sorted(first), sorted({unit_key(name).words[0] for _, name in units} - first)
