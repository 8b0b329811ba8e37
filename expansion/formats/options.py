"""These options say how a file is read."""

from dataclasses import dataclass
from typing import Literal, get_args

Layout = Literal["auto", "lines", "prose"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)


@dataclass(frozen=True)
class Options:
    language: str = "en"
    text_column: str = ""  # of a table; without it, the reader chooses where that is safe
    layout: Layout = "auto"  # of plain text: a sentence a line, or running prose
    frames_only: bool = False  # only a lexicon is wanted, so mere text need not be read
    is_corpus: bool = False  # it may be far larger, and an endless sentence does not spoil it
