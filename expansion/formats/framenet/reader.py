"""Read a FrameNet release, a part of one, or a single file."""

import sys
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from expansion.errors import InputError
from expansion.formats.files import Members, natural, reporting_failures
from expansion.formats.framenet import inventory, schema
from expansion.formats.framenet.annotations import AnnotationReader
from expansion.formats.framenet.copies import SKIPPED, Copy, FullText, merged
from expansion.formats.framenet.headers import origins_in
from expansion.formats.framenet.vocabulary import CREATOR, NS
from expansion.formats.framenet.xml_file import CHUNK, OF_SENTENCES, File
from expansion.formats.markup import chunks, place
from expansion.formats.notes import note_of
from expansion.formats.source import Findings, Source
from expansion.garbage import reduced_gc
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Sentence

_KINDS_BY_FOLDER = {"lu": "lexUnit", "fulltext": "fullTextAnnotation"}


def read_unit(path: Path) -> list[Sentence]:
    """Return the example sentences of one lu/luNNN.xml file, without the format's details."""
    with reporting_failures(path.name):
        file = File([path.read_bytes()], path.name)
    return [sentence for _, sentence in AnnotationReader(file, [], None).sentences()]


def exemplars_of(folder: Path, unit_id: int | None) -> list[Sentence]:
    """Return a unit's sentences with their finished annotations that have a role."""
    path, found = folder / "lu" / f"lu{unit_id}.xml", []
    for sentence in read_unit(path) if path.exists() else ():
        if frames := tuple(i for i in sentence.frames if i.status == "approved" and i.overt_roles):
            found.append(Sentence(sentence.text, sentence.id, frames=frames))
    return found


def read_file(source: Source, findings: Findings) -> Iterator[Sentence]:
    release = Release({}, source.name, source.progress, findings)
    yield from release.sentences_in(File(chunks(source, "Reading", CHUNK), source.name))
    findings.add_lexicon(release.inventory.lexicon())


def read_release(
    members: Members, name: str, progress: Progress, findings: Findings
) -> Iterator[Sentence]:
    release = Release(members, name, progress, findings)
    with reduced_gc():
        release.read_lexicon(alone=False)
        yield from release.sentences()
    if not release.is_recognised:
        raise InputError(f"{name}: holds no FrameNet XML (frame, lu or fulltext files)")
    findings.add_lexicon(release.inventory.lexicon())


@reduced_gc()
def read_release_lexicon(members: Members, name: str, progress: Progress) -> Lexicon:
    release = Release(members, name, progress, Findings())
    release.read_lexicon(alone=True)
    if not release.is_recognised:
        raise InputError(f"{name}: holds no FrameNet frames (frame/*.xml)")
    return release.inventory.lexicon()


