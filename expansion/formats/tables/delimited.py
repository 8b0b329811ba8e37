"""Read the rows of a CSV or TSV file, whatever separates its cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from expansion.errors import InputError
from expansion.formats.limits import MAX_LINE_LENGTH
from expansion.formats.prose import has_stop
from expansion.formats.source import Source
from expansion.formats.tables import headings
from expansion.formats.tables.table import MOST_TITLE_ROWS, Row

_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_DECLARATION = re.compile(r'(?i)"?sep=(.)"?[\t;,]*\s*')
_SAMPLE_LINES = 200
_SAMPLE_WIDTH = 10_000

csv.field_size_limit(MAX_LINE_LENGTH)  # a cell may hold a whole document


def has_known_header(head: str) -> bool:
    """Say whether text plainly is a table, whatever its file is called."""
    lines = list(islice(io.StringIO(head, newline=""), 30))
    if lines and _DECLARATION.fullmatch(lines[0]):
        return True
    for separator in _SEPARATORS:
        rows = _sample(lines, separator)
        for header, *below in (rows[start:] for start in range(min(3, len(rows) - 1))):
            is_terse = len(header) > 1 and all(len(cell.split()) <= 3 for cell in header)
            # Prose has a space after its commas.
            if is_terse and headings.is_known(header) and not header[1].startswith(" "):
                return sum(len(row) == len(header) for row in below) > len(below) / 2
    return False


def read_rows(source: Source) -> Iterator[Row]:
    lines = [*map(_shortened, islice(_lines(source), _SAMPLE_LINES))]
    declared = _DECLARATION.fullmatch(lines[0]) if lines else None
    separator = declared[1] if declared and declared[1] not in '"\r\n' else _separator(lines)
    header = next((row for row in _sample(lines, separator) if len(row) > 1), [""])
    is_quoted = separator not in ("\t", _NO_SEPARATOR) or _is_quoted(source, separator)
    reader = csv.reader(
        _lines(source),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=all(cell.startswith(" ") for cell in header[1:]) and len(header) > 1,
        strict=True,
    )
    number = 1
    try:
        for cells in reader:
            if number > 1 or not declared:
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source.name}, line {number}: a quotation mark that opens a cell does not close it;"
            ' put the whole cell in quotes, and write "" for each one inside it'
        ) from error


def _lines(source: Source) -> Iterator[str]:
    for number, line in enumerate(source.lines(newline=""), 1):
        if "\0" in line:
            raise InputError(f"{source.name}, line {number}: binary data; save it as CSV in UTF-8")
        yield line.removesuffix("\x1a")  # the end-of-file mark of DOS


def _shortened(line: str) -> str:
    """Shorten a line, but keep both ends, for the quotation marks around a long cell."""
    return line if len(line) < 2 * _SAMPLE_WIDTH else line[:_SAMPLE_WIDTH] + line[-_SAMPLE_WIDTH:]


def _sample(lines: Iterable[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # the reading proper names the place
        rows += (row for row in csv.reader(lines, delimiter=separator) if "".join(row).strip())
    return rows


def _separator(lines: list[str]) -> str:
    """Return the separator that gives a known header, or else rows of one width."""
    scores = {}
    for separator in _SEPARATORS:
        rows = _sample(lines, separator)
        titles = rows[:MOST_TITLE_ROWS]
        known = max((len(r) for r in titles if len(r) > 1 and headings.is_known(r)), default=0)
        header = next((row for row in titles if headings.is_known(row)), [])
        is_typed_on = len(header) == 1 and not any(map(_is_terse, rows[1:3]))
        wide = [row for row in rows if len(row) > 1]
        if not rows:
            return separator  # there is nothing else
        if not wide or (is_typed_on and separator != "\t"):
            continue
        count = Counter(map(len, wide)).most_common(1)[0][1]
        share = count / (len(rows) - min(rows.index(wide[0]), MOST_TITLE_ROWS, count - 1))
        # Sentences have commas too, but with a space after them or inside a number.
        is_prose = not _is_terse(wide[0]) and sum(map(_is_cut_prose, wide)) > len(wide) / 2
        if known or (separator == "\t" and share > 0.5) or (share > 0.6 and not is_prose):
            scores[separator] = known, not is_prose, share
    return max(scores, key=scores.__getitem__, default=_NO_SEPARATOR)


def _is_terse(row: list[str]) -> bool:
    """Say whether a row has several short cells, as a header does."""
    return len(row) > 1 and all(len(cell.split()) <= 2 and not has_stop(cell) for cell in row)


def _is_cut_prose(row: list[str]) -> bool:
    return all(cell.startswith(" ") for cell in row[1:]) and not row[0].strip().isdigit()


def _is_quoted(source: Source, separator: str) -> bool:
    """Say whether cells are quoted. Many programs write TSV in which quotes are mere text."""
    reader = csv.reader(_lines(source), delimiter=separator, strict=True)
    try:
        count = sum(1 for _ in reader)
    except csv.Error:
        return False
    if count == reader.line_num or separator == _NO_SEPARATOR:
        return True
    # Either cells have line breaks, or a quotation runs over rows, which then all look alike.
    return len({line.count(separator) for line in _lines(source) if line.strip()}) > 1
