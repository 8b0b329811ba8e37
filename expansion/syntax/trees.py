"""Constituent trees: as objects, and as the JSON values of `Sentence.tree`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from expansion.sentences import Span

Edges = Sequence[Sequence[str]]  # each a label, and the id of the node that it points to

HEAD = "HD"  # the label of an edge to the head of a phrase
MAX_NODES = 30_000  # in one sentence; enough for a tree built over the longest


@dataclass(slots=True)
class Node:
    id: str  # without the sentence's id in front, so that the sentence can get another
    features: dict[str, str]
    edges: Edges = ()
    secondary: Edges = ()


@dataclass(slots=True)
class Tree:
    root: str
    terminals: list[Node]
    nonterminals: list[Node]
    features: dict[str, str] = field(default_factory=dict)

    def yields(self) -> dict[str, int]:
        """Return the terminals below each node, as bits. An edge that closes a cycle adds none."""
        below = {node.id: 1 << index for index, node in enumerate(self.terminals)}
        children = {node.id: [child for _, child in node.edges] for node in self.nonterminals}
        entered = set()
        stack = list(children)
        while stack:
            key = stack.pop()
            if key not in entered:
                entered.add(key)
                stack += [key, *[c for c in children[key] if c in children and c not in entered]]
            elif key not in below:
                bits = 0
                for child in children[key]:
                    bits |= below.get(child, 0)
                below[key] = bits
        return below

    def align(self, text: str) -> list[Span] | None:
        """Find where the terminals stand in the text, or return None if they do not spell it."""
        words = [node.features.get("word", "") for node in self.terminals]
        is_spaced = " ".join(words) == text  # then even a word without letters has its place
        spans = []
        position = -1 if is_spaced else 0
        for word in words:
            start = position + 1 if is_spaced else text.find(word, position)
            if not is_spaced and (start < 0 or text[position:start].strip()):
                return None
            position = start + len(word)
            spans.append((start, position))
        return None if text[position:].strip() else spans


def members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def tree_record(tree: Tree) -> dict[str, Any]:
    def node_record(node: Node) -> dict[str, Any]:
        record: dict[str, Any] = {"id": node.id, "features": node.features}
        if node.edges:
            record["edges"] = node.edges
        if node.secondary:
            record["secondary"] = node.secondary
        return record

    return {
        "root": tree.root,
        **({"features": tree.features} if tree.features else {}),
        "terminals": [node_record(node) for node in tree.terminals],
        "nonterminals": [node_record(node) for node in tree.nonterminals],
    }


def to_tree(value: Mapping[str, Any]) -> Tree | None:
    """Read what `tree_record` made, or return None if the value is no sound tree."""
    try:
        terminals, nonterminals = (
            [
                Node(n["id"], n.get("features", {}), n.get("edges") or (), n.get("secondary") or ())
                for n in value.get(key) or ()
            ]
            for key in ("terminals", "nonterminals")
        )
        tree = Tree(value.get("root", ""), terminals, nonterminals, value.get("features", {}))
        return tree if _is_sound(tree) else None
    except (AttributeError, KeyError, TypeError, ValueError):
        return None


def _is_sound(tree: Tree) -> bool:
    """Values of the wrong type raise errors, which is quicker than asking each for its type."""
    nodes = tree.terminals + tree.nonterminals
    ids = {node.id for node in nodes}
    edges = [edge for node in nodes for kind in (node.edges, node.secondary) for edge in kind]
    "".join([value for node in nodes for value in node.features.values()])
    "".join([*ids, *tree.features.values(), *[label for label, _ in edges]])
    return (
        bool(tree.terminals)
        and len(ids) == len(nodes) <= MAX_NODES
        and "" not in ids
        and ids.issuperset([key for _, key in edges])
        and (tree.root in ids or tree.root == "")
        and set(map(type, edges)) <= {list}
    )
