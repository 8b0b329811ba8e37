"""Encodings on disk, so that retraining runs no sentence through the encoder twice."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from expansion.encoding.words import WINDOW, Encoding
from expansion.errors import InputError
from expansion.resources import cache_folder

_DEFAULT_GIGABYTES = 4
_FORMAT = b"2"  # ends each key; rows of the first had no checksum, and just grow old
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)

logger = logging.getLogger(__name__)


class EncodingCache:
    """A cache of encodings on disk. If it is full, locked or damaged, they are made again."""

    @property
    def path(self) -> Path:
        return cache_folder() / "encodings" / "encodings.sqlite3"

    @property
    def limit(self) -> float:
        chosen = os.environ.get("FRAMELOOM_ENCODINGS_GB") or _DEFAULT_GIGABYTES
        try:
            return float(chosen) * 1e9
        except ValueError:
            raise InputError(f"FRAMELOOM_ENCODINGS_GB is '{chosen}', not a number.") from None

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Encoding]:
        found = {}
        query = "SELECT tokens, vectors, attention FROM encodings WHERE key = ?"
        with self._forgiving(), self._opened() as database:
            for key in keys:
                for row in database.execute(query, [key + _FORMAT]):
                    if encoding := _checked(key, *row):
                        found[key] = encoding
        return found

    def put(self, encodings: Mapping[bytes, Encoding]) -> None:
        rows = (_row(key, encoding) for key, encoding in encodings.items())
        with self._forgiving(), self._opened() as database:
            database.executemany("INSERT OR REPLACE INTO encodings VALUES (?, ?, ?, ?)", rows)
            used = """SELECT (page_count - freelist_count) * page_size
                FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
            oldest = "DELETE FROM encodings WHERE rowid < (SELECT min(rowid) + 100 FROM encodings)"
            while database.execute(used).fetchone()[0] > self.limit:
                if not database.execute(oldest).rowcount:
                    break

    def clear(self) -> None:
        """Erase all entries for good, since none can be told from another without its text."""
        if self.path.exists():
            try:
                with closing(sqlite3.connect(self.path, 60, isolation_level=None)) as database:
                    database.executescript("DROP TABLE IF EXISTS encodings; VACUUM")
                    database.execute("PRAGMA busy_timeout = 200")
                    is_left, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            except sqlite3.Error:
                is_left = True
            if is_left:  # a reader keeps the old pages in the file
                self._delete()

    def _delete(self) -> None:
        for file in self.path.parent.glob(f"{self.path.name}*"):
            file.unlink(missing_ok=True)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            # Without a code, it is Python that could not read what SQLite gave it.
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in _DAMAGE and not isinstance(error, OSError):
                logger.error("%s was damaged, and is being made anew.", self.path)
                with suppress(OSError):
                    self._delete()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        # Vectors give away much of the text that they were made from.
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path)) as database, database:
            database.execute("PRAGMA journal_mode=WAL")
            database.execute("PRAGMA synchronous=NORMAL")
            database.execute(
                "CREATE TABLE IF NOT EXISTS encodings (key UNIQUE, tokens, vectors, attention)"
            )
            yield database


def _row(key: bytes, encoding: Encoding) -> tuple[bytes, int, bytes, bytes]:
    count, (vectors, attention) = len(encoding.vectors), (part.tobytes() for part in encoding)
    return key + _FORMAT, count, vectors, attention + _checksum(key, count, vectors, attention)


def _checked(key: bytes, count: Any, vectors: Any, ending: Any) -> Encoding | None:
    """Decode a row if its checksum holds, since SQLite does not notice damage inside a value."""
    if (type(count), type(vectors), type(ending)) != (int, bytes, bytes):
        return None
    attention = ending[:-4]
    if ending[-4:] != _checksum(key, count, vectors, attention):
        return None
    return Encoding(
        np.frombuffer(vectors, np.int8).reshape(count, -1),
        np.frombuffer(attention, np.uint8).reshape(count, min(count, WINDOW), -1),
    )


def _checksum(key: bytes, count: int, vectors: bytes, attention: bytes) -> bytes:
    checksum = 0
    for part in (key, str(count).encode(), vectors, attention):
        checksum = zlib.crc32(part, checksum)
    return checksum.to_bytes(4)
