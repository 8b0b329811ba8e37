"""Write a release: the lexicon, the units' examples, and each document as a full-text file."""

import re
import tempfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from expansion.formats.destination import write_folder, write_zip
from expansion.formats.files import reporting_failures
from expansion.formats.framenet.buffers import Scratch
from expansion.formats.framenet.catalog import Catalog
from expansion.formats.framenet.file_map import FileMap
from expansion.formats.framenet.lexicon_files import lexicon_files
from expansion.formats.framenet.prescan import Prescan
from expansion.formats.framenet.sentence_writer import SentenceWriter
from expansion.garbage import collecting_seldom
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence

_README = b"A corpus in the XML format of FrameNet 1.7, exported by Frameloom.\n"
_EXPORTED_PATH = re.compile(
    r"README\.txt|(frameIndex|luIndex|fulltextIndex|frRelation|semTypes)\.xml|frame|lu|fulltext"
    r"|frame/[^/]+\.xml|lu/lu\d+\.xml|fulltext/[^/]*__[^/]*\.xml|(.*/)?\.DS_Store"
)


@collecting_seldom()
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
    return catalog.report() + prescan.report() + writer.notes.report()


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
