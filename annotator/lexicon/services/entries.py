"""Add to the lexicon by hand. Adding what is there already changes nothing."""

from itertools import count
from typing import TypeVar
from uuid import UUID

from django.db.models import Manager

from annotator.db.fulltext import name_key
from annotator.lexicon.models import (
    CoreSetMember,
    CoreType,
    Frame,
    FrameRole,
    LexicalUnit,
    RoleRule,
    unit_naming,
)
from annotator.lexicon.services.frame_data import frames_called
from annotator.lexicon.services.guidelines import carry_guideline
from annotator.lexicon.services.journal import Journal, changing
from annotator.lexicon.services.loader import spellings_of
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor, under_project_lock
from expansion.errors import InputError
from expansion.syntax import has_word, unit_key

Named = TypeVar("Named", Frame, FrameRole)

MAX_NAME = 100
_PROTO_ROLES = ("FE1", "FE2", "FE3")


@under_project_lock
def add_frame(actor: Actor, name: str, definition: str = "") -> Frame:
    name = checked_name(name, "frame")
    with changing(actor, f"Added the frame {name}.", Rank.ANNOTATOR) as journal:
        new = Frame(project=actor.project, name=name, definition=definition)
        return namesake(actor.project.frames, name) or journal.add(new)


@under_project_lock
def add_proto_frame(actor: Actor, unit: str) -> Frame:
    """Add a frame for a sense of one word that no frame covers, with roles to be named later."""
    unit = checked_name(unit, "lexical unit")
    lemma = "_".join(unit_key(unit).words)[: MAX_NAME - 10]
    names = (f"{lemma}{number}-salsa" for number in count(1))
    name = next(name for name in names if not namesake(actor.project.frames, name))
    with changing(actor, f"Added the proto-frame {name}.", Rank.ANNOTATOR) as journal:
        frame = journal.add(Frame(project=actor.project, name=name))
        for role in _PROTO_ROLES:
            journal.add(FrameRole(frame=frame, name=role))
        journal.add(LexicalUnit(frame=frame, **unit_naming(unit)))
    return frame


@under_project_lock
def add_role(
    actor: Actor, frame: Frame, name: str, core_type: str = CoreType.CORE, definition: str = ""
) -> FrameRole:
    name = checked_name(name, "role")
    check_core_type(core_type)
    with changing(actor, f"Added the role {name} to {frame.name}.", Rank.ANNOTATOR) as journal:
        new = FrameRole(frame=frame, name=name, core_type=core_type, definition=definition)
        return namesake(frame.roles, name) or journal.add(new)


@under_project_lock
def add_unit(actor: Actor, frame: Frame, name: str, token: UUID | None = None) -> LexicalUnit:
    actor.require(Rank.ANNOTATOR)
    unit: LexicalUnit | None = frame.units.filter(name=name).first()
    if unit:
        return unit
    name = checked_name(name, "lexical unit")
    if known := spellings_of(name, frame.units.all()):
        return known[0]
    summary = f"Added the lexical unit {name} to {frame.name}."
    with changing(actor, summary, Rank.ANNOTATOR, token) as journal:
        return journal.add(LexicalUnit(frame=frame, **unit_naming(name)))


def clone_frame(actor: Actor, frame: Frame, name: str) -> Frame:
    name = checked_name(name, "frame")
    with changing(actor, f"Cloned {frame.name} as {name}.", Rank.ANNOTATOR) as journal:
        return copy_frame(journal, frame, name)[0]


def copy_frame(journal: Journal, frame: Frame, name: str) -> tuple[Frame, dict[int, FrameRole]]:
    """Copy a frame without units and relations. Return it, and its roles by the originals' ids."""
    if namesake(frame.project.frames, name):
        raise InputError(f"There is a frame called {name} already.")
    copy = journal.add(
        Frame(
            project=frame.project, name=name, definition=frame.definition, examples=frame.examples
        )
    )
    core_first = sorted(frame.roles.all(), key=lambda role: not role.is_core)  # for their keys
    roles = {role.pk: copy_role(journal, role, copy, role.name) for role in core_first}
    for rule in RoleRule.objects.filter(role__frame=frame):
        journal.add(RoleRule(role=roles[rule.role_id], kind=rule.kind, other=roles[rule.other_id]))
    for member in CoreSetMember.objects.filter(role__frame=frame):
        journal.add(CoreSetMember(role=roles[member.role_id], number=member.number))
    carry_guideline(journal, frame, copy)
    return copy, roles


def copy_role(journal: Journal, role: FrameRole, frame: Frame, name: str) -> FrameRole:
    if namesake(frame.roles, name):
        raise InputError(f"{frame.name} has a role called {name} already.")
    facts = {field: getattr(role, field) for field in ("definition", "core_type", "example")}
    return journal.add(FrameRole(frame=frame, name=name, **facts))


def matching_frames(project: Project, query: str) -> list[int]:
    """Find frames by a part of the name or by a word that evokes them, the closest first."""
    query = query[:MAX_NAME]
    wanted, units = name_key(query), LexicalUnit.objects.filter(first_word=unit_key(query).words[0])
    evoked = set(units.values_list("frame", flat=True))
    found = sorted(
        (name != wanted, not name.startswith(wanted), len(name), name, pk)
        for name, ids in frames_called(project).items()
        for pk in ids
        if wanted in name or pk in evoked
    )
    return [pk for *_, pk in found]


def namesake(entries: Manager[Named], name: str) -> Named | None:
    """Find the entry of this name in any letter case, which the database knows only for ASCII."""
    same = [
        (its != name, pk)
        for pk, its in entries.values_list("pk", "name")
        if name_key(its) == name_key(name)
    ]
    return entries.get(pk=min(same)[1]) if same else None


def check_core_type(core_type: str) -> None:
    if core_type not in CoreType.values:
        raise InputError(f"A role’s type is one of {', '.join(CoreType.values)}.")


def checked_name(name: str, what: str) -> str:
    name = (" " if what == "lexical unit" else "_").join(name.split())
    # Persian and emoji need the joiners, which do not count as printable.
    is_printable = name.replace("\u200c", "").replace("\u200d", "").isprintable()
    if not 0 < len(name) <= MAX_NAME or not is_printable:
        raise InputError(f"A {what} needs a name of 1 to {MAX_NAME} printable characters.")
    if what == "lexical unit" and not has_word(name):
        raise InputError(f"A lexical unit needs a word before “{name}”, as in sell.v.")
    return name
