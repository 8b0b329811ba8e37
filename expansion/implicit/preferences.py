"""Selectional preferences: what kind of thing fills a role, and which words."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from expansion.implicit.phrases import Phrase
from expansion.implicit.words import KINDS, Nouns, Shares, shares

ANY = shares(person=35, place=10, thing=15, event=20, clause=15, measure=5)
_AGENTS = shares(person=80, place=2, thing=7, event=7, clause=3, measure=1)
_PLACES = shares(person=10, place=55, thing=20, event=10, clause=3, measure=2)
_CONTENTS = shares(person=8, place=2, thing=10, event=35, clause=42, measure=3)
_THINGS = shares(person=15, place=10, thing=30, event=30, clause=12, measure=3)
_ROLE_WORDS = {
    _AGENTS: "arg0 agent actor protagonist party parties victim recipient beneficiary benefactive",
    _PLACES: "arg4 goal source destination place location area path point direction ground",
    _CONTENTS: "message topic content event action act activity reason purpose cause proposition "
    "predicate project task job utterance subject issue information attribute stimulus",
    _THINGS: "thing instrument material product",
    shares(person=3, place=5, thing=80, event=7, clause=1, measure=4): "goods wares",
    ANY: "entity theme patient other secondary item",
}
_BY_LAST_WORD = {word: kinds for kinds, words in _ROLE_WORDS.items() for word in words.split()}
_TRUST = 4  # a general estimate is worth as many fillers
_MOST = 30  # fillers, that a general estimate can ever count for


@lru_cache(maxsize=4096)
def role_key(name: str) -> str:
    """Return one spelling for A0, ARG0 and arg0."""
    return re.sub(r"^a(?:rg)?-?(?=\d$)", "arg", name.lower())


def guess_from_name(role: str, nouns: Nouns) -> Shares:
    """Guess a role's fillers without any annotation: a Buyer is a person and a Goal a place."""
    word = (re.findall(r"arg\d|[^\W\d_]+", role_key(role)) or [""])[-1]
    if word in _BY_LAST_WORD:
        return _BY_LAST_WORD[word]
    known = nouns.kinds(word)
    if word.endswith(("er", "or", "ee")) and (not known or known[0] > 0.1):
        return _AGENTS
    if not known or word.endswith(("ed", "ing")):
        return ANY
    return tuple(0.7 * own + 0.3 * usual for own, usual in zip(known, ANY, strict=True))


def backed_off(guess: Shares, levels: Iterable[Sequence[float] | None]) -> Shares:
    """Refine a guess by levels of fillers' summed kinds. A later level is more specific."""
    for counts in filter(None, levels):
        scale = min(1, _MOST / sum(counts))
        total = scale * sum(counts) + _TRUST
        guess = tuple((scale * n + _TRUST * s) / total for n, s in zip(counts, guess, strict=True))
    return guess


@dataclass(frozen=True)
class Preferences:
    """The fillers of overt roles, by a role's name and by a frame's and a role's together."""

    kinds: dict[str, list[float]] = field(default_factory=dict)
    heads: dict[str, dict[str, int]] = field(default_factory=dict)
    all_heads: dict[str, int] = field(default_factory=dict)
    total: int = 0

    @classmethod
    def of(cls, fillers: Iterable[tuple[str, str, Phrase]]) -> "Preferences":
        kinds: dict[str, list[float]] = defaultdict(lambda: [0.0] * len(KINDS))
        heads: dict[str, Counter[str]] = defaultdict(Counter)
        everywhere: Counter[str] = Counter()
        for frame, role, phrase in fillers:
            for key in _keys(frame, role):
                kinds[key] = [n + share for n, share in zip(kinds[key], phrase.kinds, strict=True)]
            heads[_keys(frame, role)[-1]][phrase.lemma] += 1
            everywhere[phrase.lemma] += 1
        plain = {key: dict(counts) for key, counts in heads.items()}
        return cls(dict(kinds), plain, dict(everywhere), everywhere.total())

    def expected(self, frame: str, role: str, guess: Shares) -> Shares:
        keys = _keys(frame, role)
        is_numbered = keys[0][:-1] == "arg"  # and so means something else in each frame
        return backed_off(guess, [self.kinds.get(key) for key in keys[is_numbered:]])

    def affinity(self, frame: str, role: str, lemma: str) -> float:
        """Return the log of how much more often the word fills this role than any, or else 0."""
        key = _keys(frame, role)[-1]
        if key not in self.heads or lemma not in self.all_heads:
            return 0
        chance = sum(self.kinds[key]) * self.all_heads[lemma] / self.total
        return math.log((self.heads[key].get(lemma, 0) + 0.5) / (chance + 0.5))


def _keys(frame: str, role: str) -> tuple[str, str]:
    return role_key(role), f"{frame}\t{role_key(role)}"
