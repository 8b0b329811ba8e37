"""An annotation's valence pattern: each role with its phrase type and grammatical function."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from annotator.annotations.services.content import Content
from annotator.lexicon.services.frame_data import FrameData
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
