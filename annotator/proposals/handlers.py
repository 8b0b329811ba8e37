"""This feature's part in a save: proposals as its source, bulk decisions, and what follows."""

from contextlib import suppress
from functools import partial

from annotator.annotations.handlers import decision_in
from annotator.annotations.models import Origin, Revision
from annotator.annotations.services import hooks, saves
from annotator.annotations.services.content import Content, Provenance
from annotator.annotations.services.dispatcher import handles
from annotator.annotations.services.messages import BulkMessage, SaveMessage, UndoMessage
from annotator.annotations.services.saves import Decision, Source
from annotator.projects.services.access import Actor
from annotator.proposals.models import Proposal, Run
from annotator.proposals.services import decisions, outcomes, upkeep
from annotator.proposals.services.job_requests import request_extension
from annotator.proposals.services.undo import undo_event
from annotator.texts.models import Sentence
from expansion.errors import InputError


@handles(BulkMessage)
def save_in_bulk(actor: Actor, message: BulkMessage) -> str:
    parts = [partial(decision_in, actor, part) for part in message.decisions]
    return decisions.decide_together(actor, message.token, parts).summary


@handles(UndoMessage, first=True)
def undo_if_event(actor: Actor, message: UndoMessage) -> str | None:
    event = actor.project.events.filter(token=message.undo).first()
    return undo_event(actor, event) if event else None


def find_prediction(message: SaveMessage, seen: Sentence) -> Source | None:
    """Find the proposal or suggestion that was shown. If it is gone, the decision still counts."""
    if message.proposal is None:
        return decisions.suggestion_source(seen, message.receipt) if message.receipt else None
    for proposal in Proposal.objects.raw(
        "SELECT p.* FROM review_proposal p JOIN texts_sentence s ON s.id = p.sentence_id"
        " WHERE p.id = %s AND s.document_id = %s",
        [message.proposal, seen.document_id],
    ):
        runs = Run.objects.raw("SELECT * FROM review_run WHERE id = %s", [proposal.run_id])
        proposal.run = runs[0]
        return decisions.proposal_source(proposal)
    origin = message.origin or Origin.LABELER
    provenance = decisions.model_provenance(message.model) if message.model else Provenance(origin)
    return Source(None, provenance, is_prediction=True, is_queued=True)


def after_decision(actor: Actor, decision: Decision, revision: Revision, content: Content) -> None:
    if isinstance(source := decision.source, decisions.ProposalSource):
        outcomes.record_verdict(revision, source.proposal, content)
        outcomes.note_changed_seed(revision)
    outcomes.after_change(revision)
    # An accepted proposal is a seed too, but the queue must not shift under its reviewer.
    if not (revision.event_id or source.is_queued):
        request_extension(actor, revision)


def after_undo(actor: Actor, undone: Revision, restored: Revision) -> None:
    outcomes.after_undo(undone, restored)
    for event in actor.project.events.filter(token=saves.unit_token(undone.token)):
        with suppress(InputError):  # another annotation uses the unit by now
            undo_event(actor, event)


saves.find_prediction.append(find_prediction)
saves.after_decision.append(after_decision)
saves.after_undo.append(after_undo)
hooks.after_correction.append(upkeep.follow_correction)
hooks.after_carrying.append(outcomes.follow_carried)
hooks.after_rerouting.append(upkeep.follow_reshaping)
hooks.after_removal.append(upkeep.drop_machine_proposals)
hooks.find_pending_work.append(upkeep.pending_proposals)
