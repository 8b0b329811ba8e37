"""Interpret a SemPred and its links. The writer does so too, to learn what needs a note."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from expansion.formats.xmi.vocabulary import NULL_MARKS, STATUS_MARKS, TARGET_PART
from expansion.sentences import Instance, Mention, Role, Span

Meaning = TypeVar("Meaning", bound=str)


class Argument(NamedTuple):
    role: str
    span: Span | None = None  # none if it has no width, or if the slot is empty
    sentence: str | None = None  # the id, if it lies in another than the predicate's


def to_instance(
    category: str, span: Span, arguments: Iterable[Argument], sentence: str
) -> tuple[Instance, int]:
    """Build an instance, with a role for each name, and count the links that it cannot hold."""
    frame, status = _unmarked(category, STATUS_MARKS)
    places: dict[str, dict[str | None, set[Span]]] = {}
    target = {span}
    for label, part, other in arguments:
        if label == TARGET_PART and part and other is None:
            target.add(part)
        elif part:
            places.setdefault(label, {}).setdefault(other, set()).add(part)
        else:
            places.setdefault(label, {})
    roles = []
    surplus = 0
    for label, found in places.items():
        name, null = _unmarked(label, NULL_MARKS)
        if not name:
            name, null = label, None
        spans = tuple(sorted(found.pop(None, ())))
        links = [Mention(key or "", tuple(sorted(parts))) for key, parts in found.items()]
        if spans and null == "DNI":  # its words are its antecedent, even within the sentence
            spans, links = (), [Mention(sentence, spans), *links]
        if links and not spans:
            null = null or "DNI"
        surplus += len(links[1:])
        roles.append(Role(name, spans, null, links[0] if links else None))
    whole = tuple(sorted(target))
    return Instance(whole, frame or None, None, tuple(roles), status or "approved"), surplus


def _unmarked(label: str, marks: Mapping[Meaning, str]) -> tuple[str, Meaning | None]:
    if label.endswith(")"):
        for meaning, mark in marks.items():
            if f" {label}".endswith(mark):
                return label[: -len(mark)], meaning
    return label, None
