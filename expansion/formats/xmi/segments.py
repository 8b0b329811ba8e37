"""Cut a view's text into sentences, so that none of it is lost, and read their parses."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from expansion.formats.prose import texts_of
from expansion.formats.records import Record
from expansion.formats.validation import Invalid, check_heads, parse_record
from expansion.formats.xmi.structures import Structure
from expansion.formats.xmi.views import View
from expansion.formats.xmi.vocabulary import FRAME_NOTE, SENTENCE_NOTE, trimmed
from expansion.sentences import Parse, Span, Token, united
from expansion.syntax.tags import universal_tag

Notes = dict[Span, list[tuple[Structure, Record]]]

_VISIBLE = re.compile(r"[^\s\ufeff\x00-\x1f]")
# The names of types before DKPro Core 1.9, where they are not also Penn or STTS tags.
_OLDER_TYPES = {"N": "NOUN", "NP": "PROPN", "PP": "ADP", "PR": "PRON", "PUNC": "PUNCT", "V": "VERB"}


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


class Parses:
    """This reads tokens with their lemmas, tags and arcs, where these make a whole parse."""

    def __init__(self, view: View) -> None:
        self._view = view
        # Tokens without width stand for empty nodes.
        self._tokens = sorted(pair for pair in view.placed("Token") if pair[0][0] < pair[0][1])
        self._starts = [span[0] for span, _ in self._tokens]
        self._by_bounds = {
            kind: {(s.begin, s.end): s for s in view.members[kind]} for kind in ("Lemma", "POS")
        }
        self._arcs: dict[str, tuple[str, str]] = {}
        for arc in view.members["Dependency"]:
            governor, dependent, label, flavor = arc.values
            if flavor == "enhanced" or dependent in self._arcs:
                view.skip("dependencies beyond one for each word")
            else:
                self._arcs[dependent] = governor, label

    def of(self, start: int, end: int) -> Parse:
        tokens = self._tokens[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        try:
            return self._parse(tokens, start, end)
        except Invalid:
            if any(t.id in self._arcs or any(self._attached(t)) for _, t in tokens):
                self._view.skip("the lemmas, tags and dependencies of sentences not fully parsed")
            return ()

    def _parse(self, tokens: list[tuple[Span, Structure]], offset: int, limit: int) -> Parse:
        numbers = {token.id: number for number, (_, token) in enumerate(tokens)}
        # Annotators often leave out the arc from the root to itself.
        headless = [token.id for _, token in tokens if token.id not in self._arcs]
        parse = []
        position = offset
        for number, ((start, end), token) in enumerate(tokens):
            governor, label = self._arcs.get(token.id, (token.id, "ROOT"))
            if start < position or end > limit or governor not in numbers:
                raise Invalid("it is not a tree over the sentence's words")
            position, head = end, numbers[governor]
            lemma, pos = self._attached(token)
            tag, coarse = pos.values if pos else ("", "")
            parse.append(
                Token(
                    start - offset,
                    end - offset,
                    (lemma and lemma.values[0]) or self._view.text[start:end],
                    coarse or _part_of_speech(pos.type if pos else "", tag),
                    head,
                    label or ("ROOT" if head == number else "dep"),
                    tag,
                )
            )
        roots = sum(token.head == number for number, token in enumerate(parse))
        if headless and (roots > 1 or len(tokens) == 1):
            raise Invalid("some words have no head")
        check_heads([token.head for token in parse])
        return tuple(parse)

    def _attached(self, token: Structure) -> list[Structure | None]:
        """Return a token's lemma and part of speech, which not every program links to it."""
        return [
            self._view.cas.get(key, kind) or found.get((token.begin, token.end))
            for key, (kind, found) in zip(token.values, self._by_bounds.items(), strict=True)
        ]


def _part_of_speech(type_name: str, tag: str) -> str:
    """Return the universal tag, from the word's own tag where INCEpTION's type is plain POS."""
    if type_name in ("POS", "O"):
        return universal_tag(tag)
    return _OLDER_TYPES.get(type_name) or universal_tag(type_name.removeprefix("POS_"))
