"""Read a form's fields as the reshaping that they ask for."""

from collections import Counter
from typing import Any, NamedTuple

from django.db.models import Count, Manager
from django.http import QueryDict

from annotator.annotations.models import Filling
from annotator.annotations.services import reshapings
from annotator.annotations.services.reshapings import ADD, DROP, SPARE, Move, Reshaping
from annotator.annotations.services.usage import further_ranks, pending_work
from annotator.lexicon.models import Frame, FrameRole, LexicalUnit, RoleRelation
from annotator.lexicon.services.entries import checked_name, namesake
from annotator.lib.errors import Outdated
from annotator.lib.json_requests import typed_id
from expansion.errors import InputError


class Mapped(NamedTuple):
    role: FrameRole
    uses: int
    choice: str  # a role's id, ADD or SPARE
    has_namesake: bool


def plan_of(frame: Frame, form: QueryDict) -> Reshaping:
    action, name = form.get("action"), form.get("name", "")
    role = _one(frame.roles, form, "role") if "role" in form else None
    unit = _one(frame.units, form, "unit") if "unit" in form else None
    if action == "rename":
        what = "role" if role else "lexical unit" if unit else "frame"
        return reshapings.Rename(frame, role or unit or frame, checked_name(name, what))
    if action == "merge" and role:
        return reshapings.MergeRoles(
            frame, role, _one(frame.roles.exclude(pk=role.pk), form, "into")
        )
    if action == "merge" and unit:
        return reshapings.MergeUnits(
            frame, unit, _one(frame.units.exclude(pk=unit.pk), form, "into")
        )
    if action == "split" and role:
        return reshapings.SplitRole(frame, role, _units(frame, form), checked_name(name, "role"))
    if action == "split":
        return Move(frame, _units(frame, form), checked_name(name, "frame"), {})
    if action not in ("merge", "move"):
        raise InputError("An entry can be renamed, merged, split or moved.")
    move = Move(
        frame, _units(frame, form) if action == "move" else None, frame_named(frame, name), {}
    )
    assert isinstance(move.destination, Frame)
    roles = {str(role.pk): role for role in move.destination.roles.all()}
    choices = {}
    for role, _, likeliest, _ in role_mapping(move):
        # Somebody may have used a spare role since the form was shown.
        given = form.get(f"role-{role.pk}", SPARE)
        choices[role] = likeliest if given == SPARE else given
    if not set(choices.values()) <= {*roles, ADD, DROP, SPARE}:
        raise InputError(f"One of those roles is not in {move.destination.name}, or no longer.")
    move.mapping = {role: roles.get(choice, choice) for role, choice in choices.items()}
    return move


def role_mapping(move: Move) -> list[Mapped]:
    """Give each role its likeliest partner: a related role, or one of the same name."""
    assert isinstance(move.destination, Frame)
    fillings = Filling.objects.filter(revision__current_of__in=move.annotations()).order_by()
    uses = Counter(dict(fillings.values_list("role").annotate(Count("pk"))))
    ranked = further_ranks(move.annotations())
    uses.update({role.pk: ranked[role.name] for role in move.frame.roles.all()})
    pending = {pk for work in pending_work(move.frame) for pk in work.role_ids}
    named = {role.name.lower(): role.pk for role in move.destination.roles.all()}
    related: dict[int, int] = {}
    for near, far in (("child", "parent"), ("parent", "child")):
        ends = {f"relation__{near}": move.frame, f"relation__{far}": move.destination}
        related |= RoleRelation.objects.filter(**ends).values_list(near, far)
    rows = []
    for role in sorted(move.frame.roles.all(), key=lambda role: -uses[role.pk]):
        partner = related.get(role.pk) or named.get(role.name.lower())
        is_needed = uses[role.pk] or role.pk in pending
        choice = str(partner or (ADD if is_needed else SPARE))
        rows.append(Mapped(role, uses[role.pk], choice, role.name.lower() in named))
    return rows


def frame_named(frame: Frame, name: str) -> Frame:
    if found := namesake(frame.project.frames, name):
        return found
    raise InputError(f"This project has no frame called “{name}”.")


def _one(entries: Manager[Any] | Any, form: QueryDict, field: str) -> Any:
    if found := entries.filter(pk=typed_id(form.get(field, "")) or 0).first():
        return found
    raise Outdated("That role or unit is not in this frame, or no longer.")


def _units(frame: Frame, form: QueryDict) -> list[LexicalUnit]:
    ticked = set(form.getlist("units"))
    units = [unit for unit in frame.units.order_by("name") if str(unit.pk) in ticked]
    if ticked and len(units) == len(ticked):
        return units
    if ticked:
        raise Outdated("One of those lexical units is not in this frame, or no longer.")
    raise InputError("Tick at least one lexical unit.")
