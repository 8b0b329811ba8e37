"""Find lexical units in a parsed sentence: "gave it up" is give up.v, "gab auf" is aufgeben.v."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from expansion.sentences import Instance, Sentence, Spans, characters
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import covered_nodes, target_node
from expansion.syntax.patterns import Pattern, first_tokens, matched_nodes, read_pattern
from expansion.syntax.word_types import AUXILIARY, WordType, lemmas, word_type_of

_PARTS_OF_SPEECH = {
    "v": ("VERB", "AUX"),
    "n": ("NOUN", "PROPN"),
    "a": ("ADJ",),
    "adv": ("ADV",),
    "prep": ("ADP",),
    "num": ("NUM",),
    "art": ("DET",),
    "c": ("CCONJ",),
    "scon": ("SCONJ",),
    "intj": ("INTJ",),
    "pron": ("PRON",),
    "idio": (),
}
_SUFFIXES = {tag: suffix for suffix, tags in _PARTS_OF_SPEECH.items() for tag in tags}
_UNTAGGED = ("X", "")
_REMARK = re.compile(r"\([^()]*\)|\[[^][]*\]")  # as in "depend (on).v" or "can [container].n"
_SENSE = re.compile(r"(?<=[^\d.\s])\.+\d+$")  # as in "sell.01" or "sell.v.01", but not "2.0"
_SPELLED_OUT = {
    "verb": "v", "vb": "v", "noun": "n", "nn": "n", "adj": "a", "adjective": "a", "adverb": "adv",
    "adp": "prep", "preposition": "prep",
}  # fmt: skip


class UnitKey(NamedTuple):
    """A unit's key is what two spellings of one lexical unit have in common."""

    words: tuple[str, ...]
    suffix: str

    def __str__(self) -> str:
        """Return a name that has this key."""
        return " ".join(self.words) + f".{self.suffix}" * bool(self.suffix)

    @property
    def is_plain(self) -> bool:
        """Say whether this is one word with a part of speech, which `plain_units` can find."""
        return len(self.words) == 1 and bool(_PARTS_OF_SPEECH.get(self.suffix))


class Target(NamedTuple):
    node: int
    spans: Spans
    unit: str


@lru_cache(maxsize=1 << 16)
def unit_key(name: str) -> UnitKey:
    """Normalise a unit's name. Keys are passed on as names, so a key's name has that key.

    >>> unit_key("Give_up.V") == unit_key("give up.v")
    True
    """
    text, suffix = _REMARK.sub(" ", name.lower()).strip(), ""
    lemma, _, ending = _SENSE.sub("", text).rpartition(".")
    if lemma.strip() and _SPELLED_OUT.get(ending, ending) in _PARTS_OF_SPEECH:
        text, suffix = lemma, _SPELLED_OUT.get(ending, ending)
    else:
        text = _SENSE.sub("", text)
    words = text.replace("_", " ").replace("-", " - ").split() or [text or name.lower()]
    key = UnitKey(tuple(words), suffix)
    return key if str(key) == name else unit_key(str(key))


def has_word(name: str) -> bool:
    """Say whether there is more to a unit's name than white space and a suffix."""
    return name.strip().lower() not in ("", *(f".{suffix}" for suffix in _PARTS_OF_SPEECH))


def search_keys(graph: Graph, language: str) -> set[str]:
    """Return a sentence's forms and lemmas, which include the first word of any unit in it."""
    keys = {graph.word(node).lower() for node in range(len(graph))}
    return keys.union(*(lemmas(graph, node, language)[0] for node in range(len(graph))))


def plain_units(graph: Graph, language: str) -> set[str]:
    """Return the keys of all one-word units that the sentence would show, were they listed."""
    found = set()
    for node, token in enumerate(graph.tokens):
        word, listed = graph.word(node).lower(), lemmas(graph, node, language)[0]
        tags = _SUFFIXES if token.pos in _UNTAGGED else {token.pos} & _SUFFIXES.keys()
        for suffix in map(_SUFFIXES.__getitem__, tags):
            if suffix != "v":
                found.update([f"{lemma}.{suffix}" for lemma in (*listed, word)])
            elif not graph.is_auxiliary(node):
                found.update([f"{lemma}.v" for lemma in listed])
        if token.pos == "VERB" and _fits(
            word_type_of(graph, node, language), UnitKey((word,), "a")
        ):
            found.add(f"{word}.a")
    return found


