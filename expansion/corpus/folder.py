"""A corpus on disk. Its shards never change, and their names are all the bookkeeping there is.

So a kill leaves nothing to repair, and what is lost or damaged is simply made again.
"""

import json
import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from filelock import FileLock, Timeout

from expansion.corpus.shards import Longs, Rows, Table, packed
from expansion.errors import InputError
from expansion.formats.destination import SCRATCH, write_file
from expansion.languages import settings_of
from expansion.sentences import Sentence

FORMAT = 1  # shards hold normalised graphs and word types, so a change in those is a new format too
HEADER = "frameloom-corpus.json"
SHARD_SENTENCES = 50_000
_SAMPLE = 20_000
# A text shard is "given" if some of its sentences brought their parses.
TEXT, GIVEN, PARSED = "text", "given", "parsed"
_NAME = re.compile(rf"({TEXT}|{GIVEN}|{PARSED})-(\d+)-(\d+)-(\d+)-([0-9a-f]{{8}})\.arrow")


class DamagedShard(InputError):
    """A shard was damaged, and has been deleted so that it can be made again."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)  # as it is unpickled
        self.path, self.folder = path, path.parent

    def __str__(self) -> str:
        return f"{self.path}: this part of the corpus was damaged, and has been deleted."


@dataclass(frozen=True)
class Shard:
    path: Path
    kind: str
    first: int  # the batches of its kind that it holds; a text shard is one batch
    last: int
    size: int  # in sentences
    checksum: int
    data: bytes | None = field(default=None, repr=False)  # if it does not rely on its file

    def rows(self) -> Rows:
        return Rows(self._checked() if self.data is None else self.data)

    def detached(self) -> Self:
        """Copy the shard into memory, for another machine or in case its file is deleted."""
        return replace(self, data=self._checked().to_pybytes()) if self.data is None else self

    def _checked(self) -> Any:
        """Map the file if its checksum holds: the compiled search trusts every number in it."""
        facts = self.path.stat()
        if _checksum(self.path, facts.st_size, facts.st_mtime_ns) != self.checksum:
            self.path.unlink(missing_ok=True)
            raise DamagedShard(self.path)
        return _mapped(self.path)


@dataclass(frozen=True)
class Header:
    language: str
    shard_sentences: int
    sentences: int | None = None  # once all have been read
    format: int = FORMAT


class CorpusFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            facts = json.loads((folder / HEADER).read_bytes())
            if facts["format"] != FORMAT:
                raise InputError(f"{folder}: a later version of Frameloom made this corpus.")
            self.header = Header(**facts)
        except (ValueError, LookupError, TypeError) as error:
            (folder / HEADER).unlink()
            raise DamagedShard(folder / HEADER) from error

    @classmethod
    def begin(cls, folder: Path, language: str) -> Self:
        """Open the corpus in the folder, or make an empty one there."""
        if not is_corpus(folder):
            if folder.exists() and not (folder.is_dir() and all(map(_is_ours, folder.iterdir()))):
                raise InputError(f"{folder}: holds something else; choose a new or empty folder.")
            _write_header(folder, Header(language, SHARD_SENTENCES))
        corpus = cls(folder)
        corpus.check_language(language)
        return corpus

    def check_language(self, language: str) -> None:
        if (its := self.header.language) != language:
            raise InputError(f"{self.folder}: this corpus is in '{its}', not in '{language}'.")

    @property
    def is_read(self) -> bool:
        return sum(shard.size for shard in self.texts()) == self.header.sentences

    def holds(self, parses: int) -> bool:
        """Say whether no file seems to have gone since the corpus had so many parses."""
        shards = self._listed(GIVEN) + self._listed(PARSED)
        return self.is_read and sum(shard.size for shard in shards) >= parses

    def texts(self) -> list[Shard]:
        return self._listed(TEXT, GIVEN)

    def parsed(self) -> list[Shard]:
        """Return the shards with parses. The latest come as one, since a writer may join them."""
        while True:
            shards = self._listed(GIVEN) + self._listed(PARSED)
            try:
                if not (batches := self._latest_batches(shards)):
                    return shards
                data = packed([batch.rows().table for batch in batches])
            except FileNotFoundError:
                continue  # it has just done so
            size = sum(batch.size for batch in batches)
            return [*shards[: -len(batches)], replace(batches[0], size=size, data=data)]

    def sample(self) -> list[Sentence]:
        """Return text to learn word vectors from, where the language has none."""
        settings, found = settings_of(self.header.language), list[Sentence]()
        for shard in [] if settings.encoder or settings.vectors else self.parsed():
            if len(found) < _SAMPLE:
                rows = shard.rows()
                found += rows.sentences(np.flatnonzero(np.diff(rows.starts()))[:_SAMPLE])
        return found[:_SAMPLE]

    def count_parsed(self) -> int:
        """Count the sentences that have a parse."""
        return sum(shard.size for shard in self.texts()) - len(self.unparsed())

    def unparsed(self) -> Longs:
        """Return the numbers of the sentences that have no parse yet."""
        texts = self.texts()
        end = (texts[-1].first + 1) * self.header.shard_sentences if texts else 0
        waits = np.zeros(end, np.bool_)
        for shard in texts + self._listed(PARSED):
            rows = shard.rows()
            there = rows.numbers < end
            waits[rows.numbers[there]] = np.diff(rows.starts())[there] == 0
        return np.flatnonzero(waits)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Take the lock that lets one process write at a time. Readers need no lock."""
        try:
            lock = FileLock(self.folder / "writing.lock").acquire(timeout=5)
        except Timeout:
            raise InputError(f"{self.folder}: another process is adding to this corpus.") from None
        with lock:
            for left in self.folder.glob(f"{SCRATCH}*"):
                shutil.rmtree(left, ignore_errors=True)
            self._delete_joined()
            yield

    def delete_damaged(self) -> list[str]:
        """Delete the damaged shards, and return their names."""
        damaged = []
        for shard in self.texts() + self._listed(PARSED):
            try:
                shard.rows()
            except DamagedShard:
                damaged.append(shard.path.name)
        return damaged

    def add_text(self, batch: int, tables: Sequence[Table], *, has_parses: bool) -> None:
        self._write(GIVEN if has_parses else TEXT, batch, batch, tables)

    def finish_indexing(self, sentences: int) -> None:
        self.header = replace(self.header, sentences=sentences)
        _write_header(self.folder, self.header)

    def add_parses(self, tables: Sequence[Table]) -> None:
        shards = self._listed(PARSED)
        batch, batches = shards[-1].last + 1 if shards else 0, self._latest_batches(shards)
        if sum(each.size for each in batches) + sum(map(len, tables)) < self.header.shard_sentences:
            batches = []
        first = batches[0].first if batches else batch
        self._write(PARSED, first, batch, [*(each.rows().table for each in batches), *tables])
        self._delete_joined()

    def _latest_batches(self, shards: Sequence[Shard]) -> list[Shard]:
        full = self.header.shard_sentences
        whole = [n for n, s in enumerate(shards, 1) if s.kind != PARSED or s.size >= full]
        return list(shards[max(whole, default=0) :])

    def _write(self, kind: str, first: int, last: int, tables: Sequence[Table]) -> None:
        data, size = packed(tables), sum(map(len, tables))
        name = f"{kind}-{first:06}-{last:06}-{size}-{zlib.crc32(data):08x}.arrow"
        write_file(self.folder / name, [data])

    def _listed(self, *kinds: str) -> list[Shard]:
        """List the shards in order, without those that a larger one has taken in."""
        shards: list[Shard] = []
        for shard in sorted(self._found(kinds), key=lambda shard: (shard.first, -shard.last)):
            if not shards or shard.last > shards[-1].last:
                shards.append(shard)
        return shards

    def _found(self, kinds: Sequence[str]) -> Iterator[Shard]:
        for path in self.folder.iterdir():
            if (named := _NAME.fullmatch(path.name)) and named[1] in kinds:
                first, last, size = map(int, named.groups()[1:4])
                yield Shard(path, named[1], first, last, size, int(named[5], 16))

    def _delete_joined(self) -> None:
        for shard in {*self._found([PARSED])} - {*self._listed(PARSED)}:
            shard.path.unlink()


def is_corpus(path: Path) -> bool:
    return (path / HEADER).is_file()


def _is_ours(path: Path) -> bool:
    name = path.name
    return bool(_NAME.fullmatch(name)) or name.startswith(SCRATCH) or name == "writing.lock"


def _write_header(folder: Path, header: Header) -> None:
    write_file(folder / HEADER, [json.dumps(asdict(header)).encode()])


def _mapped(path: Path) -> Any:
    with pa.memory_map(str(path)) as file:
        return file.read_buffer()


@lru_cache(maxsize=1 << 12)
def _checksum(path: Path, size: int, changed: int) -> int:
    return zlib.crc32(_mapped(path))
