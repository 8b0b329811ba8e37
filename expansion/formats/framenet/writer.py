"""Write a release: the lexicon, the units' examples, and each document as a full-text file."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from expansion.formats.destination import Scratch, write_folder, write_zip
from expansion.formats.files import reporting_failures
from expansion.formats.framenet import schema, tag_sets
from expansion.formats.framenet.catalog import Catalog
from expansion.formats.framenet.file_map import FileBuffer, FileMap, Prescan
from expansion.formats.framenet.headers import Origin, origin_of
from expansion.formats.framenet.layers import details_in
from expansion.formats.framenet.lexicon_files import lexicon_files
from expansion.formats.framenet.set_writer import SetXml, written_set
from expansion.formats.framenet.text import Notes, attributes
from expansion.formats.framenet.vocabulary import DATE, KEY
from expansion.formats.markup import escaped, escaped_name, storable
from expansion.formats.notes import note_losses
from expansion.formats.records import Record
from expansion.garbage import reduced_gc
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence

_README = b"A corpus in the XML format of FrameNet 1.7, exported by Frameloom.\n"
_EXPORTED_PATH = re.compile(
    r"README\.txt|(frameIndex|luIndex|fulltextIndex|frRelation|semTypes)\.xml|frame|lu|fulltext"
    r"|frame/[^/]+\.xml|lu/lu\d+\.xml|fulltext/[^/]*__[^/]*\.xml|(.*/)?\.DS_Store"
)


@reduced_gc()
def write_release(sentences: Iterable[Sentence], lexicon: Lexicon, path: Path) -> list[str]:
    prescan = Prescan(sentences)
    catalog = Catalog(lexicon.joined(prescan.usage.lexicon()), prescan.uses)
    with reporting_failures(str(path)), tempfile.TemporaryFile(buffering=1 << 16) as scratch:
        file_map = FileMap(catalog, prescan, Scratch(scratch))
        writer = SentenceWriter(catalog, prescan, file_map)
        for sentence in sentences:
            writer.write(sentence)
        files = chain(
            [("README.txt", _README)],
            lexicon_files(catalog, file_map.examples),
            file_map.full_text_files(),
        )
        if path.suffix.lower() == ".zip":
            write_zip(path, files, top_folder="framenet")
        else:
            write_folder(path, files, _is_export)
    return catalog.report() + prescan.report() + note_losses(writer.notes.counts)


def _is_export(folder: Path) -> bool:
    """Say whether the folder is an export of ours into which nobody has put other files."""
    readme = folder / "README.txt"
    paths = (path.relative_to(folder).as_posix() for path in folder.rglob("*"))
    return (
        readme.is_file()
        and readme.read_bytes() == _README
        and all(map(_EXPORTED_PATH.fullmatch, paths))
        and all(map(_is_exported_text, folder.glob("fulltext/*.xml")))
    )


def _is_exported_text(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<?frameloom " in file.read(200)


class SentenceWriter:
    def __init__(self, catalog: Catalog, prescan: Prescan, file_map: FileMap) -> None:
        self.notes = Notes()
        self._catalog, self._prescan, self._file_map = catalog, prescan, file_map

    def write(self, sentence: Sentence) -> None:
        """Write a sentence into its file, and copies of its annotations into their units' files."""
        details, text = details_in(sentence.metadata), storable(sentence.text)
        buffer = self._file_map.next_buffer(sentence, details)
        subcorpus = None if buffer.origin else storable(details["subCorpus"])
        origin = None
        if buffer.has_details:
            mark = tag_sets.text_checksum(text)
            head, origin = self._imported_head(sentence, details, mark)
            tags = tag_sets.fitting_sets(details, text, lambda w: self._prescan.sets.claim(w, mark))
            shown = {key: value for key, value in head.items() if key != "ID"}
            if source := _source(buffer, head, origin):
                shown["source"] = list(source)
            if subcorpus is not None:
                shown["subCorpus"] = subcorpus
            if tags:
                shown["sets"], shown["crc"] = tags, mark
            start = f"<sentence{attributes(head)}>"
            key, metadata = head["ID"], {KEY: shown} if shown else {}
        else:
            start, head, tags = self._own_start(sentence, buffer), {}, []
            key, metadata = storable(sentence.id), {}
        note = self._note(sentence, Sentence(text, key, buffer.document, metadata=metadata))
        body = f"\n<text>{escaped(text)}</text>\n{self._first_set(sentence, tags)}"
        rest = "".join(map(tag_sets.set_xml, tags[1:] if _begins_with_tags(tags) else tags))
        sets = [
            written_set(i, self._catalog, self._prescan.sets, self.notes) for i in sentence.frames
        ]
        of_frames = "".join([one.xml(named=subcorpus is None) for one in sets])
        buffer.add(f"{start}{note}{body}{of_frames}{rest}</sentence>\n", subcorpus)
        for one in sets:
            if one.listed:
                buffer.listings[one.number] = one.listed
            for name in one.listed or self._former_subcorpus(sentence, one, buffer):
                if examples := self._file_map.buffer_of(one.unit, sentence.document):
                    _source(examples, head, origin)
                    copy = one.xml(named=False, noted=False)
                    examples.add_copy(f"{start}{body}{copy}</sentence>\n", name)

    def _imported_head(
        self, sentence: Sentence, details: Mapping[str, Any], mark: int
    ) -> tuple[Record, Origin | None]:
        # A release has one sentence under one id in the files of several units.
        head = {"ID": self._prescan.sentences.claim(sentence.id, mark)}
        if not (given := origin_of(details)):
            return head | schema.fitting(details, schema.SENTENCE), None
        origin, details = self._file_map.renumbered(given), dict(details)
        if details.get("corpID") == given.corpus_id:
            details["corpID"] = origin.corpus_id
        if details.get("docID") == given.document_id:
            details["docID"] = origin.document_id
        return head | schema.fitting(details, schema.SENTENCE), origin

    def _own_start(self, sentence: Sentence, buffer: FileBuffer) -> str:
        assert buffer.origin
        return (
            f'<sentence ID="{self._prescan.sentences.claim_quietly(sentence.id)}"'
            f' externalID="{escaped(sentence.id)}" sentNo="{buffer.count + 1}" paragNo="1" aPos="0"'
            f' corpID="{buffer.origin.corpus_id}" docID="{buffer.origin.document_id}">'
        )

    def _note(self, sentence: Sentence, written: Sentence) -> str:
        is_whole = (
            (sentence.text, sentence.id, sentence.document, sentence.metadata, sentence.tree)
            == (written.text, written.id, written.document, written.metadata, None)
        ) and not (
            sentence.tokens or sentence.complete or sentence.non_targets or sentence.coreference
        )
        return "" if is_whole else self.notes.sentence(sentence, written)

    def _first_set(self, sentence: Sentence, tags: list[Record]) -> str:
        """Return a sentence's first set, which by convention holds the parts of speech."""
        if _begins_with_tags(tags):
            return tag_sets.set_xml(tags[0])
        labels = [
            f'<label name="{escaped_name(tag or pos)}" start="{start}" end="{end - 1}"/>\n'
            for start, end, _, pos, _, _, tag in sentence.tokens
        ]
        number = self._prescan.sets.claim(None)
        return (
            f'<annotationSet ID="{number}" status="{tag_sets.STATUS}" cDate="{DATE}">'
            f'\n<layer name="PENN" rank="1">\n{"".join(labels)}</layer>\n</annotationSet>\n'
        )

    def _former_subcorpus(self, sentence: Sentence, one: SetXml, buffer: FileBuffer) -> list[str]:
        """Keep an example listed with its own unit after it gains other units' annotations."""
        name = details_in(sentence.metadata).get("subCorpus")
        is_own_unit = self._file_map.units_by_document.get(sentence.document) == one.unit
        return [name] if buffer.origin and isinstance(name, str) and is_own_unit else []


def _begins_with_tags(sets: list[Record]) -> bool:
    return bool(sets) and not tag_sets.is_construction(sets[0])


def _source(buffer: FileBuffer, head: Record, origin: Origin | None) -> Origin | None:
    """Return the source that the file's header gives a sentence. A unit's file records it."""
    if buffer.origin:
        return next(iter(buffer.sources()), None)
    if not (document := head.get("docID")):
        return None
    is_named = origin and origin.document_id == document
    return buffer.origins.setdefault(document, origin if is_named else None)
