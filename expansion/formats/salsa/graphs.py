"""Read a sentence's words and tree, and turn its nodes into character spans."""

from collections.abc import Iterable

from lxml import etree

from expansion.errors import InputError
from expansion.formats.limits import check_length
from expansion.formats.markup import Element, place
from expansion.formats.notes import note_of
from expansion.formats.salsa.interpretation import merged, placed_parts
from expansion.formats.salsa.vocabulary import NO_VALUE, SPACE_AFTER, SPACE_BEFORE, UNIVERSAL_POS
from expansion.formats.source import Findings
from expansion.formats.validation import Invalid, check_heads
from expansion.sentences import Parse, Sentence, Span, Spans, Token
from expansion.syntax.trees import MAX_NODES, Node, Tree, members, tree_record


class Graph:
    """A graph reads an <s> element. Its `sentence` is what that says, without the frames."""

    def __init__(self, element: Element, document: str, name: str, findings: Findings) -> None:
        self.element, self._name, self._findings = element, name, findings
        graph = next(element.iterchildren("{*}graph"), etree.Element("graph"))
        terminals, phrases = list(graph.iter("{*}t")), list(graph.iter("{*}nt"))
        self._spans, text = _lay_out(terminals)
        check_length(text, place(name, element))
        if len(terminals) + len(phrases) > MAX_NODES:
            raise InputError(f"{place(name, element)}: the tree has more than {MAX_NODES:,} nodes")
        key = element.get("id", "")
        ids = [node.get("id", "") for node in terminals + phrases]
        self._known = set(ids)
        self._prefix = f"{key}_" if all(node.startswith(f"{key}_") for node in ids) else ""
        if len(self._known) < len(ids):
            self.defect(graph, "nodes share an id; it was taken to mean the last of them")
        root = graph.get("root", "").removeprefix(self._prefix)
        features = {str(k): str(value) for k, value in graph.items() if k != "root"}
        tree = Tree(root, [*map(self._node, terminals)], [*map(self._node, phrases)], features)
        self._terminals = tree.terminals
        self._yields = {self._prefix + node: below for node, below in tree.yields().items()}
        flags = [flag.get("type", "") for flag in element.iterfind("{*}sem/{*}globals/{*}global")]
        note = note_of(graph)
        self.sentence = Sentence(
            text,
            key,
            document,
            self._parse(tree, graph) if note.get("parse") else (),
            tree=None if note.get("built") or not ids else tree_record(tree),
            metadata={"flags": flags} if flags else {},
        )
        self._parts: dict[str, Span] = {}
        self.splits: dict[Span, list[str]] = {}  # the parts of each word, as they are spelled
        for word in element.iter("{*}splitword"):
            self._split(word)

    @property
    def node_ids(self) -> list[str]:
        return [*self._yields, *self._parts]

    def has(self, node: str) -> bool:
        return node in self._yields or node in self._parts

    def spans(self, nodes: Iterable[str]) -> Spans:
        below = 0
        pieces = []
        for node in nodes:
            if node in self._parts:
                pieces.append(self._parts[node])
            else:
                below |= self._yields[node]
        return merged(self.sentence.text, pieces + [self._spans[n] for n in members(below)])

    def tags(self, spans: Spans) -> list[str]:
        """Return the parts of speech of the words that the spans touch."""
        return [
            node.features.get("pos", "")
            for a, b in spans
            for node, (start, end) in zip(self._terminals, self._spans, strict=True)
            if a < end and start < b
        ]

    def _node(self, element: Element) -> Node:
        features: dict[str, str] = dict(element.items())  # type: ignore[arg-type]
        node = Node(features.pop("id", "").removeprefix(self._prefix), features)
        features.pop(SPACE_BEFORE, None)
        features.pop(SPACE_AFTER, None)
        if len(element):
            node.edges = self._edges(element, "{*}edge")
            if len(node.edges) < len(element):
                node.secondary = self._edges(element, "{*}secedge")
        return node

    def _edges(self, node: Element, tag: str) -> list[list[str]]:
        edges = []
        for edge in node.iterchildren(tag):
            if (key := edge.get("idref", "")) in self._known:
                edges.append([edge.get("label", ""), key.removeprefix(self._prefix)])
            else:
                self.defect(edge, "dropped an edge to an unknown node")
            if len(edge.attrib) > 2:
                self._findings.skip(self._name, "further attributes of edges")
        return edges

    def _parse(self, tree: Tree, graph: Element) -> Parse:
        try:
            return _recovered_parse(tree, self._spans)
        except Invalid as error:
            self.defect(graph, f"dropped the parse that the tree was built from: {error}")
            return ()

    def _split(self, word: Element) -> None:
        below = self._yields.get(word.get("idref", ""), 0)
        if below.bit_count() != 1:
            self.defect(word, "dropped the parts of an unknown word")
            return
        whole, parts = self._spans[below.bit_length() - 1], list(word.iterchildren("{*}part"))
        forms = [part.get("word", "") for part in parts]
        spans = placed_parts(self.sentence.text, whole, forms)
        for part, form, span in zip(parts, forms, spans, strict=True):
            self._parts[part.get("id", "")] = span or whole
            if not span:
                self.defect(word, f"the word has no part {form!r}; took the whole word for it")
        if forms and all(spans):
            self.splits[whole] = forms

    def defect(self, element: Element, what: str) -> None:
        self._findings.defects.append(f"{place(self._name, element)}: {what}")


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


def _recovered_parse(tree: Tree, spans: list[Span]) -> Parse:
    """Return the parse that `built_graph` was given, or raise Invalid if the tree has changed."""
    words = [
        (node, span, pos)
        for node, span in zip(tree.terminals, spans, strict=True)
        if (pos := node.features.get(UNIVERSAL_POS, node.features.get("pos", "X"))) != NO_VALUE
    ]
    numbers = {node.id: number for number, (node, _, _) in enumerate(words)}
    # A phrase stands for its head, to which its first edge leads.
    numbers |= {n.id: numbers.get(n.edges[0][1], -1) for n in tree.nonterminals if n.edges}
    arcs = {}
    for phrase in tree.nonterminals:
        is_root = phrase.id == tree.root
        for label, key in phrase.edges[0 if is_root else 1 :]:
            if (child := numbers.get(key)) is not None:
                arcs[child] = child if is_root else numbers[phrase.id], label
    tokens = []
    for number, (node, (start, end), pos) in enumerate(words):
        if number not in arcs or start == end:
            raise Invalid(f"word {number + 1} has no head or no letters")
        tag = node.features.get("pos", "") if UNIVERSAL_POS in node.features else ""
        tokens.append(Token(start, end, node.features.get("lemma", ""), pos, *arcs[number], tag))
    check_heads([token.head for token in tokens])
    return tuple(tokens)
