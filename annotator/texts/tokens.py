"""Between a document's characters, which we store, and runs of tokens, which browsers see."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import Any

from annotator.texts.models import Sentence
from expansion.errors import InputError
from expansion.sentences import Span, Spans, overlap, shifted, united
from expansion.syntax.mapping import target_node

Run = tuple[int, int]
"""The first and the last of some neighbouring tokens."""


def sentence_data(sentence: Sentence) -> dict[str, Any]:
    """Each token's characters, and those between it and the next."""
    text, parse = sentence.text, sentence.parse
    following = [token.start for token in parse[1:]] + [len(text)]
    words = [
        [text[t.start : t.end], text[t.end : to]] for t, to in zip(parse, following, strict=False)
    ]
    return {"id": sentence.pk, "words": words}


def runs_of(sentence: Sentence, spans: Iterable[Sequence[int]]) -> list[Run]:
    """The tokens that each span of the document touches."""
    parse = sentence.parse
    runs = []
    for start, end in shifted(spans, -sentence.start):
        first = min(bisect_right(parse, start, key=lambda token: token.end), len(parse) - 1)
        runs.append((first, max(first, bisect_left(parse, end, key=lambda token: token.start) - 1)))
    return runs if parse else []


def anchor_of(sentence: Sentence, target: Spans) -> Span:
    """The span by which a target is looked up: of several, the one that holds its head."""
    if len(target) == 1 or not sentence.parse:
        return target[0]
    head = sentence.parse[target_node(sentence.graph, shifted(target, -sentence.start))]
    word = shifted([(head.start, head.end)], sentence.start)
    return next((span for span in target if overlap([span], word)), target[0])


def local_runs(sentence: Sentence, spans: Spans) -> list[Run]:
    return runs_of(sentence, shifted(spans, sentence.start))


def spans_of(
    sentence: Sentence, runs: Iterable[Run], before: Sequence[Sequence[int]] = ()
) -> Spans:
    """A run that is as it was `before` keeps its characters, which may be part of a word."""
    earlier = list(zip(runs_of(sentence, before), shifted(before, 0), strict=False))
    spans: list[Span] = []
    for first, last in runs:
        if not 0 <= first <= last < len(sentence.parse):
            raise InputError(f"The sentence has no words numbered {first} to {last}.")
        whole = (
            sentence.start + sentence.parse[first].start,
            sentence.start + sentence.parse[last].end,
        )
        spans += [span for run, span in earlier if run == (first, last)] or [whole]
    return united(spans)
