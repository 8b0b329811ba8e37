"""Give frames as pages need them: core roles first, each with a colour and a key.

What is returned is cached until the lexicon changes, and shared: do not change it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from string import ascii_lowercase
from typing import Any, TypeVar
from uuid import UUID

from annotator.db.fulltext import name_key
from annotator.lexicon.models import (
    CoreSetMember,
    CoreType,
    FrameRole,
    LexicalUnit,
    RoleRelation,
    RoleRule,
)
from annotator.lexicon.services.guidelines import frame_guidelines
from annotator.projects.models import Project

FrameData = dict[str, Any]
Value = TypeVar("Value")

COLOURS = 24  # as in static/style/roles.css
_BRACKETED = re.compile(r"([^[]*)\[([^]]*)\](.*)", re.DOTALL)


def outlines(project: Project, ids: Iterable[int | None]) -> dict[int, FrameData]:
    """Return enough of each frame to draw an annotation. Unknown frames are left out."""
    return _cached(project, ids, _outlines)


def frames_data(project: Project, ids: Iterable[int | None]) -> dict[int, FrameData]:
    """Return outlines with what the editor shows: definitions, guidelines, core sets and rules."""
    return _cached(project, ids, _frames)


def frame_data(project: Project, frame_id: int) -> FrameData:
    return frames_data(project, [frame_id])[frame_id]


def unit_ids(project: Project, frame_id: int) -> dict[str, int]:
    return _cached(project, [frame_id], _units)[frame_id]


def frames_called(project: Project) -> dict[str, list[int]]:
    """Return the ids of all frames, by the `name_key` of their names."""
    return _cached(project, [project.pk], _frame_names)[project.pk]


def role_names(frame: FrameData) -> dict[int, str]:
    return {role["id"]: role["name"] for role in frame["roles"]}


def _cached(
    project: Project,
    ids: Iterable[int | None],
    load: Callable[[Project, set[int]], dict[int, Value]],
) -> dict[int, Value]:
    wanted = {pk for pk in ids if pk is not None}
    known = _cache_of(project.key, project.lexicon_stamp, load)
    if missing := wanted - known.keys():
        known |= load(project, missing)
    return {pk: known[pk] for pk in wanted if pk in known}


@lru_cache(maxsize=32)
def _cache_of(project_key: UUID, stamp: UUID, kind: object) -> dict[int, Any]:
    return {}


def _outlines(project: Project, ids: set[int]) -> dict[int, FrameData]:
    roles = defaultdict(list)
    columns = "frame", "pk", "name", "core_type", "source_id"
    rows = FrameRole.objects.filter(frame__in=ids).values_list(*columns)
    for frame_id, pk, name, core_type, source_id in rows:
        is_core = core_type.startswith("Core")
        # Roles added by hand choose last, so that adding one changes no key that hands have learnt.
        roles[frame_id].append((2 if source_id is None else not is_core, pk, name, is_core))
    return {
        pk: {"id": pk, "name": name, "roles": _with_keys(sorted(roles[pk]))}
        for pk, name in project.frames.filter(pk__in=ids).values_list("pk", "name")
    }


def _with_keys(by_claim: list[tuple[int, int, str, bool]]) -> list[dict[str, Any]]:
    free = dict.fromkeys(ascii_lowercase)
    shown = []
    for position, (_, pk, name, is_core) in enumerate(by_claim):
        key = next((letter for letter in name.lower() if letter in free), next(iter(free), ""))
        free.pop(key, None)
        shown.append(
            {"id": pk, "name": name, "core": is_core, "colour": position % COLOURS, "key": key}
        )
    return sorted(shown, key=lambda role: not role["core"])


def _frames(project: Project, ids: set[int]) -> dict[int, FrameData]:
    roles = FrameRole.objects.filter(frame__in=ids).in_bulk()
    rules = defaultdict(list)
    rule_rows = RoleRule.objects.filter(role__frame__in=ids).order_by("pk")
    for frame_id, *rule in rule_rows.values_list("role__frame", "role", "kind", "other"):
        rules[frame_id].append(rule)
    sets: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    members = CoreSetMember.objects.filter(role__frame__in=ids).order_by("pk")
    for frame_id, number, role_id in members.values_list("role__frame", "number", "role"):
        sets[frame_id][number].append(role_id)
    parents = defaultdict(list)
    related = RoleRelation.objects.filter(child__frame__in=ids)
    for child, parent in related.values_list("child", "parent"):
        parents[child].append(parent)
    outlined = outlines(project, ids)
    guidelines = dict(frame_guidelines(project).filter(frame__in=ids).values_list("frame", "text"))
    return {
        frame.pk: {
            **outlined[frame.pk],
            "definition": frame.definition,
            "guideline": guidelines.get(frame.pk, ""),
            "roles": [
                role
                | _details(roles[role["id"]], frame.examples)
                | {"parents": parents[role["id"]]}
                for role in outlined[frame.pk]["roles"]
                if role["id"] in roles
            ],
            "coreSets": list(sets[frame.pk].values()),
            "rules": rules[frame.pk],
        }
        for frame in project.frames.filter(pk__in=outlined)
    }


def _details(role: FrameRole, examples: list[Any]) -> dict[str, Any]:
    return {
        "definition": role.definition,
        "example": _example(role, examples),
        "needed": role.core_type == CoreType.CORE,
    }


def _example(role: FrameRole, examples: list[Any]) -> list[str] | None:
    """Cut a role's example into what stands before the role, its words, and what follows."""
    if role.example:
        parts = _BRACKETED.fullmatch(role.example)
        return list(parts.groups()) if parts else [role.example, "", ""]
    showing = [(text, spans[role.name][0]) for text, _, spans in examples if role.name in spans]
    if not showing:
        return None
    text, (start, end) = min(showing, key=lambda e: (e[0] not in role.definition, len(e[0])))
    return [text[:start], text[start:end], text[end:]]


def _units(project: Project, ids: set[int]) -> dict[int, dict[str, int]]:
    units = LexicalUnit.objects.values_list("name", "pk")
    return {pk: dict(units.filter(frame=pk)) for pk in ids}


def _frame_names(project: Project, _: set[int]) -> dict[int, dict[str, list[int]]]:
    found: dict[str, list[int]] = {}
    for pk, name in project.frames.values_list("pk", "name"):
        found.setdefault(name_key(name), []).append(pk)
    return {project.pk: found}
