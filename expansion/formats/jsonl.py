"""JSON Lines, the interchange format: one sentence a line."""

import json
from collections.abc import Iterable, Iterator

from expansion.errors import InputError
from expansion.formats.contents import Contents, assemble
from expansion.formats.files import stem
from expansion.formats.records import sentence_record
from expansion.formats.validation import Invalid, parse_record, to_sentence
from expansion.progress import Progress
from expansion.sentences import Sentence


def read_jsonl(text: str, name: str, progress: Progress) -> Contents:
    document = stem(name)
    lines = text.split("\n")  # not splitlines(): U+2028 and its kin may stand inside a string
    sentences = []
    for index, line in enumerate(lines):
        if index % 2000 == 0:
            progress("Reading sentences", index, len(lines))
        # Files that were joined end to end have a byte order mark at each seam.
        if line := line.removeprefix("\ufeff").strip():
            try:
                sentences.append(to_sentence(parse_record(line), document))
            except Invalid as error:
                raise InputError(f"{name}, line {index + 1}: {error}") from error
    return assemble(sentences, format="jsonl", name=name)


def jsonl_lines(sentences: Iterable[Sentence]) -> Iterator[bytes]:
    encoder = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
    for sentence in sentences:
        line = encoder.encode(sentence_record(sentence))
        # Escaped for the sake of programs that take these characters for line ends.
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator, f"\\u{ord(separator):04x}")
        yield line.encode() + b"\n"
