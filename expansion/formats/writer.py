"""Export sentences in one of the writable formats."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from expansion.errors import InputError
from expansion.formats.files import DEFAULT_DOCUMENT
from expansion.formats.registry import JSON_LINES, WRITABLE, load_function
from expansion.formats.repairs import repair_ids
from expansion.formats.spool import Spool
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence

Writer = Callable[[Iterable[Sentence], Lexicon, Path], list[str]]
"""A writer may go over the sentences more than once. It returns what its format could not hold."""


def write(
    sentences: Iterable[Sentence], path: Path, *, format: str, lexicon: Lexicon | None = None
) -> tuple[str, ...]:
    """Write the sentences, and return lines that say what the format could not hold.

    "framenet" writes a folder, or a zip of it if the path ends in .zip. If anything fails, the
    destination stays as it was.

    >>> write([Sentence("Mia sold it.")], Path("corpus.jsonl"), format="jsonl")
    ()
    """
    if format not in WRITABLE:
        raise InputError(f"{path}: cannot write {format!r}; choose from {', '.join(WRITABLE)}")
    entry = WRITABLE[format]
    writer: Writer = load_function(entry.writer)
    repairs: list[str] = []
    # JSON Lines needs neither ids nor documents, and a spool has repaired its sentences.
    if entry is not JSON_LINES and not isinstance(sentences, Spool):
        named = (s if s.document else replace(s, document=DEFAULT_DOCUMENT) for s in sentences)
        if isinstance(sentences, list | tuple):
            sentences, repairs = repair_ids(named)
        else:
            sentences = Spool(named)
            repairs = sentences.repairs
    losses = writer(sentences, lexicon or Lexicon(), path)
    if entry.holds_lexicon and (patterns := lexicon and lexicon.unit_patterns()):
        losses.append(f"Left out of the lexicon: the word forms of units ({len(patterns):,})")
    if repairs:
        losses.append(f"Mended repeated ids and links that lead nowhere ({len(repairs):,})")
    return tuple(losses)
