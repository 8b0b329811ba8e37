"""Add to the lexicon by hand. Adding what is there already changes nothing."""

from django.db import transaction
from django.db.models import RestrictedError

from annotator.jobs.actions import retrain_soon
from annotator.lexicon.loading import spellings_of
from annotator.lexicon.models import CoreType, Frame, FrameRole, LexicalUnit
from annotator.projects.access import Actor
from annotator.projects.models import Rank
from expansion.errors import InputError
from expansion.syntax.units import unit_key

MAX_NAME = 100


@transaction.atomic
def add_frame(actor: Actor, name: str, definition: str = "") -> Frame:
    actor.require(Rank.ANNOTATOR)
    name = _checked(name, "frame", joiner="_")
    frame = actor.project.frames.filter(name__iexact=name).first()
    if frame is None:
        frame = Frame.objects.create(project=actor.project, name=name, definition=definition)
        actor.record("lexicon", f"Added the frame {name}.")
    return frame


@transaction.atomic
def add_role(
    actor: Actor, frame: Frame, name: str, core_type: str = CoreType.CORE, definition: str = ""
) -> FrameRole:
    actor.require(Rank.ANNOTATOR)
    name = _checked(name, "role", joiner="_")
    if core_type not in CoreType.values:
        raise InputError(f"A role’s type is one of {', '.join(CoreType.values)}.")
    role = frame.roles.filter(name__iexact=name).first()
    if role is None:
        role = frame.roles.create(name=name, core_type=core_type, definition=definition)
        actor.record("lexicon", f"Added the role {name} to {frame.name}.")
    return role


@transaction.atomic
def add_unit(actor: Actor, frame: Frame, name: str) -> LexicalUnit:
    actor.require(Rank.ANNOTATOR)
    if unit := frame.units.filter(name=name).first():
        return unit
    name = _checked(name, "lexical unit", joiner=" ")
    unit = next(iter(spellings_of(name, frame.units.all())), None)
    if unit is None:
        listed = {"first_word": unit_key(name).words[0], "removed": False}
        unit, _ = LexicalUnit.with_removed.update_or_create(listed, frame=frame, name=name)
        actor.record("lexicon", f"Added the lexical unit {name} to {frame.name}.")
        retrain_soon(actor)
    return unit


@transaction.atomic
def remove_entry(actor: Actor, entry: Frame | FrameRole | LexicalUnit) -> None:
    """For slips of the hand. What is in use stays, and so do frames and roles that once were."""
    actor.require(Rank.MANAGER)
    in_use = InputError(f"{entry.name} stays: annotations, their history or proposals use it.")
    if isinstance(entry, FrameRole):
        # A proposal lists its roles in JSON, where the database cannot guard them.
        listed = entry.frame.proposal_set.values_list("roles", flat=True)
        if any(role[0] == entry.pk for roles in listed for role in roles):
            raise in_use
    if isinstance(entry, LexicalUnit):
        if entry.revision_set.filter(current_of__isnull=False, status="approved").exists():
            raise in_use
        entry.removed = True
        entry.save()
    else:
        try:
            entry.delete()
        except RestrictedError:
            raise in_use from None
    actor.record("lexicon", f"Removed {entry.name}.")
    retrain_soon(actor)


def _checked(name: str, what: str, *, joiner: str) -> str:
    name = joiner.join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"A {what} needs a name of 1 to {MAX_NAME} printable characters.")
    return name
