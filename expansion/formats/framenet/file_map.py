"""Choose each sentence's file: its unit's for an example, and its document's for any other."""

from collections.abc import Mapping
from functools import cached_property
from itertools import chain
from typing import Any

from expansion.formats.destination import Files
from expansion.formats.framenet import names, schema
from expansion.formats.framenet.buffers import FileBuffer, Scratch
from expansion.formats.framenet.catalog import Catalog, has_file, unit_key
from expansion.formats.framenet.headers import Origin, corpora_xml, origin_of
from expansion.formats.framenet.lexicon_files import unit_path
from expansion.formats.framenet.prescan import Prescan
from expansion.formats.framenet.text import file, file_start
from expansion.formats.framenet.vocabulary import CREATOR, unit_document
from expansion.sentences import Sentence


class FileMap:
    def __init__(self, catalog: Catalog, prescan: Prescan, scratch: Scratch) -> None:
        self.examples: dict[tuple[str, str], FileBuffer] = {}
        self._catalog, self._prescan, self._scratch = catalog, prescan, scratch
        keys = [(f.name, u.name) for f in catalog.frames for u in f.units if has_file(u)]
        self._units = set(keys)
        self._by_document = {unit_document(*key): key for key in keys}
        self._texts: dict[str, FileBuffer] = {}
        self._file_names: set[str] = set()
        self._runs: list[list[Any]] = []

    def unit_of(self, document: str) -> tuple[str, str] | None:
        return self._by_document.get(document)

    def buffer_of(self, unit: tuple[str, str], document: str) -> FileBuffer | None:
        if unit in self._units and unit not in self.examples:
            self.examples[unit] = FileBuffer(self._scratch, document)
        return self.examples.get(unit)

    def next_buffer(self, sentence: Sentence, details: Mapping[str, Any]) -> FileBuffer:
        buffer = None
        if isinstance(details.get("subCorpus"), str):
            # Programs take each annotation in a unit's file for one of that unit.
            units = set(map(unit_key, sentence.frames))
            unit = min(units) if units else self.unit_of(sentence.document)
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
        paths = {buffer: unit_path(self._catalog, unit) for unit, buffer in self.examples.items()}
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
            yield (
                paths[buffer],
                chain([head.encode()], buffer.contents(), [b"</fullTextAnnotation>\n"]),
            )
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
