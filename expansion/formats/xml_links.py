"""These helpers serve the XML formats whose roles link sentences."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from expansion.formats.files import reporting_failures
from expansion.formats.source import Source
from expansion.sentences import Parse, Sentence, Span

_CHUNK = 1 << 17
_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:['’-]\w+)*|[^\w\s]+")


class SentenceIds:
    """This makes sentence ids final before any link is read, since a link names one by id."""

    def __init__(self, defects: list[str]) -> None:
        self._defects = defects
        self._taken: dict[str, set[str]] = defaultdict(set)

    def repaired(self, sentence: Sentence, place: str) -> Sentence:
        taken, given = self._taken[sentence.document], sentence.id
        if not given or given in taken:
            key = f"{given}-{len(taken) + 1}" if given else f"s{len(taken) + 1}"
            while key in taken:
                key += "b"
            if given:
                self._defects.append(f"{place}: the sentence id {given} is taken; renamed to {key}")
            sentence = replace(sentence, id=key)
        taken.add(sentence.id)
        return sentence


def chunks(source: Source, stage: str) -> Iterator[bytes]:
    with reporting_failures(source.name), source.open() as file:
        for number, chunk in enumerate(iter(partial(file.read, _CHUNK), b"")):
            source.progress(stage, min(number * _CHUNK, source.size), source.size)
            yield chunk


def loose_words(text: str, tokens: Parse) -> list[Span]:
    """Return the words that lie outside the tokens, which without a parse is all of them."""
    words: list[Span] = []
    position = 0
    for token in tokens:
        if token.start > position and text[position : token.start] != " ":
            words += [word.span() for word in _WORD.finditer(text, position, token.start)]
        position = token.end
    return words + [word.span() for word in _WORD.finditer(text, position)]
