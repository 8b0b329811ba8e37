"""Notes carry what an XML format has no place for, as `<?frameloom {...}?>` inside an element.

Schemas allow such processing instructions anywhere, and other programs skip them. A note holds the
fields in which the original differs from what a reader will see. A checksum of the latter shows
whether another program has changed the element since, so that a note never undoes an edit.

`NoteReader` applies notes whose "checksum" covers a whole JSON record, as in FrameNet XML.
`NoteWriter` and the `restored_` functions serve SALSA and XMI, with a quicker one under "seal".
"""

import json
import zlib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import compress
from operator import attrgetter, ne
from typing import Any, TypeVar

import orjson
from lxml import etree

from expansion.formats.markup import Element, place
from expansion.formats.records import Record, instance_record, sentence_record
from expansion.formats.registry import METADATA_KEYS
from expansion.formats.validation import Invalid, parse_record, to_instance, to_sentence
from expansion.sentences import Instance, Sentence

T = TypeVar("T")

_TARGET = "frameloom"
_DESCRIPTIONS = {
    "id": "sentence ids that the format does not allow",
    "document": "document names that the file cannot show",
    "text": "texts with characters that XML cannot hold",
    "tokens": "dependency parses",
    "complete": "marks that a sentence is complete",
    "non_targets": "sentences' lists of words that are no target",
    "coreference": "sentences' mentions in coreference chains",
    "tree": "constituent trees",
    "metadata": "sentences' metadata",
    "target": "targets with exact bounds that the format cannot express",
    "frame": "annotations whose frame is missing or was renamed",
    "lu": "annotations whose lexical unit is missing or was renamed",
    "roles": "annotations with details of roles (links, flags, undecided roles, exact bounds)",
    "confidence": "confidences",
    "flags": "annotations' flags",
    "labels": "annotations' further layers",
    "note": "annotators' notes",
    "provenance": "annotations' provenance",
}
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


def add_note(element: Element, note: Record) -> None:
    element.insert(0, etree.ProcessingInstruction(_TARGET, _encoded(note)))


def note_text(note: Record) -> str:
    """Return a note as text, for the start of an element. An empty note gives ""."""
    return f"<?{_TARGET} {_encoded(note)}?>" if note else ""


def note_losses(counts: Counter[str]) -> list[str]:
    """Return the lines that report an export's notes, given how many hold each field."""
    return [
        f"Kept only in notes that other programs ignore: {_DESCRIPTIONS.get(key, key)} ({count:,})"
        for key, count in counts.items()
    ]


def _encoded(note: Record) -> str:
    # Escaping the brackets keeps "?>" out, and suits programs that scan XML with patterns.
    return json.dumps(note).replace("<", "\\u003c").replace(">", "\\u003e")


def note_of(element: Element) -> Record:
    """Return an element's note, or an empty one if it has none that can be read."""
    try:
        return _parse_note(element)
    except Invalid:
        return {}


class NoteReader:
    """This applies the notes of one file, and lists those that it cannot use as defects."""

    def __init__(self, name: str, defects: list[str]) -> None:
        self._name = name
        self._defects = defects

    def sentence(self, element: Element, written: Sentence) -> Sentence:
        return self._restore(element, written, sentence_record, partial(_noted_sentence, written))

    def instance(self, element: Element, written: Instance, length: int) -> Instance:
        return self._restore(element, written, explicit_record, partial(to_instance, length=length))

    def _restore(
        self,
        element: Element,
        written: T,
        dump: Callable[[T], Record],
        build: Callable[[Record], T],
    ) -> T:
        try:
            if not (note := _parse_note(element)):
                return written
            record = dump(written)
            if note.get("checksum") != checksum_of(record):
                raise Invalid(EDITED)
            return build(json.loads(json.dumps(record)) | note)
        except Invalid as error:
            self._defects.append(f"{place(self._name, element)}: ignored a note: {error}")
            return written


def _noted_sentence(seen: Sentence, record: Record) -> Sentence:
    sentence = to_sentence(record, seen.document)
    if len(sentence.text) < len(seen.text):
        raise Invalid("its text is too short")
    return sentence


def _parse_note(element: Element) -> Record:
    for child in element:
        if isinstance(child, etree._ProcessingInstruction) and child.target == _TARGET:
            return parse_record(child.text or "")
        break  # a note is always the first child
    return {}


def explicit_record(instance: Instance) -> Record:
    return instance_record(instance) | {"status": instance.status}


def checksum_of(record: Record) -> int:
    return zlib.crc32(json.dumps(record, sort_keys=True).encode())


def sentence_checksum(sentence: Sentence) -> int:
    return zlib.crc32(orjson.dumps((sentence.text, sentence.metadata.get("flags"))))


def instance_checksum(i: Instance) -> int:
    roles = [
        (r.name, r.spans, r.null, r.flags, (a := r.antecedent) and (a.sentence, a.spans))
        for r in i.roles
    ]
    return zlib.crc32(orjson.dumps((i.target, i.frame, i.lu, i.status, i.flags, roles)))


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
            record = explicit_record(original)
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
    noted = _noted_sentence(seen, {"text": seen.text} | note)
    return replace(seen, **{f: getattr(noted, f) for f in _SENTENCE_FIELDS if f in note})


def restored_instance(seen: Instance, note: Record, length: int) -> Instance:
    """Apply a note to an instance in a sentence of this length, or raise Invalid."""
    if note.get(CHECKSUM) != instance_checksum(seen):
        raise Invalid(EDITED)
    noted = to_instance({"target": [list(span) for span in seen.target]} | note, length)
    return replace(seen, **{f: getattr(noted, f) for f in _INSTANCE_FIELDS if f in note})