def default_target(graph: Graph, node: int, language: str) -> Target:
    """Return the target and unit that a word suggests when the lexicon does not list it."""
    (lemma, *_), nodes = lemmas(graph, node, language)
    if lemma == graph.lemma(node) and len(nodes) == 1:
        nodes += graph.particles(node)[:1]
        lemma = " ".join(graph.tokens[n].lemma for n in nodes)
    suffix = _SUFFIXES.get(graph.tokens[node].pos, "idio")
    return Target(node, _spans(graph, nodes), f"{lemma}.{suffix}")


class UnitIndex:
    """An index that finds a lexicon's units in parsed sentences."""

    def __init__(
        self,
        names: Iterable[str],
        language: str,
        patterns: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """Index the units by first word. `patterns` gives further ways to write some of them."""
        self.language = language
        self._names: dict[UnitKey, str] = {}
        self._by_first_word: dict[str, list[UnitKey]] = defaultdict(list)
        for name in names:
            self._names.setdefault(unit_key(name), name)
        for key in sorted(self._names, key=lambda key: -len(key.words)):
            self._by_first_word[key.words[0]].append(key)
        self._patterns: dict[str, list[tuple[Pattern, str]]] = defaultdict(list)
        for name, written in (patterns or {}).items():
            if spelling := self._names.get(unit_key(name)):
                for pattern in map(read_pattern, written):
                    for token in {token for word in pattern[0] for token in first_tokens(word)}:
                        self._patterns[token].append((pattern, spelling))

    @property
    def first_words(self) -> set[str]:
        """Return the words of which a sentence with a unit has one as a form or a lemma."""
        return {*self._by_first_word, *self._patterns}

    @property
    def second_words(self) -> set[str]:
        return {word for key in self._names for word in key.words[1:2]}

    def first_words_of(self, units: Collection[UnitKey]) -> set[str]:
        return {key.words[0] for key in units} | {
            word
            for word, patterns in self._patterns.items()
            if any(unit_key(name) in units for _, name in patterns)
        }

    def units_of(self, word_type: WordType) -> tuple[UnitKey | None, set[str]]:
        """Return a word's unit on its own, and the second words of the longer ones it may begin."""
        keys = self._keys(word_type.listed, word_type.word, any_tag=False)
        alone = next((key for key in keys if len(key.words) == 1 and _fits(word_type, key)), None)
        return alone, {word for key in keys for word in key.words[1:2]}

    def begins_pattern(self, word_type: WordType) -> bool:
        return word_type.word in self._patterns or word_type.lemma in self._patterns

    def find(self, graph: Graph, firsts: Iterable[int] | None = None) -> list[Target]:
        """Find every occurrence, from left to right. The longest unit takes the words.

        `firsts` are the nodes with one of the `first_words`, if those are known.
        """
        found: list[Target] = []
        taken: set[int] = set()
        for node in range(len(graph)) if firsts is None else firsts:
            for target in self.starting_at(graph, node):
                if taken.isdisjoint(own := characters(target.spans)):
                    found.append(target)
                    taken |= own
                    break
        return found

    def open_targets(self, sentence: Sentence, graph: Graph) -> list[tuple[Target, Instance]]:
        """List the marked targets without roles or, if none is marked, all listed words."""
        if not sentence.tokens:
            return []
        if sentence.frames or sentence.complete:
            return [(self.of_instance(graph, i), i) for i in sentence.frames if not i.overt_roles]
        refused = characters(*sentence.non_targets)
        return [
            (target, Instance(target.spans))
            for target in self.find(graph)
            if refused.isdisjoint(characters(target.spans))
        ]

    def starting_at(self, graph: Graph, node: int, *, any_tag: bool = False) -> list[Target]:
        """List the units whose first word this is, longest first."""
        options, nodes = lemmas(graph, node, self.language)
        targets = []
        for key in self._keys(options, graph.word(node).lower(), any_tag=any_tag):
            rest = _further_words(graph, node, key)
            if rest is not None:
                spans = _spans(graph, nodes + rest)
                head = target_node(graph, spans) if rest else node
                if any_tag or _fits(word_type_of(graph, head, self.language), key):
                    targets.append(Target(head, spans, self._names[key]))
        return self._with_patterns(graph, node, targets) if self._patterns else targets

    def _keys(self, options: Sequence[str], word: str, *, any_tag: bool) -> list[UnitKey]:
        lemma = next((option for option in options if option in self._by_first_word), options[0])
        keys = self._by_first_word.get(lemma, [])
        if word != lemma and word in self._by_first_word:
            # "troops.n" and "broken.a" are listed by form, but "found" is no case of found.v.
            keys = keys + [k for k in self._by_first_word[word] if any_tag or k.suffix != "v"]
        return keys

    def _with_patterns(self, graph: Graph, node: int, targets: list[Target]) -> list[Target]:
        for first in dict.fromkeys((graph.word(node).lower(), graph.lemma(node))):
            for pattern, name in self._patterns.get(first, ()):
                if nodes := matched_nodes(graph, node, pattern):
                    spans = _spans(graph, nodes)
                    targets.append(Target(target_node(graph, spans), spans, name))
        longest: dict[str, Target] = {}
        for target in sorted(targets, key=lambda t: -sum(end - start for start, end in t.spans)):
            longest.setdefault(target.unit, target)
        return list(longest.values())

    def units_at(self, graph: Graph, node: int) -> list[Target]:
        """List the units that a word may be part of: those that fit its tag, if any do."""
        for any_tag in (False, True):
            if found := _units_by_word(self, graph, any_tag).get(node):
                return sorted(found, key=lambda t: -len(covered_nodes(graph, t.spans)))
        return []

    def of_instance(self, graph: Graph, instance: Instance) -> Target:
        """Find a marked target's node and unit. Whoever marked it knew better than the tagger."""
        node = target_node(graph, instance.target)
        if instance.lu:
            return Target(node, instance.target, instance.lu)
        words = [n for n in covered_nodes(graph, instance.target) if graph.is_word(n)]
        listed = sorted(self.units_at(graph, node), key=lambda t: t.spans != instance.target)
        for option in (*listed, default_target(graph, node, self.language)):
            if set(words) <= set(covered_nodes(graph, option.spans)):
                return Target(node, instance.target, option.unit)
        # "In der Tat" must not pass for a case of in.prep.
        is_verb = graph.tokens[node].pos == "VERB"
        spelled = (
            graph.lemma(n) if is_verb and n == node else graph.word(n).lower() for n in words
        )
        return Target(node, instance.target, f"{' '.join(spelled)}.{'v' if is_verb else 'idio'}")


@lru_cache(maxsize=2)  # a sentence's targets are asked about one after another
def _units_by_word(index: UnitIndex, graph: Graph, any_tag: bool) -> dict[int, list[Target]]:
    found = defaultdict(list)
    for first in range(len(graph)):
        for target in index.starting_at(graph, first, any_tag=any_tag):
            for node in covered_nodes(graph, target.spans):
                found[node].append(target)
    return found


def _further_words(graph: Graph, node: int, key: UnitKey) -> list[int] | None:
    """Find a unit's other words. They are adjacent, but a verb's particle may stand apart."""
    found: list[int] = []
    for word in key.words[1:]:
        options = [(found[-1] if found else node) + 1]
        if key.suffix == "v":
            # Taggers often take a particle for an adverb, or a preposition without an object.
            options += [c for c in graph.children[node] if not graph.children[c] and c not in found]
        matching = (
            n for n in options if n < len(graph) and word in (graph.lemma(n), graph.word(n).lower())
        )
        if (following := next(matching, None)) is None:
            return None
        found.append(following)
    return found


def _fits(word_type: WordType, key: UnitKey) -> bool:
    if key.suffix == "v" and word_type.function == AUXILIARY:
        return False
    if key.suffix == "a" and word_type.pos == "VERB":
        return word_type.word == key.words[-1] != word_type.lemma  # a participle
    tags = _PARTS_OF_SPEECH.get(key.suffix)
    is_phrase = len(key.words) > 1 and key.suffix != "v"
    return not tags or is_phrase or word_type.pos in (*tags, *_UNTAGGED)


def _spans(graph: Graph, nodes: list[int]) -> Spans:
    """Return the nodes' spans, one for each run of neighbouring words."""
    spans: list[tuple[int, int]] = []
    for node in sorted(set(nodes)):
        start = spans.pop()[0] if node - 1 in nodes else graph.tokens[node].start
        spans.append((start, graph.tokens[node].end))
    return tuple(spans)
