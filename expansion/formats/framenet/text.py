"""Write XML as strings, since a release has too many elements to build a tree of each file."""

from collections import Counter
from dataclasses import replace
from html import escape

from expansion.formats.framenet.vocabulary import NAMESPACE
from expansion.formats.markup import DECLARATION, attributes_text, escaped, storable
from expansion.formats.notes import checksum_of, explicit_record, note_text
from expansion.formats.records import Record, sentence_record
from expansion.sentences import Instance, Sentence


def attributes(values: Record) -> str:
    """Return attributes as XML without a cache, for values that seldom recur."""
    return "".join([f' {key}="{escaped(value)}"' for key, value in values.items()])


def content(text: str) -> str:
    """Escape an element's text, faster than `escaped` does where there are many brackets."""
    return escape(storable(text), quote=False).replace("\r", "&#13;")


def tag(kind: str, inner: str = "", /, **values: str) -> str:
    """Return an element around `inner`, which is XML already."""
    if not inner:
        return f"<{kind}{attributes_text(values)}/>\n"
    return f"<{kind}{attributes_text(values)}>{inner}</{kind}>\n"


def file_start(kind: str, note: Record, written_attributes: str = "") -> str:
    """Return the beginning of a file, up to its root's first child."""
    return f'{DECLARATION}<{kind} xmlns="{NAMESPACE}"{written_attributes}>{note_text(note)}\n'


def file(kind: str, note: Record, inner: str, /, **values: str) -> bytes:
    return f"{file_start(kind, note, attributes(values))}{inner}</{kind}>\n".encode()


class Notes:
    """This writes notes on what differs between originals and what their elements say."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def sentence(self, original: Sentence, written: Sentence) -> str:
        record = sentence_record(replace(original, frames=()))
        return self._differences(record, sentence_record(written))

    def instance(self, original: Instance, written: Instance) -> str:
        if original == written:
            return ""
        return self._differences(explicit_record(original), explicit_record(written))

    def provenance(self, instance: Instance) -> str:
        """Return the note for an instance whose element says all but its provenance."""
        if not instance.provenance:
            return ""
        written = explicit_record(instance)
        return self._note({"provenance": written.pop("provenance")}, written)

    def _differences(self, original: Record, written: Record) -> str:
        keys = [key for key in original | written if original.get(key) != written.get(key)]
        return self._note({key: original.get(key) for key in keys}, written) if keys else ""

    def _note(self, changes: Record, written: Record) -> str:
        for key in changes:
            self.counts[key] += 1
        return note_text(changes | {"checksum": checksum_of(written)})
