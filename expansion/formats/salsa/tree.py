"""Constituent trees: as TIGER graphs, and as the JSON values in `Sentence.tree`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from expansion.formats.markup import Element, add, place, storable
from expansion.formats.records import Record
from expansion.formats.salsa.vocabulary import SPACE_AFTER, SPACE_BEFORE
from expansion.formats.validation import Invalid, expect, objects, optional
from expansion.sentences import Span

Edge = tuple[str, str]  # (label, id of the node that it points to)

_ATTRIBUTE_NAME = re.compile(r"(?!xml|id$)[^\W\d][\w.-]*", re.ASCII)


@dataclass
class Node:
    id: str  # without the sentence's id in front, so that the sentence can get another
    features: dict[str, str]
    edges: list[Edge] = field(default_factory=list)
    secondary: list[Edge] = field(default_factory=list)


@dataclass
class Tree:
    root: str
    terminals: list[Node]
    nonterminals: list[Node]
    features: dict[str, str] = field(default_factory=dict)

    @property
    def nodes(self) -> list[Node]:
        return self.terminals + self.nonterminals

    def yields(self) -> dict[str, int]:
        """The terminals below each node, as bits. An edge that closes a cycle adds none."""
        below = {node.id: 1 << index for index, node in enumerate(self.terminals)}
        children = {node.id: [child for _, child in node.edges] for node in self.nonterminals}
        entered = set()
        stack = list(children)
        while stack:
            key = stack.pop()
            if key not in entered:
                entered.add(key)
                stack += [key, *(c for c in children[key] if c in children and c not in entered)]
            elif key not in below:
                below[key] = 0
                for child in children[key]:
                    below[key] |= below.get(child, 0)
        return below

    def align(self, text: str) -> list[Span] | None:
        """Where the terminals stand in the text; None if they do not spell it."""
        spans = []
        position = 0
        for node in self.terminals:
            word = node.features.get("word", "")
            start = text.find(word, position)
            if start < 0 or text[position:start].strip():
                return None
            position = start + len(word)
            spans.append((start, position))
        return None if text[position:].strip() else spans


def members(bits: int) -> Iterator[int]:
    return (index for index in range(bits.bit_length()) if bits >> index & 1)


def tree_record(tree: Tree) -> Record:
    def node_record(node: Node) -> Record:
        links = {"edges": node.edges, "secondary": node.secondary}
        present = {key: [list(edge) for edge in edges] for key, edges in links.items() if edges}
        return {"id": node.id, "features": node.features, **present}

    return {
        "root": tree.root,
        **({"features": tree.features} if tree.features else {}),
        "terminals": [node_record(node) for node in tree.terminals],
        "nonterminals": [node_record(node) for node in tree.nonterminals],
    }


def to_tree(value: Mapping[str, Any]) -> Tree | None:
    """None unless the value is a sound tree, as `tree_record` makes them."""
    record = dict(value)
    try:
        terminals, nonterminals = (
            [_node(item) for item in objects(record, key)] for key in ("terminals", "nonterminals")
        )
        tree = Tree(optional(record, "root", ""), terminals, nonterminals, _features(record))
    except Invalid:
        return None
    ids = {node.id for node in tree.nodes}
    pointed_at = {key for node in tree.nodes for _, key in node.edges + node.secondary}
    is_sound = terminals and len(ids) == len(tree.nodes) and pointed_at | {tree.root} <= ids
    return tree if is_sound else None


def _node(record: Record) -> Node:
    def edges(key: str) -> list[Edge]:
        pairs: list[object] = optional(record, key, [])
        checked = [[expect(end, str, key) for end in expect(pair, list, key)] for pair in pairs]
        if any(len(pair) != 2 for pair in checked):
            raise Invalid("an edge is a label and an id")
        return [(label, target) for label, target in checked]

    key = optional(record, "id", "")
    if not key or storable(key) != key:
        raise Invalid("a node needs an id")
    return Node(key, _features(record), edges("edges"), edges("secondary"))


def _features(record: Record) -> dict[str, str]:
    features: Record = optional(record, "features", {})
    if not all(map(_ATTRIBUTE_NAME.fullmatch, features)):
        raise Invalid("a feature needs a name that XML allows")
    return {key: expect(value, str, key) for key, value in features.items()}


def read_graph(graph: Element, prefix: str, name: str, defects: list[str]) -> Tree:
    """`prefix` is what all the node ids begin with."""

    def local(element: Element, attribute: str) -> str:
        return element.get(attribute, "").removeprefix(prefix)

    def features(element: Element, *besides: str) -> dict[str, str]:
        return {str(key): str(value) for key, value in element.items() if key not in besides}

    def edges(element: Element, tag: str) -> Iterator[Edge]:
        for edge in element.iterchildren("{*}" + tag):
            if local(edge, "idref") in known:
                yield edge.get("label", ""), local(edge, "idref")
            else:
                defects.append(f"{place(name, edge)}: dropped an edge to an unknown node")

    def nodes(tag: str) -> list[Node]:
        return [
            Node(
                local(element, "id"),
                features(element, "id", SPACE_BEFORE, SPACE_AFTER),
                list(edges(element, "edge")),
                list(edges(element, "secedge")),
            )
            for element in graph.iter("{*}" + tag)
        ]

    known = {local(element, "id") for element in graph.iter("{*}t", "{*}nt")}
    return Tree(local(graph, "root"), nodes("t"), nodes("nt"), features(graph, "root"))


def add_graph(sentence: Element, tree: Tree, text: str, spans: list[Span]) -> Element:
    """`spans` say where the terminals stand in the text."""
    prefix = f"{sentence.get('id')}_"

    def add_node(parent: Element, tag: str, node: Node) -> Element:
        element = add(parent, tag, id=prefix + node.id, **node.features)
        for edge_tag, edges in (("edge", node.edges), ("secedge", node.secondary)):
            for label, key in edges:
                add(element, edge_tag, label=label, idref=prefix + key)
        return element

    graph = add(sentence, "graph", **(tree.features | {"root": prefix + tree.root}))
    terminals, nonterminals = add(graph, "terminals"), add(graph, "nonterminals")
    position = 0
    for index, (node, (start, end)) in enumerate(zip(tree.terminals, spans, strict=True)):
        element = add_node(terminals, "t", node)
        if text[position:start] != (" " if index else ""):
            element.set(SPACE_BEFORE, text[position:start])
        if index == len(spans) - 1 and text[end:]:
            element.set(SPACE_AFTER, text[end:])
        position = end
    for node in tree.nonterminals:
        add_node(nonterminals, "nt", node)
    return graph
