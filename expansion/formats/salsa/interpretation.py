"""Interpret nodes and flags. The writer does so too, to learn what needs a note."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from typing import TypeVar

from expansion.formats.records import Record
from expansion.formats.salsa.vocabulary import NULL_FLAGS, UNDERSPECIFIED
from expansion.sentences import Instance, Mention, Role, Span, Spans

Meaning = TypeVar("Meaning", bound=str)


def merged(text: str, pieces: Iterable[Span]) -> Spans:
    """Join the pieces that only white space separates into one span."""
    spans: list[Span] = []
    first = last = -1
    for start, end in sorted(pieces):
        if start == end:
            continue
        if first < 0 or text[last:start].strip():
            spans.append((first, last))
            first = start
        if end > last:
            last = end
    return (*spans, (first, last))[1:]


def placed_parts(text: str, word: Span, forms: list[str]) -> list[Span | None]:
    """Return where the parts of a split word stand, with None for those that it lacks."""
    position, end = word
    parts = []
    for form in forms:
        # Annotators capitalise parts and leave out linking letters.
        match = re.compile(re.escape(form), re.IGNORECASE).search(text, position, end)
        position = match.end() if match else position
        parts.append(match.span() if match else None)
    return parts


def unusual_splits(
    text: str, splits: Mapping[Span, list[str]], instances: Collection[Instance]
) -> list[list[object]]:
    """Return the split words that are not simply cut where a span ends, as a writer cuts."""
    if not splits:
        return []
    spans = [s for i in instances for part in (i.target, *(r.spans for r in i.roles)) for s in part]
    cuts = {offset for span in spans for offset in span}

    def is_usual(start: int, end: int, forms: list[str]) -> bool:
        bounds = [start, *(cut for cut in range(start + 1, end) if cut in cuts), end]
        return len(forms) > 1 and forms == [text[a:b] for a, b in pairwise(bounds)]

    return [[*word, forms] for word, forms in sorted(splits.items()) if not is_usual(*word, forms)]


def to_role(
    name: str, spans: Spans, links: list[Mention], flags: list[str], in_block: bool, sentence: str
) -> tuple[Role, Record]:
    """Build a role. `links` lie in other sentences; several are also returned as details."""
    null = None
    if flags:
        flags = list(flags)
        if spans and not links and ("DNI" in flags or NULL_FLAGS["DNI"] in flags):
            # The nodes of a missing role are its antecedent, even within the same sentence.
            spans, links = (), [Mention(sentence, spans)]
        null = None if spans else take(flags, NULL_FLAGS)
    marks = (*flags, UNDERSPECIFIED) if in_block else tuple(flags)
    role = Role(name, spans, null, links[0] if links else None, (), marks)
    if len(links) < 2:
        return role, {}
    return role, {"links": [[link.sentence, [list(span) for span in link.spans]] for link in links]}


def take(flags: list[str], meanings: Mapping[Meaning, str]) -> Meaning | None:
    """Remove the first flag that has one of these meanings. A null type may stand for itself."""
    for meaning, name in meanings.items() if flags else ():
        for spelling in (name, meaning) if meaning.isupper() else (name,):
            if spelling in flags:
                flags.remove(spelling)
                return meaning
    return None
