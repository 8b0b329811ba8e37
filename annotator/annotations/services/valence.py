"""Derive and report valence patterns: each role with its phrase type and grammatical function."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import Count

from annotator.annotations.models import Status, instances_with
from annotator.annotations.services.content import Content
from annotator.lexicon.models import LexicalUnit
from annotator.lexicon.services.frame_data import FrameData, frame_data
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import holds
from expansion.sentences import shifted
from expansion.syntax import realisation, target_node


class Slot(NamedTuple):
    role: dict[str, Any]
    phrase_type: str  # of a missing role, its null type
    function: str

    @property
    def realisation(self) -> str:
        return f"{self.phrase_type}.{self.function}" if self.function else self.phrase_type


def pattern_of(sentence: Sentence, content: Content) -> str:
    """Return the pattern as JSON, so that equal ones are equal strings for a database to count."""
    if not sentence.parse or content.frame_id is None:
        return ""
    graph, back = sentence.graph, -sentence.start
    target = target_node(graph, shifted(content.target, back))
    slots = (
        (fill.role_id, *realisation(graph, target, shifted(fill.spans, back)))
        if fill.spans
        else (fill.role_id, fill.null_type or "?", "")
        for fill in content.fills
        if holds(sentence, fill.spans)
    )
    return json.dumps(sorted(slots), separators=(",", ":"), ensure_ascii=False)


def slots_of(pattern: str, frame: FrameData) -> list[Slot]:
    """Read a stored pattern, in the order of the frame's roles."""
    stored: Iterable[Any] = json.loads(pattern or "[]")
    return [
        Slot(role, phrase_type, function)
        for role in frame["roles"]
        for role_id, phrase_type, function in stored
        if role_id == role["id"]
    ]


class Valence(NamedTuple):
    pattern: str
    slots: list[Slot]
    uses: int

    @property
    def mark(self) -> str:
        """Return the short hash that names the pattern in an address."""
        return f"{zlib.crc32(self.pattern.encode()):08x}"


def valences(project: Project, unit: LexicalUnit) -> list[Valence]:
    """Return a unit's valence patterns, the commonest first."""
    frame = frame_data(project, unit.frame_id)
    rows = instances_with(unit, Status.APPROVED).values_list("pattern")
    counted = rows.annotate(uses=Count("pk")).order_by("-uses", "pattern")
    return [Valence(pattern, slots_of(pattern, frame), uses) for pattern, uses in counted]


def realisations(
    project: Project, unit: LexicalUnit, found: Sequence[Valence]
) -> list[tuple[dict[str, Any], int, list[tuple[str, int]]]]:
    """Return each role in use, with its count and the count of each of its realisations."""
    ways: dict[int, Counter[str]] = defaultdict(Counter)
    for each in found:
        for slot in each.slots:
            ways[slot.role["id"]][slot.realisation] += each.uses
    return [
        (role, ways[role["id"]].total(), ways[role["id"]].most_common())
        for role in frame_data(project, unit.frame_id)["roles"]
        if role["id"] in ways
    ]


def by_valence(
    project: Project, unit: LexicalUnit, query: Mapping[str, Any]
) -> tuple[dict[str, Valence], list[int]]:
    """Return the patterns that fit a query's "pattern", or "role" and "as", and their instances."""
    shown = {each.pattern: each for each in valences(project, unit) if _fits(each, query)}
    ranks = {pattern: rank for rank, pattern in enumerate(shown)}
    rows = instances_with(unit, Status.APPROVED).values_list("pattern", "pk")
    ordered = sorted((ranks[pattern], pk) for pattern, pk in rows if pattern in ranks)
    return shown, [pk for _, pk in ordered]


def _fits(valence: Valence, query: Mapping[str, Any]) -> bool:
    if "role" not in query:
        return bool(query.get("pattern", valence.mark) == valence.mark)
    return any(
        str(slot.role["id"]) == str(query["role"])
        and query.get("as", slot.realisation) == slot.realisation
        for slot in valence.slots
    )
