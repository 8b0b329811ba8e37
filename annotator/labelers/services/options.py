"""Change what a project's labeler learns from."""

import random
from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.annotations.models import Hold, Instance
from annotator.db.locks import project_lock
from annotator.jobs.services.queue import retrain_soon
from annotator.labelers.models import training_options_of
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.loader import unit_index
from annotator.lib.errors import Outdated
from annotator.lib.wording import counted
from annotator.projects.models import Membership, Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.texts.models import Sentence, sentences_of, unparsed
from annotator.texts.services.index import sentences_with_any
from expansion.errors import InputError

TEST_SIZES = (50, 100, 300)


def possible_source_projects(project: Project) -> QuerySet[Project]:
    """Return the projects that all members also belong to, since a labeler leaks its examples."""
    others = Project.objects.filter(language=project.language).exclude(pk=project.pk)
    is_in_other = Membership.objects.filter(project=OuterRef(OuterRef("pk")), user=OuterRef("user"))
    strangers = Membership.objects.filter(~Exists(is_in_other), project=project)
    return others.filter(~Exists(strangers)).order_by("name", "pk")


@under_project_lock
def set_training_options(
    actor: Actor, *, uses_framenet: bool, source_ids: Iterable[str], tries_proposals: bool
) -> None:
    actor.require(Rank.MANAGER)
    project, wanted = actor.project, set(source_ids)
    chosen = [other for other in possible_source_projects(project) if str(other.pk) in wanted]
    config = training_options_of(project)
    config.uses_framenet = uses_framenet and project.language == "en"
    config.tries_proposals = tries_proposals
    config.save()
    config.lenders.set(chosen)
    sources = ["FrameNet"] * config.uses_framenet + [source.name for source in chosen]
    sources += ["unreviewed proposals, where they help"] * tries_proposals
    actor.record("training", f"The labeler learns from {', '.join(['this project', *sources])}.")
    retrain_soon(actor)


def draw_test_set(actor: Actor, size: int) -> None:
    """Draw the test set once, at random, from untouched sentences with a word of the lexicon."""
    actor.require(Rank.MANAGER)
    project = actor.project
    if unparsed(project).exists():
        raise InputError("Some text is not parsed yet, and a random sample must not miss it.")
    index = unit_index(project, LexicalUnit.objects.filter(frame__project=project))
    # What is handed out may have been shown with the labeler's guesses.
    is_touched = Q(complete=True)
    for model in (Instance, Hold):
        is_touched |= Q(Exists(model.objects.filter(sentence=OuterRef("pk"))))
    # Not a copy of a seed, which could then no longer be trained on, nor of an earlier draw.
    taken = set(sentences_of(project).filter(is_touched).values_list("text", flat=True))
    ids = sorted(sentences_with_any(project, index.first_words))
    chosen: list[int] = []
    for pk in random.sample(ids, len(ids)):
        if len(chosen) == size:
            break
        sentence = Sentence.objects.get(pk=pk)
        if sentence.text not in taken and index.find(sentence.graph):
            chosen.append(pk)
            taken.add(sentence.text)
    if len(chosen) < size:
        raise InputError(
            f"Only {counted(len(chosen), 'untouched sentence')} with a word of the lexicon could "
            "be found. Add text, or choose a smaller test set."
        )
    with project_lock(actor.project.pk):
        if sentences_of(project).filter(is_test=True).exists():
            raise InputError("This project has its test set already.")
        if Sentence.objects.filter(~is_touched, pk__in=chosen).update(is_test=True) < size:
            raise Outdated("Somebody has worked on one of its sentences meanwhile. Draw again.")
        actor.record("training", f"Drew a test set of {counted(size, 'sentence')}.")
        retrain_soon(actor)  # which makes the queues anew
