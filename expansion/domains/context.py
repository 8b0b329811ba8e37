"""How well each sense of a verb fits a sentence, by the encoder and by WordNet's verb frames."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from expansion.domains.occurrences import Occurrence
from expansion.domains.senses import Synset, senses_of, spelled, verbs_of, wordnet
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.encoding.static import Floats
from expansion.languages import settings_of
from expansion.progress import Progress
from expansion.sentences import Sentence, Token

# Fitted on the verbs of FrameNet's training documents.
_FREQUENCY, _DEFINED, _GLOSS, _EXAMPLES, _OBJECT, _PREPOSITION = 0.9, 2.6, 4.5, 2.0, 0.4, 0.4
_EXAMPLES_A_SENSE = 3
# WordNet's numbers for patterns such as "Somebody ----s something".
_WITH_OBJECT = frozenset({5, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31})
_WITH_PREPOSITION = frozenset({4, 12, 13, 15, 16, 17, 18, 19, 20, 21, 22, 27, 31})
# Their examples show what any verb's vector looks like, so that no result depends on other text.
_ORDINARY_VERBS = ("find", "keep", "say", "show", "stand", "think", "turn", "use", "work", "write")


class _Use(NamedTuple):
    sentence: Sentence
    node: int


class Disambiguator:
    """A sense lies where the encoder puts its gloss, the verb being defined, and its examples."""

    def __init__(self, progress: Progress) -> None:
        settings = settings_of("en")
        self._encoder = (
            PretrainedEncoder(settings.encoder, settings.layers) if settings.encoder else None
        )
        self._progress = progress
        self._directions: dict[str, Floats] = {}

    def probabilities(self, occurrences: Sequence[Occurrence]) -> list[dict[Synset, float]]:
        """Return each sense's probability, for occurrences of verbs that have several."""
        scores = [
            _FREQUENCY * np.log([share for _, share in senses_of(o.verb)]) + _syntactic_fit(o)
            for o in occurrences
        ]
        if self._encoder and occurrences:
            self._learn({occurrence.verb for occurrence in occurrences})
            sentences = [Sentence(o.graph.text, tokens=o.graph.tokens) for o in occurrences]
            for row, o, tokens in zip(scores, occurrences, self._encode(sentences), strict=True):
                row += self._directions[o.verb] @ self._centred(tokens[o.node])
        return [
            {
                synset: float(p)
                for (synset, _), p in zip(senses_of(o.verb), softmax(row), strict=True)
            }
            for o, row in zip(occurrences, scores, strict=True)
        ]

    def _learn(self, verbs: set[str]) -> None:
        new = sorted(verbs - self._directions.keys())
        glosses = {(v, s): _defining(v, s) for v in new for s, _ in senses_of(v)}
        examples = {synset: _examples(synset) for _, synset in glosses}
        uses = [*glosses.values(), *(use for some in examples.values() for use in some)]
        encoded = self._encode([use.sentence for use in uses])
        tokens = {use.sentence.text: found for use, found in zip(uses, encoded, strict=True)}

        def at(use: _Use) -> Floats:
            return self._centred(tokens[use.sentence.text][use.node])

        for verb in new:
            synsets = [synset for synset, _ in senses_of(verb)]
            defining = [glosses[verb, synset] for synset in synsets]
            gloss_start = len(_tokenised(f"To {verb} is to").tokens)
            meant = [tokens[use.sentence.text][gloss_start:].mean(axis=0) for use in defining]
            self._directions[verb] = (
                _DEFINED * _contrasted([[at(use)] for use in defining])
                + _GLOSS * _contrasted([[self._centred(vector)] for vector in meant])
                + _EXAMPLES * _contrasted([list(map(at, examples[s])) for s in synsets])
            )

    @cached_property
    def _scale(self) -> tuple[Floats, Floats]:
        synsets = (synset for verb in _ORDINARY_VERBS for synset, _ in senses_of(verb))
        uses = [use for synset in synsets for use in _examples(synset)[:1]]
        encoded = zip(self._encode([use.sentence for use in uses]), uses, strict=True)
        sample = np.array([tokens[use.node] for tokens, use in encoded], np.float32)
        return sample.mean(axis=0), sample.std(axis=0) + 1

    def _centred(self, vector: NDArray[Any]) -> Floats:
        mean, spread = self._scale
        return _unit((vector.astype(np.float32) - mean) / spread)

    def _encode(self, sentences: Sequence[Sentence]) -> list[NDArray[np.int8]]:
        assert self._encoder
        return [found.vectors for found in self._encoder.encode(sentences, self._progress)]


def _contrasted(groups: Sequence[Sequence[Floats]]) -> Floats:
    """Return a row for each group that says where it differs, or zeros if it is empty."""
    vectors = [vector for group in groups for vector in group]
    if not vectors:
        return np.zeros((len(groups), 1), np.float32)
    common = np.sum(vectors, axis=0) / (len(vectors) + 1)
    return np.array([_unit(sum((v - common for v in group), 0 * common)) for group in groups])


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def _syntactic_fit(occurrence: Occurrence) -> list[float]:
    graph, node = occurrence.graph, occurrence.node
    has_object = graph.has_object(node) or graph.is_passive(node) or graph.tokens[node].tag == "VBN"
    has_preposition = any(graph.tokens[child].pos == "ADP" for child in graph.children[node])
    return [
        _OBJECT * bool(patterns & _WITH_OBJECT if has_object else patterns - _WITH_OBJECT)
        + _PREPOSITION * bool(has_preposition and patterns & _WITH_PREPOSITION)
        for patterns in _patterns(occurrence.verb)
    ]


@lru_cache(maxsize=1 << 14)
def _patterns(verb: str) -> list[set[int]]:
    return [
        {n for lemma in synset.lemmas() if spelled(lemma.name()) == verb for n in lemma.frame_ids()}
        for synset, _ in senses_of(verb)
    ]


def _defining(verb: str, synset: Synset) -> _Use:
    return _Use(_tokenised(f"To {verb} is to {synset.definition()}."), 1)


def _examples(synset: Synset) -> list[_Use]:
    """Return the synset's examples in which one of its verbs can be found."""
    heads = {verb.split()[0] for verb in verbs_of([synset])}
    uses = []
    for example in synset.examples():
        sentence = _tokenised(f"{example[:1].upper()}{example[1:]}.")
        words = (sentence.text[token.start : token.end].lower() for token in sentence.tokens)
        nodes = [n for n, word in enumerate(words) if heads & {word, wordnet().morphy(word, "v")}]
        uses += [_Use(sentence, node) for node in nodes[:1]]
    return uses[:_EXAMPLES_A_SENSE]


def _tokenised(text: str) -> Sentence:
    """Cut a text into tokens, since the encoder needs no more of a parse than their edges."""
    words = re.finditer(r"\w+|\S", text)
    return Sentence(text, tokens=tuple(Token(*word.span(), "", "", 0, "") for word in words))
