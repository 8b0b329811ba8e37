"""Link one missing role to its antecedent, and handle the messages of the linking view."""

from dataclasses import dataclass, field, replace
from uuid import UUID

from django.db import transaction

from annotator.annotations.models import Instance, Revision, Status, Way
from annotator.annotations.services.chains import detach_mention, join_mentions, undo_chaining
from annotator.annotations.services.content import Content, Draft, Fill, content_of, provenance_of
from annotator.annotations.services.decisions import Conflict, is_stored
from annotator.annotations.services.dispatcher import handles
from annotator.annotations.services.editor import document_spans
from annotator.annotations.services.messages import Message, Pairs
from annotator.annotations.services.saves import Decision, Source, decide, revision_called
from annotator.lib.errors import Outdated
from annotator.lib.json_requests import Omissible
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from expansion.errors import InputError
from expansion.sentences import Spans


@dataclass(frozen=True, kw_only=True)
class LinkMessage(Message):
    key = "role"
    base: UUID = field()  # without the default that it would inherit
    role: int
    link: Pairs
    unrecoverable: bool


@dataclass(frozen=True, kw_only=True)
class ChainMessage(Message):
    key = "document"
    document: int
    undo: Omissible[UUID] = None
    join: Omissible[list[Pairs]] = None
    detach: Pairs = field(default_factory=list)


@handles(LinkMessage)
def save_link(actor: Actor, message: LinkMessage) -> str:
    if not is_stored(message.token):
        set_link(
            actor,
            revision_called(actor, message.base),
            message.role,
            document_spans(message.link),
            is_unrecoverable=message.unrecoverable,
            token=message.token,
            seconds=message.seconds,
        )
    return ""


@handles(ChainMessage)
def change_chain(actor: Actor, message: ChainMessage) -> str:
    if message.assignment:
        raise InputError("Everybody sees a chain at once, so handed-out work changes none.")
    document_id, token = shown_document(actor, message.document), message.token
    if message.undo:
        undo_chaining(actor, document_id, message.undo, token)
    elif message.join is not None:
        join_mentions(actor, document_id, [*map(document_spans, message.join)], token)
    else:
        detach_mention(actor, document_id, document_spans(message.detach), token)
    return ""


def shown_document(actor: Actor, document_id: int) -> int:
    if not actor.project.documents.filter(pk=document_id, ready=True).exists():
        raise Outdated("That document is not in this project, or no longer.")
    return document_id


@transaction.atomic(savepoint=False)
def set_link(
    actor: Actor,
    base: Revision,
    role_id: int,
    antecedent: Spans,
    *,
    is_unrecoverable: bool,
    token: UUID,
    seconds: float = -1,
) -> Revision:
    """Link a role, call it unrecoverable, or reopen it. Other roles' changes do not conflict."""
    actor.require(Rank.ANNOTATOR)
    instances = Instance.objects.filter(document__ready=True).select_related("current", "sentence")
    if not (instance := instances.filter(pk=base.instance_id).first()) or not instance.current:
        raise Outdated("That annotation is not in this project, or no longer.")
    seen, now = content_of(base), content_of(instance.current)
    if base.status != Status.APPROVED or not (old := _missing(seen, role_id)):
        raise InputError("Only a DNI of an approved annotation can be linked.")
    is_unchanged = now.target == seen.target and _missing(now, role_id) == old
    if instance.status != Status.APPROVED or not is_unchanged:
        raise Conflict(instance)
    new = old.linked(antecedent, is_unrecoverable=is_unrecoverable)
    content = replace(now, fills=tuple(new if fill == old else fill for fill in now.fills))
    decision = Decision(
        token,
        Status.APPROVED,
        instance.sentence,
        Draft(content),
        Source(now, provenance_of(instance.current)),
        base=instance.current,
        seconds=seconds,
        way=Way.LINK,
    )
    return decide(actor, decision)


def _missing(content: Content, role_id: int) -> Fill | None:
    return next((f for f in content.fills if (f.role_id, f.null_type) == (role_id, "DNI")), None)
