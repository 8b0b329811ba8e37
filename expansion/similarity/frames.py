"""How well each frame suits a word that the lexicon lacks (Fürstenau 2011, 8.1)."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from expansion import resources
from expansion.encoding.static import Floats
from expansion.similarity.wordnet import wordnet_reader
from expansion.syntax.units import unit_key

_WORDNET_CLASSES = {"v": "v", "n": "n", "a": "a", "adv": "r"}
_SUFFIXES = {"v": "v", "n": "n", "a": "a", "s": "a", "r": "adv"}
_STEM = 5  # letters
_OURS = 0.2  # the strength of the relations that the thesis does not count


class Relative(NamedTuple):
    relation: str
    strength: float  # of the relation: equation 8.2
    usualness: float  # the same, less where it holds only for rare senses

    @property
    def thesis_strength(self) -> float:
        return self.strength if self.strength > _OURS else 0


class FrameCandidates:
    """A scorer of frames for new units. Its arrays are (units, frames), in `frame_units`' order."""

    def __init__(self, frame_units: Mapping[str, Sequence[str]]) -> None:
        self.frames = list(frame_units)
        self.units = list(dict.fromkeys(u for units in frame_units.values() for u in units))
        self._rows = {unit: row for row, unit in enumerate(self.units)}
        pairs = [(self._rows[u], n) for n, units in enumerate(frame_units.values()) for u in units]
        places = np.array(pairs, np.int64).reshape(-1, 2).T
        shape = len(self.units), len(self.frames)
        self._evokes = sparse.csr_array((np.ones(len(pairs), np.float32), places), shape)
        self._suffixes = np.array([unit_key(unit).suffix for unit in self.units])
        self._by_stem: dict[str, list[int]] = defaultdict(list)
        for row, unit in enumerate(self.units):
            self._by_stem[lemma_of(unit)[:_STEM]].append(row)

    def by_centroids(
        self,
        units: Sequence[str],
        vectors_of: Callable[[Sequence[str]], Floats],
        frequencies: Mapping[str, int] | None = None,
    ) -> Floats:
        """Score by equation 8.1, over a frame's units of the same part of speech."""
        known = vectors_of([unit_key(unit).words[0] for unit in self.units])
        if frequencies is not None:
            known = known * np.array([frequencies.get(u, 0) + 1 for u in self.units])[:, None]
        asked = vectors_of([unit_key(unit).words[0] for unit in units])
        suffixes = np.array([unit_key(unit).suffix for unit in units])
        scores = np.zeros((len(units), len(self.frames)), np.float32)
        for suffix in set(suffixes.tolist()):
            centroids = self._evokes.T @ (known * (self._suffixes == suffix)[:, None])
            centroids /= np.maximum(np.linalg.norm(centroids, axis=1, keepdims=True), 1e-9)
            scores[suffixes == suffix] = asked[suffixes == suffix] @ centroids.T
        return scores

    def by_wordnet(self, units: Sequence[str], weigh: Callable[[Relative], float]) -> Floats:
        """Sum the weights of a frame's units that are the English word's relatives."""
        related = np.zeros((len(units), len(self.units)), np.float32)
        for row, unit in zip(related, units, strict=True):
            for other, relative in wordnet_relatives(unit).items():
                if other in self._rows:
                    row[self._rows[other]] = weigh(relative)
        scores: Floats = related @ self._evokes
        return scores

    def by_spelling(self, units: Sequence[str]) -> Floats:
        """Score 1 where a frame has a word of the same stem: "abandonment" for "abandon"."""
        related = np.zeros((len(units), len(self.units)), np.float32)
        for row, unit in zip(related, units, strict=True):
            lemma = lemma_of(unit)
            for other in self._by_stem.get(lemma[:_STEM], ()):
                row[other] = have_one_stem(lemma, lemma_of(self.units[other]))
        return np.asarray(related @ self._evokes > 0, np.float32)


def lemma_of(unit: str) -> str:
    return " ".join(unit_key(unit).words)


def have_one_stem(first: str, second: str) -> bool:
    shorter, longer = sorted((first, second), key=len)
    return longer.startswith(shorter[: max(_STEM, len(shorter) - 1)])


@lru_cache(maxsize=4096)
def wordnet_relatives(unit: str) -> dict[str, Relative]:
    """Map related units, spelled as by `unit_key`, to their closest relation to this one."""
    words, suffix = unit_key(unit)
    if suffix not in _WORDNET_CLASSES:
        return {}
    reader = wordnet_reader(resources.fetch(resources.WORDNET))
    kind = _WORDNET_CLASSES[suffix]
    senses = reader.lemmas("_".join(words), kind) or reader.lemmas(words[0], kind)
    found: dict[str, Relative] = {}
    total = sum(sense.count() + 1 / rank for rank, sense in enumerate(senses, 1))
    for rank, sense in enumerate(senses, 1):
        share = (sense.count() + 1 / rank) / total
        for relation, strength, lemmas in _related(sense):
            for lemma in lemmas:
                other = str(unit_key(f"{lemma.name()}.{_SUFFIXES[lemma.synset().pos()]}"))
                old = found.get(other, Relative(relation, strength, 0))
                closest = old if old.strength >= strength else Relative(relation, strength, 0)
                found[other] = closest._replace(usualness=max(old.usualness, strength * share))
    found.pop(str(unit_key(unit)), None)
    return found


def _related(sense: Any) -> list[tuple[str, float, list[Any]]]:
    def words(synsets: list[Any]) -> list[Any]:
        return [lemma for synset in synsets for lemma in synset.lemmas()]

    synset = sense.synset()
    above = synset.hypernyms()
    return [
        ("synonym", 1, words([synset])),
        ("broader", 0.5, words(above)),
        ("narrower", 0.5, words(synset.hyponyms())),
        ("sister", 0.25, words([sister for parent in above for sister in parent.hyponyms()])),
        ("derived", _OURS, sense.derivationally_related_forms()),
        ("opposite", _OURS, sense.antonyms()),
        ("similar", _OURS, words(synset.similar_tos() + synset.verb_groups() + synset.also_sees())),
    ]
