"""Rename, merge, split and move entries. Each change can say what it will touch beforehand."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotator.annotations.models import Filling, Instance, Revision
from annotator.annotations.services import hooks, moves
from annotator.annotations.services.content import content_of
from annotator.annotations.services.forwardings import Route
from annotator.annotations.services.index import reindex
from annotator.annotations.services.usage import annotations_using, is_annotated
from annotator.lexicon.models import (
    Frame,
    FrameRelation,
    FrameRole,
    LexicalUnit,
    RoleRelation,
    unit_naming,
)
from annotator.lexicon.services.definitions import ancestors
from annotator.lexicon.services.entries import copy_frame, copy_role, namesake
from annotator.lexicon.services.guidelines import carry_guideline, guideline_text
from annotator.lexicon.services.journal import Journal, changing, stamp_lexicon
from annotator.lexicon.services.loader import spellings_of
from annotator.lib.wording import counted, listed
from annotator.projects.models import Event
from annotator.projects.services.access import Actor
from expansion.errors import InputError

Entry = Frame | FrameRole | LexicalUnit
# A role without a partner in the other frame is added there, dropped, or unused and left.
ADD, DROP, SPARE = "add", "drop", "spare"


class Reshaping(ABC):
    frame: Frame

    @abstractmethod
    def titles(self) -> tuple[str, str]:
        """Describe the change before it is done, and after."""

    @abstractmethod
    def annotations(self) -> QuerySet[Instance]: ...

    @abstractmethod
    def _apply(self, journal: Journal) -> Frame: ...

    def consequences(self) -> list[str]:
        return []

    def apply(self, actor: Actor) -> tuple[Event, Frame]:
        """Make the change, and return its event and the frame where the result can be seen."""
        with changing(actor, self.titles()[1]) as journal:
            return journal.event, self._apply(journal)


@dataclass
class Rename(Reshaping):
    frame: Frame
    entry: Entry
    name: str

    def __post_init__(self) -> None:
        others: Sequence[Entry | None]
        if isinstance(self.entry, LexicalUnit):
            others = spellings_of(self.name, self.frame.units.all())
        elif isinstance(self.entry, FrameRole):
            others = [namesake(self.frame.roles, self.name)]
        else:
            others = [namesake(self.frame.project.frames, self.name)]
        if any(other not in (None, self.entry) for other in others):
            raise InputError(f"{self.name} exists already. To make the two one, merge them.")

    def titles(self) -> tuple[str, str]:
        what = f"{self.entry.name} to {self.name}"
        what += "" if self.entry is self.frame else f" in {self.frame.name}"
        return f"Rename {what}", f"Renamed {what}."

    def annotations(self) -> QuerySet[Instance]:
        return annotations_using(self.entry)

    def _apply(self, journal: Journal) -> Frame:
        entry, frame, old = self.entry, self.frame, copy(self.entry)
        if isinstance(entry, LexicalUnit) and isinstance(old, LexicalUnit):
            journal.change(entry, **unit_naming(self.name))
            moves.forward(journal, frame, Route(frame, units={old: entry}), [old])
            return frame
        journal.change(entry, name=self.name)
        if isinstance(entry, FrameRole) and isinstance(old, FrameRole):
            examples = [
                [text, target, {self.name if n == old.name else n: s for n, s in roles.items()}]
                for text, target, roles in frame.examples
            ]
            journal.change(frame, examples=examples)
            stamp_lexicon(journal.actor.project)
            moves.carry_annotations(journal, annotations_using(frame), Route(frame, {old: entry}))
            users = Instance.objects.filter(current__fillings__role=entry).distinct()
            reindex(journal.actor.project, users)
        return frame


@dataclass
class Move(Reshaping):
    """A move of units to another frame or a new one. Without `units`, the whole frame merges."""

    frame: Frame
    units: Sequence[LexicalUnit] | None
    destination: Frame | str
    mapping: Mapping[FrameRole, FrameRole | str]

    def __post_init__(self) -> None:
        if self.destination == self.frame:
            raise InputError("Choose another frame than this one.")
        if isinstance(self.destination, str) and namesake(
            self.frame.project.frames, self.destination
        ):
            raise InputError(f"There is a frame called {self.destination} already.")

    def titles(self) -> tuple[str, str]:
        names, source = listed([unit.name for unit in self.units or ()]), self.frame.name
        if isinstance(self.destination, str):
            what = f"{names} off {source}, as {self.destination}"
            return f"Split {what}", f"Split {what}."
        if self.units is None:
            what = f"{source} into {self.destination.name}"
            return f"Merge {what}", f"Merged {what}."
        what = f"{names} from {source} to {self.destination.name}"
        return f"Move {what}", f"Moved {what}."

    def annotations(self) -> QuerySet[Instance]:
        in_frame = annotations_using(self.frame)
        return in_frame if self.units is None else in_frame.filter(unit__in=self.units)

    def consequences(self) -> list[str]:
        lines = []
        if self.units and (bare := annotations_using(self.frame).filter(unit=None).count()):
            lines.append(f"Annotations without a lexical unit stay where they are: {bare:,}.")
        if isinstance(self.destination, str):
            return [
                *lines,
                f"{self.destination} gets a copy of its definition, roles and guidelines.",
            ]
        name = self.destination.name
        if self.units is None:
            units, relations = self.frame.units.count(), self.frame.relations().count()
            lines += [
                f"{name} gets {counted(units, 'unit')} and {counted(relations, 'relation')}.",
                f"{self.frame.name} leaves the lexicon, with its definition, rules and core sets.",
            ]
            if guideline_text(self.frame.project, self.frame):
                lines.append(f"Its guidelines are added to those of {name}.")
        if twice := moves.also_annotated_as(self.annotations(), self.destination).count():
            lines.append(
                f"Targets with both frames keep only their annotation for {name}: {twice:,}."
            )
        roles = {
            old: to if isinstance(to, FrameRole) else None
            for old, to in self.mapping.items()
            if to != ADD
        }
        return lines + _lost_links(self.annotations(), Route(self.destination, roles))

    def _apply(self, journal: Journal) -> Frame:
        roles: dict[FrameRole, FrameRole | None]
        if isinstance(self.destination, str):
            destination, copies = copy_frame(journal, self.frame, self.destination)
            roles = {role: copies[role.pk] for role in self.frame.roles.all()}
        else:
            destination = self.destination
            roles = {
                old: _partner(journal, old, to, destination) for old, to in self.mapping.items()
            }
        leaving = list(self.frame.units.all() if self.units is None else self.units)
        route = Route(
            destination, roles, {u: _moved_unit(journal, u, destination) for u in leaving}
        )
        stamp_lexicon(journal.actor.project)
        moves.reroute(journal, self.frame, route, self.units)
        if self.units is None:
            _move_relations(journal, self.frame, route)
            carry_guideline(journal, self.frame, destination)
        moves.retire(journal, leaving if self.units else [self.frame])
        return destination


def _lost_links(chosen: QuerySet[Instance], route: Route) -> list[str]:
    """Warn of the links that merging roles would drop, since a role has words or one link."""
    linked = Filling.objects.filter(~Q(antecedent=[]), revision__current_of__in=chosen)
    revisions = Revision.objects.filter(pk__in=linked.values("revision"))
    contents = map(content_of, revisions.prefetch_related("fillings"))
    lost = sum(len({*each.links()} - {*route.moved(each).links()}) for each in contents)
    line = f"Links of missing roles that are dropped, since a role has words or one link: {lost:,}."
    return [line] * bool(lost)


def _partner(
    journal: Journal, role: FrameRole, to: FrameRole | str, frame: Frame
) -> FrameRole | None:
    if isinstance(to, FrameRole):
        return to
    return copy_role(journal, role, frame, role.name) if to == ADD else None


def _moved_unit(journal: Journal, unit: LexicalUnit, frame: Frame) -> LexicalUnit:
    if known := spellings_of(unit.name, frame.units.all()):
        _pool_patterns(journal, known[0], unit.patterns.splitlines())
        return known[0]
    facts = {name: getattr(unit, name) for name in ("definition", "patterns", "source_id")}
    return journal.add(LexicalUnit(frame=frame, **unit_naming(unit.name), **facts))


def _pool_patterns(journal: Journal, unit: LexicalUnit, patterns: list[str]) -> None:
    journal.change(unit, patterns="\n".join(dict.fromkeys(unit.patterns.splitlines() + patterns)))


def _move_relations(journal: Journal, source: Frame, route: Route) -> None:
    for old in source.relations():
        parent, child = (route.frame if f == source else f for f in (old.parent, old.child))
        ends = {"kind": old.kind, "parent": parent, "child": child}
        is_circle = old.kind == "Inheritance" and child.pk in ancestors(parent)
        if parent != child and not is_circle and not FrameRelation.objects.filter(**ends).exists():
            new = journal.add(FrameRelation(**ends))
            for pair in old.roles.select_related("parent", "child"):
                above, below = (route.roles.get(role, role) for role in (pair.parent, pair.child))
                if above and below:
                    journal.add(RoleRelation(relation=new, parent=above, child=below))


@dataclass
class MergeRoles(Reshaping):
    frame: Frame
    role: FrameRole
    other: FrameRole

    def titles(self) -> tuple[str, str]:
        what = f"the role {self.role.name} into {self.other.name} in {self.frame.name}"
        return f"Merge {what}", f"Merged {what}."

    def annotations(self) -> QuerySet[Instance]:
        return annotations_using(self.role)

    def consequences(self) -> list[str]:
        both = self.annotations().filter(current__fillings__role=self.other).count()
        lines = [f"{self.role.name} leaves the frame, with its rules and its relations."]
        lines += [f"Where both are filled, their words become one role: {both:,}."] * bool(both)
        return lines + _lost_links(self.annotations(), Route(self.frame, {self.role: self.other}))

    def _apply(self, journal: Journal) -> Frame:
        route = Route(self.frame, {self.role: self.other})
        moves.reroute(journal, self.frame, route, None)
        moves.retire(journal, [self.role])
        return self.frame


@dataclass
class SplitRole(Reshaping):
    """A split that gives some units a new role in place of an old one."""

    frame: Frame
    role: FrameRole
    units: Sequence[LexicalUnit]
    name: str

    def titles(self) -> tuple[str, str]:
        names = listed([unit.name for unit in self.units])
        what = f"Split {self.name} off the role {self.role.name} of {self.frame.name}, for {names}"
        return what, f"{what}."

    def annotations(self) -> QuerySet[Instance]:
        return annotations_using(self.role).filter(unit__in=self.units)

    def _apply(self, journal: Journal) -> Frame:
        route = Route(self.frame, {self.role: copy_role(journal, self.role, self.frame, self.name)})
        stamp_lexicon(journal.actor.project)
        moves.reroute(journal, self.frame, route, self.units)
        return self.frame


@dataclass
class MergeUnits(Reshaping):
    frame: Frame
    unit: LexicalUnit
    other: LexicalUnit

    def titles(self) -> tuple[str, str]:
        what = f"{self.unit.name} into {self.other.name} in {self.frame.name}"
        return f"Merge {what}", f"Merged {what}."

    def annotations(self) -> QuerySet[Instance]:
        return annotations_using(self.unit)

    def consequences(self) -> list[str]:
        return [f"{self.unit.name} leaves the frame. Its word forms go to {self.other.name}."]

    def _apply(self, journal: Journal) -> Frame:
        route = Route(self.frame, units={self.unit: self.other})
        _pool_patterns(journal, self.other, self.unit.patterns.splitlines())
        moves.reroute(journal, self.frame, route, [self.unit])
        moves.retire(journal, [self.unit])
        return self.frame


def remove_entry(actor: Actor, entry: Entry) -> Event:
    with changing(actor, f"Removed {entry.name}.") as journal:
        if is_annotated(entry):
            raise InputError(
                f"{entry.name} stays: annotations, proposals or open work use it. Merge it instead."
            )
        for follow in hooks.after_removal:
            follow([entry.pk if isinstance(entry, Frame) else entry.frame_id])
        moves.retire(journal, [entry])
    return journal.event
