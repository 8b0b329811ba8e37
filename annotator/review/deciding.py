"""Carry out a decision, several at once, or an undo, whether a page or a script sent it."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID, uuid5

from django.db import transaction

from annotator.annotations import decisions
from annotator.annotations.content import Content, Provenance, content_of, provenance_of
from annotator.annotations.decisions import Conflict, Occasion
from annotator.annotations.forwarding import in_present_lexicon
from annotator.annotations.models import Origin, Revision, Status, Way
from annotator.errors import Outdated
from annotator.learning.suggesting import suggested
from annotator.lexicon.actions import add_unit
from annotator.lexicon.presenting import unit_ids
from annotator.projects.access import Actor
from annotator.projects.models import Event, Rank
from annotator.review import outcomes
from annotator.review.models import Proposal
from annotator.review.starting import request_extension
from annotator.review.undoing import undo_event
from annotator.texts.editions import sentence_at
from annotator.texts.models import Sentence
from annotator.wording import counted
from expansion.errors import InputError

MAX_AT_ONCE = 200
LONGEST_DECISION = 3600  # seconds; beyond that, the person was away
# Threads that wait here take over at once. In SQLite they would sleep and try again.
_ONE_WRITER = threading.Lock()


@dataclass(frozen=True)
class Decision:
    token: UUID
    status: Status
    sentence: Sentence  # as it was seen
    content: Callable[[Content | None], Content]  # from what was shown
    unit: str = ""
    as_of: datetime | None = None  # of the lexicon that it was made with
    is_present: bool = True  # the sentence has not been corrected since
    base: Revision | None = None
    proposal: Proposal | None = None
    lost: Provenance | None = None  # of a proposal that is long gone
    restores: Revision | None = None
    receipt: str = ""
    reason: str = ""
    seconds: float = -1
    is_further_frame: bool = False
    way: Way | None = None  # where its proposal and its event do not tell


@contextmanager
def one_writer() -> Iterator[None]:
    """Read the project within it, so that its cached lexicon is the one that holds."""
    with _ONE_WRITER, transaction.atomic():
        yield


def decide(actor: Actor, decision: Decision, event: Event | None = None) -> Revision:
    actor.require(Rank.ANNOTATOR)
    status, base, proposal = decision.status, decision.base, decision.proposal
    before, provenance = _starting_point(decision)
    from_queue = bool(proposal or decision.lost)
    given, sentence = decision.content(before), decision.sentence
    if not decision.is_present:
        sentence = sentence_at(sentence.document_id, given.target[0][0])
    if base and base.instance.sentence_id != sentence.pk:
        raise InputError("That annotation belongs to another sentence.")
    if sentence.is_test and (from_queue or decision.receipt):
        raise Outdated(
            "That sentence has been drawn for the test set, which takes no proposals. "
            "Label it by hand, from Quality."
        )
    if event and proposal and not given.fills:
        check_has_roles(proposal, status)
    decisions.check_new_links(given, before)
    content = _with_unit(actor, decision, given)
    if before and is_corrected(before, given) and is_corrected(before, content):
        provenance = replace(provenance, corrected=provenance.origin != Origin.HAND)
    is_rejection = status == Status.REJECTED
    occasion = Occasion(
        decision.token,
        base,
        decision.seconds if 0 <= decision.seconds <= LONGEST_DECISION else None,
        decision.way or (Way.BULK if event else Way.CARD if from_queue else Way.EDITOR),
        event,
        decision.reason if is_rejection else None,
        yields_to_rejection=from_queue and not is_rejection and not (proposal and proposal.answers),
        is_further_frame=decision.is_further_frame,
    )
    revision = decisions.save_decision(actor, sentence, status, content, provenance, occasion)
    if proposal:
        outcomes.record_verdict(revision, proposal, content)
        outcomes.note_changed_seed(revision)
    outcomes.after_change(revision)
    # An accepted proposal is a seed too, but the queue must not shift under its reviewer.
    if not (event or from_queue):
        request_extension(actor, revision)
    return revision


@transaction.atomic
def decide_together(actor: Actor, token: UUID, parts: Sequence[Callable[[], Decision]]) -> Event:
    """What somebody else has decided meanwhile stays as it is, and so does what cannot be read.

    If nothing is stored and something was outdated, the whole is refused.
    """
    actor.require(Rank.ANNOTATOR)
    if len(parts) > MAX_AT_ONCE:
        raise InputError(f"Up to {MAX_AT_ONCE} proposals can be decided at once.")
    if event := Event.objects.filter(token=token).first():
        if (event.project_id, event.kind) != (actor.project.pk, "bulk"):
            raise InputError("That token has been used for something else.")
        return event
    event = actor.record("bulk", "", token=token)
    done: Counter[bool] = Counter()
    outdated = None
    for read in parts:
        try:
            with transaction.atomic():
                done[decide(actor, read(), event).status == Status.APPROVED] += 1
        except (Conflict, InputError) as error:
            event.details.append(str(error))
            outdated = error if isinstance(error, Outdated) else outdated
    if outdated and not done:
        raise outdated
    event.summary = f"Accepted {counted(done[True], 'proposal')} in bulk"
    event.summary += f" and rejected {done[False]}." if done[False] else "."
    if event.details:
        event.summary += f" Left out {len(event.details)}: {event.details[0]}"
    event.save()
    return event


def undo_revision(actor: Actor, undone: Revision, *, token: UUID, base: Revision) -> Revision:
    restored = decisions.undo_decision(actor, undone, token=token, base=base)
    outcomes.after_undo(undone, restored)
    for event in actor.project.events.filter(token=_unit_token(undone.token)):
        with suppress(InputError):  # another annotation uses the unit by now
            undo_event(actor, event)
    return restored


def revision_called(actor: Actor, token: UUID) -> Revision:
    revisions = Revision.objects.filter(instance__project=actor.project).select_related("instance")
    if revision := revisions.filter(token=token).first():
        return revision
    raise InputError("The save that this one builds on was not stored.")


def _unit_token(save: UUID) -> UUID:
    """Of the event that adds a save's lexical unit, so that undoing the save can find it."""
    return uuid5(save, "unit")


