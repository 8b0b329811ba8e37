"""Store one human decision: whole, once however often it is sent, and never over another."""

from dataclasses import dataclass, replace
from uuid import UUID, uuid4

from django.db import transaction

from annotator.annotations.models import (
    SETTLED,
    AppendOnly,
    Completion,
    Instance,
    Revision,
    Status,
    Way,
    corpus_revisions,
)
from annotator.annotations.services.content import (
    Content,
    Provenance,
    content_of,
    provenance_of,
    unsaved_fillings,
    unsaved_revision,
)
from annotator.annotations.services.index import index_fillers, mirror
from annotator.db.sql import fetch, insert
from annotator.jobs.services.queue import retrain_soon
from annotator.lib.errors import Outdated
from annotator.projects.models import Event, Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import anchor_of
from expansion.errors import InputError
from expansion.sentences import Span, overlap

_TRAINED_ON = {Status.APPROVED, Status.NO_TARGET, Status.REJECTED}


class Superseded(Exception):
    """Another save, the `current` one, got there first."""

    current: AppendOnly


class Conflict(Superseded):
    """Somebody, or another tab, has changed the corpus's annotation meanwhile."""

    current: Revision

    def __init__(self, instance: Instance) -> None:
        assert instance.current
        self.current = instance.current
        name, event = self.current.author.username, self.current.event
        if event and event.kind == "lexicon":
            super().__init__(f"A change to the lexicon has changed it meanwhile. {event.summary}")
        else:
            super().__init__(f"{name} has decided on this word already, perhaps in another tab.")


@dataclass(frozen=True)
class DecisionContext:
    """The circumstances in which a decision was made."""

    token: UUID
    base: Revision | None = None  # the revision that the person saw, if they saw any
    seconds: float | None = None
    way: Way | None = None
    event: Event | None = None
    reason: str | None = None  # of a new rejection; empty if none was given
    # A rejection settles the word for the queues, but whoever labels it by hand may go ahead.
    yields_to_rejection: bool = False
    is_further_frame: bool = False  # for a target that has one
    ends_hold: bool = False  # it is the outcome of the work that its word was handed out for


@transaction.atomic(savepoint=False)
def save_decision(
    actor: Actor,
    sentence: Sentence,
    status: str,
    content: Content,
    provenance: Provenance,
    occasion: DecisionContext,
) -> Revision:
    """Append a revision whose content has passed `validation.py`, and make it the current one."""
    actor.require(Rank.ANNOTATOR)
    anchor = anchor_of(sentence, content.target)
    instance = _instance_to_revise(actor, sentence, anchor, status, content, occasion)
    previous, is_new = instance.current, instance.pk is None
    was_open = instance.status not in SETTLED
    if was_open and not occasion.ends_hold and overlap(held_spans(sentence), content.target):
        raise Outdated("This word has been handed out. Whoever has it finds it under My work.")
    if occasion.reason is not None:
        earlier = previous.reasons if previous and previous.status == Status.REJECTED else []
        latest = [occasion.reason, content.frame_id, sentence.edition]
        content = replace(content, reasons=[*earlier, latest])
    instance.sentence, (instance.start, instance.end) = sentence, anchor
    revision = unsaved_revision(actor.user.pk, instance, status, content, provenance)
    revision.token, revision.seconds, revision.previous = occasion.token, occasion.seconds, previous
    revision.way, revision.event = occasion.way, occasion.event
    mirror(instance, revision, content)
    if is_new:
        insert(instance)
    revision.instance = instance
    insert(revision)
    insert(*unsaved_fillings(revision, content))
    instance.current = revision
    if is_new:
        sql = "UPDATE annotations_instance SET current_id = %s WHERE id = %s RETURNING id"
        fetch(sql, revision.pk, instance.pk)
    else:
        instance.save()
    index_fillers(actor.project, [(instance, content)], are_new=is_new)
    if not _TRAINED_ON.isdisjoint((status, previous and previous.status)):
        retrain_soon(actor)
    return revision


def held_spans(sentence: Sentence) -> list[Span]:
    sql = 'SELECT start, "end" FROM annotations_hold WHERE sentence_id = %s ORDER BY id'
    return fetch(sql, sentence.pk)


def is_stored(token: UUID) -> bool:
    """Say whether a revision has this token, as it does when a save is sent twice."""
    return bool(fetch("SELECT 1 FROM annotations_revision WHERE token = %s", token.hex))


@under_project_lock
def restore_skipped(actor: Actor) -> int:
    """Let what this person skipped be proposed again."""
    skipped = (
        corpus_revisions(actor.project, Status.SKIPPED).filter(author=actor.user).order_by("pk")
    )
    for revision in skipped:
        content, provenance = content_of(revision), provenance_of(revision)
        sentence, occasion = revision.instance.sentence, DecisionContext(uuid4(), revision)
        save_decision(actor, sentence, Status.WITHDRAWN, content, provenance, occasion)
    return len(skipped)


@under_project_lock
def mark_complete(actor: Actor, sentence: Sentence, complete: bool, *, token: UUID) -> None:
    """Mark all sentences within its bounds, which a correction may have made several."""
    actor.require(Rank.ANNOTATOR)
    if not Completion.objects.filter(token=token).exists():
        if complete and held_spans(sentence):
            raise Outdated("Words of this sentence have been handed out, and are still open.")
        completion = unsaved_completion(actor, sentence, complete)
        completion.token = token
        completion.save()
        touched = Sentence.objects.filter(
            document=sentence.document_id, start__gte=sentence.start, start__lt=sentence.end
        )
        inside = [row.pk for row in touched if row.end <= sentence.end or not complete]
        if complete and not inside:
            raise Outdated("The sentence has been joined to another since. Look at all of it.")
        Sentence.objects.filter(pk__in=inside).update(complete=complete)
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
    actor: Actor,
    sentence: Sentence,
    anchor: Span,
    status: str,
    content: Content,
    occasion: DecisionContext,
) -> Instance:
    known = Instance.objects.raw(
        'SELECT * FROM annotations_instance WHERE sentence_id = %s AND "end" > %s AND start < %s'
        " ORDER BY id",
        [sentence.pk, *anchor],
    )
    settled = [i for i in known if i.status in SETTLED]
    rivals = [other for other in known if other.clashes_with(status, content.frame_id)]
    if occasion.base is None:
        refused = [i for i in known if i.status == Status.REJECTED and occasion.yields_to_rejection]
        if taken := (rivals if occasion.is_further_frame else settled) + refused:
            raise Conflict(taken[0])
        new = Instance(project=actor.project, document_id=sentence.document_id)
        return next((i for i in known if i not in settled), new)
    instance = Instance.objects.get(pk=occasion.base.instance_id)
    if instance.current_id != occasion.base.pk:
        raise Conflict(instance)
    instance.current = occasion.base  # which saves loading it again
    if status in SETTLED:
        is_moved = not overlap([anchor], ((instance.start, instance.end),))
        is_same = (
            not is_moved and instance.status == status and instance.frame_id == content.frame_id
        )
        if is_moved and settled:
            raise InputError("The target was moved onto a word that has an annotation of its own.")
        if not is_same and any(other != instance for other in rivals):
            raise InputError("That clashes with the other annotation of this target.")
    return instance
