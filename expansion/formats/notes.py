"""Notes carry what an XML format has no place for, as `<?frameloom {...}?>` inside an element.

Schemas allow such processing instructions anywhere, and other programs skip them. A writer reads
back the element that it built and notes the fields that differ from the original. A checksum of
what it read back ties the note to the element, so that a note never undoes a later edit.
"""

import json
import zlib
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from lxml import etree

from expansion.formats.markup import Element, place
from expansion.formats.records import Record, instance_record, sentence_record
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
        def build(record: Record) -> Sentence:
            sentence = to_sentence(record, written.document)
            if len(sentence.text) < len(written.text):
                raise Invalid("its text is too short")
            return sentence

        return self._restore(element, written, sentence_record, build)

    def instance(self, element: Element, written: Instance, length: int) -> Instance:
        return self._restore(
            element, written, explicit_record, lambda rec: to_instance(rec, length)
        )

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
                raise Invalid("the element was edited after the export")
            return build(json.loads(json.dumps(record)) | note)
        except Invalid as error:
            self._defects.append(f"{place(self._name, element)}: ignored a note: {error}")
            return written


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
