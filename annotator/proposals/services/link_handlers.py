"""Carry out what the linking view sends: a link from the queue, or a change to a chain."""

from dataclasses import dataclass, field
from uuid import UUID

from annotator.annotations.services.chains import detach_mention, join_mentions, undo_chaining
from annotator.annotations.services.decisions import is_stored
from annotator.annotations.services.dispatcher import handles
from annotator.annotations.services.editor import document_spans
from annotator.annotations.services.messages import Message, Pairs
from annotator.annotations.services.saves import revision_called
from annotator.lib.errors import Outdated
from annotator.lib.json_requests import Omissible
from annotator.projects.services.access import Actor
from annotator.proposals.services.links import set_link
from expansion.errors import InputError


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
