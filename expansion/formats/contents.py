"""These types hold the result of reading a file."""

from dataclasses import dataclass

from expansion.lexicon import Lexicon
from expansion.sentences import Sentence


@dataclass(frozen=True)
class Report:
    lexicon: Lexicon  # it covers the sentences
    defects: tuple[str, ...]  # one line each: file, place, and what was dropped or repaired
    format: str  # of an archive with several, their names joined by "+"
    credits: tuple[str, ...]
    columns: tuple[str, ...]
    text_column: str


@dataclass(frozen=True)
class Contents(Report):
    sentences: tuple[Sentence, ...]  # with unique ids and sound links


def one_line(message: str) -> str:
    return " ".join(message.split())
