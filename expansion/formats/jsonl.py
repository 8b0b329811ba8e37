"""Read and write JSON Lines, the interchange format, which has one sentence a line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import orjson

from expansion.errors import InputError
from expansion.formats import validation
from expansion.formats.destination import write_file
from expansion.formats.limits import MAX_LINE_LENGTH, check_count
from expansion.formats.records import sentence_record
from expansion.formats.source import Findings, Source
from expansion.lexicon import Lexicon, Usage
from expansion.sentences import Sentence

_NOT_LINES = re.compile(r"\[\s*(\{|\]|$)|\{$")  # an array, or objects printed over several lines
_BETWEEN = re.compile(r"[\s,\ufeff\x1a]*")


def read_jsonl(source: Source, findings: Findings) -> Iterator[Sentence]:
    document, lines, is_first = source.document, source.lines(), True
    for number, line in enumerate(lines, 1):
        if not (record := line.strip().removesuffix("\x1a")):
            continue
        if is_first and _NOT_LINES.match(record):
            yield from _read_spread(chain([line], lines), number, source)
            return
        is_first = False
        try:
            sentence = validation.to_sentence(validation.parse_record(record), document)
        except validation.Invalid as error:
            raise InputError(f"{source.name}, line {number}: {error}") from error
        yield sentence


def _read_spread(lines: Iterator[str], number: int, source: Source) -> Iterator[Sentence]:
    """Read JSON with its line breaks anywhere. Only a few lines are held at a time."""
    text, document = next(lines).lstrip(), source.document
    at = int(is_open := text.startswith("["))
    while True:
        start = at + len(_BETWEEN.match(text, at)[0])  # type: ignore[index]
        number += text.count("\n", at, start)
        at = start
        if is_open and text.startswith("]", at):
            at, is_open = at + 1, False
            continue
        try:
            value, end = validation.parse_value_at(text, at)
            sentence = validation.to_sentence(validation.expect(value, dict, "each item"), document)
        except validation.Unfinished:
            text, at = text[at:], 0
            place = f"{source.name}, line {number}"
            check_count(len(text), MAX_LINE_LENGTH, "characters in an item", place)
            if more := "".join(islice(lines, 100 + text.count("\n"))):
                text += more
                continue
            if text or is_open:
                raise InputError(f"{place}: broken JSON, which ends too early") from None
            return
        except validation.Invalid as error:
            raise InputError(f"{source.name}, item in line {number}: {error}") from error
        yield sentence
        number += text.count("\n", at, end)
        at = end


def write_jsonl(sentences: Iterable[Sentence], lexicon: Lexicon, path: Path) -> list[str]:
    usage = Usage()
    write_file(path, map(_line, usage.noting(sentences)))
    return usage.losses(lexicon)


def _line(sentence: Sentence) -> bytes:
    line = compact(sentence_record(sentence))
    if not line.isascii():
        # Escaped for the sake of programs that take these characters for line ends.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def compact(value: object, default: Callable[[object], str] | None = None) -> bytes:
    try:
        return orjson.dumps(value)
    except TypeError:  # it stops at whole numbers beyond 64 bits, and at NumPy's floats
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=default)
        return text.encode()