def _with_unit(actor: Actor, decision: Decision, given: Content) -> Content:
    """In the terms of today's lexicon. Approving adds a unit that the frame lacks."""
    project, as_of, adds_unit = actor.project, decision.as_of, decision.status == Status.APPROVED
    if as_of and (proposal := decision.proposal) and proposal.run.origin != Origin.IMPORT:
        as_of = max(as_of, proposal.run.created)  # a page gets new cards while it is open
    content, unit = in_present_lexicon(project, given, decision.unit, as_of, adds_unit=adds_unit)
    if not (unit and content.frame_id):
        return content
    unit_id = unit_ids(project, content.frame_id).get(unit)
    if unit_id is None and adds_unit:
        frame = project.frames.get(pk=content.frame_id)
        unit_id = add_unit(actor, frame, unit, _unit_token(decision.token)).pk
    return replace(content, unit_id=unit_id)


def check_has_roles(proposal: Proposal, status: str) -> None:
    """For a decision that takes a proposal as it is."""
    if proposal.is_blank and status == Status.APPROVED:
        raise InputError("A sentence that was picked for you to label has no roles to accept.")


def model_provenance(model: str) -> Provenance:
    """An outside model's proposals, and a crowd's, wait in the queue like imported ones."""
    return Provenance(Origin.LABELER, imported_provenance={"model": model})


def is_corrected(before: Content, content: Content) -> bool:
    """A note or a flag says something about an annotation, and does not correct it."""
    kept = {name: getattr(content, name) for name in ("unit_id", "note", "flags", "reasons")}
    return not content.same_as(replace(before, **kept))


def _starting_point(decision: Decision) -> tuple[Content | None, Provenance]:
    """What the person was shown. If that proposal is long gone, their decision still counts."""
    if old := decision.restores:
        return content_of(old), provenance_of(old)
    if proposal := decision.proposal:
        run, brought = proposal.run, proposal.imported_provenance
        facts = {"proposed": brought} if brought else {}
        return proposal.content, replace(
            model_provenance(run.model)
            if run.model
            else Provenance(run.origin, imported_provenance=facts),
            seed_id=proposal.seed_id,
            score=proposal.score if proposal.seed_id else proposal.confidence,
            labeler_version=proposal.labeler_version,
        )
    if decision.lost:
        return None, decision.lost
    if decision.receipt:
        return suggested(decision.sentence, decision.receipt)
    if (base := decision.base) and base.status != Status.WITHDRAWN:
        return content_of(base), provenance_of(base)
    return None, Provenance()
