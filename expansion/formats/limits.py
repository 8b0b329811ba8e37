"""How much input is accepted."""

from expansion.errors import InputError

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNZIPPED_BYTES = 2_000 * MEGABYTE  # FrameNet 1.7 needs less than half of this
MAX_SENTENCE_LENGTH = 10_000
MAX_NESTING = 50


def check_size(size: int, name: str, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InputError(
            f"{name}: {size // MEGABYTE:,} MB is beyond the limit of {limit // MEGABYTE:,} MB;"
            " split it into smaller files"
        )


def check_length(text: str, place: str) -> None:
    if len(text) > MAX_SENTENCE_LENGTH:
        raise InputError(
            f"{place}: the sentence that begins {text[:30]!r} has {len(text):,} characters;"
            f" the limit is {MAX_SENTENCE_LENGTH:,}"
        )
