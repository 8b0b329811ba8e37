"""Hand out lexical units, documents or a queue, and end such an assignment."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from annotator.annotations.models import Hold, Instance, Status
from annotator.annotations.services.corpus import sentences_in_order
from annotator.annotations.services.occurrences import Occurrences
from annotator.annotations.services.parses import parse_rest
from annotator.db.batches import batches, many
from annotator.db.locks import project_lock
from annotator.jobs.services.queue import start_job
from annotator.lexicon.models import LexicalUnit
from annotator.lib.errors import Outdated
from annotator.lib.wording import counted, listed
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.proposals.services.queues import waiting
from annotator.proposals.services.restarts import restarted_on_change
from annotator.teams.models import Assignee, Assignment, Item, Kind
from annotator.teams.services.guesses import guess_of_proposal, renew_guesses
from annotator.teams.services.leases import annotators_of, release
from annotator.texts.models import Sentence, sentences_of
from annotator.texts.services.tokens import anchor_of
from expansion.errors import InputError
from expansion.progress import Progress
from expansion.sentences import Spans, overlap, shifted

MAX_COPIES, MAX_ITEMS = 9, 100_000  # each version has a digit for its key

Candidate = tuple[int, Spans | None, list[Any]]  # a sentence's id, a target in it, guesses


@dataclass(frozen=True)
class Plan:
    title: str
    kind: str
    ids: Sequence[int] = ()  # of the units or documents
    user_ids: Sequence[int] = ()
    copies: int = 1
    twice: int = 0
    unaided: int = 0
    lease_minutes: int = 30
    at_most: int = MAX_ITEMS


@under_project_lock
def assign(actor: Actor, plan: Plan) -> Assignment:
    """A job finds its items."""
    actor.require(Rank.MANAGER)
    project = actor.project
    _check_people(project, plan.user_ids, plan.copies, plan.twice)
    if plan.kind in (Kind.UNITS, Kind.DOCUMENTS) and not plan.ids:
        raise InputError(f"Name the {Kind(plan.kind).label.lower()} to hand out.")
    settings = {
        name: getattr(plan, name) for name in ("copies", "twice", "unaided", "lease_minutes")
    }
    assignment = project.assignments.create(title=plan.title, kind=plan.kind, **settings)
    Assignee.objects.bulk_create(
        Assignee(assignment=assignment, user_id=pk) for pk in {*plan.user_ids}
    )
    title, ids = f"Handing out “{plan.title}”", list(plan.ids)
    start_job(actor, "assign", title, assignment_id=assignment.pk, ids=ids, at_most=plan.at_most)
    return assignment


@under_project_lock
def reassign(actor: Actor, assignment: Assignment, user_ids: Collection[int]) -> None:
    """Without anybody, to all who may annotate. Whoever is taken off lets go of their items."""
    actor.require(Rank.MANAGER)
    project = actor.project
    if Assignment.objects.filter(pk=assignment.pk, is_closed=True).exists():
        raise Outdated(f"“{assignment.title}” has been closed.")
    _check_people(project, user_ids, assignment.copies, assignment.twice)
    if set(assignment.assignees.values_list("user", flat=True)) == set(user_ids):
        return
    assignment.assignees.all().delete()
    Assignee.objects.bulk_create(Assignee(assignment=assignment, user_id=pk) for pk in {*user_ids})
    if user_ids:
        release(project, set(annotators_of(project)) - set(user_ids), item__assignment=assignment)
    names = sorted(assignment.assignees.values_list("user__username", flat=True))
    actor.record("assignment", f"Gave “{assignment.title}” to {listed(names) or 'everybody'}.")


def _check_people(project: Project, user_ids: Collection[int], copies: int, twice: int) -> None:
    if not set(user_ids) <= set(annotators_of(project)):
        raise InputError("Work can only be handed to members who may annotate.")
    needed = max(copies, 2 if twice else 1)
    if user_ids and len(set(user_ids)) < needed:
        raise InputError(f"Items are to be seen by {needed} people, so choose at least as many.")


@restarted_on_change
def fill(
    actor: Actor, progress: Progress, assignment_id: int, ids: list[int], at_most: int
) -> None:
    """The job. What it stored before it was interrupted is held, and so is not found again."""
    assignment = actor.project.assignments.get(pk=assignment_id)
    if assignment.kind == Kind.UNITS:
        parse_rest(actor, progress)
    progress("Finding the items", 0, 0)
    room = max(0, at_most - assignment.items.count())
    found = list(islice(_free(_candidates(actor.project, assignment.kind, ids)), room))
    if not found and room == at_most:
        assignment.delete()
        raise InputError(f"“{assignment.title}” has nothing that is undecided and not handed out.")
    chance, numbers = random.Random(assignment.pk), range(len(found))
    twice, unaided = (
        set(chance.sample(numbers, round(len(found) * share / 100)))
        for share in (assignment.twice, assignment.unaided)
    )
    for batch in batches(numbers, progress, "Storing the items"):
        with project_lock(actor.project.pk):
            if Assignment.objects.get(pk=assignment_id).is_closed:
                return
            still_free = {
                id(candidate) for candidate in _free(iter(found[batch[0] : batch[-1] + 1]))
            }
            rows = Sentence.objects.in_bulk(found[n][0] for n in batch)
            items = [
                _item(assignment, rows[found[n][0]], found[n], n in twice, n not in unaided)
                for n in batch
                if id(found[n]) in still_free
            ]
            Hold.objects.bulk_create(item.hold for item in items if item.hold)
            Item.objects.bulk_create(items)
    renew_guesses(actor, progress)
    count = counted(assignment.items.count(), "item")
    actor.record("assignment", f"Handed out {count} as “{assignment.title}”.")


def _candidates(project: Project, kind: str, ids: list[int]) -> Iterator[Candidate]:
    if kind == Kind.DOCUMENTS:
        open_ = sentences_of(project).filter(document__in=many(ids), complete=False)
        rows = open_.order_by("document_id", "start").values_list("pk", "text")
        yield from ((pk, None, []) for pk, text in rows if text.strip())
    elif kind == Kind.UNITS:
        for unit in LexicalUnit.objects.filter(frame__project=project, pk__in=many(ids)):
            occurrences = Occurrences(project, unit, only_open=True)
            for batch in batches(occurrences.ids):
                sentences = list(sentences_in_order(batch))
                for row, targets in zip(
                    sentences, occurrences.in_sentences(sentences), strict=True
                ):
                    yield from ((row.pk, shifted(target, row.start), []) for target in targets)
    else:
        for proposal in waiting(project, kind).select_related("run").defer("alignment"):
            yield proposal.sentence_id, shifted(proposal.target, 0), [guess_of_proposal(proposal)]


def _free(candidates: Iterator[Candidate]) -> Iterator[Candidate]:
    """Those that are not handed out, that nobody has decided on, and each only once."""
    taken: dict[int, list[tuple[int, int]]] = {}
    while batch := list(islice(candidates, 500)):
        ids = [pk for pk, _, _ in batch]
        decided: dict[int, list[tuple[int, int]]] = {}
        for pk, start, end in Hold.objects.filter(sentence__in=ids).values_list(
            "sentence", "start", "end"
        ):
            taken.setdefault(pk, []).append((start, end))
        standing = Instance.objects.filter(
            sentence__in=ids, status__in=(Status.APPROVED, Status.NO_TARGET)
        )
        for pk, start, end in standing.values_list("sentence", "start", "end"):
            decided.setdefault(pk, []).append((start, end))
        for candidate in batch:
            pk, target, _ = candidate
            spans = taken.setdefault(pk, [])
            if not (overlap([*spans, *decided.get(pk, ())], target) if target else spans):
                spans += target or ()
                yield candidate


def _item(
    assignment: Assignment, row: Sentence, found: Candidate, is_twice: bool, is_aided: bool
) -> Item:
    _, target, guesses = found
    start, end = anchor_of(row, target) if target else (row.start, row.end)
    wanted = max(assignment.copies, 2 if is_twice else 1)
    return Item(
        assignment=assignment,
        document_id=row.document_id,
        sentence=row,
        offset=row.start,
        text=row.text,
        target=target,
        hold=Hold(sentence=row, start=start, end=end),
        wanted=wanted,
        free=wanted,
        is_aided=is_aided,
        guesses=[] if row.is_test else guesses,  # it may have been drawn since they were found
    )
