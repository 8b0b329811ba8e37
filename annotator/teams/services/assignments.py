"""Hand out lexical units, documents or a queue, and end such an assignment."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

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
from annotator.teams.models import Assignee, Assignment, Item, Kind, Lease, LeaseState, Mark, Phase
from annotator.teams.services.guesses import guess_of_proposal, renew_guesses
from annotator.teams.services.leases import annotators_of, end_leases, release
from annotator.teams.services.settlement import settle, unsaved_hold
from annotator.texts.models import Sentence, sentences_of
from expansion.errors import InputError
from expansion.progress import Progress
from expansion.sentences import Span, Spans, overlap, shifted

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
    """Create an assignment, and start the job that finds its items."""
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
    """Give an assignment to these people, or to all annotators. Others lose their leases."""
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
    """Run the job that finds an assignment's items. After a restart it skips those it stored."""
    assignment = actor.project.assignments.get(pk=assignment_id)
    if assignment.kind == Kind.UNITS:
        parse_rest(actor, progress)
    progress("Finding the items", 0, 0)
    room = max(0, at_most - assignment.items.count())
    found = list(islice(_free(_candidates(actor.project, assignment.kind, ids)), room))
    if not found and room == at_most:
        assignment.delete()
        raise InputError(f"“{assignment.title}” has nothing that is undecided and not handed out.")
    rng, numbers = random.Random(assignment.pk), range(len(found))
    twice, unaided = (
        set(rng.sample(numbers, round(len(found) * share / 100)))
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


def uses_of(project: Project, unit: LexicalUnit, *, only_open: bool) -> Iterator[tuple[int, Spans]]:
    """Yield the sentence's id and the target, in the document, of each use of a lexical unit."""
    occurrences = Occurrences(project, unit, only_open=only_open)
    for batch in batches(occurrences.ids):
        rows = list(sentences_in_order(batch))
        for row, targets in zip(rows, occurrences.in_sentences(rows), strict=True):
            yield from ((row.pk, shifted(target, row.start)) for target in targets)


def _candidates(project: Project, kind: str, ids: list[int]) -> Iterator[Candidate]:
    if kind == Kind.DOCUMENTS:
        open_ = sentences_of(project).filter(document__in=many(ids), complete=False)
        rows = open_.order_by("document_id", "start").values_list("pk", "text")
        yield from ((pk, None, []) for pk, text in rows if text.strip())
    elif kind == Kind.UNITS:
        for unit in LexicalUnit.objects.filter(frame__project=project, pk__in=many(ids)):
            yield from ((pk, spans, []) for pk, spans in uses_of(project, unit, only_open=True))
    else:
        for proposal in waiting(project, kind).select_related("run").defer("alignment"):
            yield proposal.sentence_id, shifted(proposal.target, 0), [guess_of_proposal(proposal)]


def _free(candidates: Iterator[Candidate]) -> Iterator[Candidate]:
    """Yield, each only once, the candidates that are neither handed out nor decided."""
    taken: dict[int, list[Span]] = defaultdict(list)
    while batch := list(islice(candidates, 500)):
        ids = [pk for pk, _, _ in batch]
        holds = Hold.objects.filter(sentence__in=ids)
        settled = Instance.objects.filter(status__in=(Status.APPROVED, Status.NO_TARGET))
        decided: dict[int, list[Span]] = defaultdict(list)
        for rows, spans in ((holds, taken), (settled.filter(sentence__in=ids), decided)):
            for pk, start, end in rows.values_list("sentence", "start", "end"):
                spans[pk].append((start, end))
        for candidate in batch:
            pk, target, _ = candidate
            if not (overlap([*taken[pk], *decided[pk]], target) if target else taken[pk]):
                taken[pk] += target or ()
                yield candidate


def _item(
    assignment: Assignment, row: Sentence, found: Candidate, is_twice: bool, is_aided: bool
) -> Item:
    _, target, guesses = found
    wanted = max(assignment.copies, 2 if is_twice else 1)
    return Item(
        assignment=assignment,
        document_id=row.document_id,
        sentence=row,
        offset=row.start,
        text=row.text,
        target=target,
        hold=unsaved_hold(row, target),
        wanted=wanted,
        free=wanted,
        is_aided=is_aided,
        guesses=[] if row.is_test else guesses,  # it may have been drawn since they were found
    )


class OpenItems(NamedTuple):
    """An assignment's open items, by what closing it would do to them."""

    answered: int  # they are settled, or go to adjudication
    untouched: int  # they are free again
    holders: list[str]


def open_items(actor: Actor, assignment: Assignment) -> OpenItems:
    actor.require(Rank.MANAGER)
    leases = Lease.objects.filter(item__assignment=assignment, item__phase=Phase.OPEN)
    done = leases.filter(standing=LeaseState.HANDED_IN) | _begun(actor, assignment)
    answered = done.values("item").distinct().count()
    holders = leases.filter(standing=LeaseState.HELD).values_list("user__username", flat=True)
    untouched = assignment.items.filter(phase=Phase.OPEN).count() - answered
    return OpenItems(answered, untouched, sorted(set(holders)))


@under_project_lock
def close(actor: Actor, assignment: Assignment) -> None:
    """Close an assignment and hand all work in. Items that lack versions go to adjudication."""
    actor.require(Rank.MANAGER)
    if not Assignment.objects.filter(pk=assignment.pk, is_closed=False).update(is_closed=True):
        return
    held = Lease.objects.filter(item__assignment=assignment, standing=LeaseState.HELD)
    end_leases(actor.project, held)
    now = timezone.now()
    _begun(actor, assignment).update(standing=LeaseState.HANDED_IN, until=now, is_collected=True)
    open_ = assignment.items.filter(phase=Phase.OPEN)
    for item in open_.filter(leases__standing=LeaseState.HANDED_IN).distinct():
        settle(actor.project, item)
    Hold.objects.filter(pk__in=many(open_.values_list("hold", flat=True))).delete()
    dropped = open_.update(phase=Phase.DROPPED)
    assignment.items.update(free=0)
    actor.record(
        "assignment", f"Closed “{assignment.title}”, with {counted(dropped, 'item')} not done."
    )


def _begun(actor: Actor, assignment: Assignment) -> QuerySet[Lease]:
    """Return the leases of open items that hold work which has not been handed in."""
    marks = Mark.objects.filter(lease=OuterRef("pk"), following=None)
    leases = Lease.objects.filter(
        Exists(marks.exclude(status=Status.WITHDRAWN)) | Q(is_complete=True),
        item__assignment=assignment,
        item__phase=Phase.OPEN,
        item__document__ready=True,
        user__in=annotators_of(actor.project),
    )
    return leases.exclude(standing=LeaseState.HANDED_IN)
