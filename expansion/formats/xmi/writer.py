"""Write UIMA CAS XMI: a file for each document, and the type system."""

import re
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from expansion.formats.destination import Scratch, new_file, write_file, write_folder
from expansion.formats.file_names import is_letter, portable
from expansion.formats.files import DEFAULT_DOCUMENT, natural, reporting_failures
from expansion.formats.notes import NoteWriter
from expansion.formats.xmi.documents import Document, linked_texts
from expansion.formats.xmi.type_system import type_system
from expansion.formats.xmi.vocabulary import SUFFIX
from expansion.lexicon import Lexicon, Usage
from expansion.sentences import Sentence

_Files = Iterator[tuple[str, Iterable[bytes]]]

_TYPE_SYSTEM = "TypeSystem.xml"


def write_xmi(sentences: Iterable[Sentence], lexicon: Lexicon, path: Path) -> list[str]:
    """Write a folder, or a zip or one file of all documents if the path's ending asks for it."""
    is_one_file = path.suffix.lower() in (SUFFIX, ".xml")
    notes, usage = NoteWriter("xmi"), Usage()
    documents: dict[str, Document] = {}
    with reporting_failures(str(path)), tempfile.TemporaryFile(buffering=1 << 16) as file:
        scratch, linked = Scratch(file), linked_texts(sentences)
        for sentence in usage.noting(sentences):
            if (title := sentence.document) not in documents:
                is_joined = is_one_file and documents
                documents[title] = (
                    next(iter(documents.values())) if is_joined else Document(title, scratch, notes)
                )
            documents[title].add(sentence, linked)
        documents = documents or {DEFAULT_DOCUMENT: Document(DEFAULT_DOCUMENT, scratch, notes)}
        if is_one_file:
            write_file(path, next(iter(documents.values())).chunks())
        elif path.suffix.lower() == ".zip":
            _write_zip(path, _files(documents))
        else:
            write_folder(path, _files(documents), _is_ours)
    losses = usage.losses(lexicon) + notes.report()
    if is_one_file and len(documents) > 1:
        losses.append(
            f"Joined into one text, since a {path.suffix} file holds one (a .zip keeps them apart):"
            f" documents ({len(documents):,})"
        )
    return losses


def _files(documents: dict[str, Document]) -> _Files:
    yield _TYPE_SYSTEM, [type_system()]
    names = [_file_name(title) for title in documents]
    # Files are read in the order of their names, and some systems ignore case.
    if names != sorted(names, key=natural) or len({n.casefold() for n in names}) < len(names):
        width = len(str(len(names)))
        names = [f"{number:0{width}}_{name}" for number, name in enumerate(names, 1)]
    for name, document in zip(names, documents.values(), strict=True):
        yield name, document.chunks()


def _file_name(title: str) -> str:
    kept = (c if is_letter(c) or c in ".() -" else "_" for c in unicodedata.normalize("NFC", title))
    return portable(re.sub("^[. ]|^__", "_", "".join(kept))) + SUFFIX


def _write_zip(path: Path, files: _Files) -> None:
    # XMI is so bulky that the usual degree of compression would take longer than all the rest.
    with new_file(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in files:
            with archive.open(name, "w", force_zip64=True) as member:
                member.writelines(chunks)


def _is_ours(folder: Path) -> bool:
    types = folder / _TYPE_SYSTEM
    others = (file for file in folder.iterdir() if file != types)
    is_export = types.is_file() and types.read_bytes() == type_system()
    return is_export and all(file.is_file() and file.suffix == SUFFIX for file in others)
