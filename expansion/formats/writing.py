"""Exporting sentences in one of the writable formats."""

from collections.abc import Iterable
from pathlib import Path

from expansion.errors import InputError
from expansion.formats.destination import write_file
from expansion.formats.jsonl import jsonl_lines
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence

WRITABLE = ("jsonl", "framenet", "salsa")


def write(
    sentences: Iterable[Sentence], path: Path, *, format: str, lexicon: Lexicon | None = None
) -> tuple[str, ...]:
    """Write the sentences, and return lines that say what the format could not hold."""
    if format != "jsonl":
        raise InputError(f"{path}: cannot write {format!r} yet")
    write_file(path, jsonl_lines(sentences))
    return ()
