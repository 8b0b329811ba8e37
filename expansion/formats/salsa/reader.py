"""Read SALSA/TIGER XML, one sentence at a time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from expansion.errors import InputError
from expansion.formats.markup import Element, chunks, kind, place, stream
from expansion.formats.notes import (
    CHECKSUM,
    NoteReader,
    note_of,
    restored_instance,
    restored_sentence,
)
from expansion.formats.records import Record
from expansion.formats.repairs import SentenceIds
from expansion.formats.salsa import details
from expansion.formats.salsa.details import ParsedFrame, attributes, present
from expansion.formats.salsa.graphs import Graph
from expansion.formats.salsa.head import read_head
from expansion.formats.salsa.interpretation import merged, take, to_role, unusual_splits
from expansion.formats.salsa.vocabulary import DETAILS, STATUS_FLAGS
from expansion.formats.source import Findings, Source
from expansion.formats.validation import Invalid
from expansion.progress import silent
from expansion.sentences import Instance, Mention, Role, Sentence, Spans

Member = TypeVar("Member")

# How tags begin in the STTS, Penn and Universal tag sets.
_UNIT_SUFFIXES = {"V": "v", "N": "n", "ADJ": "a", "JJ": "a", "ADV": "adv", "RB": "adv"}
_SKIPPED = {"query matches": "{*}matches/{*}match", "word tags": "{*}sem/{*}wordtags/*"}
_READ = {"graph", "matches", "sem", "globals", "splitwords", "frames", "usp", "wordtags"}


class Placed(NamedTuple):
    number: int  # in the file
    graph: Graph
    sentence: Sentence  # with its note applied and its final id, without frames


class RemoteNode(NamedTuple):
    number: int
    sentence: str
    text: str
    spans: Spans


def read_corpus(source: Source, findings: Findings) -> Iterator[Sentence]:
    remote = RemoteNodes(source)
    for placed in placed_sentences(source, findings, "Reading sentences"):
        yield _Semantics(placed, remote, source.name, findings).sentence()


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
                graph.defect(element, f"ignored a note: {error}")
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


class _Semantics:
    """This reads the <sem> of one sentence."""

    def __init__(self, placed: Placed, remote: RemoteNodes, name: str, findings: Findings) -> None:
        self._placed, self._remote, self._name, self._findings = placed, remote, name, findings
        self._graph, self._element = placed.graph, placed.graph.element

    def sentence(self) -> Sentence:
        element, sentence = self._element, self._placed.sentence
        elements = element.findall("{*}sem/{*}frames/{*}frame")
        roles = [self._named_roles(frame) for frame in elements]
        of_frames = self._blocks("uspframes", {e.get("id"): n for n, e in enumerate(elements)})
        of_roles = self._blocks(
            "uspfes",
            {e.get("id"): (f, n) for f, own in enumerate(roles) for n, e in enumerate(own)},
        )
        in_blocks = {roles[frame][number] for block in of_roles for frame, number in block}
        frames = [self._frame(*pair, in_blocks) for pair in zip(elements, roles, strict=True)]
        details.note_blocks(frames, of_frames, of_roles)
        instances = [i for pair in zip(elements, frames, strict=True) if (i := self._noted(*pair))]
        self._count_skipped()
        found = present(
            attributes=attributes("s", element),
            flags=self._flags(element.findall("{*}sem/{*}globals/{*}global"))[1],
            splits=unusual_splits(
                self._graph.sentence.text, self._graph.splits, [frame.instance for frame in frames]
            ),
        )
        if found and "metadata" not in note_of(element):
            sentence = replace(sentence, metadata={**sentence.metadata, DETAILS: found})
        return replace(sentence, frames=tuple(instances))

    def _frame(
        self, element: Element, roles: list[Element], in_blocks: set[Element]
    ) -> ParsedFrame:
        target, *further = element.findall("{*}target") or [None]  # type: ignore[list-item]
        spans: Spans = ()
        unit = None
        if target is not None:
            spans, elsewhere = self._resolve(target, *further)
            if elsewhere:
                self._graph.defect(
                    target, "dropped the part of a target that is in another sentence"
                )
            unit = self._unit(target, spans)
        flags, about_flags = self._flags(element.findall("{*}flag"))
        status = take(flags, STATUS_FLAGS) or "approved"
        found = [self._role(role, role in in_blocks) for role in roles]
        frame, filled = element.get("name") or None, tuple([role for role, _ in found])
        return ParsedFrame(
            Instance(spans, frame, unit, filled, status, flags=tuple(flags)),
            present(
                attributes=attributes("frame", element),
                target=attributes("target", target),
                flags=about_flags,
            ),
            [about for _, about in found],
        )

    def _role(self, element: Element, in_block: bool) -> tuple[Role, Record]:
        flags, about_flags = self._flags(element.findall("{*}flag"))
        name, own = element.get("name", ""), self._placed.sentence.id
        role, about = to_role(name, *self._resolve(element), flags, in_block, own)
        return role, about | present(attributes=attributes("fe", element), flags=about_flags)

    def _noted(self, element: Element, frame: ParsedFrame) -> Instance | None:
        instance, note = frame.instance, note_of(element)
        length = len(self._placed.sentence.text)
        if CHECKSUM in note:
            try:
                instance = restored_instance(instance, note, length)
            except Invalid as error:
                self._graph.defect(element, f"ignored a note: {error}")
                note = {}
        else:
            notes = NoteReader(self._name, self._findings.defects)
            instance = notes.instance(element, instance, length)
        if not instance.target:
            self._graph.defect(element, "dropped a frame without a target")
            return None
        if "provenance" not in note and (found := details.provenance(frame)):
            return replace(instance, provenance=found)
        return instance

    def _named_roles(self, frame: Element) -> list[Element]:
        roles = frame.findall("{*}fe")
        for role in roles:
            if not role.get("name"):
                self._graph.defect(role, "dropped a role without a name")
        return [role for role in roles if role.get("name")]

    def _blocks(self, tag: str, members: Mapping[str | None, Member]) -> list[list[Member]]:
        blocks = []
        for block in self._element.iterfind(f"{{*}}sem/{{*}}usp/{{*}}{tag}/*"):
            keys = [item.get("idref", "") for item in block.iterchildren("{*}uspitem")]
            if not all(key in members for key in keys):
                self._graph.defect(block, "dropped an alternative that the sentence lacks")
            blocks.append([members[key] for key in dict.fromkeys(keys) if key in members])
        return [block for block in blocks if block]

    def _flags(self, flags: list[Element]) -> tuple[list[str], list[Record]]:
        """Return the flags' names, and the details of those that have any."""
        names, about = [], []
        for flag in flags:
            tag = kind(flag)
            if (name := flag.get(details.NAMING[tag], "")) or tag == "global":
                names.append(name)
                about.append(
                    details.flag_details(tag, name, flag, "".join(map(str, flag.itertext())))
                )
            else:
                self._graph.defect(flag, "dropped a flag without a name")
        return names, list(filter(None, about))

    def _resolve(self, *elements: Element) -> tuple[Spans, list[Mention]]:
        """Return the elements' spans in their own sentence, and their links into others."""
        own = []
        others: dict[str, list[RemoteNode]] = defaultdict(list)
        for reference in (node for e in elements for node in e.iterchildren("{*}fenode")):
            key = reference.get("idref", "")
            if self._graph.has(key):
                own.append(key)
            elif other := self._remote.find(key, self._placed):
                others[other.sentence].append(other)
            else:
                self._graph.defect(reference, f"dropped the node {key}, which the document lacks")
        links = [
            Mention(key, merged(nodes[0].text, [span for node in nodes for span in node.spans]))
            for key, nodes in others.items()
        ]
        return self._graph.spans(own), links

    def _unit(self, target: Element, spans: Spans) -> str | None:
        if not (lemma := target.get("lemma")):
            return None
        suffix = target.get("pos")
        if suffix is None:  # as in the SALSA releases
            tags = self._graph.tags(spans)
            fitting = (
                s for start, s in _UNIT_SUFFIXES.items() if any(t.startswith(start) for t in tags)
            )
            suffix = next(fitting, "")
        return f"{lemma}.{suffix}" if suffix else lemma

    def _count_skipped(self) -> None:
        for what, path in _SKIPPED.items():
            self._findings.skip(self._name, what, len(self._element.findall(path)))
        for child in (*self._element.iterchildren("*"), *self._element.iterfind("{*}sem/*")):
            if kind(child) not in _READ:
                self._findings.skip(self._name, f"the elements <{kind(child)}>")
