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
from annotator.projects.access import Actor
from annotator.review.models import Proposal
from annotator.texts.models import Sentence, sentences_of
from expansion.errors import InputError

_LONGEST_DECISION = 3600  # seconds; beyond that, the person was away


@transaction.atomic
def carry_out(actor: Actor, message: Mapping[str, Any]) -> None:
    token = UUID(message["token"])
    if "undo" in message:
        decisions.undo_decision(actor, _revision(actor, message["undo"]), token=token)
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
    before, provenance = _starting_point(sentence, base, message)
    annotation = message["annotation"]
    if status != Status.APPROVED:
        annotation = {**annotation, "unit": ""}  # only an approval adds to the lexicon
    content = edited_content(actor, sentence, annotation, before)
    if before and not content.same_as(replace(before, unit_id=content.unit_id)):
        provenance = replace(provenance, corrected=provenance.origin != Origin.HAND)
    seconds = float(message.get("seconds", -1))
    decisions.save_decision(
        actor,
        sentence,
        status,
        content,
        provenance,
        token=token,
        base=base,
        seconds=seconds if 0 <= seconds <= _LONGEST_DECISION else None,
    )


def _starting_point(
    sentence: Sentence, base: Revision | None, message: Mapping[str, Any]
) -> tuple[Content | None, Provenance]:
    """What the person was shown. If that proposal is long gone, their decision still counts."""
    if message.get("proposal") is None:
        if base and base.status != Status.WITHDRAWN:
            return decisions.content_of(base), decisions.provenance_of(base)
        return None, Provenance()
    proposals = Proposal.objects.filter(sentence=sentence).select_related("run")
    proposal = proposals.filter(pk=int(message["proposal"])).first()
    if proposal is None:
        return None, Provenance(Origin(message["origin"]))
    run = proposal.run
    return proposal.content, Provenance(
        run.origin,
        seed_id=proposal.seed_id,
        score=proposal.confidence,
        labeler_version=run.number if run.origin == Origin.LABELER else None,
    )


def _revision(actor: Actor, token: str) -> Revision:
    revisions = Revision.objects.filter(instance__project=actor.project).select_related("instance")
    if revision := revisions.filter(token=UUID(token)).first():
        return revision
    raise InputError("The save that this one builds on was not stored.")
