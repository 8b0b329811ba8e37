"""Read UIMA CAS XMI."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from expansion.errors import InputError
from expansion.formats.limits import check_length
from expansion.formats.notes import (
    CHECKSUM,
    EDITED,
    instance_checksum,
    restored_instance,
    restored_sentence,
)
from expansion.formats.repairs import SentenceIds
from expansion.formats.source import Findings, Source
from expansion.formats.validation import Invalid
from expansion.formats.xmi.interpretation import Argument, to_instance
from expansion.formats.xmi.segments import Notes, Parses, Segment, read_notes, segments
from expansion.formats.xmi.structures import Structure, read_cas
from expansion.formats.xmi.views import View, chosen_views
from expansion.formats.xmi.vocabulary import NOTED_FRAME
from expansion.sentences import Instance, Sentence, Span

_MAX_SHARING = 20  # or a small file could stand for a huge number of roles


def read_xmi(source: Source, findings: Findings) -> Iterator[Sentence]:
    cas, ids = read_cas(source), SentenceIds(findings.defects)
    for view in chosen_views(cas, source, findings):
        sentence_notes, frame_notes = read_notes(view)
        parts, parses = segments(view, sentence_notes), Parses(view)
        sentences = [_sentence(view, part, parses, ids) for part in parts]
        frames = Predicates(view, parts, sentences, frame_notes).by_sentence()
        for number, sentence in enumerate(sentences):
            yield replace(sentence, frames=tuple(frames[number]))
    for name, count in cas.other_types.items():
        findings.skip(source.name, f"annotations of the type {name}", count)


def _sentence(view: View, segment: Segment, parses: Parses, ids: SentenceIds) -> Sentence:
    start, end, origin, note = segment
    text, place = view.text[start:end], view.place(origin) if origin else view.source.name
    check_length(text, place)
    key = origin.values[0] if origin and origin.type == "Sentence" else ""
    sentence = Sentence(text, key, view.document, parses.of(start, end))
    if origin and note:
        try:
            sentence = restored_sentence(sentence, note)
        except Invalid as error:
            view.defect(origin, f"ignored a note: {error}")
    return ids.repaired(sentence, place)


class Predicates:
    """This reads a view's predicates. `sentences` are its segments', with their final ids."""

    def __init__(
        self, view: View, segments: list[Segment], sentences: list[Sentence], notes: Notes
    ) -> None:
        self._view, self._segments, self._sentences, self._notes = view, segments, sentences, notes
        self._ends = [segment.end for segment in segments]
        self._linked: set[str] = set()
        self._shared_arrays: Counter[str] = Counter()

    def by_sentence(self) -> dict[int, list[Instance]]:
        view, found = self._view, defaultdict(list)
        for span, predicate in view.placed("SemPred"):
            if not (parts := self._parts(span)):
                view.defect(predicate, "dropped a predicate that covers no words")
                continue
            if len(parts) > 1:
                view.defect(predicate, "dropped the part of a target that is in another sentence")
            number, target = parts[0]
            sentence = self._sentences[number]
            arguments = self._arguments(predicate, number)
            seen, surplus = to_instance(predicate.values[0], target, arguments, sentence.id)
            if surplus:
                view.defect(predicate, "kept only the first of a role's links into other sentences")
            found[number].append(self._restored(seen, span, len(sentence.text)))
        unlinked = sum(argument.id not in self._linked for argument in view.members["SemArg"])
        view.skip("arguments that no predicate links to", unlinked)
        view.skip("notes on predicates that are gone", sum(map(len, self._notes.values())))
        return found

    def _parts(self, span: Span) -> list[tuple[int, Span]]:
        """Return the numbers of the sentences that a span touches, and its part of each."""
        parts: list[tuple[int, Span]] = []
        for number in range(bisect_right(self._ends, span[0]), len(self._segments)):
            start, end = self._segments[number][:2]
            if start >= span[1] or len(parts) > 2:  # no role holds more
                break
            if (first := max(span[0], start)) < (last := min(span[1], end)):
                parts.append((number, (first - start, last - start)))
        return parts

    def _arguments(self, predicate: Structure, own: int) -> Iterator[Argument]:
        view, cas = self._view, self._view.cas
        keys = predicate.values[1].split()
        if len(keys) == 1 and (array := cas.get(keys[0], "FSArray")):
            keys = array.values[0].split()
            self._shared_arrays[array.id] += 1
            if self._shared_arrays[array.id] > _MAX_SHARING:
                raise InputError(
                    f"{view.place(array)}: more than {_MAX_SHARING} predicates share this array"
                )
        for key in keys:
            link = cas.get(key, "SemArgLink") or cas.get(key, "SemArg")
            if link is None or not link.values[0]:
                what = "without a role" if link else f"{key}, which the file lacks"
                view.defect(predicate, f"dropped an argument {what}")
                continue
            role, goal = (*link.values, key)[:2]
            self._linked.add(goal)
            argument = cas.get(goal, "SemArg")
            if argument and argument.sofa in (view.id, ""):
                parts = self._parts(view.span(argument) or (0, 0))
            else:
                parts = []
                if goal not in ("", "0"):  # which is how an empty slot is written
                    view.defect(link, f"{role} lost its words: they are no SemArg of this text")
            if not parts:
                yield Argument(role)
            for number, span in parts:
                other = self._sentences[number]
                if other.document == self._sentences[own].document:
                    yield Argument(role, span, None if number == own else other.id)
                else:
                    view.defect(link, f"dropped a link of {role} into another document")
                    yield Argument(role)

    def _restored(self, seen: Instance, span: Span, length: int) -> Instance:
        if not (notes := self._notes.get(span)):
            return seen
        checksum = instance_checksum(seen)
        for key, wanted in ((CHECKSUM, checksum), (NOTED_FRAME, seen.frame)):
            for number, (field, note) in enumerate(notes):
                if key in note and note[key] == wanted:
                    del notes[number]
                    # Editing the roles leaves the lexical unit right.
                    if key != CHECKSUM:
                        if note.keys() - {CHECKSUM, NOTED_FRAME, "lu"}:
                            self._view.defect(field, f"ignored a note: {EDITED}")
                        unit = note.get("lu")
                        return replace(seen, lu=unit) if unit and isinstance(unit, str) else seen
                    try:
                        return restored_instance(seen, note, length)
                    except Invalid as error:
                        self._view.defect(field, f"ignored a note: {error}")
                        return seen
        return seen
