"""Read a Word document: the paragraphs of its body and tables, then those of its notes."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from lxml import etree

from expansion.errors import InputError
from expansion.formats import zips
from expansion.formats.prose import Line, at_least_one, sentences_of
from expansion.formats.source import Findings, Source
from expansion.sentences import Sentence

_READ = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
_RANKS = {"footnotes": 1, "endnotes": 2}
_LEFT_OUT = {
    "page headers and footers": r"word/(header|footer)\d*\.xml",
    "pictures and embedded objects": r"word/(media|embeddings|charts)/[^/]+",
}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, the second copy of a text box, and the reading aids above Asian script.
_HIDDEN = ("del", "moveFrom", "Fallback", "rt")
_COUNTED = {"del": "text deleted in tracked changes", "commentReference": "comments"}


def read_docx(source: Source, findings: Findings) -> Iterator[Sentence]:
    with zips.open_zip(source) as archive:
        for what, pattern in _LEFT_OUT.items():
            count = sum(bool(re.fullmatch(pattern, path)) for path in archive.namelist())
            findings.skip(source.name, what, count)
        lines = _lines(archive, source, findings)
        found = sentences_of(lines, source.options, f"{source.name}, paragraph", source.document)
        yield from at_least_one(found, f"{source.name}: the document holds no text")


def _lines(archive: zipfile.ZipFile, source: Source, findings: Findings) -> Iterator[Line]:
    parts = [(m[1], e) for e in archive.infolist() if (m := _READ.fullmatch(e.filename))]
    number = 0
    for _, entry in sorted(parts, key=lambda part: _RANKS.get(part[0], 0)):
        with zips.open_entry(archive, entry, source.name) as part:
            try:
                for paragraph in _paragraphs(part, source.name, findings):
                    if number % 500 == 0:
                        source.progress("Reading", part.tell(), entry.file_size)
                    number += 1
                    yield number, paragraph
                    yield number, ""
            except etree.XMLSyntaxError as error:
                raise InputError(
                    f"{source.name}: the document is damaged ({entry.filename} is broken XML)"
                ) from error


def _paragraphs(part: IO[bytes], name: str, findings: Findings) -> Iterator[str]:
    """Yield the paragraphs with all changes accepted, and free each element as it ends."""
    open_paragraphs: list[list[str]] = []  # a text box lies inside a paragraph
    hidden = 0
    events = etree.iterparse(
        part, ("start", "end"), resolve_entities=False, remove_comments=True, remove_pis=True
    )
    for event, element in events:
        kind = element.tag.rpartition("}")[2]
        if event == "start":
            hidden += kind in _HIDDEN
            if kind == "p":
                open_paragraphs.append([])
            continue
        if kind == "p":
            if text := "".join(open_paragraphs.pop()):
                yield text.replace("\xad", "")
        elif kind in _HIDDEN:
            hidden -= 1
        elif open_paragraphs and not hidden:
            if kind == "t":
                if len(element):
                    raise InputError(f"{name}: XML entities in its text are not supported")
                open_paragraphs[-1].append(element.text or "")
            elif kind in _CHARACTERS:
                open_paragraphs[-1].append(_CHARACTERS[kind])
        if kind in _COUNTED:
            findings.skip(name, _COUNTED[kind])
        element.clear()
        if (parent := element.getparent()) is not None:
            while element.getprevious() is not None:
                del parent[0]
