"""These names have a fixed meaning in our XMI, for the reader and the writer."""

import re
from bisect import bisect_left

from expansion.sentences import NullType, Span, Status

# SemPred and SemArgLink have one feature each, so these marks follow the name. Annotators see
# them in INCEpTION, and can add and remove them there.
STATUS_MARKS: dict[Status, str] = {"proposed": " (proposed)", "unfinished": " (unfinished)"}
NULL_MARKS: dict[NullType, str] = {
    "DNI": " (DNI)",
    "INI": " (INI)",
    "CNI": " (CNI)",
    "INC": " (INC)",
    "unknown": " (undecided)",
}
TARGET_PART = "(target)"  # the role that links the further parts of a discontinuous target

# Keys of MetaDataStringField, a type that INCEpTION knows and keeps but does not show.
SENTENCE_NOTE = "frameloom:sentence"
FRAME_NOTE = "frameloom:frame"
NOTED_FRAME = "category"  # in a frame's note: whose lexical unit it holds

SUFFIX = ".xmi"

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def document_name(title: str) -> str:
    """Return a title without ".xmi", since INCEpTION takes a file's name for its title."""
    return title.removesuffix(SUFFIX) or title


class Offsets:
    """This converts between code points and the UTF-16 units in which UIMA counts."""

    def __init__(self, text: str) -> None:
        self._points = [] if text.isascii() else [m.start() for m in _ASTRAL.finditer(text)]
        self._units = [point + number for number, point in enumerate(self._points)]
        self.are_alike = not self._points

    def to_units(self, point: int) -> int:
        return point + bisect_left(self._points, point)

    def to_point(self, unit: int) -> int:
        """Return a unit's code point. The middle of a surrogate pair counts as its start."""
        return unit - bisect_left(self._units, unit)


def trimmed(text: str, start: int, end: int) -> Span:
    """Return a span without outer white space, which INCEpTION's annotations never have."""
    inner = text[start:end].lstrip()
    return end - len(inner), end - len(inner) + len(inner.rstrip())
