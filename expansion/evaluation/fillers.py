"""How far annotators agree on what fills a role (Feizabadi 2018, 4.5.2.2)."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from expansion.implicit.chains import Chain, right_answers, same_link
from expansion.sentences import Instance, Role, Span, Spans, united

_WORD = re.compile(r"\w+")


class Match(NamedTuple):
    exact: float
    overlap: float


_SAME, _DIFFERENT = Match(1.0, 1.0), Match(0.0, 0.0)


def span_match(text: str, first: Spans, second: Spans) -> Match:
    """Return whether the words are the same, and the shared words over the longer filler's."""
    if first == second:
        return _SAME
    ones, others = _words(text, first), _words(text, second)
    if ones == others:
        return _SAME
    shared = min(_touching(ones, others), _touching(others, ones))
    return Match(0.0, shared / max(len(ones), len(others)))


def role_match(text: str, first: Sequence[Role], second: Sequence[Role]) -> Match:
    """Compare what two annotators gave for one role: nothing, or one entry, seldom more."""
    if first == second:
        return _SAME
    if not first or not second:
        return _DIFFERENT
    ones, others = _spans(first), _spans(second)
    if ones or others:
        return span_match(text, ones, others)
    # Both say that the role is not expressed, which is the lenient reading of agreement.
    same_type = {role.null for role in first} == {role.null for role in second}
    one, other = first[0].antecedent, second[0].antecedent
    if one is None or other is None:
        return Match(float(same_type and one == other), 1.0)
    if same_link(one, other, (first[0].mentions, second[0].mentions)):
        return Match(float(same_type), 1.0)
    if one.sentence != other.sentence:
        return _DIFFERENT
    # An antecedent's sentence is not at hand, so characters stand in for its words.
    mine, theirs = ({at for span in m.spans for at in range(*span)} for m in (one, other))
    return Match(0.0, len(mine & theirs) / max(len(mine), len(theirs), 1))


def with_coreferents(instance: Instance, chains: Sequence[Chain]) -> Instance:
    """Give each link the mentions of its antecedent's chain, since a link to any is the same."""
    roles = (replace(role, mentions=tuple(right_answers(role, chains))) for role in instance.roles)
    return replace(instance, roles=tuple(roles))


def _spans(roles: Iterable[Role]) -> Spans:
    return tuple([span for role in roles for span in role.spans])


def _words(text: str, spans: Spans) -> list[Span]:
    """List a filler's words. Punctuation counts only in a filler that is nothing else."""
    whole = united(spans)
    return [word.span() for span in whole for word in _WORD.finditer(text, *span)] or list(whole)


def _touching(words: Sequence[Span], others: Sequence[Span]) -> int:
    """Count the words that overlap one of the others. Both are in the order of the text."""
    count = at = 0
    for start, end in words:
        while at < len(others) and others[at][1] <= start:
            at += 1
        count += at < len(others) and others[at][0] < end
    return count
