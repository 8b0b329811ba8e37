"""Exporting sentences in one of the writable formats."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from expansion.errors import InputError
from expansion.formats.files import DEFAULT_DOCUMENT
from expansion.formats.settling import settle
from expansion.formats.spool import Spool
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence

Writer = Callable[[Iterable[Sentence], Lexicon, Path], list[str]]
"""It may go over the sentences more than once. It returns what the format could not hold."""


class Writable(NamedTuple):
    title: str
    suffix: str
    writer: str  # imported on need, since some bring large libraries along
    uses_parses: bool = False  # without them it still writes, but with flat trees or no heads
    holds_offsets: bool = True  # with the document and id of the sentence that they count in


WRITABLE = {
    "jsonl": Writable("JSON Lines", ".jsonl", "jsonl:write_jsonl"),
    "framenet": Writable("FrameNet XML", ".framenet.zip", "framenet.writing:write_release"),
    "salsa": Writable("SALSA/TIGER XML", ".salsa.xml", "salsa.writing:write_corpus", True),
    "conll": Writable("CoNLL-U", ".conllu", "conll.writing:write_conllu", True),
    "conll2009": Writable("CoNLL-2009", ".conll", "conll.writing:write_conll2009", True, False),
    "sesame": Writable("open-sesame", ".sesame.conll", "conll.writing:write_sesame", True, False),
    "xmi": Writable("UIMA CAS XMI", ".xmi.zip", "xmi.writing:write_xmi", True),
    "csv": Writable("CSV", ".csv", "tables.writing:write_csv"),
}


def write(
    sentences: Iterable[Sentence], path: Path, *, format: str, lexicon: Lexicon | None = None
) -> tuple[str, ...]:
    """Write the sentences, and return lines that say what the format could not hold.

    "framenet" writes a folder, or a zip of it if the path ends in .zip. If anything fails, the
    destination stays as it was.
    """
    if format not in WRITABLE:
        raise InputError(f"{path}: cannot write {format!r}; choose from {', '.join(WRITABLE)}")
    writer: Writer = resolve_name(f"expansion.formats.{WRITABLE[format].writer}")
    repairs: list[str] = []
    # JSON Lines needs neither ids nor documents, and a spool has settled its sentences.
    if format != "jsonl" and not isinstance(sentences, Spool):
        named = (s if s.document else replace(s, document=DEFAULT_DOCUMENT) for s in sentences)
        if isinstance(sentences, list | tuple):
            sentences, repairs = settle(named)
        else:
            sentences = Spool(named)
            repairs = sentences.repairs
    losses = writer(sentences, lexicon or Lexicon(), path)
    if format in ("framenet", "salsa") and (patterns := lexicon and lexicon.unit_patterns()):
        losses.append(f"Left out of the lexicon: the word forms of units ({len(patterns):,})")
    if repairs:
        losses.append(f"Mended repeated ids and links that lead nowhere ({len(repairs):,})")
    return tuple(losses)
