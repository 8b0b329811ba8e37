"""Open a zip, be it an archive or an office document, within the limits."""

import lzma
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO

from expansion.errors import InputError
from expansion.formats.files import BLOCK
from expansion.formats.limits import MAX_MEMBERS, SizeBudget, check_count
from expansion.formats.registry import FORMATS
from expansion.formats.source import Source, UnsupportedFile

STREAM_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError)
"""Reading a damaged member raises one of these."""

_ERRORS = (*STREAM_ERRORS, lzma.LZMAError, tarfile.TarError, struct.error, OSError)
_HEADER_ERRORS = (RuntimeError, ValueError, OverflowError, IndexError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (*_ERRORS, *_HEADER_ERRORS) as error:
        cause = "the file is damaged or cut short"
        if isinstance(error, OSError) and error.errno not in (None, 22):  # 22: a seek to nowhere
            cause = str(error.strerror)
        raise InputError(f"{name}: {cause}") from error


@contextmanager
def open_zip(source: Source) -> Iterator[zipfile.ZipFile]:
    with source.open() as file:
        with reporting_damage(source.name):
            # zipfile would load a directory of millions before they could be counted.
            blocks = iter(partial(file.read, BLOCK), b"")
            entries = sum(block.count(b"PK\x01\x02") for block in blocks)
            check_count(entries, MAX_MEMBERS, "files", source.name)
            archive = zipfile.ZipFile(file)
        with archive:
            yield archive


def charge(archive: zipfile.ZipFile, name: str, budget: SizeBudget) -> None:
    """Charge the budget with the declared sizes, since zipfile never inflates more than that."""
    for entry in archive.infolist():
        budget.take(entry.file_size)
        place = f"{name}/{path_of(entry)}"
        budget.check_file(entry.file_size, place)
        if entry.flag_bits & _ENCRYPTED:
            raise InputError(f"{place}: encrypted; zip it again without a password")
        # Other methods it unpacks without any bound on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{place}: an unusual compression; zip it again with Deflate")


def path_of(entry: zipfile.ZipInfo) -> str:
    path = entry.filename
    if not entry.flag_bits & _UTF8_NAME and not path.isascii():
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            path = path.encode("cp437").decode()
    return "".join(c if c.isprintable() else " " for c in path) if not path.isprintable() else path


def open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> IO[bytes]:
    with reporting_damage(name):
        return archive.open(entry)


def office_kind(archive: zipfile.ZipFile, name: str) -> str:
    """Return the name of an office document's format, or "" for any other zip."""
    paths = set(archive.namelist())
    if "[Content_Types].xml" in paths:
        for format in FORMATS.values():
            if format.zip_member and any(re.match(format.zip_member, path) for path in paths):
                return format.name
    elif "mimetype" not in paths:
        return ""
    raise UnsupportedFile(
        f"{name}: such office documents and e-books cannot be read;"
        " save it as docx, xlsx or plain text"
    )
