"""These limits say how much input is accepted."""

from expansion.errors import InputError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 2_000 * MEGABYTE  # FrameNet 1.7 needs less than half of this
MAX_CORPUS_BYTES = 20_000 * MEGABYTE  # of a corpus, which is never held in memory
MAX_MEMBERS = 100_000  # FrameNet 1.7 has 15,000
MAX_ARCHIVE_DEPTH = 3
MAX_PATH_LENGTH = 1_000
MAX_LINE_LENGTH = 50_000_000  # a line is held in memory
MAX_SETTINGS_BYTES = 20 * MEGABYTE  # of a workbook's styles and the like, which are held whole
MAX_PAGES = 10_000
MAX_COLUMNS = 1_000
MAX_SENTENCE_LENGTH = 10_000
MAX_NESTING = 50


def check_size(size: int, name: str, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"{name}: {-(-size // MEGABYTE):,} MB is beyond the limit of {limit // MEGABYTE:,} MB;"
            " split it into smaller files"
        )


def check_length(text: str, place: str) -> None:
    if len(text) > MAX_SENTENCE_LENGTH:
        raise InputError(
            f"{place}: the sentence that begins {text[:30]!r} has {len(text):,} characters;"
            f" the limit is {MAX_SENTENCE_LENGTH:,}"
        )


class SizeBudget:
    """A budget counts what one upload unpacks, over all the archives and documents inside it."""

    def __init__(self, name: str, *, is_corpus: bool = False) -> None:
        self._name, self._is_corpus = name, is_corpus
        self._bytes = self._members = 0

    def check_file(self, size: int, name: str) -> None:
        check_size(size, name, MAX_CORPUS_BYTES if self._is_corpus else MAX_FILE_BYTES)

    def take(self, size: int = 0, members: int = 1) -> None:
        self._bytes += size
        self._members += members
        most = MAX_CORPUS_BYTES if self._is_corpus else MAX_UNPACKED_BYTES
        check_size(self._bytes, f"{self._name}, unpacked", most)
        check_count(self._members, MAX_MEMBERS, "files", self._name)


def check_count(count: int, limit: int, what: str, place: str) -> None:
    if count > limit:
        raise InputError(f"{place}: more than the limit of {limit:,} {what}; split it up")
