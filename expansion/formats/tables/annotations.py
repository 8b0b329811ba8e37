"""Read and write our own table: a row for each annotation, and for each sentence without one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from expansion.errors import InputError
from expansion.formats.destination import write_file
from expansion.formats.jsonl import compact
from expansion.formats.records import Record, role_record
from expansion.formats.registry import METADATA_KEYS
from expansion.formats.source import Findings
from expansion.formats.tables.formulas import as_text, as_typed
from expansion.formats.tables.headings import folded
from expansion.formats.tables.table import Table
from expansion.formats.validation import Invalid, parse_value, to_instance, to_sentence
from expansion.lexicon import Lexicon, Usage
from expansion.sentences import Instance, Sentence

COLUMNS = (
    *("document", "id", "text", "target", "frame", "lu", "roles", "status", "confidence"),
    *("flags", "note", "target_offsets", "role_offsets", "provenance", "complete", "non_targets"),
)
_JSON = {"target_offsets": "target", "role_offsets": "roles", "provenance": "provenance"}
_SPELLINGS = {folded(column): column for column in COLUMNS}

Cells = dict[str, str]
_MOST_METADATA_COLUMNS = 100
_UNSTORABLE = re.compile("\0|(?<=[\r\n])\ufeff")
_NO_ANNOTATION = [""] * (COLUMNS.index("complete") - COLUMNS.index("target"))


def role_words(sentence: Sentence, instance: Instance) -> str:
    return " | ".join(
        f"{role.name}: {sentence.words(role.spans) or role.null or ''}" for role in instance.roles
    )


def read_annotations(table: Table, document: str, findings: Findings) -> Iterator[Sentence]:
    columns = [_SPELLINGS.get(folded(name), as_typed(name)) for name in table.columns]
    rows = ((n, dict(zip(columns, map(as_typed, row), strict=True))) for n, row in table.rows)
    if "text" not in columns:
        raise InputError(f"{table.name}: a table with offsets needs a column called text")
    seen: set[int] = set()
    for key, group in groupby(rows, lambda row: tuple(row[1].get(c, "") for c in COLUMNS[:3])):
        sentence, instances = None, []
        for number, cells in group:
            try:
                sentence = sentence or _sentence(cells, document)
                if any(cells.get(c, "").strip() for c in ("target", "frame", "target_offsets")):
                    instances.append(_instance(cells, sentence, table.place(number), findings))
            except Invalid as error:
                raise InputError(f"{table.place(number)}: {error}") from error
        if key[1] and hash(key) in seen:
            raise InputError(
                f"{table.place(number)}: the rows of sentence {key[1][:40]!r} do not follow each"
                " other; sort the table by document and id"
            )
        seen.add(hash(key))
        if sentence and (sentence.text or sentence.id):
            yield replace(sentence, frames=tuple(instances))
        else:
            findings.skip(table.name, "rows without text")


def _sentence(cells: Cells, document: str) -> Sentence:
    record: Record = {column: cells.get(column, "") for column in COLUMNS[:3]}
    record["complete"] = cells.get("complete", "").strip().lower() in ("yes", "true", "1", "x")
    record["non_targets"] = _parsed_json(cells, "non_targets")
    record["metadata"] = {key: cell for key, cell in cells.items() if cell and key not in COLUMNS}
    return to_sentence(record, document)


def _instance(cells: Cells, sentence: Sentence, place: str, findings: Findings) -> Instance:
    record: Record = {column: cells.get(column) for column in ("frame", "lu", "note")}
    record |= {key: _parsed_json(cells, column) for column, key in _JSON.items()}
    record["status"] = cells.get("status", "").strip().lower() or None
    if confidence := cells.get("confidence", "").strip():
        try:
            record["confidence"] = float(confidence.replace(",", "."))
        except ValueError:
            record["confidence"] = confidence
    flags = cells.get("flags", "")
    record["flags"] = (
        _parsed_json(cells, "flags") if flags[:1] == "[" else flags.split(", ") * bool(flags)
    )
    if record["target"] is None:
        raise Invalid('an annotation needs "target_offsets", such as [[4,8]]')
    instance = to_instance(record, len(sentence.text))
    shown = {"target": sentence.words(instance.target), "roles": role_words(sentence, instance)}
    for column, words in shown.items():
        if cells.get(column, words).casefold().split() != words.casefold().split():
            status = "proposed" if instance.status == "proposed" else "unfinished"
            findings.defects.append(
                f"{place}: the offsets give {words[:60]!r}, which is not what the column"
                f" {column} says; they are kept, and the annotation is {status}"
            )
            return replace(instance, status=status)  # type: ignore[arg-type]
    return instance


def _parsed_json(cells: Cells, column: str) -> object:
    try:
        return parse_value(cell) if (cell := cells.get(column, "").strip()) else None
    except Invalid as error:
        raise Invalid(f"in the column {column}, {str(error).partition(';')[0]}") from error


def write_csv(sentences: Iterable[Sentence], lexicon: Lexicon, path: Path) -> list[str]:
    usage, lost = Usage(), Counter[str]()
    keys = dict.fromkeys(k for s in sentences for k, v in s.metadata.items() if _is_plain(v))
    taken = set(map(folded, COLUMNS))
    fitting = [k for k in keys if k and k == " ".join(k.split()) and folded(k) not in taken]
    rows = _rows(usage.noting(sentences), sorted(fitting[:_MOST_METADATA_COLUMNS]), lost)
    write_file(path, _encoded(rows, lost))
    losses = [f"Left out: {what} ({count:,})" for what, count in lost.items() if count]
    return losses + usage.losses(lexicon)


def _is_plain(value: object) -> bool:
    return isinstance(value, str | int | float)


def _rows(
    sentences: Iterable[Sentence], keys: list[str], lost: Counter[str]
) -> Iterator[list[str]]:
    yield [*COLUMNS, *keys]
    for sentence in sentences:
        plain = [str(v) if _is_plain(v := sentence.metadata.get(key)) else "" for key in keys]
        kept = sum(_is_plain(sentence.metadata.get(key)) for key in keys)
        lost["tokens and parses of sentences"] += bool(sentence.tokens)
        lost["mentions in coreference chains"] += len(sentence.coreference)
        lost["constituent trees"] += sentence.tree is not None
        lost["metadata that does not fit into a column"] += len(sentence.metadata) - kept
        start = [sentence.document, sentence.id, sentence.text]
        end = ["yes" if sentence.complete else "", _json(sentence.non_targets), *plain]
        for instance in sentence.frames:
            lost["labels on further layers"] += len(instance.labels)
            yield start + _annotation(sentence, instance, lost) + end
        if not sentence.frames:
            yield start + _NO_ANNOTATION + end


def _annotation(sentence: Sentence, instance: Instance, lost: Counter[str]) -> list[str]:
    flags = instance.flags
    are_simple = all(flag and "," not in flag and flag[0] != "[" for flag in flags)
    provenance: Mapping[str, Any] = {
        key: value for key, value in instance.provenance.items() if key not in METADATA_KEYS
    }
    lost["annotations' details from other formats"] += len(provenance) < len(instance.provenance)
    return [
        sentence.words(instance.target),
        instance.frame or "",
        instance.lu or "",
        role_words(sentence, instance),
        instance.status,
        "" if instance.confidence is None else repr(float(instance.confidence)),
        ", ".join(flags) if are_simple else _json(flags),
        instance.note,
        _json(instance.target),  # not 4-8, which a spreadsheet turns into a date
        _json([role_record(role) for role in instance.roles]),
        _json(provenance),
    ]


def _json(value: object) -> str:
    return compact(value).decode() if value else ""


def _encoded(rows: Iterable[list[str]], lost: Counter[str]) -> Iterator[bytes]:
    yield "\ufeff".encode()  # or spreadsheets take it for Windows-1252
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow([cell and as_text(cell) for cell in row])
        line = buffer.getvalue()
        if "\0" in line or "\ufeff" in line:
            line, count = _UNSTORABLE.subn("\ufffd", line)
            lost["zero bytes and byte order marks, each replaced by \ufffd"] += count
        yield line.encode()
        buffer.seek(0)
        buffer.truncate()
