"""Bounded Jiang-Conrath similarity in WordNet (Fürstenau 2011, 4.2)."""

import io
import math
import warnings
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from expansion.corpus.columns import NOUN, VERB, WORD, Columns
from expansion.similarity.table import JIANG_CONRATH, WordTable, word_table

Word = tuple[str, int]  # lemma and word class
Synset = tuple[int, int]  # word class and WordNet's offset


def wordnet_table(columns: Columns, folder: Path) -> WordTable:
    """Information content comes from the corpus's word frequencies (equations 4.8 to 4.10)."""
    senses, hypernyms = _taxonomy(folder)
    words = list(zip(map(str.lower, columns.lemmas), columns.classes.tolist(), strict=True))
    frequency: Counter[Word] = Counter()
    for word, count in zip(words, np.bincount(columns.nodes[:, WORD]).tolist(), strict=True):
        frequency[word] += count
    mass: dict[Synset, float] = defaultdict(float)
    total = 0
    for word, synsets in senses.items():
        total += frequency[word] + 1
        for synset in synsets:
            for hypernym in hypernyms[synset]:
                mass[hypernym] += (frequency[word] + 1) / len(synsets)
    information = {synset: math.log(total / share) for synset, share in mass.items()}
    rank = {synset: n for n, synset in enumerate(sorted(mass, key=lambda s: (mass[s], s)))}

    offsets, entries = [0], []
    for word in words:
        added: dict[int, float] = {}
        for synset in senses.get(word, ()):
            for hypernym in hypernyms[synset]:
                gap = information[synset] - information[hypernym]
                added[rank[hypernym]] = min(gap, added.get(rank[hypernym], gap))
        entries += sorted(added.items())
        offsets.append(len(entries))
    keys, values = np.array(entries).reshape(-1, 2).T
    return word_table(JIANG_CONRATH, columns, lists=(np.array(offsets), keys, values))


@cache
def wordnet_reader(folder: Path) -> Any:
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class EnglishOnly(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "") -> None:
            """The mapping for other languages' wordnets would need a second download."""

        def open(self, file: str) -> Any:
            """Read an index whole, since NLTK's own stream finds each end of a line in Python."""
            stream = super().open(file)
            if not file.startswith(("index.", "data.adj")):
                return stream
            with stream:
                return io.StringIO(stream.read(), newline="")

    nltk.data.path.append(str(folder))  # NLTK reads only below its search path
    with warnings.catch_warnings(action="ignore"):
        return EnglishOnly(str(folder), None)


@cache
def _taxonomy(folder: Path) -> tuple[dict[Word, list[Synset]], dict[Synset, frozenset[Synset]]]:
    """Return each word's senses, and each sense's hypernyms with the sense itself."""
    reader = wordnet_reader(folder)
    senses: dict[Word, list[Synset]] = defaultdict(list)
    parents: dict[Synset, list[Synset]] = {}
    for word_class, letter in ((NOUN, "n"), (VERB, "v")):
        for synset in reader.all_synsets(letter):
            key = word_class, synset.offset()
            above = synset.hypernyms() + synset.instance_hypernyms()
            parents[key] = [(word_class, parent.offset()) for parent in above]
            for lemma in dict.fromkeys(name.lower() for name in synset.lemma_names()):
                senses[lemma, word_class].append(key)

    def closure(synset: Synset) -> frozenset[Synset]:
        found = [synset]
        for known in found:  # WordNet 3.0 has a cycle among its verbs
            found += [parent for parent in parents[known] if parent not in found]
        return frozenset(found)

    return dict(senses), {synset: closure(synset) for synset in parents}
