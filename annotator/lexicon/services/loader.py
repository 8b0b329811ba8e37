"""Load a project's lexicon as the engine's plain data."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, cast

from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404

from annotator.lexicon import models
from annotator.projects.models import Project
from expansion.lexicon import (
    CoreType,
    Frame,
    FrameRelation,
    LexicalUnit,
    Lexicon,
    RoleDefinition,
    SemanticType,
)
from expansion.sentences import Instance, Role, Sentence, shifted
from expansion.syntax import Graph, UnitIndex, search_keys, unit_key

LONG_ID = "long_id"  # the key in `extras` of a source id that no column of integers holds


def load_lexicon(project: Project) -> Lexicon:
    rules = defaultdict(list)
    rule_rows = models.RoleRule.objects.filter(role__frame__project=project).order_by("pk")
    for role_id, kind, other in rule_rows.values_list("role", "kind", "other__name"):
        rules[role_id, kind].append(other)
    roles = defaultdict(list)
    fields = "pk", "frame_id", "name", "core_type", "definition", "abbreviation"
    role_rows = models.FrameRole.objects.filter(frame__project=project)
    for role in role_rows.values_list(*fields, "source_id", "extras", named=True):
        roles[role.frame_id].append(
            RoleDefinition(
                role.name,
                cast(CoreType, role.core_type),
                role.definition,
                role.abbreviation,
                tuple(rules[role.pk, "requires"]),
                tuple(rules[role.pk, "excludes"]),
                **_origin(role.source_id, role.extras),
            )
        )
    units = defaultdict(list)
    unit_rows = models.LexicalUnit.objects.filter(frame__project=project)
    columns = "frame", "name", "definition", "patterns", "source_id", "extras"
    for frame_id, name, definition, patterns, source_id, extras in unit_rows.values_list(*columns):
        forms = tuple(patterns.splitlines())
        units[frame_id].append(
            LexicalUnit(name, definition, patterns=forms, **_origin(source_id, extras))
        )
    core_sets: dict[int, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    members = models.CoreSetMember.objects.filter(role__frame__project=project).order_by("pk")
    for frame_id, number, name in members.values_list("role__frame", "number", "role__name"):
        core_sets[frame_id][number].append(name)
    frames = tuple(
        Frame(
            frame.name,
            frame.definition,
            tuple(roles[frame.pk]),
            tuple(units[frame.pk]),
            tuple(map(tuple, core_sets[frame.pk].values())),
            examples=tuple(_example(frame.name, roles[frame.pk], *e) for e in frame.examples),
            **_origin(frame.source_id, frame.extras),
        )
        for frame in project.frames.order_by("name")
    )
    types = tuple(
        SemanticType(
            row.name,
            row.definition,
            row.abbreviation,
            tuple(row.parents),
            int(row.source_id) if row.source_id else None,
        )
        for row in project.semantic_types.all()
    )
    return Lexicon(frames, _relations(project), types)


def _origin(source_id: int | None, extras: dict[str, Any]) -> dict[str, Any]:
    long_id = extras.pop(LONG_ID, None)
    return {"source_id": int(long_id) if long_id else source_id, "extras": extras}


def _example(
    frame: str,
    defined: list[RoleDefinition],
    text: str,
    target: list[list[int]],
    spans: dict[str, list[list[int]]],
) -> Sentence:
    roles = tuple(Role(r.name, shifted(spans[r.name], 0)) for r in defined if r.name in spans)
    return Sentence(text, frames=(Instance(shifted(target, 0), frame, roles=roles),))


def _relations(project: Project) -> tuple[FrameRelation, ...]:
    pairs = defaultdict(list)
    mapped = models.RoleRelation.objects.filter(relation__parent__project=project).order_by("pk")
    for relation_id, parent, child in mapped.values_list("relation", "parent__name", "child__name"):
        pairs[relation_id].append((parent, child))
    rows = models.FrameRelation.objects.filter(parent__in=project.frames.all()).order_by("pk")
    columns = "pk", "kind", "parent__name", "child__name", "extras"
    return tuple(
        FrameRelation(kind, parent, child, tuple(pairs[pk]), extras)
        for pk, kind, parent, child, extras in rows.values_list(*columns)
    )


def unit_index(project: Project, units: QuerySet[models.LexicalUnit]) -> UnitIndex:
    patterns: dict[str, list[str]] = defaultdict(list)
    for _, name, written in sorted(units.order_by().values_list("pk", "name", "patterns")):
        patterns[name] += written.splitlines()
    return UnitIndex(patterns, project.language, {n: some for n, some in patterns.items() if some})


def index_for(project: Project, graphs: Iterable[Graph]) -> UnitIndex:
    """Index those of the project's units that these sentences may contain."""
    words = {key for graph in graphs for key in search_keys(graph, project.language)}
    units = models.LexicalUnit.objects.order_by()
    wanted = (
        units.filter(first_word__in=words)
        .values("pk")
        .union(units.filter(patterns__gt="").values("pk"))
    )
    return unit_index(project, some_units(project).filter(pk__in=wanted))


def some_units(project: Project) -> QuerySet[models.LexicalUnit]:
    """Return the project's units, for an index to narrow. A join would go through all frames."""
    return models.LexicalUnit.objects.filter(Exists(project.frames.filter(pk=OuterRef("frame"))))


def unit_of(project: Project, unit_id: int) -> models.LexicalUnit:
    units = models.LexicalUnit.objects.select_related("frame")
    unit: models.LexicalUnit = get_object_or_404(units, pk=unit_id, frame__project=project)
    return unit


def units_called(project: Project, typed: str) -> QuerySet[models.LexicalUnit]:
    """Find units by name. Without a suffix such as ".v", any part of speech matches."""
    lookup = "key" if unit_key(typed).suffix else "key__startswith"
    return some_units(project).filter(**{lookup: models.unit_naming(typed)["key"]})


def spellings_of(name: str, units: QuerySet[models.LexicalUnit]) -> list[models.LexicalUnit]:
    """Return those of the units that have this name, however they are spelled."""
    key = unit_key(name)
    return [unit for unit in units.filter(first_word=key.words[0]) if unit_key(unit.name) == key]


class Ids:
    """The ids by which annotations refer to a project's lexicon, by name."""

    def __init__(self, project: Project, only: Iterable[str] | None = None) -> None:
        """Load the ids of all frames, or `only` of those with these names."""
        frames = project.frames.all() if only is None else project.frames.filter(name__in=only)

        def by_frame(
            model: type[models.FrameRole | models.LexicalUnit],
        ) -> dict[tuple[str, str], int]:
            rows = model.objects.filter(frame__in=frames)
            return {(f, name): pk for f, name, pk in rows.values_list("frame__name", "name", "pk")}

        self.frames = dict(frames.values_list("name", "pk"))
        self.roles = by_frame(models.FrameRole)
        self.units = by_frame(models.LexicalUnit)
