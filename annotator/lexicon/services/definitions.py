"""Change what touches no annotation: definitions, core types, rules, word forms and relations."""

from collections.abc import Iterable, Mapping

from django.db.models import Max

from annotator.lexicon.models import (
    CoreSetMember,
    Frame,
    FrameRelation,
    FrameRole,
    LexicalUnit,
    RoleRelation,
    RoleRule,
)
from annotator.lexicon.services.entries import check_core_type
from annotator.lexicon.services.journal import Journal, changing
from annotator.projects.models import Event
from annotator.projects.services.access import Actor
from expansion.errors import InputError
from expansion.syntax import read_pattern

RELATIONS = {
    "Inheritance": ("inherits from", "is inherited by"),
    "Using": ("uses", "is used by"),
    "Subframe": ("is a subframe of", "has the subframe"),
    "Perspective_on": ("is a perspective on", "has the perspective"),
    "Precedes": ("follows", "precedes"),
    "Causative_of": ("has the causative", "is the causative of"),
    "Inchoative_of": ("has the inchoative", "is the inchoative of"),
    "See_also": ("is explained at", "explains"),
}
"""For each kind, what the child is to the parent, and the parent to the child."""
MAX_DEFINITION = 20_000
MAX_PATTERNS, MAX_PATTERN = 50, 200


def define_frame(actor: Actor, frame: Frame, definition: str) -> Event:
    with changing(actor, f"Changed the definition of {frame.name}.") as journal:
        journal.change(frame, definition=_text(definition))
    return journal.event


def define_role(
    actor: Actor,
    role: FrameRole,
    *,
    definition: str,
    example: str,
    core_type: str,
    related: Mapping[str, Iterable[FrameRole]],
) -> Event:
    """Change a role. `related` has the roles that it "requires", "excludes" and has in a "set"."""
    check_core_type(core_type)
    with changing(actor, f"Changed the role {role.name} of {role.frame.name}.") as journal:
        journal.change(
            role, definition=_text(definition), example=_text(example), core_type=core_type
        )
        for kind in RoleRule.Kind.values:
            rules, wanted = role.rules.filter(kind=kind), {other.pk for other in related[kind]}
            journal.delete(rules.exclude(other__in=wanted))
            for other_id in sorted(wanted - set(rules.values_list("other", flat=True))):
                journal.add(RoleRule(role=role, kind=kind, other_id=other_id))
        _set_core_set(journal, role, {other.pk for other in related["set"]})
    return journal.event


def core_set_partners(role: FrameRole) -> set[int]:
    members = CoreSetMember.objects.filter(
        role__frame=role.frame_id, number__in=role.core_sets.values("number")
    )
    return set(members.exclude(role=role).values_list("role", flat=True))


def _set_core_set(journal: Journal, role: FrameRole, partners: set[int]) -> None:
    if partners == core_set_partners(role):
        return
    members = CoreSetMember.objects.filter(role__frame=role.frame_id)
    left = list(role.core_sets.values_list("number", flat=True))
    journal.delete(role.core_sets.all())
    for number in left:  # what remains of a set is one only if it has others than the new one
        rest = members.filter(number=number)
        if len(rest) == 1 or {member.role_id for member in rest} <= partners:
            journal.delete(rest)
    number = (members.aggregate(last=Max("number"))["last"] or 0) + 1
    for role_id in sorted({role.pk, *partners}) if partners else ():
        journal.add(CoreSetMember(role_id=role_id, number=number))


def define_unit(actor: Actor, unit: LexicalUnit, *, definition: str, patterns: str) -> Event:
    parts = (part for line in _text(patterns).splitlines() for part in line.split(", "))
    lines = list(dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts))))
    most = max(MAX_PATTERNS, len(unit.patterns.splitlines()))  # a merge may have pooled more
    if len(lines) > most or any(len(line) > MAX_PATTERN for line in lines):
        raise InputError(
            f"A unit has up to {MAX_PATTERNS} forms of up to {MAX_PATTERN} characters."
        )
    for line in lines:
        read_pattern(line)
    with changing(actor, f"Changed the lexical unit {unit.name} of {unit.frame.name}.") as journal:
        journal.change(unit, definition=_text(definition), patterns="\n".join(lines))
    return journal.event


def relate(actor: Actor, kind: str, parent: Frame, child: Frame) -> Event:
    """Relate two frames, and pair their roles of the same name."""
    if kind not in RELATIONS:
        raise InputError(f"A relation is one of {', '.join(RELATIONS)}.")
    if parent == child:
        raise InputError("A frame cannot be related to itself.")
    with changing(actor, f"Added that {child.name} {RELATIONS[kind][0]} {parent.name}.") as journal:
        if kind == "Inheritance" and child.pk in ancestors(parent):
            raise InputError(f"{parent.name} inherits from {child.name} already.")
        if not FrameRelation.objects.filter(kind=kind, parent=parent, child=child).exists():
            relation = journal.add(FrameRelation(kind=kind, parent=parent, child=child))
            above = {role.name: role for role in parent.roles.all()}
            for role in child.roles.filter(name__in=above):
                journal.add(RoleRelation(relation=relation, parent=above[role.name], child=role))
    return journal.event


def ancestors(frame: Frame) -> set[int]:
    found: set[int] = set()
    generation = {frame.pk}
    while generation:
        above = FrameRelation.objects.filter(kind="Inheritance", child__in=generation)
        generation = set(above.values_list("parent", flat=True)) - found
        found |= generation
    return found


def pair_roles(actor: Actor, relation: FrameRelation, pairs: set[tuple[int, int]]) -> Event:
    """Set which roles correspond. Each pair has the ids of a parent's and of a child's role."""
    summary = f"Changed which roles of {relation.parent.name} and {relation.child.name} correspond."
    with changing(actor, summary) as journal:
        known = {(row.parent_id, row.child_id): row for row in relation.roles.all()}
        journal.delete(row for pair, row in known.items() if pair not in pairs)
        for parent_id, child_id in sorted(pairs - known.keys()):
            journal.add(RoleRelation(relation=relation, parent_id=parent_id, child_id=child_id))
    return journal.event


def unrelate(actor: Actor, relation: FrameRelation) -> Event:
    summary = f"Removed the relation of {relation.child.name} to {relation.parent.name}."
    with changing(actor, summary) as journal:
        journal.delete([*relation.roles.all(), relation])
    return journal.event


def _text(typed: str) -> str:
    if len(typed) > MAX_DEFINITION or "\0" in typed:
        raise InputError(f"That must be text of up to {MAX_DEFINITION:,} characters.")
    return "\n".join(typed.strip().splitlines())
