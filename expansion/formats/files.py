"""Open files, and get at their bytes and their text."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

import charset_normalizer

from expansion.errors import InputError

DEFAULT_DOCUMENT = "document"
BLOCK = 1 << 20

Members = Mapping[str, Callable[[], bytes]]
"""This maps the relative paths of a folder's or archive's XML files to functions that load them."""


def stem(name: str) -> str:
    # Windows paths split at both kinds of slash.
    return PureWindowsPath(name).stem or DEFAULT_DOCUMENT


def natural(path: str) -> tuple[str, str]:
    """Return a key that sorts part9 before part10, in any letter case."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), path.casefold()), path


@contextmanager
def reporting_failures(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error


def opener_of(path: Path | str) -> Callable[[], IO[bytes]]:
    return lambda: Path(path).open("rb")


def encoding_of(file: IO[bytes], name: str) -> str:
    """Guess the encoding from the first block that is not ASCII, so no file is held whole."""
    sample = next((b for b in iter(partial(file.read, BLOCK), b"") if not b.isascii()), b"")
    if len(sample) == BLOCK:  # it must not end inside a character
        sample = sample[: next((at for at in range(BLOCK - 2, 0, -2) if sample[at] < 128), 0)]
    # Judging by how tidy the text looks misreads short files and those rich in symbols. With
    # next to nothing to judge, the first of these encodings that fits every byte is taken.
    match = charset_normalizer.from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100.0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return match.encoding
