"""Find lexical units in a shard: the same ones as `UnitIndex.find`, without a step for each token.

A token's word type mostly settles what it is. Only a sentence in which words might join into
one unit is read as a graph.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from expansion.corpus.shards import Excerpt, Longs, Rows
from expansion.syntax.graph import Graph
from expansion.syntax.units import UnitIndex, UnitKey, unit_key
from expansion.syntax.word_types import PARTICLE

Flags = NDArray[np.bool_]

_NO_UNIT, _UNWANTED = -2, -1


class Found(NamedTuple):
    """The targets that were found in a shard, in its order."""

    rows: Longs
    nodes: Longs
    units: Longs  # their numbers in `wanted`


class Finder:
    def __init__(self, index: UnitIndex, wanted: Mapping[UnitKey, int]) -> None:
        """The index must have all units, since an unwanted one can take a wanted one's words."""
        self.index, self.wanted = index, wanted
        self._wanted_words = index.first_words_of(wanted)
        self._first_words = pa.array(index.first_words, pa.string())
        self._second_words = pa.array(index.second_words, pa.string())

    def find(self, shard: Rows) -> Found:
        rows = shard.holding(self._wanted_words)
        part = Excerpt(shard, rows)
        types, ends = part.types, part.starts
        sentences = np.repeat(np.arange(len(rows)), np.diff(ends))

        units, is_unsettled, phrases = self._read_types(part)
        begins = np.zeros(len(units), np.bool_)
        begins[list(phrases)] = True
        needs_graph = np.zeros(len(rows), np.bool_)
        needs_graph[sentences[is_unsettled[types]]] = True
        heads = part.items("governor") + ends[sentences]
        needs_graph[sentences[self._going_on(part, heads, begins, phrases)]] = True

        [plain] = ((units[types] >= 0) & ~needs_graph[sentences]).nonzero()
        found = np.stack([sentences[plain], plain - ends[sentences[plain]], units[types[plain]]], 1)
        [others] = needs_graph.nonzero()
        further, may_begin = [], (is_unsettled | begins | (units != _NO_UNIT))[types]
        for number, sentence in zip(others.tolist(), shard.sentences(rows[others]), strict=True):
            [firsts] = may_begin[ends[number] : ends[number + 1]].nonzero()
            for target in self.index.find(Graph(sentence.text, sentence.tokens), firsts.tolist()):
                if (unit := self.wanted.get(unit_key(target.unit))) is not None:
                    further.append((number, target.node, unit))
        found = np.concatenate([found, np.array(further, np.int64).reshape(-1, 3)])
        found = found[found[:, 0].argsort(kind="stable")]
        return Found(rows[found[:, 0]], found[:, 1], found[:, 2])

    def _read_types(self, part: Excerpt) -> tuple[Longs, Flags, dict[int, set[str]]]:
        """Return each word type's unit when alone, whether that is in doubt, and what follows."""
        chosen = part.has_any(self._first_words)
        units, is_unsettled = np.full(len(chosen), _NO_UNIT), np.zeros(len(chosen), np.bool_)
        phrases = {}
        [numbers] = chosen.nonzero()
        for number, word_type in zip(numbers.tolist(), part.read_types(numbers), strict=True):
            alone, following = self.index.units_of(word_type)
            if alone:
                units[number] = self.wanted.get(alone, _UNWANTED)
            if following:
                phrases[number] = following
            # A particle may be a part of its verb.
            if self.index.begins_pattern(word_type) or (alone and word_type.function == PARTICLE):
                is_unsettled[number] = True
        return units, is_unsettled, phrases

    def _going_on(
        self, part: Excerpt, heads: Longs, begins: Flags, phrases: dict[int, set[str]]
    ) -> Longs:
        """Find the tokens that may be a unit's second word: after its first, or a leaf below it."""
        types = part.types
        [tokens] = part.has_any(self._second_words)[types].nonzero()
        is_leaf = np.ones(len(types), np.bool_)
        is_leaf[heads] = False
        leaves = tokens[is_leaf[tokens]]
        firsts = np.concatenate([tokens - 1, heads[leaves]])
        seconds = np.concatenate([tokens, leaves])[begins[types[firsts]]]
        firsts = firsts[begins[types[firsts]]]
        pairs = types[firsts].astype(np.int64) * len(begins) + types[seconds]
        distinct, which = np.unique(pairs, return_inverse=True)
        before, after = np.divmod(distinct, max(len(begins), 1))
        fits = [
            not phrases[first].isdisjoint((second.word, second.lemma))
            for first, second in zip(before.tolist(), part.read_types(after), strict=True)
        ]
        return np.compress(np.array(fits, np.bool_)[which], seconds)
