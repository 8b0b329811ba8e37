"""Carry out a decision, several at once, or an undo, whether a page or a script sent it."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from uuid import UUID, uuid5

from django.db import transaction

from annotator.annotations import decisions
from annotator.annotations.content import Content, Provenance, content_of, provenance_of
from annotator.annotations.decisions import Conflict, Occasion
from annotator.annotations.models import Origin, Reason, Revision, Status, Way
from annotator.learning.suggesting import suggested
from annotator.lexicon.models import LexicalUnit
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
    # From what was shown, and the token for the event if a missing unit may be added.
    content: Callable[[Content | None, UUID | None], Content]
    frame_id: int | None = None
    unit: str = ""
    is_present: bool = True  # the sentence has not been corrected since
    base: Revision | None = None
    proposal: Proposal | None = None
    lost_origin: str = ""  # of a proposal that is long gone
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
    from_queue, is_approved = bool(proposal or decision.lost_origin), status == Status.APPROVED
    if is_approved and from_queue and (before and before.frame_id) != decision.frame_id:
        _check_unit_has_not_moved(actor, decision)
    content = decision.content(before, _unit_token(decision.token) if is_approved else None)
    sentence = decision.sentence
    if not decision.is_present:
        sentence = sentence_at(sentence.document_id, content.target[0][0])
    if base and base.instance.sentence_id != sentence.pk:
        raise InputError("That annotation belongs to another sentence.")
    if before and is_corrected(before, content):
        provenance = replace(provenance, corrected=provenance.origin != Origin.HAND)

    is_rejection = status == Status.REJECTED
    occasion = Occasion(
        decision.token,
        base,
        decision.seconds if 0 <= decision.seconds <= LONGEST_DECISION else None,
        decision.way or (Way.BULK if event else Way.CARD if from_queue else Way.EDITOR),
        event,
        (decision.reason and Reason(decision.reason).value) if is_rejection else None,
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


def decide_together(actor: Actor, token: UUID, parts: Sequence[Callable[[], Decision]]) -> Event:
    """What somebody else has decided meanwhile stays as it is, and so does what cannot be read."""
    actor.require(Rank.ANNOTATOR)
    if len(parts) > MAX_AT_ONCE:
        raise InputError(f"Up to {MAX_AT_ONCE} proposals can be decided at once.")
    if event := Event.objects.filter(token=token).first():
        if (event.project_id, event.kind) != (actor.project.pk, "bulk"):
            raise InputError("That token has been used for something else.")
        return event
    event = actor.record("bulk", "", token=token)
    done: Counter[bool] = Counter()
    for read in parts:
        try:
            with transaction.atomic():
                done[decide(actor, read(), event).status == Status.APPROVED] += 1
        except (Conflict, InputError) as error:
            event.details.append(str(error))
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


def _check_unit_has_not_moved(actor: Actor, decision: Decision) -> None:
    """A card from before the move would put it back."""
    namesakes = LexicalUnit.with_removed.filter(frame__project=actor.project, name=decision.unit)
    here = set(namesakes.filter(frame=decision.frame_id).values_list("removed", flat=True))
    if here == {True} and (moved := namesakes.filter(removed=False).last()):
        raise InputError(f"{moved.name} is no longer in that frame, but in {moved.frame.name}.")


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
        return proposal.content, Provenance(
            Origin.LABELER if run.model else run.origin,
            seed_id=proposal.seed_id,
            score=proposal.score if proposal.seed_id else proposal.confidence,
            labeler_version=proposal.labeler_version,
            imported_provenance={"model": run.model}
            if run.model
            else {"proposed": brought}
            if brought
            else {},
        )
    if decision.lost_origin:
        return None, Provenance(decision.lost_origin)
    if decision.receipt:
        return suggested(decision.sentence, decision.receipt)
    if (base := decision.base) and base.status != Status.WITHDRAWN:
        return content_of(base), provenance_of(base)
    return None, Provenance()
