"""Read a PDF's text layer as running text, without page numbers, running heads and hyphenation."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import pypdfium2 as pdfium

from expansion.errors import InputError
from expansion.formats.limits import MAX_LINE_LENGTH, MAX_PAGES, check_count
from expansion.formats.prose import Line, at_least_one, has_stop, sentences_of
from expansion.formats.source import Findings, Source
from expansion.sentences import Sentence

HYPHEN = "\ufffe"  # PDFium's mark for a hyphen that ends a line
_PAGE_NUMBER = re.compile(
    r"(?i)\W*((page|seite|p\.|s\.) ?)?(\d+|[ivx]{1,6})( ?(/|of|von) ?\d+)?\W*"
)
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_LONGEST_HEAD = 200
_GAP, _MARGIN = 1.4, 1.2  # times the usual step: between paragraphs, and after a running head
_SMALLER = 0.86  # the size of other type, at most, against the larger
_LOCK = threading.Lock()  # PDFium must not run in two threads at once
_LINE = re.compile(f"[^\\s{HYPHEN}][^\r\n{HYPHEN}]*{HYPHEN}?")
_LETTERS = {
    **dict(zip(map(ord, "ﬀﬁﬂﬃﬄﬅﬆ"), ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True)),
    **dict.fromkeys(range(32), " "),
    0xAD: "",
}


class PrintedLine(NamedTuple):
    text: str
    level: float  # from the foot of the page
    height: float


Page = list[PrintedLine]


def read_pdf(source: Source, findings: Findings) -> Iterator[Sentence]:
    pages = _pages(source)
    scan = "has no text; if it is a scan, run text recognition (OCR) on it first"
    if not any(pages):
        raise InputError(f"{source.name}: the PDF {scan}")
    findings.defects += (
        f"{source.name}, page {number}: {scan}" for number, page in enumerate(pages, 1) if not page
    )
    lines = _running_text(pages, source.name, findings)
    found = sentences_of(lines, source.options, f"{source.name}, page", source.document)
    yield from at_least_one(found, f"{source.name}: the PDF {scan}")


def _running_text(pages: list[Page], name: str, findings: Findings) -> Iterator[Line]:
    """Yield lines with page numbers. Footnotes come last, so as not to cut into a sentence."""
    steps = [a.level - b.level for page in pages for a, b in pairwise(page)]
    size = median_low(line.height for page in pages for line in page)
    # Where most paragraphs have one line, the usual step is that between paragraphs.
    steps = sorted(step for step in steps if step > size / 2)
    step = min(steps[len(steps) // 4] if steps else size, 2.2 * size)
    body: list[tuple[int, PrintedLine]] = []
    notes: list[tuple[int, PrintedLine]] = []
    for number, page in enumerate(_without_margins(pages, _MARGIN * step, name, findings), 1):
        end = len(page)
        while end and page[end - 1].height < _SMALLER * size:
            end -= 1
        end = end or len(page)
        body += ((number, line) for line in page[:end])
        notes += ((number, line) for line in page[end:])
    words = Counter(w for page in pages for line in page for w in _WORD.findall(line.text.lower()))
    for lines in (body, notes):
        yield from _paragraphs(lines, _GAP * step, words)


def _paragraphs(
    lines: list[tuple[int, PrintedLine]], gap: float, words: Counter[str]
) -> Iterator[Line]:
    texts = [line.text for _, line in lines]
    for index, ((number, line), (next_number, following)) in enumerate(pairwise(lines)):
        text = texts[index]
        if text.endswith(HYPHEN) or (text[-2:-1].isalpha() and text.endswith("-")):
            rest, _, texts[index + 1] = following.text.partition(" ")
            text = _mended(text[:-1], rest, words)
            if not texts[index + 1]:
                texts[index + 1] = text
                continue
        elif not following.text[0].islower() or has_stop(text):
            low, high = sorted((line.height, following.height))
            is_apart = number == next_number and line.level - following.level > gap
            if is_apart or low < _SMALLER * high:
                text += "\n\n"
        yield number, text.replace(HYPHEN, "-")
    if lines:
        yield lines[-1][0], texts[-1].replace(HYPHEN, "-") + "\n\n"


def _mended(before: str, rest: str, words: Counter[str]) -> str:
    """Join a broken word. Its hyphen stays if it has one elsewhere, or cannot be one word."""
    first = "".join(_WORD.findall(before[-50:].lower())[-1:])
    second = "".join(_WORD.findall(rest.lower())[:1])
    if rest in ("and", "or", "und", "oder") and not words[first + second]:
        return f"{before}- {rest}"
    joined, hyphenated = words[first + second], words[f"{first}-{second}"]
    is_one_word = before[-1:].isalpha() and (rest[0].islower() or before[-2:].isupper())
    return (
        before + rest
        if joined > hyphenated or (is_one_word and not hyphenated)
        else f"{before}-{rest}"
    )


def _without_margins(
    pages: list[Page], gap: float, name: str, findings: Findings
) -> Iterator[Page]:
    edges = [_edges(page, gap) for page in pages]
    marks = [{line: _marks(line, n) for line in lines} for n, lines in enumerate(edges)]
    uses = Counter(mark for page in marks for mark in set().union(*page.values()))
    often = max(2, min(3, len(pages) - 1))
    for page, lines, found in zip(pages, edges, marks, strict=True):
        dropped = set()
        for line, is_apart in lines.items():
            recurs = any(uses[mark] >= often for mark in found[line])
            if _PAGE_NUMBER.fullmatch(line.text) and (recurs or is_apart):
                findings.skip(name, "page numbers")
            elif recurs and is_apart and len(page) > 1 + has_stop(line.text) * 3:
                findings.skip(name, f"the running head “{_NUMBER.sub('#', line.text)}”")
            else:
                continue
            dropped.add(line)
        yield [line for line in page if line not in dropped]


def _edges(page: Page, gap: float) -> dict[PrintedLine, bool]:
    """Return a page's outermost lines, each with whether a gap parts it from the body."""
    edges: dict[PrintedLine, bool] = {}
    ordered = sorted(page, key=lambda line: line.level)
    for lines in (ordered, ordered[::-1]) if page else ():
        steps = enumerate(pairwise(lines[:4]), 1)
        count = next((n for n, (a, b) in steps if abs(a.level - b.level) > gap), 0)
        for line in lines[: count or 1]:
            if len(line.text) <= _LONGEST_HEAD:
                edges[line] = edges.get(line, False) or count > 0 or len(page) == 1
    return edges


