"""Save into one's own version of an item: whole, once, and never over another tab's save."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from datetime import datetime
from uuid import UUID

from django.db import transaction

from annotator.annotations.content import Content, Provenance
from annotator.annotations.decisions import check_content, check_new_links
from annotator.annotations.forwarding import Forwarder, in_present_lexicon
from annotator.annotations.models import Instance, Origin, Status, token_of
from annotator.errors import Outdated
from annotator.lexicon.actions import checked_name
from annotator.prepared import prepared
from annotator.projects.access import Actor
from annotator.projects.models import Rank
from annotator.review.deciding import LONGEST_DECISION, is_corrected
from annotator.team.guessing import guesses_of
from annotator.team.leasing import prolong
from annotator.team.models import Lease, Mark, Standing
from annotator.team.versions import forwarded, standing_marks
from expansion.errors import InputError
from expansion.sentences import overlap, shifted

TOO_LATE = "Your time for this item ran out, and others have it now. This is kept, but not counted."
_SAVED = (Status.APPROVED, Status.NO_TARGET, Status.WITHDRAWN)
_decided = prepared(
    lambda sentence: Instance.objects.filter(
        sentence=sentence, status__in=(Status.APPROVED, Status.NO_TARGET)
    ).values_list("start", "end")
)


class Clash(Exception):
    """The same person has saved this word since, in another tab."""

    def __init__(self, current: Mark) -> None:
        self.current = current
        super().__init__("You have decided on this word already, perhaps in another tab.")


def named_content(
    actor: Actor, content: Content, unit: str, as_of: datetime | None
) -> tuple[Content, str]:
    """With the name of its unit, which joins the lexicon only once the item is settled."""
    unit = checked_name(unit, "lexical unit") if unit else ""
    return in_present_lexicon(actor.project, content, unit, as_of, adds_unit=True)


def save_mark(
    actor: Actor,
    lease: Lease,
    status: str,
    content: Content,
    unit: str,
    *,
    token: UUID,
    base: Mark | None = None,
    provenance: Provenance | None = None,
    seconds: float = -1,
) -> bool:
    """Returns whether it counts."""
    _check_is_open(actor, lease)
    if status not in _SAVED:
        raise InputError("This word has been handed out. Decide on it under My work.")
    if base and (latest := latest_after(base)) != base:
        raise Clash(latest)
    if status != Status.WITHDRAWN:
        _check(actor, lease, status, content, base)
    provenance = provenance or _provenance(lease, content)
    Mark.objects.create(
        token=token,
        author=actor.user,
        lease=lease,
        previous=base,
        status=status,
        seconds=seconds if 0 <= seconds <= LONGEST_DECISION else None,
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


def undo_mark(actor: Actor, undone: Mark, *, token: UUID, base: Mark) -> bool:
    restored = forwarded(undone.previous or undone, Forwarder())
    status = restored.status if undone.previous else Status.WITHDRAWN
    if base.lease_id != undone.lease_id:
        raise InputError("Those are two different annotations.")
    saved = status, restored.content, restored.unit
    return save_mark(
        actor, undone.lease, *saved, token=token, base=base, provenance=restored.provenance
    )


def set_complete(actor: Actor, lease: Lease, is_complete: bool) -> bool:
    _check_is_open(actor, lease)
    if lease.item.target:
        raise InputError("One word of this sentence has been handed to you, not all of it.")
    Lease.objects.filter(pk=lease.pk).update(is_complete=is_complete)
    return prolong(lease)


@transaction.atomic
def replace_version(
    actor: Actor,
    lease: Lease,
    annotations: Sequence[tuple[Content, str]],
    *,
    token: UUID,
    seconds: float,
) -> bool:
    """All of it at once, which finishes it. Without annotations, there is no target in the item."""
    if Mark.objects.filter(token=token_of(token, 0)).exists():
        return lease.standing != Standing.LAPSED  # sent twice
    saves = [
        (Status.WITHDRAWN, old.content, "", old) for old in standing_marks([lease.pk])[lease.pk]
    ]
    saves += [(Status.APPROVED, content, unit, None) for content, unit in annotations]  # type: ignore[misc]
    if lease.item.target and not annotations:
        saves.append((Status.NO_TARGET, Content(shifted(lease.item.target, 0)), "", None))  # type: ignore[arg-type]
    counts = True
    for number, (status, content, unit, base) in enumerate(saves):
        own, took = token_of(token, number), seconds if number == len(saves) - 1 else -1
        counts = save_mark(actor, lease, status, content, unit, token=own, base=base, seconds=took)
    return counts if lease.item.target else set_complete(actor, lease, True)


def latest_after(mark: Mark) -> Mark:
    while following := Mark.objects.filter(previous=mark).first():
        mark = following
    return mark


def _check_is_open(actor: Actor, lease: Lease) -> None:
    actor.require(Rank.ANNOTATOR)
    if lease.user_id != actor.user.pk:
        raise InputError("That item has not been handed to you.")
    is_in = lease.standing == Standing.HANDED_IN
    if is_in and not lease.is_collected:
        raise InputError("You have handed this item in, so your version of it stays as it is.")
    if lease.item.assignment.is_closed:
        kept = "What you had saved before was handed in." if is_in else "Use Label for it instead."
        raise Outdated(f"The assignment has been closed. {kept}")
    if is_in:
        raise Outdated("Your time for this item ran out, and your finished version was handed in.")


def _check(actor: Actor, lease: Lease, status: str, content: Content, base: Mark | None) -> None:
    item, sentence = lease.item, lease.item.sentence
    if sentence is None or (sentence.start, sentence.text) != (item.offset, item.text):
        raise Outdated("The sentence has been corrected since your time for it ran out.")
    check_content(actor.project, sentence, content, needs_frame=status == Status.APPROVED)
    check_new_links(content, base.content if base else None)
    if item.target and not overlap(shifted(item.target, 0), content.target):
        raise InputError("The target must take in the word that has been handed to you.")
    if item.hold_id and overlap(_decided(sentence=sentence.pk), content.target):
        raise Outdated("The corpus has an annotation of one of those words already.")
    for other in standing_marks([lease.pk])[lease.pk]:
        is_rival = Status.NO_TARGET in (status, other.status) or other.frame_id == content.frame_id
        if other != base and is_rival and overlap(other.content.target, content.target):
            raise Clash(other)


def _provenance(lease: Lease, content: Content) -> Provenance:
    """A guess that was on the screen counts as its origin, whether or not it was clicked."""
    guesses = guesses_of(lease.item) if lease.item.is_aided else []
    guess = next((g for g in guesses if overlap(g.content.target, content.target)), None)
    if guess is None:
        return Provenance(Origin.HAND)
    return replace(guess.provenance, corrected=is_corrected(guess.content, content))
