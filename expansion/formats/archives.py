"""List the files in a folder or an archive, and in the archives inside it, as one flat list.

What has to be unpacked goes to numbered scratch files, so no path from an archive is ever used.
"""

import bz2
import gzip
import itertools
import lzma
import os
import re
import stat
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, Self

from expansion.errors import InputError
from expansion.formats import zips
from expansion.formats.files import BLOCK, opener_of, reporting_failures
from expansion.formats.limits import MAX_ARCHIVE_DEPTH, MAX_PATH_LENGTH, SizeBudget, check_count
from expansion.formats.recognition import archive_kind
from expansion.formats.source import Findings, Source, UnsupportedFile

Files = dict[str, Source]
"""This maps paths to files. In a path, an inner archive is like a folder."""

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {"gz": gzip.open, "xz": lzma.open, "bz2": bz2.open}
ARCHIVES = ("zip", "tar", *_DECOMPRESSORS)
_HIDDEN = re.compile(r"(?i)(^|/)(\.|~\$|__MACOSX(/|$)|Thumbs\.db$|desktop\.ini$)")
_OUTSIDE = re.compile(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)")
_NOT_FOR_IMPORT = {
    "frameloom-project.json": "this is a project archive; restore it from the start page",
    "frameloom-backup.json": "this is a backup; restore it with `frameloom restore`",
}
_MAGIC_BYTES = 512
_LONGEST_TAR_HEADER = 16_384


@contextmanager
def unpacked(
    whole: Source, folder: Path | None, budget: SizeBudget, findings: Findings
) -> Iterator[Files]:
    """Yield the files of an archive, or of a folder for which the source only gives a name."""
    with ExitStack() as stack:
        with reporting_failures(whole.name):
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="frameloom-"))
            paths = (Path(scratch, str(number)) for number in itertools.count())
            unpacker = _Unpacker(whole, paths, stack, budget, findings)
            if folder:
                unpacker.add_folder(folder)
            else:
                unpacker.add_archive(whole, "", 1)
        yield unpacker.files


class _TarEntry(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: Any, encoding: str, errors: str) -> Self:
        entry = super().frombuf(buf, encoding, errors)
        # tarfile holds a long name or an extended header in memory, whatever its size.
        if entry.size < 0 or (entry.type in b"LKxgX" and entry.size > _LONGEST_TAR_HEADER):
            raise tarfile.ReadError("an impossible size")
        return entry


