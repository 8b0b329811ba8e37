"""Read the rows of each sheet of an xlsx file, with their cells as text."""

import datetime
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

import openpyxl

from expansion.errors import InputError
from expansion.formats.limits import MAX_FILE_BYTES, MAX_SETTINGS_BYTES, check_count, check_size
from expansion.formats.source import Findings, Source
from expansion.formats.tables.table import Row
from expansion.formats.zips import open_zip

_MOST_ROWS = 1 << 20  # Excel's own limit
_BULKY = re.compile(
    r"xl/(worksheets/[^/]+$|sharedStrings|calcChain|media/|embeddings/|pivotCache/)"
)
_ESCAPE = re.compile("_x(00(?!00)[01][0-9A-F])_")  # a control character, such as a carriage return

# They are about styles and extensions, none of which are read.
warnings.filterwarnings("ignore", module="openpyxl")


@contextmanager
def open_sheets(source: Source, findings: Findings) -> Iterator[dict[str, Iterator[Row]]]:
    """Yield the rows of each visible sheet, by the sheet's name."""
    with open_zip(source) as archive:
        for entry in archive.infolist():
            if not _BULKY.match(entry.filename):
                check_size(entry.file_size, f"{source.name}/{entry.filename}", MAX_SETTINGS_BYTES)
    with source.open() as file:
        with _reporting_damage(source.name):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = {}
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheets[sheet.title] = _rows(sheet, source)
            else:
                findings.defects.append(f"{source.name}: skipped the hidden sheet {sheet.title}")
        yield sheets


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # openpyxl raises errors of every kind at a damaged file
        raise InputError(f"{name}: the workbook is damaged; save it again, or as CSV") from error


def _rows(sheet: Any, source: Source) -> Iterator[Row]:
    place, length = f"{source.name}, sheet {sheet.title}", 0
    sheet.reset_dimensions()  # some programs state them wrongly
    rows = sheet.iter_rows(values_only=True)
    for number in count(1):
        with _reporting_damage(f"{place}, row {number}"):
            values = next(rows, None)
        if values is None:
            break
        if number % 1000 == 1:
            source.progress("Reading", number, 0)
        cells = [_as_text(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()
        # One long string may be shared by any number of cells.
        length += len(values) + sum(map(len, cells))
        check_count(length, MAX_FILE_BYTES, "characters", place)
        check_count(number, _MOST_ROWS, "rows", place)
        yield number, cells


def _as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case str():
            return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value)
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # as many digits as Excel shows
        case datetime.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)
