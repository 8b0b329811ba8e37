"""Read plain text: paragraphs, hard-wrapped or not, or one sentence a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter

from expansion.errors import InputError
from expansion.formats.limits import MAX_SENTENCE_LENGTH, check_length
from expansion.formats.options import Options
from expansion.formats.sentencizer import split
from expansion.formats.source import Findings, Source, UnsupportedFile
from expansion.sentences import Sentence

Line = tuple[int, str]
"""A line has the number of its line, paragraph or page, and a text. A blank ends a paragraph."""

_CLOSERS = "\"'”’“‘»«)]"
_STOPS = tuple(".!?…。！？")
_PUNCTUATION = re.compile("[.!?…。！？:,]")
_TITLES = (" Mr.", " Mrs.", " Ms.", " Prof.")  # no sentence ends with one
_LIST_ITEMS = ("- ", "* ", "• ")
_INVISIBLE = re.compile("[\ufeff\x1a]")  # byte order marks, and the end-of-file mark of DOS
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
_NARROWEST_WRAP = 40
_PIECE_LENGTH = 100_000  # what is split at a time
_BLOCK_LENGTH = 500_000  # the characters whose layout is judged together


def read_plain_text(source: Source, findings: Findings) -> Iterator[Sentence]:
    """Yield a text file's sentences, and note it if there is nearly, but not quite, one a line."""
    lines = sentences = 0

    def counted() -> Iterator[Line]:
        nonlocal lines
        for line in enumerate(source.lines(), 1):
            lines += not line[1].isspace()
            yield line

    found = sentences_of(counted(), source.options, f"{source.name}, line", source.document)
    for sentence in at_least_one(found, f"{source.name}: the file is empty"):
        sentences += 1
        yield sentence
    if source.options.layout == "auto" and 0 < abs(sentences - lines) < lines / 4:
        findings.defects.append(
            f"{source.name}: {lines:,} lines became {sentences:,} sentences; if it has one sentence"
            " a line, choose that layout instead"
        )


def at_least_one(sentences: Iterator[Sentence], refusal: str) -> Iterator[Sentence]:
    if not (first := next(sentences, None)):
        raise UnsupportedFile(refusal)
    yield first
    yield from sentences


def sentences_of(
    lines: Iterable[Line], options: Options, places: str, document: str
) -> Iterator[Sentence]:
    """Yield the lines' sentences. `places` says what their numbers count: "a.pdf, page", say."""
    for number, text in enumerate(texts_of(lines, options, places), 1):
        yield Sentence(text, f"s{number}", document)


def texts_of(lines: Iterable[Line], options: Options, places: str) -> Iterator[str]:
    tidy = _tidied(lines, places)
    if options.layout == "lines":
        found: Iterable[Line] = (line for line in tidy if line[1])
    else:
        found = _split(_joined(tidy, options.layout == "prose"), options.language)
    for number, text in found:
        if len(text) > MAX_SENTENCE_LENGTH and not options.is_corpus:
            check_length(text, f"{places} {number}")
        yield text


def texts_in(cell: Line, options: Options, places: str) -> list[str]:
    """Split a piece of text on its own, which mostly is one short line, into sentences."""
    text = cell[1].strip()
    if not text or "  " in text or len(text) > MAX_SENTENCE_LENGTH or not text.isprintable():
        return list(texts_of([cell], options, places))
    return [text] if options.layout == "lines" else split(text, options.language)


def has_stop(line: str) -> bool:
    return line.rstrip(_CLOSERS).endswith(_STOPS)


def _tidied(lines: Iterable[Line], places: str) -> Iterator[Line]:
    for number, line in lines:
        line = line.removesuffix("\n")
        if line.isprintable():
            yield number, " ".join(line.split()) if "  " in line else line.strip()
            continue
        if _NOT_TEXT.search(line):
            raise InputError(f"{places} {number}: binary data, not text; save it as UTF-8 text")
        for part in _INVISIBLE.sub("", line + "\n").splitlines():
            yield number, " ".join(part.split())


def _joined(lines: Iterable[Line], always: bool) -> Iterator[tuple[Line, bool]]:
    """Yield each line that has text, and whether a sentence may go on in the next."""
    block: list[Line] = []
    length = 0
    for line in lines:
        # Twice the length, so that the last block is never too short to be judged.
        if length > 2 * _BLOCK_LENGTH:
            half = len(block) // 2
            given = block[:half]
            yield from zip(filter(itemgetter(1), given), _links(block, always), strict=False)
            block = block[half:]
            length -= sum(len(text) + 1 for _, text in given)
        block.append(line)
        length += len(line[1]) + 1
    yield from zip(filter(itemgetter(1), block), _links(block, always), strict=True)


def _links(block: list[Line], always: bool) -> Iterator[bool]:
    lines = [text for _, text in block]
    breaks = [_runs_on(line, after) for line, after in pairwise(lines) if line and after]
    is_wrapped = sum(breaks) > len(breaks) / 4
    for has_text, group in groupby(lines, key=bool):
        if not has_text:
            continue
        paragraph = list(group)
        width = max(map(len, paragraph))
        # Lines without any full stop are a list of sentences or headings, whatever their case.
        is_prose = any(map(_PUNCTUATION.search, paragraph))
        for line, following in pairwise(paragraph):
            yield always or (is_prose and _continues(line, following, width, is_wrapped))
        yield False


def _runs_on(line: str, following: str) -> bool:
    if has_stop(line):
        return line.endswith(_TITLES)
    return following[0].islower() or line[-1] == ","


def _continues(line: str, following: str, width: int, is_wrapped: bool) -> bool:
    if following.startswith(_LIST_ITEMS):
        return False
    if has_stop(line):
        return is_wrapped  # then the stop may belong to an abbreviation, which spaCy knows
    if _runs_on(line, following):
        return True
    is_full = len(line) + len(following.partition(" ")[0]) >= 0.8 * width
    return is_full and (is_wrapped or width >= _NARROWEST_WRAP)


def _split(lines: Iterable[tuple[Line, bool]], language: str) -> Iterator[Line]:
    """Yield sentences, each with the number of the line where its piece of the passage begins."""
    parts: list[str] = []
    first = length = 0
    for (number, line), goes_on in lines:
        first = first if parts else number
        parts.append(line)
        length += len(line) + 1
        if goes_on and length < _PIECE_LENGTH:
            continue
        passage, rest = " ".join(parts), ""
        for start in range(0, len(passage), _PIECE_LENGTH):
            # The last sentence of a piece may be cut short, so the next piece begins with it.
            piece = rest + passage[start : start + _PIECE_LENGTH]
            *whole, last = split(piece, language) or [piece]
            yield from ((first, text) for text in whole)
            rest = piece[piece.rindex(last) :]
            if len(last) > MAX_SENTENCE_LENGTH:
                yield first, last  # to be refused or left out, before more is gathered
                rest = ""
        if rest and not goes_on:
            yield first, rest
        parts, first, length = [rest] if rest and goes_on else [], number, 0
