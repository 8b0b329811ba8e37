"""Putting output in place whole, or not at all."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from expansion.errors import InputError
from expansion.formats.files import reporting_failures

Files = Iterable[tuple[str, bytes]]
"""Relative paths with their contents."""


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    with _staging(path) as scratch:
        if path.is_dir():
            raise InputError(f"{path}: is a folder; give the name of a file")
        with (scratch / "new").open("wb") as file:
            file.writelines(chunks)
        (scratch / "new").replace(path.resolve())


def write_zip(path: Path, files: Files, top_folder: str) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files:
            # Date and system are fixed, so that the same data gives the same bytes anywhere.
            entry = zipfile.ZipInfo(f"{top_folder}/{name}", date_time=(2000, 1, 1, 0, 0, 0))
            entry.create_system = 3
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    write_file(path, [buffer.getvalue()])


def write_folder(path: Path, files: Files, is_ours: Callable[[Path], bool]) -> None:
    with _staging(path) as scratch:
        if path.exists() and not (path.is_dir() and (not any(path.iterdir()) or is_ours(path))):
            raise InputError(
                f"{path}: holds more than an earlier export; choose a new or empty folder"
            )
        new, old, final = scratch / "new", scratch / "old", path.resolve()
        for name, data in files:
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(data)
        if final.exists():
            final.rename(old)
        try:
            new.rename(final)
        except BaseException:
            if old.exists():
                old.rename(final)
            raise


@contextmanager
def _staging(path: Path) -> Iterator[Path]:
    """A scratch folder beside the destination, from where a move cannot cross file systems."""
    with reporting_failures(str(path)):
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError(f"{path}: is not an ordinary file or folder")
        parent = path.resolve().parent
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, prefix=".frameloom-") as scratch:
            yield Path(scratch)