def _marks(line: PrintedLine, page: int) -> set[tuple[object, ...]]:
    """Return what a running head would share with others: its words, or a page count."""
    level = line.level // 4
    marks: set[tuple[object, ...]] = {(level, line.text)}
    for number in _NUMBER.finditer(line.text):
        before, after = line.text[: number.start()], line.text[number.end() :]
        marks.add((before, after, int(number[0]) - page))
        if not (before and after):
            marks.add((level, int(number[0]) - page))
    return marks


def _pages(source: Source) -> list[Page]:
    """Read all pages at once, since running heads and hyphenation are judged over the whole."""
    pages: list[Page] = []
    length = 0
    data = source.read_bytes()
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as document:
            check_count(len(document), MAX_PAGES, "pages", source.name)
            for index in range(len(document)):
                source.progress("Reading", index, len(document))
                with closing(document[index]) as page, closing(page.get_textpage()) as text:
                    length += text.count_chars()
                    check_count(length, MAX_LINE_LENGTH, "characters", source.name)
                    pages.append(list(_lines(text)))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(
                f"{source.name}: the PDF is locked; save a copy without the password"
            ) from error
        place = f"{source.name}, page {len(pages) + 1}" if pages else source.name
        raise InputError(f"{place}: the PDF is damaged") from error
    return pages


def _lines(page: pdfium.PdfTextPage) -> Iterator[PrintedLine]:
    text = page.get_text_range().replace("\x02", HYPHEN)
    position = units = 0
    for line in _LINE.finditer(text):
        # The middle of a line is seldom a bullet or a footnote's mark. PDFium counts in UTF-16.
        middle = line.start() + len(line[0][: len(line[0]) // 2 + 1].rstrip()) - 1
        units += len(text[position:middle].encode("utf-16-le")) // 2
        position = middle
        index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(page, units)
        box = pdfium.raw.FS_RECTF()  # stays empty for a character that has no place
        pdfium.raw.FPDFText_GetLooseCharBox(page, index, box)
        if words := " ".join(line[0].translate(_LETTERS).split()):
            yield PrintedLine(words, box.bottom, box.top - box.bottom)
