"""Choose each sentence's file: its unit's for an example, and its document's for any other.

Sentences come in any order, so each file's XML is buffered in a scratch file.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from expansion.formats.destination import Files, Scratch
from expansion.formats.framenet import names, schema
from expansion.formats.framenet.catalog import Catalog, has_file, unit_key
from expansion.formats.framenet.headers import Origin, corpora_xml, origin_of
from expansion.formats.framenet.layers import details_in
from expansion.formats.framenet.names import IdAllocator
from expansion.formats.framenet.text import attributes, file, file_start
from expansion.formats.framenet.vocabulary import CREATOR, unit_document
from expansion.formats.notes import note_text
from expansion.formats.records import Record
from expansion.lexicon import Usage
from expansion.sentences import Instance, Sentence


class FileBuffer:
    """A buffer holds the sentences of one full-text or unit file, and facts for its head."""

    def __init__(self, scratch: Scratch, document: str, *, has_details: bool = True) -> None:
        self.document = document
        self.has_details = has_details
        self.count = 0
        self.origin: Origin | None = None  # of a full text
        self.origins: dict[str, Origin | None] = {}  # of examples, by their document's id
        self.listings: Record = {}  # by a set's id, the subcorpora that hold a copy of it
        self._scratch = scratch
        self._runs: list[tuple[str | None, list[list[int]]]] = []
        self._copies: dict[str, list[list[int]]] = {}

    def add(self, xml: str, subcorpus: str | None) -> None:
        if not self._runs or self._runs[-1][0] != subcorpus:
            self._runs.append((subcorpus, []))
        self._scratch.add(xml, self._runs[-1][1])
        self.count += 1

    def add_copy(self, xml: str, subcorpus: str) -> None:
        self._scratch.add(xml, self._copies.setdefault(subcorpus, []))

    def sources(self) -> list[Origin]:
        return [origin for origin in self.origins.values() if origin]

    def note(self) -> Record:
        further = {"details": self.has_details, "listed": self.listings}
        return {"document": self.document} | {key: value for key, value in further.items() if value}

    def contents(self, start: str, end: str) -> Iterator[bytes]:
        """Yield the whole file, with its sentences between `start` and `end`."""
        yield start.encode()
        for runs, note in ((self._runs, {}), (self._copies.items(), {"copies": True})):
            for name, ranges in runs:
                if name is not None:
                    yield f"<subCorpus{attributes({'name': name})}>{note_text(note)}\n".encode()
                yield from self._scratch.read(ranges)
                if name is not None:
                    yield b"</subCorpus>\n"
        yield end.encode()


class Prescan:
    """The first pass collects the names that sentences use, and the ids they would keep."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.usage = Usage()
        self.uses: Counter[tuple[str, str]] = Counter()
        self.sentences, self.sets = IdAllocator(), IdAllocator()
        self.corpora, self.documents = IdAllocator(), IdAllocator()
        for sentence in sentences:
            self._add(sentence)

    def report(self) -> list[str]:
        return [
            *self.sentences.report("sentences"),
            *self.sets.report("annotation sets"),
            *self.corpora.report("corpora"),
            *self.documents.report("documents"),
        ]

    def _add(self, sentence: Sentence) -> None:
        self.sentences.reserve(sentence.id)
        if details := details_in(sentence.metadata):
            for tags in schema.listed(details.get("sets"), dict):
                self.sets.reserve(tags.get("ID"))
            if origin := origin_of(details):
                self.corpora.reserve(origin.corpus_id)
                self.documents.reserve(origin.document_id)
        for instance in sentence.frames:
            self.uses[unit_key(instance)] += 1
            self.sets.reserve(details_in(instance.provenance).get("ID"))
        if not all(instance.frame and instance.lu for instance in sentence.frames):
            named = (Instance((), *unit_key(i), i.roles) for i in sentence.frames)
            sentence = Sentence("", frames=tuple(named))
        self.usage.add(sentence)


