"""Put output in place whole, or not at all."""

import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from expansion.errors import InputError
from expansion.formats.files import BLOCK, reporting_failures

Files = Iterable[tuple[str, bytes | Iterable[bytes]]]
"""These are relative paths with their contents, whole or in chunks."""

SCRATCH = ".frameloom-"  # begins the name of the folder in which output is put together
_LEVEL = 2  # much quicker than the default, and XML still shrinks to a fraction
_WORTH_COMPRESSING = 1024  # bytes; a release has thousands of files that are smaller


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    with new_file(path) as file:
        file.writelines(chunks)


def write_zip(path: Path, files: Files, top_folder: str) -> None:
    with new_file(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in files:
            is_worth_it = not isinstance(data, bytes) or len(data) >= _WORTH_COMPRESSING
            entry = zip_entry(f"{top_folder}/{name}", is_compressed=is_worth_it)
            with archive.open(entry, "w") as member:
                member.writelines(_chunks(data))


def zip_entry(name: str, *, is_compressed: bool = True) -> zipfile.ZipInfo:
    """Return an entry with a fixed date and system, so the same data gives the same bytes."""
    entry = zipfile.ZipInfo(name, date_time=(2000, 1, 1, 0, 0, 0))
    entry.create_system, entry.external_attr = 3, 0o100644 << 16
    if is_compressed:
        entry.compress_type = zipfile.ZIP_DEFLATED
        entry._compresslevel = _LEVEL  # type: ignore[attr-defined]  # public from 3.13 on
    return entry


def write_folder(path: Path, files: Files, is_ours: Callable[[Path], bool]) -> None:
    with _staging(path) as scratch:
        if path.exists() and not (path.is_dir() and (not any(path.iterdir()) or is_ours(path))):
            raise InputError(
                f"{path}: holds more than an earlier export; choose a new or empty folder"
            )
        new, old, final = scratch / "new", scratch / "old", path.resolve()
        for name, data in files:
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            with (new / name).open("wb") as file:
                file.writelines(_chunks(data))
        if final.exists():
            final.rename(old)
        try:
            new.rename(final)
        except BaseException:
            if old.exists():
                old.rename(final)
            raise


def _chunks(data: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [data] if isinstance(data, bytes) else data


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    with _staging(path) as scratch:
        if path.is_dir():
            raise InputError(f"{path}: is a folder; give the name of a file")
        with (scratch / "new").open("wb") as file:
            yield file
        (scratch / "new").replace(path.resolve())


@contextmanager
def _staging(path: Path) -> Iterator[Path]:
    """Yield a scratch folder beside the destination, so that no move crosses file systems."""
    with reporting_failures(str(path)):
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError(f"{path}: is not an ordinary file or folder")
        parent = path.resolve().parent
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, prefix=SCRATCH) as scratch:
            yield Path(scratch)


class Scratch:
    """A scratch file holds pieces of XML. All are written before any is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = 0

    def add(self, xml: str, ranges: list[list[int]]) -> None:
        start = self._size
        self._size += self._file.write(xml.encode())
        if ranges and ranges[-1][1] == start < ranges[-1][0] + BLOCK:
            ranges[-1][1] = self._size
        else:
            ranges.append([start, self._size])

    def read(self, ranges: list[list[int]]) -> Iterator[bytes]:
        for start, end in ranges:
            self._file.seek(start)
            yield self._file.read(end - start)
