"""Read and write the comments above a sentence. Those without a field are kept, in their order.

The note `# frameloom = {…}` holds what neither columns nor attributes have a place for. Its
checksum covers the words and the frames' attributes, so that it never undoes an edit.
"""

import json
import re
from collections.abc import Iterable, Mapping

from expansion.formats.conll.attributes import Attributes
from expansion.formats.conll.blocks import Column
from expansion.formats.conll.details import checksum
from expansion.formats.conll.table import CONTROL, Table, table_of_tokens, with_small_root
from expansion.formats.records import Record, instance_record
from expansion.formats.validation import Invalid, parse_record, to_sentence
from expansion.sentences import Instance, Sentence

NOTE = "frameloom"
MADE_UP = "# tokenization = simple"  # the words are the writer's, and no part of the data
_OF_TOKENS = ("FORM", "LEMMA", "UPOS", "XPOS", "HEAD")
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))
Placed = Iterable[tuple[int, Attributes]]
DOCUMENT, ID, TEXT = USUAL = ("newdoc id", "sent_id", "text")
_OURS = re.compile(
    rf"#\s*(newdoc[\s_]id|sent_id|text|{NOTE})\s*=\s*(.*)"
    r"|#\s*(sent_id|sentence-text:)\s+([^\s=].*)"  # as in the first version of the format
)


def beyond_attributes(instance: Instance, provenance: Record) -> Record:
    note: Record = {"provenance": provenance} if provenance else {}
    has_details = any(r.antecedent or r.candidates or r.mentions or r.flags for r in instance.roles)
    if has_details or instance.flags or instance.labels or instance.note:
        record = instance_record(instance)
        keys = ["flags", "labels", "note"] + ["roles"] * has_details
        note |= {key: record[key] for key in keys if key in record}
    return note


def note_line(note: Record, table: Table, frames: Placed) -> str:
    line = _ENCODER.encode(note | {"checksum": _checksum(table, frames)})
    if not line.isprintable():
        line = CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", line)
    return f"# {NOTE} = {line}"


def read_note(value: str, table: Table, frames: Placed) -> tuple[Record, Sentence]:
    """Return a comment's note, and a sentence with the fields that the note has."""
    note = parse_record(value)
    if note.get("checksum") != _checksum(table, frames):
        raise Invalid("the sentence was edited after the export")
    sentence = to_sentence({"text": ""} | note | {"frames": None})
    if sentence.tokens:
        written = table_of_tokens(sentence.text, sentence.tokens)
        if _parse_columns(written) != _parse_columns(table):
            raise Invalid("the parse was edited after the export")
    return note, sentence


def _parse_columns(table: Table) -> list[Column]:
    columns = table.columns
    return [*(list(columns[name]) for name in _OF_TOKENS), with_small_root(columns["DEPREL"])]


def _checksum(table: Table, frames: Placed) -> int:
    # Some tools sort the attributes of MISC.
    values = (f"{word} {' '.join(sorted(attributes.values()))}" for word, attributes in frames)
    return checksum(*table.columns["FORM"], *values)


def read_comments(lines: list[str]) -> tuple[dict[str, str], list[str]]:
    """Return the values that we use, and the lines with a key in place of each of those."""
    values: dict[str, str] = {}
    outline = []
    for line in lines:
        if match := _OURS.fullmatch(line):
            key = match[1] or match[3]
            key = DOCUMENT if key.startswith("newdoc") else TEXT if "text" in key else key
            if key != NOTE and key not in values:
                outline.append(key)
            values[key] = match[2] or match[4] or ""
        elif line != MADE_UP:
            outline.append(line)
    return values, outline


def is_usual(outline: list[str]) -> bool:
    """Say whether the writer would give these comments in this order by itself."""
    return outline == [key for key in USUAL if key in outline]


def comment_lines(values: Mapping[str, str], outline: object) -> list[str]:
    kept = [line for line in outline if _is_sound(line)] if isinstance(outline, list) else []
    lines = [key for key in (DOCUMENT, ID) if key not in kept] + kept + [TEXT] * (TEXT not in kept)
    return [
        f"# {line} = {values[line]}" if line in values else line
        for line in lines
        if line in values or line not in USUAL
    ]


def _is_sound(line: object) -> bool:
    if not isinstance(line, str) or "\n" in line or "\r" in line:
        return False
    return line in USUAL or (line.startswith("#") and not _OURS.fullmatch(line))
