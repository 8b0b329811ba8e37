"""Carry out a decision on the corpus, or its undo, whether a page or the API sent it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from uuid import UUID, uuid5

from annotator.annotations.models import Origin, Revision, Status, Way
from annotator.annotations.services.content import (
    Content,
    Draft,
    Provenance,
    content_of,
    provenance_of,
)
from annotator.annotations.services.decisions import DecisionContext, save_decision
from annotator.annotations.services.messages import SaveMessage
from annotator.annotations.services.validation import check_content, validate
from annotator.lexicon.services.entries import add_unit
from annotator.lexicon.services.frame_data import unit_ids
from annotator.lib.errors import Outdated
from annotator.projects.models import Event, Rank
from annotator.projects.services.access import Actor
from annotator.texts.models import Sentence
from annotator.texts.services.editions import sentence_at
from expansion.errors import InputError

LONGEST_DECISION = 3600  # seconds; beyond that, the person was away


@dataclass(frozen=True)
class Source:
    """What the person was shown to start from: a revision, a machine's prediction, or nothing."""

    content: Content | None = None
    provenance: Provenance = field(default_factory=Provenance)
    is_prediction: bool = False
    is_queued: bool = False  # it was a card
    is_second_try: bool = False  # it answers a rejection
    made: datetime | None = None  # with the lexicon of that time, which may be later than the page


@dataclass(frozen=True)
class Decision:
    token: UUID
    status: Status
    sentence: Sentence  # as it was seen
    draft: Draft
    source: Source
    base: Revision | None = None
    is_present: bool = True  # the sentence has not been corrected since
    reason: str = ""
    seconds: float = -1
    is_further_frame: bool = False
    way: Way | None = None  # where its source and its event do not tell


# Features above this one add to these lists in their `handlers.py`.
find_prediction: list[Callable[[SaveMessage, Sentence], Source | None]] = []
after_decision: list[Callable[[Actor, Decision, Revision, Content], None]] = []
after_undo: list[Callable[[Actor, Revision, Revision], None]] = []  # the undone, the restored


def source_of(
    base: Revision | None, prediction: Source | None = None, restored: Revision | None = None
) -> Source:
    """Choose what a decision came from: a restored revision, else a prediction, else its base."""
    has_base = base and base.status != Status.WITHDRAWN and not prediction
    source, old = prediction or Source(), restored or (base if has_base else None)
    return (
        replace(source, content=content_of(old), provenance=provenance_of(old)) if old else source
    )


def decide(actor: Actor, decision: Decision, event: Event | None = None) -> Revision:
    """Validate a decision, append its revision, and tell the features that have registered."""
    actor.require(Rank.ANNOTATOR)
    status, base, source, draft = decision.status, decision.base, decision.source, decision.draft
    sentence, before, provenance = decision.sentence, source.content, source.provenance
    if not decision.is_present:
        sentence = sentence_at(sentence.document_id, draft.content.target[0][0])
    if base and base.instance.sentence_id != sentence.pk:
        raise InputError("That annotation belongs to another sentence.")
    if sentence.is_test and source.is_prediction:
        raise Outdated(
            "That sentence has been drawn for the test set, which takes no proposals. "
            "Label it by hand, from Quality."
        )
    if draft.as_of and source.made:  # a page gets new cards while it is open
        draft = replace(draft, as_of=max(draft.as_of, source.made))
    content = _with_unit(actor, decision, *validate(actor.project, sentence, status, draft, before))
    if before and is_corrected(before, draft.content) and is_corrected(before, content):
        provenance = replace(provenance, corrected=provenance.origin != Origin.HAND)
    is_rejection = status == Status.REJECTED
    occasion = DecisionContext(
        decision.token,
        base,
        time_taken(decision.seconds),
        decision.way or (Way.BULK if event else Way.CARD if source.is_queued else Way.EDITOR),
        event,
        decision.reason if is_rejection else None,
        yields_to_rejection=source.is_queued and not (is_rejection or source.is_second_try),
        is_further_frame=decision.is_further_frame,
    )
    revision = save_decision(actor, sentence, status, content, provenance, occasion)
    for listener in after_decision:
        listener(actor, decision, revision, content)
    return revision


def undo_revision(actor: Actor, undone: Revision, *, token: UUID, base: Revision) -> Revision:
    """Append what held before a revision. `base` is that, or an undo that has led back to it."""
    actor.require(Rank.ANNOTATOR)
    if base.instance_id != undone.instance_id:
        raise InputError("Those are two different annotations.")
    old, sentence = undone.previous or undone, undone.instance.sentence
    status, content = old.status if undone.previous else Status.WITHDRAWN, content_of(old)
    check_content(actor.project, sentence, content, status)
    occasion = DecisionContext(token, base)
    restored = save_decision(actor, sentence, status, content, provenance_of(old), occasion)
    for listener in after_undo:
        listener(actor, undone, restored)
    return restored


def revision_called(actor: Actor, token: UUID) -> Revision:
    revisions = Revision.objects.filter(instance__project=actor.project).select_related("instance")
    if revision := revisions.filter(token=token).first():
        return revision
    raise InputError("The save that this one builds on was not stored.")


def time_taken(seconds: float) -> float | None:
    return seconds if 0 <= seconds <= LONGEST_DECISION else None


def is_corrected(before: Content, content: Content) -> bool:
    """Compare all but the unit and the remarks: a note or a flag corrects nothing."""
    kept = {name: getattr(content, name) for name in ("unit_id", "note", "flags", "reasons")}
    return not content.same_as(replace(before, **kept))


def unit_token(save: UUID) -> UUID:
    """Name the event that adds a save's lexical unit, so that undoing the save can find it."""
    return uuid5(save, "unit")


def _with_unit(actor: Actor, decision: Decision, content: Content, unit: str) -> Content:
    """Look up the unit's id. Approving adds a unit that the frame lacks."""
    if not (unit and content.frame_id):
        return content
    unit_id = unit_ids(actor.project, content.frame_id).get(unit)
    if unit_id is None and decision.status == Status.APPROVED:
        frame = actor.project.frames.get(pk=content.frame_id)
        unit_id = add_unit(actor, frame, unit, unit_token(decision.token)).pk
    return replace(content, unit_id=unit_id)
