"""Dependency graphs laid end to end in arrays, with numbers for words and relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.syntax.graph import Graph, is_companion, may_be_argument

Ints = NDArray[np.int32]

# A node's row in `Columns.nodes`. Walking a graph touches whole rows.
WORD, RELATION, HEAD, FIRST_CHILD, NEXT_SIBLING, KIND = range(6)
NOBODY = -1
OTHER, ARGUMENT, COMPANION = range(3)  # kinds of dependent; a companion is an argument too

NOUN, VERB, ADJECTIVE, PREPOSITION, CONJUNCTION, UNCOMPARED = range(6)
_WORD_CLASSES = {
    "NOUN": NOUN,
    "PROPN": NOUN,
    "PRON": NOUN,
    "VERB": VERB,
    "AUX": VERB,
    "ADJ": ADJECTIVE,
    "ADP": PREPOSITION,
    "CCONJ": CONJUNCTION,
    "SCONJ": CONJUNCTION,
}


class Word(NamedTuple):
    lemma: str
    word_class: int


@dataclass(frozen=True)
class Columns:
    nodes: Ints  # (all nodes, 6)
    starts: Ints  # (graphs + 1,): each graph's first row
    words: list[Word]
    relations: dict[str, int]

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "Columns":
        words: dict[tuple[str, int], int] = {}
        relations: dict[str, int] = {}
        sizes = np.array([len(graph) for graph in graphs], dtype=np.int32)
        starts = np.concatenate(([0], np.cumsum(sizes))).astype(np.int32)
        nodes = np.full((starts[-1], 6), NOBODY, dtype=np.int32)
        nodes[:, WORD] = [
            words.setdefault((token.lemma, _WORD_CLASSES.get(token.pos, UNCOMPARED)), len(words))
            for graph in graphs
            for token in graph.tokens
        ]
        nodes[:, RELATION] = [
            relations.setdefault(name, len(relations)) for g in graphs for name in g.relations
        ]
        kinds = np.array([_kind(name) for name in relations], dtype=np.int32)
        nodes[:, KIND] = kinds[nodes[:, RELATION]]
        heads = np.array([head for graph in graphs for head in graph.heads], dtype=np.int32)
        _link(nodes, heads + np.repeat(starts[:-1], sizes))
        return cls(nodes, starts, [Word(*word) for word in words], relations)


def _kind(relation: str) -> int:
    return COMPANION if is_companion(relation) else ARGUMENT if may_be_argument(relation) else OTHER


def _link(nodes: Ints, heads: Ints) -> None:
    children = np.flatnonzero(heads != np.arange(len(heads)))
    nodes[children, HEAD] = heads[children]
    children = children[np.argsort(heads[children], kind="stable")]
    is_first = np.diff(heads[children], prepend=NOBODY) != 0
    nodes[heads[children[is_first]], FIRST_CHILD] = children[is_first]
    follows = ~is_first[1:]
    nodes[children[:-1][follows], NEXT_SIBLING] = children[1:][follows]
