"""Store a comment from a browser's outbox."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from annotator.annotations.models import Instance
from annotator.annotations.services.dispatcher import handles
from annotator.annotations.services.messages import Message
from annotator.comments.models import Act, Thread
from annotator.comments.services.threads import add_comment, instance_at, threads_of
from annotator.lib.json_requests import Options
from annotator.projects.services.access import Actor
from expansion.errors import InputError


@dataclass(frozen=True, kw_only=True)
class CommentMessage(Message):
    """A comment is for a `thread`, or starts one `on` a revision."""

    key = "text"
    text: str
    thread: int | None = None
    on: UUID | None = None
    act: Annotated[Act, Options(allow_blank=True)] | None = None


@handles(CommentMessage)
def save_comment(actor: Actor, message: CommentMessage) -> str:
    place: Thread | Instance | None
    if message.thread:
        place = threads_of(actor.project).filter(pk=message.thread).first()
    else:
        place = instance_at(actor.project, message.on) if message.on else None
    if place is None:
        raise InputError("Its annotation is not in the corpus.")
    add_comment(actor, place, message.token, message.text, message.act or "")
    return ""
