"""Carry out one message from a browser's outbox: a save, several, an undo, "sentence complete"."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.db import transaction

from annotator.annotations.content import Provenance
from annotator.annotations.decisions import mark_complete
from annotator.annotations.editing import edited_content
from annotator.annotations.models import Origin, Revision, Status
from annotator.lexicon.presenting import outlines, unit_ids
from annotator.prepared import prepared
from annotator.projects.access import Actor
from annotator.projects.models import Rank
from annotator.review.deciding import (
    Decision,
    decide,
    decide_together,
    model_provenance,
    revision_called,
    undo_revision,
)
from annotator.review.models import Proposal
from annotator.review.undoing import undo_event
from annotator.texts.editions import sentence_as_seen
from annotator.texts.models import Sentence
from expansion.syntax.units import unit_key

Message = Mapping[str, Any]

_stored = prepared(lambda token: Revision.objects.filter(token=token).values("pk"))
_proposals = prepared(
    lambda **wanted: Proposal.objects.filter(**wanted).select_related("run").defer("alignment")
)


@transaction.atomic(savepoint=False)
def carry_out(actor: Actor, message: Message) -> str:
    """Returns what the person should be told, if anything."""
    actor.require(Rank.ANNOTATOR)
    token = message["token"]
    if "decisions" in message:
        parts = [partial(_decision, actor, part) for part in message["decisions"]]
        return decide_together(actor, token, parts).summary
    if _stored(token=token):
        return ""  # sent twice
    if "undo" in message:
        if event := actor.project.events.filter(token=message["undo"]).first():
            return undo_event(actor, event)
        undone = revision_called(actor, message["undo"])
        undo_revision(actor, undone, token=token, base=_revision(actor, message, "base") or undone)
    elif "complete" in message:
        mark_complete(actor, _sentence(actor, message)[0], message["complete"], token=token)
    else:
        return _remark(actor, decide(actor, _decision(actor, message)), message["annotation"])
    return ""


def _remark(actor: Actor, saved: Revision, sent: Message) -> str:
    """The page still shows the old names of a save that has followed a reshaping."""
    if saved.status != Status.APPROVED or not (saved.frame_id and saved.unit_id):
        return ""
    units = unit_ids(actor.project, saved.frame_id)
    [unit] = (name for name, pk in units.items() if pk == saved.unit_id)
    if saved.frame_id == sent["frame"] and unit_key(unit) == unit_key(sent["unit"]):
        return ""
    frame = outlines(actor.project, [saved.frame_id])[saved.frame_id]["name"]
    return f"Saved as {unit} in {frame}, since the lexicon has changed. Reload the page to see it."


def _decision(actor: Actor, message: Message) -> Decision:
    seen, is_present = _sentence(actor, message)
    annotation, proposal, lost = message["annotation"], None, None
    if (number := message.get("proposal")) is not None:
        if found := _proposals(pk=number, sentence__document=seen.document_id):
            proposal = found[0]
        elif model := message.get("model"):
            lost = model_provenance(model)
        else:
            lost = Provenance(message.get("origin") or Origin.LABELER)
    return Decision(
        message["token"],
        Status(message["status"]),
        seen,
        partial(edited_content, actor, seen, annotation),
        unit=annotation["unit"],
        as_of=message.get("as_of"),
        is_present=is_present,
        base=_revision(actor, message, "base"),
        proposal=proposal,
        lost=lost,
        restores=_revision(actor, message, "restores"),
        receipt=message.get("receipt") or "",
        reason=message.get("reason") or "",
        seconds=message["seconds"],
        is_further_frame=message["further"],
    )


def _sentence(actor: Actor, message: Message) -> tuple[Sentence, bool]:
    return sentence_as_seen(actor.project, message["sentence"], message["edition"])


def _revision(actor: Actor, message: Message, key: str) -> Revision | None:
    return revision_called(actor, message[key]) if message.get(key) else None
