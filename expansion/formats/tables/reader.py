"""Read tables. The header shows whether one holds text, annotations or a lexicon."""

from collections.abc import Iterator
from dataclasses import replace

from expansion.formats.prose import texts_in
from expansion.formats.source import Findings, Source, UnsupportedFile
from expansion.formats.tables import delimited, headings
from expansion.formats.tables.annotations import read_annotations
from expansion.formats.tables.lexicons import TypedLexicon
from expansion.formats.tables.table import Table, find_table
from expansion.sentences import Sentence


def read_csv(source: Source, findings: Findings) -> Iterator[Sentence]:
    rows = delimited.read_rows(source)
    table = find_table(rows, source.name, "line", source.options.text_column, findings)
    yield from _read_tables([(table, source)] if table else [], source.name, findings)


def read_xlsx(source: Source, findings: Findings) -> Iterator[Sentence]:
    from expansion.formats.tables.workbook import open_sheets  # openpyxl is slow to import

    wanted = source.options.text_column
    with open_sheets(source, findings) as sheets:
        tables = {
            title: table
            for title, rows in sheets.items()
            if (table := find_table(rows, f"{source.name}, sheet {title}", "row", wanted, findings))
        }
        # Beside a sheet that names its text, one that does not is a cover or a summary.
        ranks = {title: _text_rank(table, wanted) for title, table in tables.items()}
        best = max(ranks.values(), default=0)
        texts = [title for title, rank in ranks.items() if rank == best]
        parts = []
        for title, table in tables.items():
            if title in texts or headings.is_lexicon(table.header):
                document = f"{source.document} ({title})" if len(texts) > 1 else source.document
                is_alone = source.is_alone and len(texts) == 1
                parts.append((table, replace(source, title=document, is_alone=is_alone)))
            else:
                findings.defects.append(f"{table.name}: skipped, as it has no column of text")
        yield from _read_tables(parts, source.name, findings)


def _text_rank(table: Table, wanted: str) -> int:
    if _names_text(table, wanted):
        return 3
    if headings.is_lexicon(table.header):
        return 1
    return 2 * bool(table.header and table.has_prose())


def _names_text(table: Table, wanted: str) -> bool:
    return bool(table.find("text")) or table.called(wanted) is not None


def _read_tables(
    parts: list[tuple[Table, Source]], name: str, findings: Findings
) -> Iterator[Sentence]:
    typed, is_empty = TypedLexicon(findings), True
    for table, source in parts:
        options = source.options
        has_text = _names_text(table, options.text_column)
        if table.find("target offsets"):
            yield from read_annotations(table, source.document, findings)
        elif headings.is_lexicon(table.header) and (options.frames_only or not has_text):
            typed.add(table)
        elif not options.frames_only:
            if (column := _text_column(table, source, findings)) is None:
                if len(parts) > 1:
                    findings.defects.append(f"{table.name}: skipped, as it has no column of text")
                continue
            yield from _read_text(table, column, source, findings)
        is_empty = False
    findings.add_lexicon(typed.lexicon())
    if is_empty:
        raise UnsupportedFile(f"{name}: the table is empty, or has no column of text")


def _text_column(table: Table, source: Source, findings: Findings) -> int | None:
    """Return the column with the text, or None for one of several tables that has no text."""
    wanted = source.options.text_column
    if (column := table.called(wanted)) is None:
        candidates = table.text_columns()
        if not source.is_alone and not table.has_prose():
            return None
        if wanted and (source.is_alone or len(candidates) != 1):
            raise table.refusal(f"no column is called “{wanted[:40]}”")
        if len(candidates) != 1:
            raise table.refusal("it is not clear which column holds the text")
        (column,) = candidates
        if wanted:
            findings.defects.append(
                f"{table.name}: has no column “{wanted}”; its text is in {table.columns[column]}"
            )
    findings.columns[:] = dict.fromkeys(findings.columns + table.columns)
    if not findings.text_column or table.called(wanted) is not None:
        findings.text_column = table.columns[column]
    return column


def _read_text(table: Table, column: int, source: Source, findings: Findings) -> Iterator[Sentence]:
    id_at, document_at = (
        next((at for at in table.find(meaning) if at != column), None)
        for meaning in ("id", "document")
    )
    others = [
        pair for pair in enumerate(table.columns) if pair[0] not in (column, id_at, document_at)
    ]
    options, places, default = source.options, f"{table.name}, {table.unit}", source.document
    is_whole = options.layout == "lines"
    for number, cells in table.rows:
        cell = " ".join(cells[column].split()) if is_whole else cells[column]
        texts = texts_in((number, cell), options, places)
        if not texts:
            findings.skip(table.name, "rows without text")
        key = "" if id_at is None else cells[id_at].strip()
        document = default if document_at is None else cells[document_at].strip() or default
        metadata = {name: value for at, name in others if (value := cells[at].strip())}
        for part, text in enumerate(texts, 1):
            own_key = f"{key}.{part}" if key and len(texts) > 1 else key
            yield Sentence(text, own_key, document, metadata=metadata)
