"""The comment `# frameloom = {…}` holds what neither columns nor attributes have a place for.

Its checksum covers the words and the frames' attributes, so that it never undoes an edit.
"""

import json
from collections.abc import Iterable

from expansion.formats.conll.attributes import Attributes
from expansion.formats.conll.details import checksum
from expansion.formats.conll.layouts import Column
from expansion.formats.conll.table import CONTROL, Table, table_of_tokens, with_small_root
from expansion.formats.records import Record, instance_record
from expansion.formats.validation import Invalid, parse_record, to_sentence
from expansion.sentences import Instance, Sentence

NOTE = "frameloom"
MADE_UP = "# tokenization = simple"  # the words are the writer's, and no part of the data
_OF_TOKENS = ("FORM", "LEMMA", "UPOS", "XPOS", "HEAD")
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))
Placed = Iterable[tuple[int, Attributes]]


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
