"""Write CSV for a spreadsheet: a row for each annotation, and for each sentence without one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from expansion.formats.destination import write_file
from expansion.formats.jsonl import compact
from expansion.formats.records import role_record
from expansion.formats.registry import METADATA_KEYS
from expansion.formats.tables.annotations import COLUMNS, role_words
from expansion.formats.tables.formulas import as_text
from expansion.formats.tables.headings import folded
from expansion.lexicon import Lexicon, Usage
from expansion.sentences import Instance, Sentence

_MOST_METADATA_COLUMNS = 100
_UNSTORABLE = re.compile("\0|(?<=[\r\n])\ufeff")
_NO_ANNOTATION = [""] * (COLUMNS.index("complete") - COLUMNS.index("target"))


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
