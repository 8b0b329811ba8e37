"""Take the messages about handed-out work, which must not reach the corpus, and rulings."""

from collections.abc import Iterator
from uuid import UUID

from annotator.annotations.models import token_of
from annotator.annotations.services import hooks
from annotator.annotations.services.decisions import is_stored
from annotator.annotations.services.dispatcher import handles
from annotator.annotations.services.editor import edited_draft
from annotator.annotations.services.hooks import PendingWork
from annotator.annotations.services.messages import (
    CompletionMessage,
    RulingMessage,
    SaveMessage,
    UndoMessage,
)
from annotator.db.sql import fetch
from annotator.lexicon.models import Frame
from annotator.lib.errors import Outdated
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from annotator.teams.models import Lease, Mark
from annotator.teams.services.marks import TOO_LATE, save_mark, sentence_of, set_complete, undo_mark
from annotator.teams.services.rulings import disputes_of, reopen, rule
from annotator.texts.services.tokens import spans_of
from expansion.errors import InputError
from expansion.sentences import overlap, shifted


@handles(SaveMessage, CompletionMessage, first=True)
def save_if_handed_out(actor: Actor, message: SaveMessage | CompletionMessage) -> str | None:
    known, base = _own_marks(actor, message.token, message.base)
    if known:
        return ""  # sent twice
    if not (lease := base.lease if base else _lease_for(actor, message)):
        return None
    if isinstance(message, CompletionMessage):
        return "" if set_complete(actor, lease, message.complete) else TOO_LATE
    before = base.content if base else None
    draft = edited_draft(sentence_of(lease.item), message.annotation, before, message.as_of)
    counts = save_mark(
        actor, lease, message.status, draft, token=message.token, base=base, seconds=message.seconds
    )
    return "" if counts else TOO_LATE


@handles(UndoMessage, first=True)
def undo_if_mark_or_ruling(actor: Actor, message: UndoMessage) -> str | None:
    token = message.token
    known, base, undone = _own_marks(actor, token, message.base, message.undo)
    if known or is_stored(token_of(token, 0)):
        return ""  # sent twice
    if undone:
        return "" if undo_mark(actor, undone, token=token, base=base or undone) else TOO_LATE
    if dispute := disputes_of(actor.project).filter(token=message.undo).first():
        reopen(actor, dispute, token=token)
        return ""
    return None


@handles(RulingMessage)
def save_ruling(actor: Actor, message: RulingMessage) -> str:
    actor.require(Rank.CURATOR)
    if not (dispute := disputes_of(actor.project).filter(pk=message.dispute).first()):
        raise Outdated("That dispute is not in this project, or no longer.")
    drafts = [
        edited_draft(sentence_of(dispute.item), each, None, message.as_of)
        for each in message.annotations
    ]
    rule(actor, dispute, drafts, token=message.token, seconds=message.seconds)
    return ""


def _own_marks(actor: Actor, *tokens: UUID | None) -> list[Mark | None]:
    """Return the person's mark in this project for each token that names one."""
    named = [token.hex for token in tokens if token]
    rows = fetch(
        "SELECT m.id FROM team_mark m JOIN team_lease l ON l.id = m.lease_id"
        " JOIN team_item i ON i.id = l.item_id JOIN team_assignment a ON a.id = i.assignment_id"
        f" WHERE m.token IN ({', '.join(['%s'] * len(named))})"
        " AND m.author_id = %s AND a.project_id = %s",
        *(*named, actor.user.pk, actor.project.pk),
    )
    marks = [Mark.objects.select_related("lease__item__assignment").get(pk=pk) for (pk,) in rows]
    return [next((mark for mark in marks if mark.token == token), None) for token in tokens]


def _lease_for(actor: Actor, message: SaveMessage | CompletionMessage) -> Lease | None:
    """Find the lease that a save belongs to, so that even a late one never reaches the corpus."""
    if message.base:
        return None
    for (pk,) in fetch(
        "SELECT l.id FROM team_lease l JOIN team_item i ON i.id = l.item_id"
        " WHERE i.sentence_id = %s AND l.user_id = %s"
        " AND (i.hold_id IS NOT NULL OR i.assignment_id = %s) ORDER BY l.id DESC",
        *(message.sentence, actor.user.pk, message.assignment),
    ):
        lease = Lease.objects.select_related("item__assignment", "item__sentence").get(pk=pk)
        item = lease.item
        if item.assignment.project_id != actor.project.pk:
            continue
        if not item.target:
            return lease
        if isinstance(message, SaveMessage):
            target = spans_of(sentence_of(item), message.annotation.target)
            if overlap(shifted(item.target, 0), target):
                return lease
    if message.assignment:
        raise InputError("That word has not been handed to you. It can be labelled under Label.")
    return None


def _open_versions(frame: Frame) -> Iterator[PendingWork]:
    marks = frame.mark_set.filter(lease__item__hold__isnull=False)
    rows = marks.values_list("roles", flat=True)
    return (PendingWork({role[0] for role in roles}) for roles in rows)


hooks.find_pending_work.append(_open_versions)
