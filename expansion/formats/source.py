"""Every reader is given one file, and a place for all that it finds beside the sentences."""

import io
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from expansion.errors import InputError, one_line
from expansion.formats.files import encoding_of, reporting_failures, stem
from expansion.formats.limits import MAX_LINE_LENGTH, check_count
from expansion.formats.options import Options
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Sentence


class AmbiguousColumn(InputError):
    """This is raised for a table whose text column the user must choose."""

    def __init__(self, message: str, columns: list[str]) -> None:
        super().__init__(message)
        self.columns = columns


class UnsupportedFile(InputError):
    """This is raised for a file that holds nothing for us. In an archive, it is only skipped."""


@dataclass(frozen=True)
class Source:
    name: str  # stands for the file in messages
    open: Callable[[], IO[bytes]]  # from its start, as often as is needed
    size: int
    options: Options = field(default_factory=Options)
    progress: Progress = silent
    title: str = ""  # of its document, where the file's name will not do
    is_alone: bool = True  # not one of several files or sheets

    @property
    def document(self) -> str:
        """Return the name for a document that the file itself does not name."""
        return self.title or stem(self.name)

    def read_bytes(self, size: int = -1) -> bytes:
        """Return the whole file, or at most its first `size` bytes."""
        with reporting_failures(self.name), self.open() as file:
            return file.read(size)

    def lines(self, newline: str | None = None) -> Iterator[str]:
        """Yield the text a line at a time, and report progress. `newline` is as for `open`."""
        with reporting_failures(self.name):
            with self.open() as file:
                encoding = encoding_of(file, self.name)
            done = number = 0
            with io.TextIOWrapper(self.open(), encoding, newline=newline) as text:
                try:
                    next_line = partial(text.readline, MAX_LINE_LENGTH + 1)
                    for number, line in enumerate(iter(next_line, "")):
                        if (length := len(line)) > MAX_LINE_LENGTH:
                            place = f"{self.name}, line {number + 1}"
                            check_count(length, MAX_LINE_LENGTH, "characters in a line", place)
                        if number % 2000 == 0:
                            self.progress("Reading", min(done, self.size), self.size)
                        done += length
                        # Files that were joined end to end have a byte order mark at each seam.
                        yield line.removeprefix("\ufeff")
                except UnicodeError as error:
                    raise InputError(
                        f"{self.name}, after line {number + 1}: the encoding changes;"
                        " save it as UTF-8"
                    ) from error


@dataclass
class Findings:
    """Findings hold all but a file's sentences, and are complete once the last has been read."""

    formats: list[str] = field(default_factory=list)
    defects: list[str] = field(default_factory=list)  # "file, place: what was dropped or repaired"
    credits: list[str] = field(default_factory=list)  # whom the files name as makers or licensors
    columns: list[str] = field(default_factory=list)  # of a table, any of which may be its text
    text_column: str = ""
    lexicon: Lexicon = field(default_factory=Lexicon)
    _skipped: Counter[tuple[str, str]] = field(default_factory=Counter)

    def skip(self, name: str, what: str, count: int = 1) -> None:
        """Count something that is left out by design, instead of listing each case."""
        self._skipped[name, what] += count

    def add_lexicon(self, lexicon: Lexicon) -> None:
        self.lexicon = self.lexicon.joined(lexicon)

    def lines(self) -> list[str]:
        counts = (
            f"{name}: skipped {what} ({n:,})" for (name, what), n in self._skipped.items() if n
        )
        return list(map(one_line, (*self.defects, *counts)))


Reader = Callable[[Source, Findings], Iterator[Sentence]]
"""A reader may give missing or repeated ids and dead links, since `IdRepairer` mends both."""
