"""Buffer each file's sentences as XML in a scratch file, since they come in any order."""

from collections.abc import Iterator
from typing import IO

from expansion.formats.framenet.headers import Origin
from expansion.formats.framenet.text import attributes
from expansion.formats.notes import note_text
from expansion.formats.records import Record

_LONGEST_RANGE = 1 << 20


class Scratch:
    """A scratch file holds pieces of XML. All are written before any is read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = 0

    def add(self, xml: str, ranges: list[list[int]]) -> None:
        start = self._size
        self._size += self._file.write(xml.encode())
        if ranges and ranges[-1][1] == start < ranges[-1][0] + _LONGEST_RANGE:
            ranges[-1][1] = self._size
        else:
            ranges.append([start, self._size])

    def read(self, ranges: list[list[int]]) -> Iterator[bytes]:
        for start, end in ranges:
            self._file.seek(start)
            yield self._file.read(end - start)


class FileBuffer:
    """A buffer holds the sentences of one full-text or unit file, and facts for its head."""

    def __init__(self, scratch: Scratch, document: str, *, has_details: bool = True) -> None:
        self.document = document
        self.has_details = has_details
        self.count = 0
        self.origin: Origin | None = None  # of a full text
        self.origins: dict[str, Origin | None] = {}  # of examples, by their document's id
        self.listings: Record = {}  # by a set's id, the subcorpora that hold a copy of it
        self._scratch = scratch
        self._runs: list[tuple[str | None, list[list[int]]]] = []
        self._copies: dict[str, list[list[int]]] = {}

    def add(self, xml: str, subcorpus: str | None) -> None:
        if not self._runs or self._runs[-1][0] != subcorpus:
            self._runs.append((subcorpus, []))
        self._scratch.add(xml, self._runs[-1][1])
        self.count += 1

    def add_copy(self, xml: str, subcorpus: str) -> None:
        self._scratch.add(xml, self._copies.setdefault(subcorpus, []))

    def sources(self) -> list[Origin]:
        return [origin for origin in self.origins.values() if origin]

    def note(self) -> Record:
        further = {"details": self.has_details, "listed": self.listings}
        return {"document": self.document} | {key: value for key, value in further.items() if value}

    def contents(self) -> Iterator[bytes]:
        for name, ranges in self._runs:
            yield from self._subcorpus(name, ranges, {})
        for name, ranges in self._copies.items():
            yield from self._subcorpus(name, ranges, {"copies": True})

    def _subcorpus(
        self, name: str | None, ranges: list[list[int]], note: Record
    ) -> Iterator[bytes]:
        if name is not None:
            yield f"<subCorpus{attributes({'name': name})}>{note_text(note)}\n".encode()
        yield from self._scratch.read(ranges)
        if name is not None:
            yield b"</subCorpus>\n"
