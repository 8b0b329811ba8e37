"""WordNet's verbs: their senses, how common each is, and what lies below a synset."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any, NamedTuple

from expansion import resources
from expansion.errors import InputError
from expansion.similarity.wordnet import wordnet_reader

Synset = Any  # NLTK's

_NAME = re.compile(r"(?:to )?(?P<word>.+?)(?:\.(?P<kind>[a-z])(?:\.(?P<number>\d{1,3}))?)?")


class Sense(NamedTuple):
    synset: Synset
    share: float  # of the verb's uses in WordNet's tagged corpus, with a little for an early place


def wordnet() -> Any:
    return wordnet_reader(resources.fetch(resources.WORDNET))


@cache
def all_verbs() -> frozenset[str]:
    return frozenset(map(spelled, wordnet().all_lemma_names("v")))


@lru_cache(maxsize=1 << 14)
def senses_of(verb: str) -> tuple[Sense, ...]:
    """Return a verb's senses, the predominant one first."""
    # One synset may list a word twice, with and without a capital.
    lemmas = {lemma.synset(): lemma for lemma in wordnet().lemmas(verb.replace(" ", "_"), "v")}
    counts = [lemma.count() + 1 / rank for rank, lemma in enumerate(lemmas.values(), 1)]
    return tuple(Sense(s, count / sum(counts)) for s, count in zip(lemmas, counts, strict=True))


def synset_named(typed: str) -> Synset:
    """Look up a name such as travel.v.01, in any letter case. A plain verb is its first sense."""
    parts = _NAME.fullmatch(" ".join(spelled(typed).split()))
    if not parts:
        raise InputError("A synset's name is empty; give a verb, or a name such as travel.v.01.")
    word, number = parts["word"], int(parts["number"] or 1)
    if parts["kind"] not in (None, "v"):
        problem = f"'{typed}' is no verb, and domains are made of English verbs"
    elif 1 <= number <= len(senses := senses_of(word)):
        return senses[number - 1].synset
    else:
        problem = f"WordNet has no verb synset '{typed}'"
    raise InputError(f"{problem}{_near_matches(word)}.")


def _near_matches(word: str) -> str:
    if senses := senses_of(word):
        near = [(word, number, sense) for number, sense in enumerate(senses[:5], 1)]
    else:
        base = wordnet().morphy(word.replace(" ", "_"), "v")
        verbs = [base] if base else get_close_matches(word[:50], all_verbs())
        near = [(verb, 1, senses_of(verb)[0]) for verb in verbs]
    named = (
        f"{verb.replace(' ', '_')}.v.{number:02} ({gloss(sense.synset)})"
        for verb, number, sense in near
    )
    return f"; did you mean {' or '.join(named)}" if near else ""


def gloss(synset: Synset) -> str:
    return str(synset.definition().partition(";")[0])


def verbs_of(synsets: Iterable[Synset]) -> set[str]:
    return {spelled(name) for synset in synsets for name in synset.lemma_names()}


def spelled(name: str) -> str:
    return name.lower().replace("_", " ")
