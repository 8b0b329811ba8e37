"""Read the lines of a PDF file's text layer, and where they stand on the page."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from expansion.errors import InputError
from expansion.formats.limits import MAX_LINE_LENGTH, MAX_PAGES, check_count
from expansion.formats.pages import HYPHEN, Page, PrintedLine, running_text
from expansion.formats.prose import at_least_one, sentences_of
from expansion.formats.source import Findings, Source
from expansion.sentences import Sentence

_LOCK = threading.Lock()  # PDFium must not run in two threads at once
_LINE = re.compile(f"[^\\s{HYPHEN}][^\r\n{HYPHEN}]*{HYPHEN}?")
_LETTERS = {
    **dict(zip(map(ord, "ﬀﬁﬂﬃﬄﬅﬆ"), ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True)),
    **dict.fromkeys(range(32), " "),
    0xAD: "",
}


def read_pdf(source: Source, findings: Findings) -> Iterator[Sentence]:
    pages = _pages(source)
    scan = "has no text; if it is a scan, run text recognition (OCR) on it first"
    if not any(pages):
        raise InputError(f"{source.name}: the PDF {scan}")
    findings.defects += (
        f"{source.name}, page {number}: {scan}" for number, page in enumerate(pages, 1) if not page
    )
    lines = running_text(pages, source.name, findings)
    found = sentences_of(lines, source.options, f"{source.name}, page", source.document)
    yield from at_least_one(found, f"{source.name}: the PDF {scan}")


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
