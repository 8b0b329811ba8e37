"""Reading a sentence's words and tree, and from its nodes to character spans."""

import re
from collections.abc import Iterable

from lxml import etree

from expansion.formats.limits import check_length
from expansion.formats.markup import Element, place
from expansion.formats.notes import note_of
from expansion.formats.salsa.tree import members, read_graph, tree_record
from expansion.formats.salsa.vocabulary import SPACE_AFTER, SPACE_BEFORE
from expansion.sentences import Sentence, Span, Spans


class Graph:
    """`sentence` is what an <s> element itself says, without its frames."""

    def __init__(self, element: Element, document: str, name: str, defects: list[str]) -> None:
        self.element = element
        graph = next(element.iterchildren("{*}graph"), etree.Element("graph"))
        self._spans, text = _lay_out(list(graph.iter("{*}t")))
        check_length(text, place(name, element))
        key = element.get("id", "")
        ids = [node.get("id", "") for node in graph.iter("{*}t", "{*}nt")]
        prefix = f"{key}_" if all(node.startswith(f"{key}_") for node in ids) else ""
        tree = read_graph(graph, prefix, name, defects)
        self._tags = [node.features.get("pos", "") for node in tree.terminals]
        self._yields = {prefix + node: below for node, below in tree.yields().items()}
        self._parts: dict[str, Span] = {}
        flags = [flag.get("type", "") for flag in element.iterfind("{*}sem/{*}globals/{*}global")]
        self.sentence = Sentence(
            text,
            key,
            document,
            tree=None if note_of(graph).get("built") or not ids else tree_record(tree),
            metadata={"flags": flags} if flags else {},
        )
        for word in element.iter("{*}splitword"):
            if problem := self._split(word):
                defects.append(f"{place(name, word)}: {problem}")

    @property
    def node_ids(self) -> list[str]:
        return [*self._yields, *self._parts]

    def has(self, node: str) -> bool:
        return node in self._yields or node in self._parts

    def spans(self, nodes: Iterable[str]) -> Spans:
        """Words that only white space separates become one span."""
        below = 0
        pieces = []
        for node in nodes:
            if node in self._parts:
                pieces.append(self._parts[node])
            else:
                below |= self._yields[node]
        pieces += (self._spans[index] for index in members(below))
        merged: list[Span] = []
        for start, end in sorted(piece for piece in pieces if piece[0] < piece[1]):
            if merged and not self.sentence.text[merged[-1][1] : start].strip():
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return tuple(merged)

    def tags(self, spans: Spans) -> list[str]:
        """The parts of speech of the words that the spans touch."""
        words = zip(self._tags, self._spans, strict=True)
        return [tag for tag, (start, end) in words if any(a < end and start < b for a, b in spans)]

    def _split(self, word: Element) -> str | None:
        """Place the parts of a word, and return the problem if there is one."""
        below = self._yields.get(word.get("idref", ""), 0)
        if below.bit_count() != 1:
            return "dropped the parts of an unknown word"
        whole = position, end = self._spans[below.bit_length() - 1]
        problem = None
        for part in word.iterchildren("{*}part"):
            form = part.get("word", "")
            # Annotators capitalise parts and leave out linking letters.
            pattern = re.compile(re.escape(form), re.IGNORECASE)
            if match := pattern.search(self.sentence.text, position, end):
                position = match.end()
            else:
                problem = f"the word has no part {form!r}; took the whole word for it"
            self._parts[part.get("id", "")] = match.span() if match else whole
        return problem


def _lay_out(terminals: list[Element]) -> tuple[list[Span], str]:
    pieces = []
    spans = []
    length = 0
    for index, terminal in enumerate(terminals):
        before, word = terminal.get(SPACE_BEFORE, " " if index else ""), terminal.get("word", "")
        pieces.append(before + word + terminal.get(SPACE_AFTER, ""))
        spans.append((length + len(before), length + len(before) + len(word)))
        length += len(pieces[-1])
    return spans, "".join(pieces)
