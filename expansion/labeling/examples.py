"""Annotations as the labeler learns from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from expansion.labeling.words import Candidate
from expansion.sentences import Instance, Role, Span, united
from expansion.syntax.mapping import covered_nodes
from expansion.syntax.phrases import span_of_words

Extent = tuple[int, int]
"""The first and the last word of a span."""


@dataclass(frozen=True, eq=False)
class Example:
    candidate: Candidate
    frame: str
    instance: Instance
    is_partial: bool = False  # words without a role may still have one

    @cached_property
    def roles(self) -> dict[Extent, str]:
        return extents(self.candidate, self.instance.roles)


def extents(candidate: Candidate, roles: Iterable[Role]) -> dict[Extent, str]:
    """Of roles that overlap, the first."""
    found: dict[Extent, str] = {}
    for role in roles:
        for first, last in filter(None, (_extent(candidate, span) for span in role.spans)):
            if not any(first <= end and start <= last for start, end in found):
                found[first, last] = role.name
    return found


def overt_roles(candidate: Candidate, roles: Mapping[Extent, str]) -> tuple[Role, ...]:
    spans: dict[str, list[Span]] = defaultdict(list)
    for (first, last), name in sorted(roles.items()):
        spans[name].append(span_of_words(candidate.text.graph, first, last))
    return tuple(Role(name, united(parts)) for name, parts in spans.items())


def _extent(candidate: Candidate, span: Span) -> Extent | None:
    words = [n for n in covered_nodes(candidate.text.graph, (span,)) if candidate.text.is_word[n]]
    return (words[0], words[-1]) if words else None
