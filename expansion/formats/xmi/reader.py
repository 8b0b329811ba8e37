"""Read UIMA CAS XMI."""

from collections.abc import Iterator
from dataclasses import replace

from expansion.formats.checked_notes import restored_sentence
from expansion.formats.limits import check_length
from expansion.formats.source import Findings, Source
from expansion.formats.validation import Invalid
from expansion.formats.xmi.parses import Parses
from expansion.formats.xmi.predicates import Predicates
from expansion.formats.xmi.segments import Segment, read_notes, segments
from expansion.formats.xmi.structures import read_cas
from expansion.formats.xmi.views import View, chosen_views
from expansion.formats.xml_links import SentenceIds
from expansion.sentences import Sentence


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