class FileMap:
    def __init__(self, catalog: Catalog, prescan: Prescan, scratch: Scratch) -> None:
        self.examples: dict[tuple[str, str], FileBuffer] = {}
        self._catalog, self._prescan, self._scratch = catalog, prescan, scratch
        keys = [(f.name, u.name) for f in catalog.frames for u in f.units if has_file(u)]
        self._units = set(keys)
        self.units_by_document = {unit_document(*key): key for key in keys}
        self._texts: dict[str, FileBuffer] = {}
        self._file_names: set[str] = set()
        self._runs: list[list[Any]] = []

    def buffer_of(self, unit: tuple[str, str], document: str) -> FileBuffer | None:
        if unit in self._units and unit not in self.examples:
            self.examples[unit] = FileBuffer(self._scratch, document)
        return self.examples.get(unit)

    def next_buffer(self, sentence: Sentence, details: Mapping[str, Any]) -> FileBuffer:
        buffer = None
        if isinstance(details.get("subCorpus"), str):
            # Programs take each annotation in a unit's file for one of that unit.
            units = set(map(unit_key, sentence.frames))
            unit = min(units) if units else self.units_by_document.get(sentence.document)
            if unit and len(units) < 2:
                buffer = self.buffer_of(unit, sentence.document)
        buffer = buffer or self._texts.get(sentence.document) or self._new_text(sentence, details)
        if not buffer.count:
            buffer.document = sentence.document
        if not self._runs or self._runs[-1][0] is not buffer:
            self._runs.append([buffer, 0])
        self._runs[-1][1] += 1
        return buffer

    def renumbered(self, origin: Origin) -> Origin:
        corpus = self._prescan.corpora.claim(origin.corpus_id or "none", origin.corpus)
        document = self._prescan.documents.claim(origin.document_id or "none", origin.file_name)
        return origin._replace(corpus_id=corpus, document_id=document)

    def full_text_files(self) -> Files:
        ours = [name for name, buffer in self._texts.items() if not buffer.sources()]
        file_names = names.assign(ours, names.file_name, names.file_key)
        paths = {buffer: self._catalog.unit_path(unit) for unit, buffer in self.examples.items()}
        origins = []
        for document, buffer in self._texts.items():
            assert buffer.origin
            origin = buffer.origin._replace(
                document=file_names.get(document, buffer.origin.document)
            )
            origins.append(origin)
            paths[buffer] = f"fulltext/{origin.file_name}.xml"
            head = file_start("fullTextAnnotation", buffer.note())
            head += f"<header>\n{corpora_xml([origin])}</header>\n"
            yield paths[buffer], buffer.contents(head, "</fullTextAnnotation>\n")
        # The note lets a reader restore the order of the sentences across the files.
        order = {"order": [[paths[buffer], count] for buffer, count in self._runs]}
        yield "fulltextIndex.xml", file("fulltextIndex", order, corpora_xml(origins))

    def _new_text(self, first: Sentence, details: Mapping[str, Any]) -> FileBuffer:
        buffer = FileBuffer(self._scratch, first.document, has_details=bool(details))
        origin = None if "subCorpus" in details else origin_of(details)
        if origin and self._take_file_name(origin):
            buffer.origin = self.renumbered(origin)
            buffer.origins[buffer.origin.document_id] = buffer.origin
        else:
            corpus = self._own_corpus, CREATOR, f"Exported by {CREATOR}"
            buffer.origin = Origin(*corpus, self._prescan.documents.claim(None), "", first.document)
        self._texts[first.document] = buffer
        return buffer

    @cached_property
    def _own_corpus(self) -> str:
        return self._prescan.corpora.claim(None)

    def _take_file_name(self, origin: Origin) -> bool:
        """Reserve the file name by which programs find a document, and say if that worked."""
        key = names.file_key(origin.file_name)
        if (
            key in self._file_names
            or key.startswith(f"{CREATOR.lower()}_")
            or names.file_name(origin.file_name) != origin.file_name
            or origin.file_name.startswith(".")
            or any(
                n.isdigit() and schema.number_in(n) is None
                for n in (origin.corpus, origin.document)
            )
        ):
            return False
        self._file_names.add(key)
        return True
