"""Sort a browser's messages: into a person's own version, to a ruling, or on to the corpus."""

from datetime import datetime
from uuid import UUID

from annotator.annotations.content import Content
from annotator.annotations.editing import edited_content
from annotator.annotations.models import Revision, token_of
from annotator.errors import Outdated
from annotator.prepared import prepared
from annotator.projects.access import Actor
from annotator.projects.models import Rank
from annotator.review import outbox
from annotator.review.outbox import Message
from annotator.team import marking
from annotator.team.adjudicating import disputes_of, reopen, rule
from annotator.team.marking import named_content
from annotator.team.models import Lease, Mark
from annotator.texts.models import Sentence
from annotator.texts.tokens import spans_of
from expansion.errors import InputError
from expansion.sentences import overlap, shifted

# Every save asks these two.
_marks = prepared(lambda tokens, **wanted: Mark.objects.filter(token__in=tokens, **wanted))
_leases = prepared(lambda **wanted: Lease.objects.filter(**wanted).order_by("-pk"))


def carry_out(actor: Actor, message: Message) -> str:
    actor.require(Rank.ANNOTATOR)
    token = message["token"]
    if "dispute" in message:
        return _rule(actor, token, message)
    named = {key: message[key] for key in ("token", "base", "undo") if message.get(key)}
    stored = _marks(tokens=[each.hex for each in named.values()], author=actor.user.pk)
    marks = {
        key: m for m in stored for key in named if m.token == named[key] and _is_ours(actor, m)
    }
    if "token" in marks:
        return ""  # sent twice
    if undone := marks.get("undo"):
        counts = marking.undo_mark(actor, undone, token=token, base=marks.get("base", undone))
    elif "undo" in message and _reopened(actor, token, named["undo"]):
        return ""
    elif lease := marks["base"].lease if "base" in marks else _lease_for(actor, message):
        counts = _save(actor, lease, token, marks.get("base"), message)
    else:
        return outbox.carry_out(actor, message)
    return "" if counts else marking.TOO_LATE


def _is_ours(actor: Actor, mark: Mark) -> bool:
    return mark.lease.item.assignment.project_id == actor.project.pk


def _lease_for(actor: Actor, message: Message) -> Lease | None:
    """A page of handed-out work names its leases, so that a late save never reaches the corpus."""
    if "sentence" not in message or message.get("base"):
        return None
    for lease in _leases(user=actor.user.pk, item__sentence=message["sentence"]):
        item = lease.item
        is_meant = item.hold_id or item.assignment_id == message.get("assignment")
        if not is_meant or item.assignment.project_id != actor.project.pk or not item.sentence:
            continue
        if not item.target:
            return lease
        if "annotation" in message:
            target = spans_of(item.sentence, message["annotation"]["target"])
            if overlap(shifted(item.target, 0), target):
                return lease
    if message.get("assignment"):
        raise InputError("That word has not been handed to you. It can be labelled under Label.")
    return None


def _save(actor: Actor, lease: Lease, token: UUID, base: Mark | None, message: Message) -> bool:
    if "complete" in message:
        return marking.set_complete(actor, lease, message["complete"])
    before = base.content if base else None
    sentence, as_of, seconds = lease.item.sentence, message.get("as_of"), message["seconds"]
    content, unit = _read(actor, sentence, message["annotation"], before, as_of)
    return marking.save_mark(
        actor, lease, message["status"], content, unit, token=token, base=base, seconds=seconds
    )


def _read(
    actor: Actor,
    sentence: Sentence | None,
    annotation: Message,
    before: Content | None,
    as_of: datetime | None,
) -> tuple[Content, str]:
    if sentence is None:
        raise Outdated("The sentence has been joined to another since.")
    return named_content(
        actor, edited_content(actor, sentence, annotation, before), annotation["unit"], as_of
    )


def _rule(actor: Actor, token: UUID, message: Message) -> str:
    actor.require(Rank.CURATOR)
    if not (dispute := disputes_of(actor.project).filter(pk=message["dispute"]).first()):
        raise Outdated("That dispute is not in this project, or no longer.")
    annotations = [
        _read(actor, dispute.item.sentence, each, None, message.get("as_of"))
        for each in message["annotations"]
    ]
    rule(actor, dispute, annotations, token=token, seconds=message["seconds"])
    return ""


def _reopened(actor: Actor, token: UUID, undone: UUID) -> bool:
    if dispute := disputes_of(actor.project).filter(token=undone).first():
        reopen(actor, dispute, token=token)
        return True
    return Revision.objects.filter(token=token_of(token, 0)).exists()  # sent twice
