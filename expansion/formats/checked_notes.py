"""Write and apply notes, for writers that know what their reader will see without reading back.

A note holds the fields in which the original differs from what a reader will see. A checksum of
the latter shows whether another program has changed the annotation since.
"""

import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from operator import attrgetter, ne
from typing import Any

import orjson

from expansion.formats.notes import note_losses
from expansion.formats.records import Record, instance_record, sentence_record
from expansion.formats.registry import METADATA_KEYS
from expansion.formats.validation import Invalid, to_instance, to_sentence
from expansion.sentences import Instance, Sentence

CHECKSUM = "seal"  # its key in a note
EDITED = "the element was edited after the export"

_SENTENCE_FIELDS = (
    *("text", "id", "document", "tokens"),
    *("complete", "non_targets", "tree", "metadata", "coreference"),
)
_INSTANCE_FIELDS = (
    *("target", "frame", "lu", "roles", "status"),
    *("confidence", "flags", "labels", "provenance", "note"),
)
_OF_SENTENCE, _OF_INSTANCE = attrgetter(*_SENTENCE_FIELDS), attrgetter(*_INSTANCE_FIELDS)
_BLANK = Sentence("")


def sentence_checksum(sentence: Sentence) -> int:
    return _checksum((sentence.text, sentence.metadata.get("flags")))


def instance_checksum(i: Instance) -> int:
    roles = [
        (r.name, r.spans, r.null, r.flags, (a := r.antecedent) and (a.sentence, a.spans))
        for r in i.roles
    ]
    return _checksum((i.target, i.frame, i.lu, i.status, i.flags, roles))


def _checksum(values: object) -> int:
    return zlib.crc32(orjson.dumps(values))


class NoteWriter:
    """A note writer makes the notes of one export, and counts what they hold."""

    def __init__(self, format: str) -> None:
        self._foreign = METADATA_KEYS - {format}
        self._counts: Counter[str] = Counter()
        self._left_out = 0

    def sentence(self, original: Sentence, seen: Sentence) -> Record:
        """Return the note on a sentence without its frames, which have notes of their own."""
        if not self._foreign.isdisjoint(original.metadata):
            original = replace(original, metadata=self._own(original.metadata))
        changed = [*compress(_SENTENCE_FIELDS, map(ne, _OF_SENTENCE(original), _OF_SENTENCE(seen)))]
        if not changed:
            return {}
        only = replace(_BLANK, **{field: getattr(original, field) for field in changed})
        return self._note(changed, sentence_record(only), sentence_checksum(seen))

    def instance(self, original: Instance, seen: Instance) -> Record:
        if not self._foreign.isdisjoint(original.provenance):
            original = replace(original, provenance=self._own(original.provenance))
        changed = [*compress(_INSTANCE_FIELDS, map(ne, _OF_INSTANCE(original), _OF_INSTANCE(seen)))]
        if not changed:
            return {}
        record = {field: getattr(original, field) for field in changed}
        if "roles" in record or "labels" in record:
            record = instance_record(original) | {"status": original.status}
        record["provenance"] = dict(original.provenance)
        return self._note(changed, record, instance_checksum(seen))

    def report(self) -> list[str]:
        left_out = f"Left out: details that only another format holds ({self._left_out:,})"
        return note_losses(self._counts) + [left_out] * bool(self._left_out)

    def _own(self, values: Mapping[str, Any]) -> Record:
        self._left_out += 1
        return {key: value for key, value in values.items() if key not in self._foreign}

    def _note(self, changed: list[str], record: Record, checksum: int) -> Record:
        for field in changed:
            self._counts[field] += 1
        return {field: record.get(field) for field in changed} | {CHECKSUM: checksum}


def restored_sentence(seen: Sentence, note: Record) -> Sentence:
    """Apply a note to the sentence that was read, or raise Invalid if it does not fit."""
    if note.get(CHECKSUM) != sentence_checksum(seen):
        raise Invalid(EDITED)
    noted = to_sentence({"text": seen.text} | note, seen.document)
    if len(noted.text) < len(seen.text):
        raise Invalid("its text is too short")
    return replace(seen, **{f: getattr(noted, f) for f in _SENTENCE_FIELDS if f in note})


def restored_instance(seen: Instance, note: Record, length: int) -> Instance:
    """Apply a note to an instance in a sentence of this length, or raise Invalid."""
    if note.get(CHECKSUM) != instance_checksum(seen):
        raise Invalid(EDITED)
    noted = to_instance({"target": [list(span) for span in seen.target]} | note, length)
    return replace(seen, **{f: getattr(noted, f) for f in _INSTANCE_FIELDS if f in note})
