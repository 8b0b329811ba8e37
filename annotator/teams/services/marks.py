"""Save into one's own version of an item: whole, once, and never over another tab's save."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from uuid import UUID

from annotator.annotations.models import Origin, Status, token_of
from annotator.annotations.services.content import Content, Draft, Provenance
from annotator.annotations.services.decisions import Superseded
from annotator.annotations.services.forwardings import Forwarder
from annotator.annotations.services.saves import is_corrected, time_taken
from annotator.annotations.services.validation import check_content, validate
from annotator.db.sql import fetch
from annotator.lexicon.services.entries import checked_name
from annotator.lib.errors import Outdated
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor, under_project_lock
from annotator.teams.models import Item, Lease, LeaseState, Mark
from annotator.teams.services.leases import prolong
from annotator.teams.services.versions import current_marks, forwarded
from annotator.texts.models import Sentence
from expansion.errors import InputError
from expansion.sentences import overlap, shifted

TOO_LATE = "Your time for this item ran out, and others have it now. This is kept, but not counted."
_SAVED = (Status.APPROVED, Status.NO_TARGET, Status.WITHDRAWN)


class MarkConflict(Superseded, Outdated):
    """The same person has saved this word since, in another tab."""

    def __init__(self, current: Mark) -> None:
        self.current = current
        super().__init__("You have decided on this word already, perhaps in another tab.")


def sentence_of(item: Item) -> Sentence:
    if item.sentence is None:
        raise Outdated("The sentence has been joined to another since.")
    return item.sentence


def validated_on(
    actor: Actor, item: Item, status: str, draft: Draft, before: Content | None = None
) -> tuple[Content, str]:
    """Validate a draft and its unit's name, which joins the lexicon once the item is settled."""
    draft = replace(draft, unit=draft.unit and checked_name(draft.unit, "lexical unit"))
    return validate(actor.project, sentence_of(item), status, draft, before)


def save_mark(
    actor: Actor,
    lease: Lease,
    status: str,
    draft: Draft,
    *,
    token: UUID,
    base: Mark | None = None,
    seconds: float = -1,
) -> bool:
    """Save one annotation of a version, and return whether it counts."""
    _check_is_open(actor, lease)
    if status not in _SAVED:
        raise InputError("This word has been handed out. Decide on it under My work.")
    content, unit = validated_on(actor, lease.item, status, draft, base.content if base else None)
    return _append(lease, status, content, unit, token, base, seconds=seconds)


def undo_mark(actor: Actor, undone: Mark, *, token: UUID, base: Mark) -> bool:
    lease, old = undone.lease, forwarded(undone.previous or undone, Forwarder())
    status = old.status if undone.previous else Status.WITHDRAWN
    if base.lease_id != lease.pk:
        raise InputError("Those are two different annotations.")
    _check_is_open(actor, lease)
    if status == Status.APPROVED:
        check_content(actor.project, sentence_of(lease.item), old.content)
    return _append(lease, status, old.content, old.unit, token, base, old.provenance)


def set_complete(actor: Actor, lease: Lease, is_complete: bool) -> bool:
    _check_is_open(actor, lease)
    if lease.item.target:
        raise InputError("One word of this sentence has been handed to you, not all of it.")
    Lease.objects.filter(pk=lease.pk).update(is_complete=is_complete)
    return prolong(lease)


@under_project_lock
def replace_version(
    actor: Actor, lease: Lease, drafts: Sequence[Draft], *, token: UUID, seconds: float
) -> None:
    """Save and finish a whole version. Without drafts, there is no target in the item."""
    if Mark.objects.filter(token=token_of(token, 0)).exists():
        return  # sent twice
    _check_is_open(actor, lease)
    item = lease.item
    saves: list[tuple[str, Content, str, Mark | None]] = [
        (Status.WITHDRAWN, old.content, "", old) for old in current_marks([lease.pk])[lease.pk]
    ]
    for draft in drafts:
        saves.append((Status.APPROVED, *validated_on(actor, item, Status.APPROVED, draft), None))
    if item.target and not drafts:
        saves.append((Status.NO_TARGET, Content(shifted(item.target, 0)), "", None))
    for number, (status, content, unit, base) in enumerate(saves):
        own, took = token_of(token, number), seconds if number == len(saves) - 1 else -1
        _append(lease, status, content, unit, own, base, seconds=took)
    if not item.target:
        set_complete(actor, lease, True)


def _append(
    lease: Lease,
    status: str,
    content: Content,
    unit: str,
    token: UUID,
    base: Mark | None,
    provenance: Provenance | None = None,
    seconds: float = -1,
) -> bool:
    if base and (latest := latest_after(base)) != base:
        raise MarkConflict(latest)
    if status != Status.WITHDRAWN:
        _check_place(lease, status, content, base)
    provenance = provenance or _provenance(lease, content)
    Mark.objects.create(
        token=token,
        author_id=lease.user_id,
        lease=lease,
        previous=base,
        status=status,
        seconds=time_taken(seconds),
        target=content.target,
        frame_id=content.frame_id if status != Status.NO_TARGET else None,
        unit=unit if content.frame_id else "",
        roles=[astuple(fill) for fill in content.fills] if status != Status.NO_TARGET else [],
        flags=content.flags,
        labels=content.labels,
        note=content.note,
        **{
            name: value for name, value in vars(provenance).items() if name != "imported_provenance"
        },
    )
    return prolong(lease)


def latest_after(mark: Mark) -> Mark:
    while following := Mark.objects.filter(previous=mark).first():
        mark = following
    return mark


def _check_is_open(actor: Actor, lease: Lease) -> None:
    actor.require(Rank.ANNOTATOR)
    if lease.user_id != actor.user.pk:
        raise InputError("That item has not been handed to you.")
    is_in = lease.standing == LeaseState.HANDED_IN
    if is_in and not lease.is_collected:
        raise InputError("You have handed this item in, so your version of it stays as it is.")
    if lease.item.assignment.is_closed:
        kept = "What you had saved before was handed in." if is_in else "Use Label for it instead."
        raise Outdated(f"The assignment has been closed. {kept}")
    if is_in:
        raise Outdated("Your time for this item ran out, and your finished version was handed in.")


def _check_place(lease: Lease, status: str, content: Content, base: Mark | None) -> None:
    item = lease.item
    if not (sentence := item.intact_sentence):
        raise Outdated("The sentence has been corrected since your time for it ran out.")
    if item.target and not overlap(shifted(item.target, 0), content.target):
        raise InputError("The target must take in the word that has been handed to you.")
    decided = fetch(
        'SELECT start, "end" FROM annotations_instance'
        " WHERE sentence_id = %s AND status IN (%s, %s)",
        *(sentence.pk, Status.APPROVED, Status.NO_TARGET),
    )
    if item.hold_id and overlap(decided, content.target):
        raise Outdated("The corpus has an annotation of one of those words already.")
    for other in current_marks([lease.pk])[lease.pk]:
        is_rival = Status.NO_TARGET in (status, other.status) or other.frame_id == content.frame_id
        if other != base and is_rival and overlap(other.content.target, content.target):
            raise MarkConflict(other)


def _provenance(lease: Lease, content: Content) -> Provenance:
    """Return a mark's provenance. A guess on the screen is its origin, clicked or not."""
    guesses = lease.item.shown_guesses
    guess = next((g for g in guesses if overlap(g.content.target, content.target)), None)
    if guess is None:
        return Provenance(Origin.HAND)
    return replace(guess.provenance, corrected=is_corrected(guess.content, content))
