"""Read an annotation through the reshapings of the lexicon that have come after it.

Teams' versions and crowds' answers stay as they were given, and are read this way. So is a save
from a page that was opened before a reshaping.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache

from annotator.annotations.services.content import Content, Fill
from annotator.db.sql import fetch
from annotator.lexicon.models import Forwarding, Frame, FrameRole, LexicalUnit
from annotator.lexicon.services.frame_data import outlines, role_names, unit_ids
from annotator.lexicon.services.journal import former_names, reshapings_of
from annotator.lexicon.services.loader import spellings_of
from annotator.lib.errors import Outdated
from annotator.projects.models import Project
from expansion.sentences import united


@dataclass(frozen=True)
class Route:
    """Where a reshaping sends roles and units. Unnamed ones stay, and None drops a role."""

    frame: Frame
    roles: Mapping[FrameRole, FrameRole | None] = field(default_factory=dict)
    units: Mapping[LexicalUnit, LexicalUnit] = field(default_factory=dict)

    def moved(self, content: Content) -> Content:
        roles = {old.pk: new and new.pk for old, new in self.roles.items()}
        names = {old.name: new and new.name for old, new in self.roles.items()}
        units = {old.pk: new.pk for old, new in self.units.items()}
        fills = [
            replace(fill, role_id=role_id)
            for fill in content.fills
            if (role_id := roles.get(fill.role_id, fill.role_id))
        ]
        # FrameNet's further ranks of roles name them.
        labels = [
            [layer, new_name, spans, rank]
            for layer, name, spans, rank in content.labels
            if (new_name := names.get(name, name) if layer == "FE" else name)
        ]
        arrivals = [role_id for role_id in roles.values() if role_id]
        return replace(
            content,
            frame_id=self.frame.pk,
            unit_id=units.get(content.unit_id or 0, content.unit_id),
            fills=_merged(fills, content, arrivals),
            labels=labels,
            reasons=[
                [why, self.frame.pk if its == content.frame_id else its, edition]
                for why, its, edition in content.reasons
            ],
        )


def _merged(fills: list[Fill], before: Content, arrivals: list[int]) -> tuple[Fill, ...]:
    """Join the words of two roles that become one. Words win over a null type."""
    if len({fill.role_id for fill in fills}) == len({fill.role_id for fill in before.fills}):
        return tuple(fills)
    merged: dict[object, Fill] = {}
    for number, fill in enumerate(sorted(fills, key=lambda f: (not f.spans, not f.antecedent))):
        first = merged.setdefault(fill.role_id if fill.role_id in arrivals else (number,), fill)
        if first is not fill:
            flags = tuple(dict.fromkeys(first.flags + fill.flags))
            both = replace(first, spans=united(first.spans + fill.spans), flags=flags)
            is_found = both.null_type != "DNI" or both.antecedent
            merged[fill.role_id] = both.linked(both.antecedent) if is_found else both
    return tuple(merged.values())


class Forwarder:
    """A reader of annotations through reshapings. It caches, so it serves one request or job."""

    def __init__(self) -> None:
        self._steps = cache(_steps_from)

    def forward(self, content: Content, unit: str, since: datetime) -> tuple[Content, str]:
        """Return what has become of an annotation that was made then, and of its unit's name."""
        for step, route in self._steps(content.frame_id) if content.frame_id else ():
            if step.event.created > since and (step.units is None or unit in step.units):
                unit = step.units[unit] if step.units else unit
                return self.forward(route.moved(content), unit, step.event.created)
        return content, unit


def _steps_from(frame_id: int) -> list[tuple[Forwarding, Route]]:
    if not fetch("SELECT 1 FROM lexicon_forwarding WHERE frame_id = %s LIMIT 1", frame_id):
        return []  # as for most frames, and every save asks
    steps = Forwarding.objects.filter(frame=frame_id, event__is_undone=False).order_by("pk")
    return [
        (step, Route(step.destination, {pair.role: pair.destination for pair in pairs}))
        for step in steps.select_related("destination", "event").defer("event__journal")
        for pairs in [step.roles.select_related("role", "destination")]
    ]


def in_present_lexicon(
    project: Project, content: Content, unit: str, as_of: datetime | None, *, adds_unit: bool
) -> tuple[Content, str]:
    """Carry what was made with the lexicon `as_of` a time over to today's, or refuse it.

    Without a time, nothing is carried over, and a unit that the frame once had is refused.
    """
    if content.frame_id is None:
        return content, unit
    moved, its_unit = Forwarder().forward(content, unit, as_of) if as_of else (content, unit)
    if (moved, its_unit) != (content, unit):
        # If all of it is still there, the person may have chosen it knowing of the change.
        is_there = not _missing(project, content) and _has_unit(project, content, unit)
        if is_there or len(moved.fills) < len(content.fills):
            raise Outdated("The lexicon has changed since this page was opened. Check its roles.")
    check_entries(project, moved)
    if adds_unit and not _has_unit(project, moved, its_unit):
        is_stale = as_of is None or reshapings_of(project).filter(created__gt=as_of).exists()
        if is_stale and its_unit in former_names(project, LexicalUnit, frame=moved.frame_id):
            raise Outdated(
                f"{its_unit} has been renamed, moved or removed. "
                "If the frame is to have it again, add it in the lexicon first."
            )
    return moved, its_unit


def check_entries(project: Project, content: Content) -> None:
    if problem := _missing(project, content):
        raise Outdated(problem)


def _missing(project: Project, content: Content) -> str:
    if not (frame := outlines(project, [content.frame_id]).get(content.frame_id or 0)):
        return "That frame is not in this project’s lexicon, or no longer."
    if not {fill.role_id for fill in content.fills} <= role_names(frame).keys():
        return f"One of its roles is not a role of {frame['name']}, or no longer."
    return ""


def _has_unit(project: Project, content: Content, unit: str) -> bool:
    assert content.frame_id
    if not unit or unit in unit_ids(project, content.frame_id):
        return True
    return bool(spellings_of(unit, LexicalUnit.objects.filter(frame=content.frame_id)))
