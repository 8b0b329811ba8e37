"""The figures of Tables 4.6 to 4.9 in Feizabadi 2018."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from expansion.crowd.consensus import Filler
from expansion.evaluation.fillers import Match, span_match
from expansion.sentences import Span, Spans

LOCAL, NON_LOCAL, UNREALISED = STATUSES = ("Local", "Non-local", "Unrealised")


class Figure(NamedTuple):
    name: str
    cases: int
    exact: float
    overlap: float


def as_spans(filler: Filler) -> Spans:
    return (filler,) if filler else ()


def match(text: str, first: Spans, second: Spans) -> Match:
    """Return how far two fillers agree. Two people who find nothing agree."""
    if first and second:
        return span_match(text, first, second)
    return Match(*[float(first == second)] * 2)


def pairwise(text: str, answers: Sequence[Filler]) -> Match:
    """Return the mean agreement over all pairs of one question's two or more answers."""
    return _mean([match(text, as_spans(a), as_spans(b)) for a, b in combinations(answers, 2)])


def status_of(spans: Spans, sentence: Span) -> str:
    if not spans:
        return UNREALISED
    return LOCAL if sentence[0] <= spans[0][0] < sentence[1] else NON_LOCAL


def table(cases: Iterable[tuple[str, Match]], order: Iterable[str]) -> list[Figure]:
    """Return the mean for each name that has cases, and last for all of them."""
    by_name = defaultdict(list)
    for name, found in cases:
        by_name[name].append(found)
    rows = [(name, by_name[name]) for name in dict.fromkeys(order)]
    rows.append(("All", [found for _, some in rows for found in some]))
    return [Figure(name, len(some), *_mean(some)) for name, some in rows if some]


def _mean(matches: Sequence[Match]) -> Match:
    return Match(*map(fmean, zip(*matches, strict=True)))
