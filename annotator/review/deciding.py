"""Carry out one message from a browser's outbox: a save, an undo, or "sentence complete"."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import transaction

from annotator.annotations import decisions
from annotator.annotations.decisions import Content, Provenance
from annotator.annotations.editing import edited_content
from annotator.annotations.models import Origin, Revision, Status
from annotator.learning.suggesting import suggested
from annotator.projects.access import Actor
from annotator.review import outcomes
from annotator.review.models import Proposal
from annotator.texts.models import Sentence, sentences_of
from expansion.errors import InputError

_LONGEST_DECISION = 3600  # seconds; beyond that, the person was away


@transaction.atomic
def carry_out(actor: Actor, message: Mapping[str, Any]) -> None:
    token = UUID(message["token"])
    if Revision.objects.filter(token=token, author=actor.user).exists():
        return  # sent twice
    if "undo" in message:
        undone = _revision(actor, message["undo"])
        outcomes.after_undo(undone, decisions.undo_decision(actor, undone, token=token))
        return
    sentence = sentences_of(actor.project).filter(pk=int(message["sentence"])).first()
    if sentence is None:
        raise InputError("That sentence is not in this project.")
    if "complete" in message:
        decisions.mark_complete(actor, sentence, bool(message["complete"]), token=token)
        return

    status = Status(message["status"])
    base = _revision(actor, message["base"]) if message.get("base") else None
    if base and base.instance.sentence_id != sentence.pk:
        raise InputError("That annotation belongs to another sentence.")
    proposal = _proposal(sentence, message)
    before, provenance = _starting_point(sentence, base, proposal, message)
    annotation = message["annotation"]
    if status != Status.APPROVED:
        annotation = {**annotation, "unit": ""}  # only an approval adds to the lexicon
    content = edited_content(actor, sentence, annotation, before)
    if before and not content.same_as(replace(before, unit_id=content.unit_id)):
        provenance = replace(provenance, corrected=provenance.origin != Origin.HAND)
    seconds = float(message.get("seconds", -1))
    revision = decisions.save_decision(
        actor,
        sentence,
        status,
        content,
        provenance,
        token=token,
        base=base,
        from_queue=message.get("proposal") is not None,
        seconds=seconds if 0 <= seconds <= _LONGEST_DECISION else None,
    )
    if proposal:
        outcomes.record_verdict(revision, proposal, content)
        outcomes.note_changed_seed(revision)
    outcomes.after_change(revision)


def _proposal(sentence: Sentence, message: Mapping[str, Any]) -> Proposal | None:
    if message.get("proposal") is None:
        return None
    proposals = Proposal.objects.filter(sentence=sentence).select_related("run")
    return proposals.filter(pk=int(message["proposal"])).first()


def _starting_point(
    sentence: Sentence, base: Revision | None, proposal: Proposal | None, message: Mapping[str, Any]
) -> tuple[Content | None, Provenance]:
    """What the person was shown. If that proposal is long gone, their decision still counts."""
    if proposal:
        return proposal.content, Provenance(
            proposal.run.origin,
            seed_id=proposal.seed_id,
            score=proposal.score if proposal.seed_id else proposal.confidence,
            labeler_version=proposal.run.labeler,
        )
    if message.get("proposal") is not None:
        return None, Provenance(Origin(message["origin"]))
    if message.get("receipt"):
        return suggested(sentence, message["receipt"])
    if base and base.status != Status.WITHDRAWN:
        return decisions.content_of(base), decisions.provenance_of(base)
    return None, Provenance()


def _revision(actor: Actor, token: str) -> Revision:
    revisions = Revision.objects.filter(instance__project=actor.project).select_related("instance")
    if revision := revisions.filter(token=UUID(token)).first():
        return revision
    raise InputError("The save that this one builds on was not stored.")
