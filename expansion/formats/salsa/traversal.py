"""Go through a corpus one sentence at a time, and find the nodes that links point to."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from expansion.errors import InputError
from expansion.formats.checked_notes import CHECKSUM, restored_sentence
from expansion.formats.markup import Element, kind, place, stream
from expansion.formats.notes import NoteReader, note_of
from expansion.formats.salsa.graphs import Graph
from expansion.formats.salsa.head import read_head
from expansion.formats.source import Findings, Source
from expansion.formats.validation import Invalid
from expansion.formats.xml_links import SentenceIds, chunks
from expansion.progress import silent
from expansion.sentences import Sentence, Spans


class Placed(NamedTuple):
    number: int  # in the file
    graph: Graph
    sentence: Sentence  # with its note applied and its final id, without frames


class RemoteNode(NamedTuple):
    number: int
    sentence: str
    text: str
    spans: Spans


def placed_sentences(source: Source, findings: Findings, stage: str) -> Iterator[Placed]:
    """Yield each sentence with its graph, whose element is valid until the next is asked for."""
    name, ids = source.name, SentenceIds(findings.defects)
    notes = NoteReader(name, findings.defects)
    for number, (element, document) in enumerate(_elements(source, findings, stage)):
        graph = Graph(element, document, name, findings)
        sentence = graph.sentence
        if CHECKSUM in (note := note_of(element)):
            try:
                sentence = restored_sentence(sentence, note)
            except Invalid as error:
                findings.defects.append(f"{place(name, element)}: ignored a note: {error}")
        else:
            sentence = notes.sentence(element, sentence)
        yield Placed(number, graph, ids.repaired(sentence, place(name, element)))


class RemoteNodes:
    """This finds the nodes that other sentences point to, which may be still to come.

    The file is searched for them when the first is needed: one without links is read only once.
    """

    def __init__(self, source: Source) -> None:
        self._source = replace(source, progress=silent)

    def find(self, node: str, origin: Placed) -> RemoteNode | None:
        """Return the nearest node with this id, since files joined by hand repeat their ids."""
        found = self._places.get((origin.sentence.document, node), [])
        after = bisect_left(found, (origin.number,))
        near = found[max(0, after - 1) : after + 1]
        return min(near, key=lambda other: abs(other.number - origin.number), default=None)

    @cached_property
    def _places(self) -> dict[tuple[str, str], list[RemoteNode]]:
        wanted: set[str] = set()
        for element, _ in _elements(self._source, Findings(), ""):
            own = {node.get("id") for node in element.iter("{*}t", "{*}nt", "{*}part")}
            wanted |= {node.get("idref", "") for node in element.iter("{*}fenode")} - own
        places = defaultdict(list)
        for number, graph, sentence in placed_sentences(self._source, Findings(), ""):
            for node in wanted.intersection(graph.node_ids):
                found = RemoteNode(number, sentence.id, graph.sentence.text, graph.spans([node]))
                places[sentence.document, node].append(found)
        return places


def _elements(source: Source, findings: Findings, stage: str) -> Iterator[tuple[Element, str]]:
    """Yield each <s> with the name of its document."""
    name, default = source.name, None
    has_sentences = has_graphs = False
    for element in stream(chunks(source, stage), name, "head", "s", "subcorpus"):
        parent = element.getparent()
        if kind(element) == "subcorpus" and element.get("external"):
            findings.defects.append(
                f"{place(name, element)}: left out the subcorpus in {element.get('external')};"
                " import that file too"
            )
        if parent is None:
            if not has_graphs and (has_sentences or element.find("{*}body") is None):
                raise InputError(
                    f"{place(name, element)}: this corpus is not SALSA/TIGER XML: it has no graphs"
                )
            return
        if default is None:
            default = str(note_of(element.getroottree().getroot()).get("document") or "")
        if kind(element) == "head":
            if parent.getparent() is not None:
                continue
            read_head(element, name, findings)
        elif kind(element) == "s":
            has_sentences = True
            has_graphs = has_graphs or element.find("{*}graph") is not None
            part = next(element.iterancestors("{*}subcorpus"), None)
            yield element, (part is not None and part.get("name")) or default or source.document
        # The parser still holds the last element, so only those before it can be removed.
        element.clear()
        while (earlier := element.getprevious()) is not None:
            parent.remove(earlier)
