"""Measure how well frames and units are covered, and where a seed would help most."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from heapq import nlargest
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery

from annotator.annotations.models import Status
from annotator.annotations.services.counts import annotation_table
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.entries import matching_frames
from annotator.lexicon.services.frame_data import frames_called
from annotator.projects.models import Project
from annotator.texts.models import UnitCount

ENOUGH = 5  # annotations of a unit, beyond which proposals hardly get better
_CHOSEN_FRAMES = 200  # a lexicon with more was taken over whole
_CONTENT_WORDS = (".v", ".n", ".a")
# Frequent, but mostly copulas and supports.
_LIGHT_VERBS = ("be.v", "have.v", "do.v", "sein.v", "haben.v", "werden.v")


class Unit(NamedTuple):
    pk: int
    name: str
    key: str
    frame_id: int
    sentences: int | None  # in which it occurs; not counted for several words


class Need(NamedTuple):
    unit: Unit
    seeds: int
    open_uses: int


class Coverage:
    def __init__(self, project: Project) -> None:
        self.project = project
        approved = annotation_table(project, Status.APPROVED)
        self.by_frame, self.by_unit = approved.counts("frame"), approved.counts("unit")

    def units(self, frame_ids: Sequence[int] | None = None) -> list[Unit]:
        project = self.project
        if frame_ids is None:
            return _all_units(project.pk, project.lexicon_stamp, project.text_stamp)
        return _units(project.pk, LexicalUnit.objects.filter(frame__in=frame_ids))

    def progress(self, frame_ids: Sequence[int]) -> list[tuple[int, int, int]]:
        """Count each frame's annotations, its units that have some, and all its units."""
        units = list(LexicalUnit.objects.filter(frame__in=frame_ids).values_list("frame", "pk"))
        listed = Counter(frame_id for frame_id, _ in units)
        begun = Counter(frame_id for frame_id, pk in units if pk in self.by_unit)
        return [(self.by_frame[pk], begun[pk], listed[pk]) for pk in frame_ids]

    def needs(self, count: int, frames: int) -> list[Need]:
        """Rank the units with many open uses and few seeds, in a lexicon of so many `frames`."""
        is_large, seeds = frames > _CHOSEN_FRAMES and self.by_frame, self.by_unit.get
        senses: dict[str, list[Unit]] = {}
        for unit in self.units():
            if unit.sentences:
                senses.setdefault(unit.key, []).append(unit)
        ranked = []
        for key, units in senses.items():
            thin = [unit for unit in units if seeds(unit.pk, 0) < ENOUGH]
            if thin and key.endswith(_CONTENT_WORDS) and key not in _LIGHT_VERBS:
                uses = (units[0].sentences or 0) - sum([seeds(unit.pk, 0) for unit in units])
                ranked += [
                    (uses / len(units) / (1 + seeds(unit.pk, 0)) ** 2, unit, uses)
                    for unit in thin
                    if uses > 0 and (not is_large or unit.frame_id in self.by_frame)
                ]
        return [Need(unit, seeds(unit.pk, 0), uses) for _, unit, uses in nlargest(count, ranked)]


def listed_frames(cover: Coverage, query: str, order: str | None) -> list[int]:
    """List frames by name or closeness to the query, or else by "most" or "fewest" annotations."""
    by_name = [pk for _, some in sorted(frames_called(cover.project).items()) for pk in some]
    ids = matching_frames(cover.project, query) if query else by_name
    if order in ("most", "fewest"):
        ids.sort(key=cover.by_frame.__getitem__, reverse=order == "most")
    return ids


@lru_cache(maxsize=4)
def _all_units(project_id: int, *stamps: UUID) -> list[Unit]:
    return _units(project_id, LexicalUnit.objects.filter(frame__project=project_id))


def _units(project_id: int, units: QuerySet[LexicalUnit]) -> list[Unit]:
    counted = UnitCount.objects.filter(project=project_id, key=OuterRef("key")).values("sentences")
    rows: Iterable[Any] = units.values_list("pk", "name", "key", "frame", Subquery(counted))
    return list(map(Unit._make, rows))
