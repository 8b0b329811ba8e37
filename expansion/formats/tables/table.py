"""Find a table in rows of cells: its header, and the column with its text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from expansion.errors import InputError
from expansion.formats.limits import MAX_COLUMNS, check_count
from expansion.formats.prose import has_stop
from expansion.formats.source import AmbiguousColumn, Findings
from expansion.formats.tables import headings

Row = tuple[int, list[str]]
"""A row has its number in the file, and its cells."""

MOST_TITLE_ROWS = 10
_SAMPLE_ROWS = 200
_NUMERIC = re.compile(r"[\d\s.,:/%+-]+")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]{2}")


@dataclass(frozen=True)
class Table:
    name: str
    unit: str  # what its rows are numbered by: "line" or "row"
    header: list[str]  # as typed; empty if there is none
    columns: list[str]  # no two are the same, and none is empty
    sample: list[list[str]]
    rows: Iterator[Row]  # each as wide as the columns

    def place(self, number: int) -> str:
        return f"{self.name}, {self.unit} {number}"

    def find(self, meaning: str) -> list[int]:
        return [at for at, cell in enumerate(self.header) if headings.meaning(cell) == meaning]

    def called(self, name: str) -> int | None:
        for same in (str, str.casefold, headings.folded):
            names = list(map(same, self.columns))
            if same(name.strip()) and same(name.strip()) in names:
                return names.index(same(name.strip()))
        return None

    def text_columns(self) -> list[int]:
        """Return the columns that may be the text, or just one where the choice is safe."""
        cells = self._sampled_columns()
        prose = [at for at, column in enumerate(cells) if _is_prose(column)]
        named = self.find("text")
        # A column called "sentence" may just number them.
        worded = [at for at in named if not all(map(_is_key, cells[at])) or not prose]
        filled = [at for at, column in enumerate(cells) if column]
        return [at for at in named if at in prose] or worded or prose or filled

    def has_prose(self) -> bool:
        return bool(self.find("text")) or any(map(_is_prose, self._sampled_columns()))

    def _sampled_columns(self) -> list[list[str]]:
        indexes = range(len(self.columns))
        return [[cell for row in self.sample if (cell := row[at].strip())] for at in indexes]

    def refusal(self, cause: str) -> AmbiguousColumn:
        names = ", ".join(name[:40] for name in self.columns[:30])
        return AmbiguousColumn(f"{self.name}: {cause}; choose one of: {names}", self.columns)


def find_table(
    found: Iterable[Row], name: str, unit: str, wanted: str, findings: Findings
) -> Table | None:
    """Return the table, or None if all rows are empty. `wanted` is a heading the user named."""
    rows = (row for row in found if "".join(row[1]).strip())
    if not (sample := list(islice(rows, _SAMPLE_ROWS))):
        return None
    width = max(_width(cells) for _, cells in sample)
    check_count(width, MAX_COLUMNS, "columns", name)
    header: list[str] = []
    if (at := _header_row([cells for _, cells in sample], wanted)) is not None:
        for number, cells in sample[:at]:
            title = " ".join(cells).strip()[:60]
            findings.defects.append(f"{name}, {unit} {number}: skipped the title “{title}”")
        header, sample = [" ".join(cell.split()) for cell in sample[at][1]], sample[at + 1 :]
        # In a CSV file, a cell beyond the header's is a sign of a separator inside a text.
        width = min(len(header), MAX_COLUMNS) if unit == "line" else width
        header = _padded(header, width)
    return Table(
        name,
        unit,
        header,
        _distinct(header or [""] * width),
        [_padded(cells, width) for _, cells in sample],
        _fitted(chain(sample, rows), header, width, f"{name}, {unit}"),
    )


def _fitted(rows: Iterable[Row], header: list[str], width: int, places: str) -> Iterator[Row]:
    for number, cells in rows:
        if len(cells) != width:
            if _width(cells) > width:
                raise InputError(
                    f"{places} {number}: {_width(cells):,} cells in a table of {width:,} columns;"
                    " put quotes around a cell with the separator in it, or name the column"
                )
            cells = _padded(cells, width)
        if cells != header:  # tables that were joined end to end repeat it
            yield number, cells


def _header_row(rows: list[list[str]], wanted: str) -> int | None:
    counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = Counter(reversed(counts)).most_common(1)[0][0]
    first = rows[: MOST_TITLE_ROWS + 1]
    for at, row in enumerate(first):
        is_named = bool(wanted) and wanted.strip().casefold() in [c.strip().casefold() for c in row]
        is_known = headings.is_known(row) and not any(has_stop(c) and " " in c for c in row)
        # A row like those above it is data, even if one of its cells says "text".
        is_first = counts[at] > max(counts[:at], default=0) or counts[at] == usual == 1
        is_title = counts[at] == 1 < usual and at + 1 < len(rows) and _is_header(rows[at + 1])
        if (is_named or is_known) and (is_first or _is_header(row)) and not is_title:
            return at
    at = next((at for at, count in enumerate(counts[: len(first)]) if count >= min(usual, 2)), 0)
    # Words above sentences or numbers are a header.
    below = [
        [row[i] for row in rows[at + 1 :] if row[i:] and row[i]]
        for i in range(len(rows[at][:MAX_COLUMNS]))
    ]
    differs = any(
        cells and (_is_prose(cells) or all(map(_NUMERIC.fullmatch, cells))) and heading.strip()
        for heading, cells in zip(rows[at], below, strict=False)
    )
    is_lone_phrase = counts[at] == 1 and len("".join(rows[at]).split()) > 1
    return at if _is_header(rows[at]) and differs and not is_lone_phrase else None


def _is_header(row: list[str]) -> bool:
    return not any(
        _NUMERIC.fullmatch(cell) or len(cell.split()) > 4 or (has_stop(cell) and len(cell) > 4)
        for cell in map(str.strip, row)
    )


def _is_prose(cells: list[str]) -> bool:
    def is_sentence(cell: str) -> bool:
        words = len(cell[:200].split()) + len(_UNSPACED_SCRIPT.findall(cell[:20]))
        return words + has_stop(cell) >= 3 and not _NUMERIC.fullmatch(cell)

    return sum(map(is_sentence, cells)) > len(cells) / 3


def _is_key(cell: str) -> bool:
    return " " not in cell and cell[-1].isdigit()


def _width(cells: list[str]) -> int:
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _padded(cells: list[str], width: int) -> list[str]:
    return cells[:width] + [""] * (width - len(cells))


def _distinct(header: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, heading in enumerate(header, 1):
        name = heading or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)