class Release:
    """A release knows each file by its root element. Folders only tell what to read when."""

    def __init__(self, members: Members, name: str, progress: Progress, findings: Findings) -> None:
        self.inventory = inventory.Inventory(name, findings)
        self.is_recognised = False
        self._members = members
        self._name = name
        self._progress = progress
        self._findings = findings
        self._keys: dict[str, list[str]] = {"lexUnit": [], "fullTextAnnotation": [], "": []}
        for key in sorted(members, key=natural):
            self._keys[_KINDS_BY_FOLDER.get(_folder(key), "")].append(key)
        self._runs: list[tuple[str, int]] = []  # in an export: so many sentences of this file next
        self._documents: Counter[str] = Counter()
        self._done, self._total = 0, len(members)

    def read_lexicon(self, *, alone: bool) -> None:
        """Read the lexicon's files. If it is read `alone`, skip the indexes of sentences."""
        unwanted = ("luindex", "fulltextindex") if alone else ()
        keys = [key for key in self._keys[""] if _stem(key) not in unwanted]
        keys.sort(key=lambda key: _folder(key) == "frame")  # with frRelation known, they tell less
        self._total = len(keys) + (0 if alone else sum(len(self._keys[k]) for k in OF_SENTENCES))
        for key, file in self._files(keys):
            if file.kind in OF_SENTENCES:
                self._keys[file.kind].append(key)
                self._total += not alone
            elif file.kind == "fulltextIndex":
                self._read_index(file, key.rpartition("/")[0])
            else:
                self._add_to_lexicon(file)

    def sentences(self) -> Iterator[Sentence]:
        """Yield the sentences, full text last, since it gains from its copies among examples."""
        begun: dict[str, Iterator[Sentence]] = {}
        left = dict.fromkeys(self._keys["lexUnit"] + self._keys["fullTextAnnotation"])
        runs = [(key, count) for key, count in self._runs if key in left]
        last_runs = {key: position for position, (key, _) in enumerate(runs)}
        files = self._files([*last_runs, *(key for key in left if key not in last_runs)])
        for position, (key, count) in enumerate(runs):
            if key not in begun:
                begun[key] = self.sentences_in(next(files)[1])
            yield from begun.pop(key) if last_runs[key] == position else islice(begun[key], count)
        for _, file in files:
            yield from self.sentences_in(file)
        if "_full_text" in vars(self):
            self._findings.defects += (
                f"{copy.place}: dropped an example that repeats a sentence of an export"
                for copy in self._full_text.left_over()
            )

    def sentences_in(self, file: File) -> Iterator[Sentence]:
        if file.kind not in OF_SENTENCES:
            self._add_to_lexicon(file)
            return
        self.is_recognised = True
        self.inventory.add(file)
        reader = AnnotationReader(file, self._findings.defects, self.inventory.mentions)
        if not reader.is_export:
            reader.document = self._unused(reader.document)
        if file.kind == "lexUnit":
            if any(len(table) for table in file.root.iterchildren(NS + "valences")):
                self._findings.skip(self._name, "valence tables, which only sum up the examples")
            yield from self._exported(reader) if reader.is_export else self._examples(reader, file)
        elif reader.is_export or "_full_text" not in vars(self):
            yield from (sentence for _, sentence in reader.sentences())
        else:
            for _, sentence in reader.sentences():
                yield merged(sentence, self._full_text.copies_of(sentence), self._findings.defects)

    def _examples(self, reader: AnnotationReader, file: File) -> Iterator[Sentence]:
        # A unit may list one sentence in two of its subcorpora.
        own: dict[tuple[str, str], tuple[Sentence, list[Copy]]] = {}
        for element, example in reader.sentences():
            key = example.id, example.text.rstrip()
            if example.text in self._full_text:
                self._full_text.keep(example, place(file.name, element))
            elif key in own:
                own[key][1].append(Copy.of(example, place(file.name, element)))
            else:
                own[key] = example, []
                continue
            self._findings.skip(self._name, SKIPPED)
        return (merged(example, copies, self._findings.defects) for example, copies in own.values())

    def _exported(self, reader: AnnotationReader) -> Iterator[Sentence]:
        """Yield the examples in a unit's file of our own export, without those marked copies."""
        own = set()
        for element, example in reader.sentences():
            parent = element.getparent()
            is_copy = parent is not None and note_of(parent).get("copies")
            if is_copy and (hash(example.text) in own or example.text in self._full_text):
                self._findings.skip(self._name, SKIPPED)
            else:
                own.add(hash(example.text))
                yield example

    @cached_property
    def _full_text(self) -> FullText:
        files = map(self._file, self._keys["fullTextAnnotation"])
        return FullText(
            one for file in files if file.kind == "fullTextAnnotation" for one in file.outlines()
        )

    def _unused(self, document: str) -> str:
        """Return a new document name, so that two files never pass for one document."""
        name = document
        while name in self._documents:
            self._documents[document] += 1
            name = f"{document} {self._documents[document]}"
        self._documents[name] = 1
        return name

    def _add_to_lexicon(self, file: File) -> None:
        if file.kind in inventory.KINDS:
            self.is_recognised |= file.kind in ("frame", "frames")
            self.inventory.add(file)
        else:
            self._findings.defects.append(f"{file.name}: skipped, as it is not FrameNet XML")

    def _read_index(self, file: File, folder: str) -> None:
        prefix, origins = folder and f"{folder}/", origins_in(file.root)
        present = {_stem(key) for key in self._members}
        missing = sum(origin.file_name.lower() not in present for origin in origins)
        self._findings.skip(self._name, "documents of the index whose files are missing", missing)
        runs = schema.listed(note_of(file.root).get("order"), list) or [
            [f"fulltext/{origin.file_name}.xml", 0]
            for origin in origins
            if origin.corpus == CREATOR
        ]
        self._runs += (
            (prefix + run[0], min(abs(run[1]), sys.maxsize))
            for run in runs
            if list(map(type, run)) == [str, int]
        )

    def _files(self, keys: list[str]) -> Iterator[tuple[str, File]]:
        for key in keys:
            self._progress("Reading FrameNet files", self._done, self._total)
            self._done += 1
            yield key, self._file(key)

    def _file(self, key: str) -> File:
        return File.of(self._members[key](), f"{self._name}/{key}")


def _folder(key: str) -> str:
    return key.lower().rpartition("/")[0].rpartition("/")[2]


def _stem(key: str) -> str:
    return key.lower().rpartition("/")[2].removesuffix(".xml")
