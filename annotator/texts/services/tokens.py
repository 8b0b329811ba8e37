"""Convert between a document's characters, which we store, and the token runs of browsers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from annotator.texts.models import Sentence
from expansion.errors import InputError
from expansion.sentences import Span, Spans, overlap, shifted, united
from expansion.syntax import target_node

Run = tuple[int, ...]
"""The first and the last of some neighbouring tokens. If it holds only a part of either, also how
many code points are left out at its start and at its end."""

_START, _END = attrgetter("start"), attrgetter("end")


def sentence_data(sentence: Sentence) -> dict[str, Any]:
    """Give a page each token with the text up to the next, and the first one's offset."""
    text, parse = sentence.text, sentence.parse
    following = [token.start for token in parse[1:]] + [len(text)]
    words = [
        [text[t.start : t.end], text[t.end : to]] for t, to in zip(parse, following, strict=False)
    ]
    start = sentence.start + (parse[0].start if parse else 0)
    return {"id": sentence.pk, "edition": sentence.edition, "start": start, "words": words}


def runs_of(sentence: Sentence, spans: Iterable[Sequence[int]]) -> list[Run]:
    parse = sentence.parse
    runs: list[Run] = []
    for start, end in shifted(spans, -sentence.start) if parse else ():
        first = min(bisect_right(parse, start, key=_END), len(parse) - 1)
        last = max(first, bisect_left(parse, end, key=_START) - 1)
        skipped, dropped = max(start - parse[first].start, 0), max(parse[last].end - end, 0)
        is_part = (skipped or dropped) and start < parse[first].end and parse[last].start < end
        runs.append((first, last, skipped, dropped) if is_part else (first, last))
    return runs


def anchor_of(sentence: Sentence, target: Spans) -> Span:
    """Return the span by which a target is looked up: of several, the one with its head."""
    if len(target) == 1 or not sentence.parse:
        return target[0]
    head = sentence.parse[target_node(sentence.graph, shifted(target, -sentence.start))]
    word = shifted([(head.start, head.end)], sentence.start)
    return next((span for span in target if overlap([span], word)), target[0])


def local_runs(sentence: Sentence, spans: Spans) -> list[Run]:
    return runs_of(sentence, shifted(spans, sentence.start))


def holds(sentence: Sentence, spans: Iterable[Sequence[int]]) -> bool:
    return all(sentence.start <= start and end <= sentence.end for start, end in spans)


def words_of(sentence: Sentence, spans: Sequence[Sequence[int]]) -> str:
    if not holds(sentence, spans):
        return "(in another sentence)"
    return " … ".join(sentence.text[a:b] for a, b in shifted(spans, -sentence.start))


def spans_of(sentence: Sentence, runs: Any, before: Sequence[Sequence[int]] = ()) -> Spans:
    """Convert token runs to spans. A run that is as `before` keeps its characters, even spaces."""
    earlier = list(zip(runs_of(sentence, before), shifted(before, 0), strict=False))
    spans: list[Span] = []
    for run in (tuple(map(int, run)) for run in runs):
        spans += [span for old, span in earlier if old == run] or [_span_of(sentence, *run)]
    return united(spans)


def _span_of(sentence: Sentence, first: int, last: int, skipped: int = 0, dropped: int = 0) -> Span:
    parse = sentence.parse
    if not 0 <= first <= last < len(parse):
        raise InputError(f"The sentence has no words numbered {first} to {last}.")
    start, end = parse[first].start + skipped, parse[last].end - dropped
    if min(skipped, dropped) < 0 or start >= min(end, parse[first].end) or end <= parse[last].start:
        raise InputError("That part of a word has no letters.")
    return sentence.start + start, sentence.start + end


def is_cut(spans: Sequence[Span], sentence: Sentence, halves: Sequence[Sentence]) -> bool:
    """Say whether spans of the sentence would lie in both of its halves."""
    return holds(sentence, spans) and not any(holds(half, spans) for half in halves)
