"""What a word can refer to: tables of pronouns, and WordNet's supersenses for English nouns."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from expansion import resources

Kind = Literal["person", "place", "thing", "event", "clause", "measure"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Shares = tuple[float, ...]
"""One for each of the KINDS, together 1."""


def shares(**weights: float) -> Shares:
    total = sum(weights.values())
    return tuple(weights.get(kind, 0) / total for kind in KINDS)


def mean_of(several: Sequence[Shares]) -> Shares:
    return tuple(sum(column) / len(several) for column in zip(*several, strict=True))


PERSON, CLAUSE = shares(person=1), shares(clause=1)
NAME = shares(person=7, place=2, thing=1)
NOUN = shares(person=2, place=1, thing=3, event=3, measure=1)
NEUTER = shares(place=1, thing=4, event=4, clause=1)
_SEVERAL = shares(person=7, thing=2, event=1)


class Pronoun(NamedTuple):
    person: int
    is_plural: bool | None
    gender: str  # "m", "f", "n", or empty
    kinds: Shares = PERSON


_PRONOUNS = {
    "en": {
        "i me my mine myself": Pronoun(1, False, ""),
        "we us our ours ourselves": Pronoun(1, True, ""),
        "you your yours yourself yourselves": Pronoun(2, None, ""),
        "he him his himself": Pronoun(3, False, "m"),
        "she her hers herself": Pronoun(3, False, "f"),
        "it its itself": Pronoun(3, False, "n", NEUTER),
        "they them their theirs themselves": Pronoun(3, True, "", _SEVERAL),
    },
    # A German pronoun agrees with its noun's gender, so it says less about its referent.
    "de": {
        "ich mich mir mein meine meiner meinem meinen meines": Pronoun(1, False, ""),
        "wir uns unser unsere unserer unserem unseren unseres": Pronoun(1, True, ""),
        "du dich dir dein deine deiner deinem deinen deines euch euer eure": Pronoun(2, None, ""),
        "er ihn ihm sein seine seiner seinem seinen seines": Pronoun(3, False, "m", _SEVERAL),
        "sie ihr ihnen ihre ihrer ihrem ihren ihres": Pronoun(3, None, "f", _SEVERAL),
        "es": Pronoun(3, False, "n", NEUTER),
    },
}
_GENDERED = {
    "m": "mr sir lord man boy gentleman father son brother husband uncle king herr mann",
    "f": "mrs ms miss madam lady woman girl mother daughter sister wife aunt queen frau",
}
GENDERS = {word: gender for gender, words in _GENDERED.items() for word in words.split()}

# WordNet's lexicographer files of nouns, which it numbers from 3
_SUPERSENSES: dict[str, Shares] = {
    "Tops": NOUN,
    "act": shares(event=1),
    "animal": shares(person=1, thing=1),
    "artifact": shares(thing=3, place=2),
    "attribute": shares(event=2, measure=1),
    "body": shares(thing=1, measure=1),
    "cognition": shares(event=1),
    "communication": shares(event=3, thing=1),
    "event": shares(event=1),
    "feeling": shares(event=1),
    "food": shares(thing=1),
    "group": shares(person=1, place=1),
    "location": shares(place=1),
    "motive": shares(event=1),
    "object": shares(place=3, thing=1),
    "person": PERSON,
    "phenomenon": shares(event=2, thing=1),
    "plant": shares(thing=1),
    "possession": shares(thing=2, measure=1),
    "process": shares(event=1),
    "quantity": shares(measure=1),
    "relation": shares(measure=1, event=1),
    "shape": shares(thing=1),
    "state": shares(event=1),
    "substance": shares(thing=1),
    "time": shares(measure=1),
}
_FILES = dict(enumerate(_SUPERSENSES, 3))
_COMMON = {"person": "person", "people": "person", "someone": "person", "place": "location"}


def pronoun(word: str, language: str) -> Pronoun | None:
    return _pronouns(language).get(word.lower())


@cache
def _pronouns(language: str) -> dict[str, Pronoun]:
    table = _PRONOUNS.get(language, {})
    return {word: entry for words, entry in table.items() for word in words.split()}


class Nouns:
    """WordNet's nouns, if they are at hand: a ranking must not wait for a download."""

    def __init__(self, senses: dict[str, Counter[str]]) -> None:
        self._senses = senses
        self._kinds: dict[str, Shares] = {}

    def supersense(self, lemma: str) -> str:
        """Return the supersense of the commonest senses, or "" for an unknown word."""
        found = self._senses.get(lemma)
        return found.most_common(1)[0][0] if found else ""

    def kinds(self, lemma: str) -> Shares | None:
        if lemma not in self._kinds and (found := self._senses.get(lemma)):
            parts = [[n * s / found.total() for s in _SUPERSENSES[f]] for f, n in found.items()]
            self._kinds[lemma] = tuple(map(sum, zip(*parts, strict=True)))
        return self._kinds.get(lemma)


_NO_NOUNS = Nouns({})


def nouns_of(language: str) -> Nouns:
    if language != "en" or not resources.is_cached(resources.WORDNET):
        return _NO_NOUNS
    return _read_nouns(resources.fetch(resources.WORDNET))


@cache
def _read_nouns(folder: Path) -> Nouns:
    """Read the index of senses, which takes a tenth of the time that NLTK's reader needs."""
    senses: dict[str, Counter[str]] = defaultdict(Counter)
    with (folder / "index.sense").open(encoding="utf-8") as lines:
        for line in lines:
            lemma, is_noun, rest = line.partition("%1:")
            if is_noun and "_" not in lemma:
                _, _, rank, count = rest.split()
                senses[lemma][_FILES[int(rest[:2])]] += 10 * int(count) + 10 // int(rank) + 1
    return Nouns({**senses, **{word: Counter([file]) for word, file in _COMMON.items()}})
