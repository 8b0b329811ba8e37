"""The machine's guess for each item. It is made for all, and shown for some, so as to compare.

It no longer changes once somebody has taken the item: all who see it see the same.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from annotator.annotations.models import Origin
from annotator.annotations.services.corpus import plain_sentence
from annotator.annotations.services.parses import ensure_parsed
from annotator.db.batches import batches
from annotator.db.locks import project_lock
from annotator.jobs.services.queue import start_job
from annotator.labelers.models import latest_version
from annotator.labelers.services.suggestions import guesses_for
from annotator.projects.services.access import Actor
from annotator.proposals.models import Proposal
from annotator.teams.models import Assignment, Guess, Item, Kind, Lease, Mark, Phase
from annotator.texts.models import texts_under_test
from expansion import sentences as plain
from expansion.progress import Progress

_AHEAD = 300  # items of each assignment
_AT_ONCE = 50


def guess_of_proposal(proposal: Proposal) -> Guess:
    run, facts = proposal.run, (proposal.roles, proposal.unit, proposal.confidence)
    origin = Origin.LABELER if run.model else run.origin
    score = proposal.score if proposal.seed_id else proposal.confidence
    guess = Guess(proposal.target, proposal.frame_id, *facts, origin, proposal.seed_id, score)
    return guess._replace(labeler_version=run.labeler, model=run.model)


def model_behind(item: Item, mark: Mark) -> dict[str, Any]:
    """Return the provenance that names the outside model behind a mark, if there is one."""
    guesses = item.all_guesses if mark.origin != Origin.HAND else []
    return next(({"model": guess.model} for guess in guesses if guess.model), {})


def guess_ahead(actor: Actor, assignment: Assignment) -> None:
    """Queue the job if the items that will soon be taken have no guesses, or old ones."""
    version = latest_version(actor.project)
    if version and assignment.kind in (Kind.UNITS, Kind.DOCUMENTS):
        soon = _untaken(assignment).values_list("guessed_by", flat=True)[: _AHEAD // 2]
        if set(soon) - {version.number}:
            start_job(actor, "guess", "Preparing suggestions")


def renew_guesses(actor: Actor, progress: Progress) -> None:
    project = actor.project
    if not (version := latest_version(project)):
        return
    under_test = texts_under_test(project)
    for assignment in project.assignments.filter(
        is_closed=False, kind__in=(Kind.UNITS, Kind.DOCUMENTS)
    ):
        coming = _untaken(assignment).select_related("sentence")[:_AHEAD]
        items = [item for item in coming if item.guessed_by != version.number]
        for some in batches(items, progress, "Preparing suggestions", size=_AT_ONCE):
            found = _guessed(actor, [item for item in some if item.text not in under_test])
            with project_lock(actor.project.pk):
                for item in some:
                    untouched = _untaken(assignment).filter(pk=item.pk)
                    untouched.update(guesses=found.get(item.pk, []), guessed_by=version.number)


def _untaken(assignment: Assignment) -> QuerySet[Item]:
    is_taken = Exists(Lease.objects.filter(item=OuterRef("pk")))
    return assignment.items.filter(~is_taken, free__gt=0, phase=Phase.OPEN).order_by("pk")


def _guessed(actor: Actor, items: Sequence[Item]) -> dict[int, list[Guess]]:
    pairs = [(item, item.sentence) for item in items if item.sentence]
    ensure_parsed(row for _, row in pairs)
    asked = []
    for item, row in pairs:
        marked = (plain.Instance(plain.shifted(item.target, -row.start)),) if item.target else ()
        asked.append((row, replace(plain_sentence(row), frames=marked)))
    return {
        item.pk: [
            Guess(*stored, i.lu or "", i.confidence, score=i.confidence, labeler_version=number)
            for stored, i, number in guesses
        ]
        for (item, _), guesses in zip(pairs, guesses_for(actor.project, asked), strict=True)
    }
