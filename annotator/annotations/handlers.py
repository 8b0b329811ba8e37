"""Carry out a browser's save, undo or "sentence complete" on the corpus."""

from annotator.annotations.models import Revision, Status
from annotator.annotations.services import messages, saves
from annotator.annotations.services.decisions import is_stored, mark_complete
from annotator.annotations.services.dispatcher import handles
from annotator.annotations.services.editor import edited_draft
from annotator.annotations.services.saves import (
    Decision,
    decide,
    revision_called,
    source_of,
    undo_revision,
)
from annotator.lexicon.services.frame_data import outlines, unit_ids
from annotator.projects.services.access import Actor
from annotator.texts.services.editions import sentence_as_seen
from expansion.syntax import unit_key


@handles(messages.SaveMessage)
def save(actor: Actor, message: messages.SaveMessage) -> str:
    if is_stored(message.token):
        return ""
    return _remark(actor, decide(actor, decision_in(actor, message)), message.annotation)


@handles(messages.UndoMessage)
def undo(actor: Actor, message: messages.UndoMessage) -> str:
    if not is_stored(message.token):
        undone = revision_called(actor, message.undo)
        base = revision_called(actor, message.base) if message.base else undone
        undo_revision(actor, undone, token=message.token, base=base)
    return ""


@handles(messages.CompletionMessage)
def complete(actor: Actor, message: messages.CompletionMessage) -> str:
    sentence, _ = sentence_as_seen(actor.project, message.sentence, message.edition)
    mark_complete(actor, sentence, message.complete, token=message.token)
    return ""


def decision_in(actor: Actor, message: messages.SaveMessage) -> Decision:
    """Look up what the message names, and read its annotation against what the page showed."""
    seen, is_present = sentence_as_seen(actor.project, message.sentence, message.edition)
    base = revision_called(actor, message.base) if message.base else None
    restored = revision_called(actor, message.restores) if message.restores else None
    prediction = next(filter(None, (find(message, seen) for find in saves.find_prediction)), None)
    source = source_of(base, prediction, restored)
    return Decision(
        message.token,
        message.status,
        seen,
        edited_draft(seen, message.annotation, source.content, message.as_of),
        source,
        base,
        is_present=is_present,
        reason=message.reason or "",
        seconds=message.seconds,
        is_further_frame=message.further,
    )


def _remark(actor: Actor, saved: Revision, sent: messages.EditedAnnotation) -> str:
    """Tell the person if the save has followed a reshaping, since the page shows the old names."""
    if saved.status != Status.APPROVED or not (saved.frame_id and saved.unit_id):
        return ""
    units = unit_ids(actor.project, saved.frame_id)
    [unit] = (name for name, pk in units.items() if pk == saved.unit_id)
    if saved.frame_id == sent.frame and unit_key(unit) == unit_key(sent.unit):
        return ""
    frame = outlines(actor.project, [saved.frame_id])[saved.frame_id]["name"]
    return f"Saved as {unit} in {frame}, since the lexicon has changed. Reload the page to see it."
