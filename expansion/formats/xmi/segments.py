"""Cut a view's text into sentences, so that none of it is lost."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from expansion.formats.prose import texts_of
from expansion.formats.records import Record
from expansion.formats.validation import Invalid, parse_record
from expansion.formats.xmi.edges import trimmed
from expansion.formats.xmi.structures import Structure
from expansion.formats.xmi.views import View
from expansion.formats.xmi.vocabulary import FRAME_NOTE, SENTENCE_NOTE
from expansion.sentences import Span, united

Notes = dict[Span, list[tuple[Structure, Record]]]

_VISIBLE = re.compile(r"[^\s\ufeff\x00-\x1f]")


class Segment(NamedTuple):
    start: int
    end: int
    origin: Structure | None = None  # the Sentence, or the note that stands for a blank one
    note: Record | None = None


def read_notes(view: View) -> tuple[Notes, Notes]:
    """Return a view's notes on sentences, and its notes on frames."""
    notes: dict[str, Notes] = {SENTENCE_NOTE: {}, FRAME_NOTE: {}}
    for span, field in view.placed("MetaDataStringField"):
        key, value = field.values
        if key not in notes:
            view.skip("annotations of the type MetaDataStringField")
            continue
        try:
            note = parse_record(value)
            notes[key].setdefault(span, []).append((field, note))
        except Invalid as error:
            view.defect(field, f"ignored a note: {error}")
    return notes[SENTENCE_NOTE], notes[FRAME_NOTE]


def segments(view: View, notes: Notes) -> list[Segment]:
    found: list[Segment] = []
    marked = (span for kind in ("SemPred", "SemArg") for span, _ in view.placed(kind))
    given = sorted(_given(view, notes), key=lambda segment: (segment.start, -segment.end))
    unbroken: tuple[Span, ...] | None = None
    position = 0
    for segment in [*given, Segment(len(view.text), len(view.text))]:
        if segment.origin and segment.start < position:
            view.defect(segment.origin, "joined a sentence with one that it overlaps")
            position = max(position, segment.end)
            found[-1] = found[-1]._replace(end=position)
            continue
        if _VISIBLE.search(view.text, position, segment.start):
            unbroken = united(marked) if unbroken is None else unbroken
            found += _split(view, position, segment.start, unbroken)
        found.append(segment)
        position = segment.end
    return found[:-1]


def _given(view: View, notes: Notes) -> Iterator[Segment]:
    """Yield the file's own sentences. One with a note includes the white space around it."""
    noted = {trimmed(view.text, *span): Segment(*span, *found[0]) for span, found in notes.items()}
    for span, sentence in view.placed("Sentence"):
        if span[0] < span[1]:
            yield noted.pop(span, Segment(*span))._replace(origin=sentence)
        else:
            view.skip("sentences without text")
    for (start, end), segment in noted.items():
        if start == end:
            yield segment
        elif segment.origin:
            view.defect(segment.origin, "ignored a note: its sentence has other bounds now")


def _split(view: View, start: int, end: int, unbroken: tuple[Span, ...]) -> Iterator[Segment]:
    """Split a range as plain text is split, but never inside a predicate or an argument."""
    lines = enumerate(re.sub("[\x00-\x08\x0e-\x1f]", " ", view.text[start:end]).splitlines(), 1)
    # That reader tidies white space, so its sentences are found again by counting the rest.
    characters = _VISIBLE.finditer(view.text, start, end)
    first = None
    for sentence in texts_of(lines, view.source.options, f"{view.source.name}, text line"):
        if own := list(islice(characters, len(_VISIBLE.findall(sentence)))):
            first, last = own[0].start() if first is None else first, own[-1].end()
            before = bisect_left(unbroken, (last,))
            if not before or unbroken[before - 1][1] <= last:
                yield Segment(first, last)
                first = None
    if first is None and (rest := next(characters, None)):
        first = rest.start()
    if first is not None:
        yield Segment(*trimmed(view.text, first, end))
