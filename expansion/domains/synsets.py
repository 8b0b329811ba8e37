"""Which of a verb's WordNet senses a frame means. The thesis had a ready-made mapping."""

import math
import re
from functools import cache, lru_cache

from expansion.domains.senses import Synset, all_verbs, senses_of, verbs_of, wordnet
from expansion.lexicon import Frame
from expansion.similarity.frames import lemma_of
from expansion.syntax.units import unit_key

# All weights were chosen on FrameNet's training documents.
_FREQUENCY, _FIELD, _DEFINITION, _BROADER_IN_DEFINITION, _VERBS_IN_GLOSS = 0.4, 4, 8, 1, 0.7
_SYNONYMS, _BROADER, _NARROWER, _SISTERS = 1, 1, 0.3, 0.5
_MARGIN = 0.4  # a sense that scores this near to the best is linked too
# "COD" and "FN" name the sources of FrameNet's definitions.
_EMPTY_WORDS = """
    a an and as at be by cod especially fn for from in is of on one or s someone something that the
    to which with
"""


def verbs_in(frame: Frame) -> dict[str, str]:
    """Return the frame's verbs, each with its definition."""
    return {verb: unit.definition for unit in frame.units if (verb := verb_of(unit.name))}


def verb_of(unit: str) -> str | None:
    """Return the unit's verb. One without a part of speech is a verb if WordNet says so."""
    verb, suffix = lemma_of(unit).replace(" - ", "-"), unit_key(unit).suffix
    return verb if suffix == "v" or (not suffix and verb in all_verbs()) else None


def linked_senses(frame: Frame) -> dict[str, list[Synset]]:
    """Choose each verb's senses by the frame's other verbs near them, and by their glosses."""
    verbs = verbs_in(frame)
    in_frame = _fields(*verbs)
    linked = {}
    for verb, definition in verbs.items():
        others, own, scores = verbs.keys() - {verb}, _fields(verb), {}
        defining = _content_words(definition or frame.name) - {verb}
        for synset, share in senses_of(verb):
            field = synset.lexname()
            scores[synset] = (
                _FREQUENCY * math.log(share)
                + _FIELD * (in_frame[field] - own[field]) / len(verbs)
                + sum(weight * math.log1p(len(near & others)) for weight, near in _nearby(synset))
                + _likeness(synset, verb, defining, others)
            )
        best = max(scores.values(), default=0)
        linked[verb] = [synset for synset, score in scores.items() if score >= best - _MARGIN]
    return linked


def _fields(*verbs: str) -> dict[str, float]:
    """Return the verbs' shares in each of WordNet's fields, such as motion or communication."""
    shares: dict[str, float] = {}
    for synset, share in (sense for verb in verbs for sense in senses_of(verb)):
        shares[synset.lexname()] = shares.get(synset.lexname(), 0) + share
    return shares


def _nearby(synset: Synset) -> list[tuple[float, set[str]]]:
    above = synset.hypernyms()
    return [
        (_SYNONYMS, verbs_of([synset])),
        (_BROADER, verbs_of(above)),
        (_NARROWER, _narrower(synset)),
        *((_SISTERS, _narrower(parent)) for parent in above),
    ]


@cache
def _narrower(synset: Synset) -> set[str]:
    return verbs_of(synset.hyponyms())


def _likeness(synset: Synset, verb: str, defining: set[str], others: set[str]) -> float:
    gloss = _content_words(" ".join([synset.definition(), *synset.lemma_names()])) - {verb}
    broader = verbs_of(synset.hypernyms())
    return (
        _DEFINITION * len(defining & gloss) / math.sqrt(len(defining) * len(gloss) or 1)
        + _BROADER_IN_DEFINITION * len(defining & broader) / math.sqrt(len(defining) or 1)
        + _VERBS_IN_GLOSS * math.log1p(len(gloss & others))
    )


def _content_words(text: str) -> set[str]:
    return set(map(_base_form, re.findall("[a-z]+", text.lower()))).difference(_EMPTY_WORDS.split())


@lru_cache(maxsize=1 << 15)
def _base_form(word: str) -> str:
    return str(wordnet().morphy(word, "v") or wordnet().morphy(word) or word)
