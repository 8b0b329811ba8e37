"""One answer from several workers' answers (Feizabadi 2018, 4.5.2.4)."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from expansion.sentences import Span, overlap

Filler = Span | None
"""The words that somebody marked, or None for "not stated"."""

EVIDENCE = 2  # overlapping answers
_LETTERS = re.compile(r"\w(?:.*\w)?", re.DOTALL)


class Canonical(NamedTuple):
    filler: Filler
    support: int  # how many of the answers speak for it


def canonical(text: str, answers: Sequence[Filler], target: Span) -> Canonical:
    """Aggregate the answers. Two that overlap outweigh "not stated": workers miss distant roles.

    The span is the one that most of the overlapping answers give, else their union.

    >>> canonical("Go to Rome", [(3, 10), (6, 10), None], target=(0, 2))
    Canonical(filler=(3, 10), support=2)
    """
    spans = sorted(_trimmed(text, span) for span in answers if span)
    groups = [[span for span in spans if span[0] <= at < span[1]] for at, _ in spans]

    def strength(group: list[Span]) -> tuple[int, int, int]:
        distance = min(abs(edge - own) for span in group for edge in span for own in target)
        return len(group), max(Counter(group).values()), -distance

    group = max(groups, key=strength, default=[])
    if len(group) < EVIDENCE:
        return Canonical(None, len(answers) - len(spans))
    [(commonest, count)] = Counter(group).most_common(1)
    if 2 * count > len(group):
        return Canonical(commonest, len(group))
    touching = [span for span in spans if overlap(group, (span,))]
    return Canonical((touching[0][0], max(end for _, end in touching)), len(touching))


def with_lead(text: str, span: Span, lead: str, within: Span) -> Span:
    """Extend an answer by its gap's lead: "the barn" after "from" means "from the barn"."""
    choices = [re.escape(word) for word in "".join(lead.split()[-1:]).split("/") if word]
    pattern = re.compile(rf"\b(?:{'|'.join(choices)})\s+$", re.IGNORECASE)
    found = pattern.search(text, within[0], span[0]) if choices else None
    return (found.start(), span[1]) if found else span


def _trimmed(text: str, span: Span) -> Span:
    """Trim punctuation from a span's edges, unless it has a part in the filler, as in "$5"."""
    found = _LETTERS.search(text, *span)
    if not found:
        return span
    start, end = found.span()
    is_signed = start > span[0] and text[start - 1] in "$€£¥#"
    return start - is_signed, end + (end < span[1] and text[end] == "%")
