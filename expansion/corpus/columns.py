"""Dependency graphs laid end to end in arrays, with numbers for words and relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike, NDArray

from expansion.compiled import kernel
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


@dataclass(frozen=True)
class Columns:
    nodes: Ints  # (all nodes, 6)
    starts: Ints  # (graphs + 1,): each graph's first row
    lemmas: list[str]  # of each word
    classes: Ints
    relations: dict[str, int]

    @classmethod
    def of(cls, graphs: Sequence[Graph]) -> "Columns":
        words: dict[tuple[str, int], int] = {}
        relations: dict[str, int] = {}
        tokens = (token for graph in graphs for token in graph.tokens)
        return cls.linked(
            [words.setdefault((t.lemma, word_class(t.pos)), len(words)) for t in tokens],
            [relations.setdefault(name, len(relations)) for g in graphs for name in g.relations],
            [head for graph in graphs for head in graph.heads],
            list(accumulate(map(len, graphs), initial=0)),
            [lemma for lemma, _ in words],
            [its_class for _, its_class in words],
            relations,
        )

    @classmethod
    def linked(
        cls,
        its_words: ArrayLike,
        its_relations: ArrayLike,
        heads: ArrayLike,
        starts: ArrayLike,
        lemmas: list[str],
        classes: ArrayLike,
        relations: dict[str, int],
    ) -> "Columns":
        """Build columns from each node's word, relation and head, counted within its graph."""
        its_words, its_relations, heads, starts = (
            np.array(column, np.int32) for column in (its_words, its_relations, heads, starts)
        )
        nodes = np.empty((len(heads), 6), np.int32)
        kinds = np.array([_kind(name) for name in relations], dtype=np.int32)
        _link(nodes, its_words, its_relations, kinds, heads, starts)
        return cls(nodes, starts, lemmas, np.array(classes, np.int32), relations)


def word_class(pos: str) -> int:
    return _WORD_CLASSES.get(pos, UNCOMPARED)


def _kind(relation: str) -> int:
    return COMPANION if is_companion(relation) else ARGUMENT if may_be_argument(relation) else OTHER


@kernel
def _link(
    nodes: Ints, words: Ints, relations: Ints, kinds: Ints, heads: Ints, starts: Ints
) -> None:
    for graph in range(len(starts) - 1):
        first, end = starts[graph], starts[graph + 1]
        for node in range(first, end):
            nodes[node, WORD], nodes[node, RELATION] = words[node], relations[node]
            nodes[node, KIND] = kinds[relations[node]]
            nodes[node, HEAD] = nodes[node, FIRST_CHILD] = nodes[node, NEXT_SIBLING] = NOBODY
        for node in range(end - 1, first - 1, -1):
            head = first + heads[node]
            if head != node:
                nodes[node, HEAD], nodes[node, NEXT_SIBLING] = head, nodes[head, FIRST_CHILD]
                nodes[head, FIRST_CHILD] = node