@dataclass
class _Unpacker:
    whole: Source
    scratch_files: Iterator[Path]
    stack: ExitStack
    budget: SizeBudget
    findings: Findings
    files: Files = field(default_factory=dict)

    def add_folder(self, top: Path) -> None:
        if (top / "frameloom-corpus.json").exists():
            raise InputError(f"{self.whole.name}: this is a corpus, which only `expand` takes")
        waiting = [(str(top), "")]
        while waiting:
            folder, prefix = waiting.pop()
            for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
                self.budget.take()
                is_file = entry.is_file(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    if not _HIDDEN.search(entry.name):
                        waiting.append((entry.path, f"{prefix}{entry.name}/"))
                elif key := self._key("", prefix + entry.name, is_file):
                    self._add(key, opener_of(entry.path), entry.stat().st_size, 0)

    def add_archive(self, source: Source, key: str, depth: int) -> None:
        if depth > MAX_ARCHIVE_DEPTH:
            raise InputError(
                f"{source.name}: archives are nested beyond the limit of {MAX_ARCHIVE_DEPTH};"
                " unpack it first"
            )
        kind, prefix = archive_kind(source.read_bytes(_MAGIC_BYTES)), f"{key}/" if key else ""
        if kind == "zip":
            self._add_zip(source, prefix, depth)
            return
        with source.open() as file, _DECOMPRESSORS.get(kind, nullcontext)(file) as stream:
            with zips.reporting_damage(source.name):
                is_tar = (
                    kind not in _DECOMPRESSORS or archive_kind(stream.read(_MAGIC_BYTES)) == "tar"
                )
                stream.seek(0)
            if is_tar:
                self._add_tar(stream, source.name, prefix, depth)
            else:
                inner = re.sub(r"(?i)(?<=[^/])\.(gz|xz|bz2)$", "", key or source.name)
                path, size = self._copy(stream, source.name, is_charged=False)
                self._add(inner, opener_of(path), size, depth, "" if key else inner)

    def _add_zip(self, source: Source, prefix: str, depth: int) -> None:
        with ExitStack() as stack:
            archive = stack.enter_context(zips.open_zip(source))
            for marker, advice in _NOT_FOR_IMPORT.items():
                if marker in archive.namelist():
                    raise InputError(f"{source.name}: {advice}")
            zips.charge(archive, source.name, self.budget)
            for entry in archive.infolist():
                path = zips.path_of(entry)
                is_file = stat.S_IFMT(entry.external_attr >> 16) in (0, stat.S_IFREG)
                if path.endswith(("/", "\\")) or not (key := self._key(prefix, path, is_file)):
                    continue
                name = f"{self.whole.name}/{key}"
                opener: Callable[[], IO[bytes]] = partial(zips.open_entry, archive, entry, name)
                if prefix:  # there may be more inner zips than can be open at a time
                    with opener() as member:
                        opener = opener_of(self._copy(member, name)[0])
                self._add(key, opener, entry.file_size, depth)
            if not prefix:
                self.stack.push(stack.pop_all())

    def _add_tar(self, stream: IO[bytes], name: str, prefix: str, depth: int) -> None:
        with zips.reporting_damage(name):
            archive = tarfile.open(fileobj=stream, mode="r:", tarinfo=_TarEntry)  # noqa: SIM115
        while True:
            with zips.reporting_damage(name):
                entry = archive.next()
                if entry is None:
                    # tarfile takes a damaged header for the end, and leaves the checksum unread.
                    stream.seek(archive.offset)
                    if not (end := stream.read(BLOCK)) or end[: tarfile.BLOCKSIZE].strip(b"\0"):
                        raise tarfile.ReadError("no end mark")
                    return
                self.budget.take(abs(entry.size))
                if entry.isdir() or not (key := self._key(prefix, entry.name, entry.isreg())):
                    continue
                self.budget.check_file(entry.size, f"{self.whole.name}/{key}")
                member = archive.extractfile(entry)
            assert member is not None
            path, size = self._copy(member, f"{self.whole.name}/{key}")
            self._add(key, opener_of(path), size, depth)

    def _key(self, prefix: str, path: str, is_file: bool) -> str:
        """Return a member's key among the files, or "" for a member that is left alone."""
        check_count(len(prefix + path), MAX_PATH_LENGTH, "characters in a path", self.whole.name)
        path = path.encode(errors="replace").decode().replace("\\", "/")
        path = re.sub(r"(?:(?<=/)|^)(\./+)+", "", path)
        if _OUTSIDE.search(path):
            cause = "its path leads out of the archive"
        elif _HIDDEN.search(path):
            return ""
        elif not is_file or not path:
            cause = "it is a link or a device"
        else:
            return prefix + path
        self.findings.defects.append(f"{self.whole.name}/{prefix}{path}: skipped, as {cause}")
        return ""

    def _copy(self, stream: IO[bytes], name: str, is_charged: bool = True) -> tuple[Path, int]:
        path, size = next(self.scratch_files), 0
        with path.open("wb") as file:
            while True:
                with zips.reporting_damage(name):
                    block = stream.read(BLOCK)
                if not block:
                    return path, size
                size += file.write(block)
                self.budget.check_file(size, f"{name}, unpacked")
                self.budget.take(0 if is_charged else len(block), members=0)
                self.whole.progress("Unpacking", len(self.files), 0)

    def _add(
        self, key: str, opener: Callable[[], IO[bytes]], size: int, depth: int, name: str = ""
    ) -> None:
        name = name or f"{self.whole.name}/{key}"
        source = replace(self.whole, name=name, open=opener, size=size)
        # Not every one of a release's thousands of files need be opened for this.
        if not key.endswith(".xml"):
            with zips.reporting_damage(name):
                kind = archive_kind(source.read_bytes(_MAGIC_BYTES))
            if kind:
                self.budget.check_file(size, name)
                with opener() as stream:  # seeking in a member would unpack it again and again
                    if depth:
                        source = replace(source, open=opener_of(self._copy(stream, name)[0]))
                if kind != "zip" or not _is_document(source):
                    self.add_archive(source, key, depth + 1)
                    return
        while key in self.files:  # an archive may hold a name twice
            key = f"{len(self.files)}/{key}"
        self.files[key] = source


def _is_document(source: Source) -> bool:
    with zips.open_zip(source) as archive:
        try:
            return bool(zips.office_kind(archive, source.name))
        except UnsupportedFile:
            return True
