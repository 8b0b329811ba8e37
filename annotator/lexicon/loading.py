"""A project's lexicon as the engine's plain data."""

from collections import defaultdict
from typing import cast

from django.db.models import QuerySet

from annotator.lexicon import models
from annotator.projects.models import Project
from expansion.lexicon import CoreType, Frame, FrameRelation, LexicalUnit, Lexicon, RoleDefinition
from expansion.sentences import Instance, Role, Sentence, shifted
from expansion.syntax.units import unit_key


def load_lexicon(project: Project) -> Lexicon:
    rules = defaultdict(list)
    rule_rows = models.RoleRule.objects.filter(role__frame__project=project).order_by("pk")
    for role_id, kind, other in rule_rows.values_list("role", "kind", "other__name"):
        rules[role_id, kind].append(other)
    roles = defaultdict(list)
    for role in models.FrameRole.objects.filter(frame__project=project):
        roles[role.frame_id].append(
            RoleDefinition(
                role.name,
                cast(CoreType, role.core_type),
                role.definition,
                role.abbreviation,
                tuple(rules[role.pk, "requires"]),
                tuple(rules[role.pk, "excludes"]),
                role.source_id,
            )
        )
    units = defaultdict(list)
    unit_rows = models.LexicalUnit.objects.filter(frame__project=project)
    for frame_id, *unit in unit_rows.values_list("frame", "name", "definition", "source_id"):
        units[frame_id].append(LexicalUnit(*unit))  # type: ignore[arg-type]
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
            frame.source_id,
            tuple(_example(frame.name, roles[frame.pk], *example) for example in frame.examples),
        )
        for frame in project.frames.order_by("name")
    )
    return Lexicon(frames, _relations(project))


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
    rows = models.FrameRelation.objects.filter(parent__project=project).order_by("pk")
    return tuple(
        FrameRelation(kind, parent, child, tuple(pairs[pk]))
        for pk, kind, parent, child in rows.values_list("pk", "kind", "parent__name", "child__name")
    )


def unit_names(project: Project, first_words: set[str]) -> list[str]:
    units = models.LexicalUnit.objects.filter(frame__project=project, first_word__in=first_words)
    return list(units.values_list("name", flat=True))


def spellings_of(name: str, units: QuerySet[models.LexicalUnit]) -> list[models.LexicalUnit]:
    """Those of the units that are this one, however they are spelled."""
    key = unit_key(name)
    return [unit for unit in units.filter(first_word=key.words[0]) if unit_key(unit.name) == key]


class Ids:
    """From names to the ids by which annotations refer to a project's lexicon."""

    def __init__(self, project: Project, only: str | None = None) -> None:
        """`only` names the one frame that is needed."""
        frames = project.frames.all() if only is None else project.frames.filter(name=only)

        def by_frame(
            model: type[models.FrameRole | models.LexicalUnit],
        ) -> dict[tuple[str, str], int]:
            rows = model.objects.filter(frame__in=frames)
            return {(f, name): pk for f, name, pk in rows.values_list("frame__name", "name", "pk")}

        self.frames = dict(frames.values_list("name", "pk"))
        self.roles = by_frame(models.FrameRole)
        self.units = by_frame(models.LexicalUnit)
