"""Which sentences to parse first: those that seem to hold the wanted words, each word in turn.

Before a parse there are only forms. A form stands for the lemmas that parses have given it so
far. One that no parse has shown yet stands for a word that it begins like.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from expansion.corpus.folder import CorpusFolder
from expansion.corpus.shards import WORD, Excerpt, Longs

_NONE = -1
_LONGEST_ENDING, _SHORTEST_STEM = 4, 3
_SHARDS_TO_LEARN_FROM = 4


def prioritised(corpus: CorpusFolder, words: Sequence[str], waiting: Longs) -> Longs:
    """Return those of the `waiting` sentences that seem to hold one of the words."""
    if not words or not len(waiting):
        return waiting[:0]
    forms = _Forms(corpus, words)
    is_waiting = np.zeros(waiting[-1] + corpus.header.shard_sentences, np.bool_)
    is_waiting[waiting] = True
    taken = np.zeros(len(words), np.int64)
    numbers, rounds = [waiting[:0]], [np.zeros(0, np.int32)]
    for shard in corpus.texts():
        rows = shard.rows()
        if not is_waiting[rows.numbers].any():
            continue
        meant = forms.meant_by(rows.names("forms"))[rows.items("forms")]
        [hits] = (meant != _NONE).nonzero()
        holders = rows.numbers[rows.starts("forms").searchsorted(hits, "right") - 1]
        its_words = meant[hits][is_waiting[holders]]
        holders = holders[is_waiting[holders]]
        by_word = its_words.argsort(kind="stable")
        counts = np.bincount(its_words, minlength=len(words))
        its_rounds = np.arange(len(by_word)) + np.repeat(taken + counts - counts.cumsum(), counts)
        taken += counts
        # A sentence with several words comes with the one whose turn is first.
        by_round = its_rounds.argsort(kind="stable")
        distinct, earliest = np.unique(holders[by_word][by_round], return_index=True)
        numbers.append(distinct)
        rounds.append(its_rounds[by_round][earliest].astype(np.int32))
    return np.concatenate(numbers)[np.concatenate(rounds).argsort(kind="stable")]


class _Forms:
    def __init__(self, corpus: CorpusFolder, words: Sequence[str]) -> None:
        self._words = pa.array(words, pa.string())
        self._stems = pa.array(map(_stem, words), pa.string())
        forms, meanings = [self._words], [np.arange(len(words))]
        for shard in corpus.parsed()[-_SHARDS_TO_LEARN_FROM:]:
            rows = shard.rows()
            whole = Excerpt(rows, np.arange(len(rows)))
            lemmas, types = whole.listed
            forms.append(whole.type_field(WORD).take(types))
            meanings.append(_places(lemmas, self._words))
        meant = np.concatenate(meanings)
        wanted_first = (meant == _NONE).argsort(kind="stable")
        self._known = pa.concat_arrays(forms).take(wanted_first)
        self._meanings = meant[wanted_first]

    def meant_by(self, forms: Any) -> Longs:
        guessed = _places(forms, self._stems)
        for ending in range(1, _LONGEST_ENDING + 1):
            cut = _places(pc.utf8_slice_codeunits(forms, 0, -ending), self._stems)
            guessed = np.where(guessed == _NONE, cut, guessed)
        known = _places(forms, self._known)
        return np.where(known == _NONE, guessed, self._meanings[known])


def _stem(word: str) -> str:
    """Cut off what inflection replaces: the ends of "move", "carry" and "kaufen"."""
    for ending in ("en", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
            return word.removesuffix(ending)
    return word


def _places(strings: Any, among: Any) -> Longs:
    return np.asarray(pc.index_in(strings, value_set=among).fill_null(_NONE), np.int64)
