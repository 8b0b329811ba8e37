"""Store one human decision: whole, once however often it is sent, and never over another."""

from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction

from annotator.annotations.models import (
    Completion,
    Filling,
    Instance,
    Origin,
    Revision,
    Status,
    corpus_revisions,
)
from annotator.jobs.actions import retrain_soon
from annotator.projects.access import Actor
from annotator.projects.models import Rank
from annotator.texts.models import Sentence
from annotator.texts.tokens import anchor_of
from expansion.errors import InputError
from expansion.sentences import Span, Spans, overlap, shifted

_TEACHING = {Status.APPROVED, Status.NO_TARGET, Status.REJECTED}


class Conflict(Exception):
    """Somebody, or another tab, got there first."""

    def __init__(self, current: Revision) -> None:
        super().__init__(
            f"{current.author.username} has decided on this word already, perhaps in another tab."
        )
        self.current = current


@dataclass(frozen=True)
class Fill:
    role_id: int
    spans: Spans = ()
    null_type: str = ""
    antecedent: Spans = ()
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Content:
    """What a revision says. Offsets count in the document."""

    target: Spans
    frame_id: int | None = None
    unit_id: int | None = None
    fills: tuple[Fill, ...] = ()
    flags: tuple[str, ...] = ()
    labels: list[Any] = field(default_factory=list)

    @property
    def overt(self) -> tuple[object, ...]:
        """What a confidence is about."""
        return self.target, self.frame_id, {(f.role_id, f.spans) for f in self.fills if f.spans}

    def same_as(self, other: "Content") -> bool:
        return set(self.fills) == set(other.fills) and replace(self, fills=other.fills) == other


@dataclass(frozen=True)
class Provenance:
    origin: str = Origin.HAND
    corrected: bool = False
    seed_id: int | None = None
    score: float | None = None
    labeler_version: int | None = None
    imported_provenance: dict[str, Any] = field(default_factory=dict)


def content_of(revision: Revision) -> Content:
    fills = tuple(
        Fill(f.role_id, shifted(f.spans, 0), f.null_type, shifted(f.antecedent, 0), tuple(f.flags))
        for f in revision.fillings.all()
    )
    target, flags = shifted(revision.target, 0), tuple(revision.flags)
    return Content(target, revision.frame_id, revision.unit_id, fills, flags, revision.labels)


def stored_content(target: Any, frame_id: int, roles: Any) -> Content:
    """From JSON values, where a role is [its id, spans, null type]."""
    fills = (Fill(role, shifted(spans, 0), null) for role, spans, null in roles)
    return Content(shifted(target, 0), frame_id, fills=tuple(fills))


def provenance_of(revision: Revision) -> Provenance:
    return Provenance(**{name: getattr(revision, name) for name in Provenance.__annotations__})


def unsaved_revision(
    actor: Actor, instance: Instance, status: str, content: Content, provenance: Provenance
) -> tuple[Revision, list[Filling]]:
    columns = {name: value for name, value in vars(content).items() if name != "fills"}
    revision = Revision(
        instance=instance, author=actor.user, status=status, **columns, **vars(provenance)
    )
    return revision, [Filling(revision=revision, **vars(fill)) for fill in content.fills]


@transaction.atomic
def save_decision(
    actor: Actor,
    sentence: Sentence,
    status: str,
    content: Content,
    provenance: Provenance,
    *,
    token: UUID,
    base: Revision | None = None,
    seconds: float | None = None,
    from_queue: bool = False,
) -> Revision:
    """`base` is the revision that the person saw, if they saw any."""
    actor.require(Rank.ANNOTATOR)
    if stored := Revision.objects.filter(token=token, author=actor.user).first():
        return stored
    if status == Status.APPROVED and content.frame_id is None:
        raise InputError("An annotation needs a frame.")
    standing = [Status.APPROVED, Status.NO_TARGET]
    # A rejection settles the word for the queues, but whoever labels it by hand may go ahead.
    if from_queue and status != Status.REJECTED:
        standing.append(Status.REJECTED)
    anchor = anchor_of(sentence, content.target)
    instance = _instance_to_revise(actor, sentence, anchor, base, standing)
    previous = instance.current
    instance.start, instance.end = anchor
    if instance.pk is None:
        instance.save()
    revision, fillings = unsaved_revision(actor, instance, status, content, provenance)
    revision.token, revision.seconds, revision.previous = token, seconds, previous
    revision.save()
    Filling.objects.bulk_create(fillings)
    instance.current = revision
    instance.save()
    if not _TEACHING.isdisjoint((status, previous and previous.status)):
        retrain_soon(actor)
    return revision


def undo_decision(actor: Actor, revision: Revision, *, token: UUID) -> Revision:
    """Append what held before the revision."""
    restored = revision.previous or revision
    return save_decision(
        actor,
        revision.instance.sentence,
        restored.status if revision.previous else Status.WITHDRAWN,
        content_of(restored),
        provenance_of(restored),
        token=token,
        base=revision,
    )


@transaction.atomic
def restore_skipped(actor: Actor) -> int:
    """Let what this person skipped be proposed again."""
    skipped = list(corpus_revisions(actor.project, Status.SKIPPED).filter(author=actor.user))
    for revision in skipped:
        content, provenance = content_of(revision), provenance_of(revision)
        sentence = revision.instance.sentence
        save_decision(
            actor, sentence, Status.WITHDRAWN, content, provenance, token=uuid4(), base=revision
        )
    return len(skipped)


@transaction.atomic
def mark_complete(actor: Actor, sentence: Sentence, complete: bool, *, token: UUID) -> None:
    actor.require(Rank.ANNOTATOR)
    if not Completion.objects.filter(token=token).exists():
        completion = unsaved_completion(actor, sentence, complete)
        completion.token = token
        completion.save()
        Sentence.objects.filter(pk=sentence.pk).update(complete=complete)
        retrain_soon(actor)


def unsaved_completion(actor: Actor, sentence: Sentence, complete: bool) -> Completion:
    return Completion(
        author=actor.user,
        document_id=sentence.document_id,
        start=sentence.start,
        end=sentence.end,
        complete=complete,
    )


def _instance_to_revise(
    actor: Actor, sentence: Sentence, anchor: Span, base: Revision | None, standing: list[Status]
) -> Instance:
    here = Instance.objects.filter(sentence=sentence, start__lt=anchor[1], end__gt=anchor[0])
    known = list(here.select_related("current").order_by("pk"))
    taken = next((i.current for i in known if i.current and i.current.status in standing), None)
    if base is None:
        if taken:
            raise Conflict(taken)
        new = Instance(project=actor.project, document_id=sentence.document_id, sentence=sentence)
        return known[0] if known else new
    instance = Instance.objects.get(pk=base.instance_id)
    if instance.current and instance.current != base:
        raise Conflict(instance.current)
    if (
        taken
        and taken.status != Status.REJECTED
        and not overlap([anchor], ((instance.start, instance.end),))
    ):
        raise InputError("The target was moved onto a word that has an annotation of its own.")
    return instance
