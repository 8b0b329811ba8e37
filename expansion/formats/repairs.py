"""Give each sentence an id of its own, and drop links that lead nowhere."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace

from expansion.sentences import Instance, Mention, Sentence


class IdRepairer:
    """This goes over the sentences twice, and keeps no more of each than its id and length."""

    def __init__(self) -> None:
        self.repairs: list[str] = []
        self._lengths: dict[str, dict[str, int]] = {}  # by document and id
        self._positions: Counter[str] = Counter()
        self._nameless: list[tuple[int, str, str, int, int]] = []
        self._new_ids: dict[int, str] = {}
        self._links: list[tuple[str, str, Mention]] = []
        self._has_broken_links = False
        self.count = 0

    def prescan(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Make the first pass, which hands the sentences on as they are."""
        for sentence in sentences:
            document, key, length = sentence.document, sentence.id, len(sentence.text)
            self._positions[document] += 1
            lengths = self._lengths.setdefault(document, {})
            if key and key not in lengths:
                lengths[key] = length
            else:
                self._nameless.append(
                    (self.count, document, key, self._positions[document], length)
                )
            self._links += ((document, key, link) for link in _links(sentence))
            self.count += 1
            yield sentence
        self._name_the_rest()
        self._check_links()

    def repaired(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Yield the same sentences again, now with unique ids and sound links."""
        for index, sentence in enumerate(sentences):
            if index in self._new_ids:
                sentence = replace(sentence, id=self._new_ids[index])
            if self._has_broken_links and _links(sentence):
                mended = (self._mended(instance, sentence.document) for instance in sentence.frames)
                sentence = replace(sentence, frames=tuple(mended))
            yield sentence

    def _name_the_rest(self) -> None:
        for index, document, given, position, length in self._nameless:
            lengths = self._lengths[document]
            key = free_id(given, position, lengths)
            if given:
                self.repairs.append(f"sentence {given}: the id is taken; renamed to {key}")
            lengths[key], self._new_ids[index] = length, key
        self._nameless = []

    def _check_links(self) -> None:
        for document, key, link in self._links:
            if not self._is_sound(link, document):
                self._has_broken_links = True
                self.repairs.append(
                    f"sentence {key or 'without an id'}: dropped a link to words that the document"
                    f" lacks (in sentence {link.sentence})"
                )
        self._links = []

    def _is_sound(self, link: Mention, document: str) -> bool:
        length = self._lengths[document].get(link.sentence)
        return length is not None and all(end <= length for _, end in link.spans)

    def _mended(self, instance: Instance, document: str) -> Instance:
        roles = (
            replace(
                role,
                antecedent=a if (a := role.antecedent) and self._is_sound(a, document) else None,
                candidates=tuple(c for c in role.candidates if self._is_sound(c, document)),
                mentions=tuple(m for m in role.mentions if self._is_sound(m, document)),
            )
            for role in instance.roles
        )
        return replace(instance, roles=tuple(roles))


def repair_ids(sentences: Iterable[Sentence]) -> tuple[tuple[Sentence, ...], list[str]]:
    """Return the sentences with unique ids and sound links, in memory, and list the repairs."""
    repairer = IdRepairer()
    return tuple(repairer.repaired(list(repairer.prescan(sentences)))), repairer.repairs


def free_id(given: str, position: int, taken: Container[str]) -> str:
    """Return a new id for a sentence whose own is missing or taken."""
    key = f"{given}-{position}" if given else f"s{position}"
    while key in taken:
        key += "b"
    return key


def _links(sentence: Sentence) -> list[Mention]:
    return [
        link
        for instance in sentence.frames
        for role in instance.roles
        if role.antecedent or role.candidates or role.mentions
        for link in (role.antecedent, *role.candidates, *role.mentions)
        if link
    ]


class SentenceIds:
    """This makes sentence ids final before any link is read, since a link names one by id."""

    def __init__(self, defects: list[str]) -> None:
        self._defects = defects
        self._taken: dict[str, set[str]] = defaultdict(set)

    def repaired(self, sentence: Sentence, place: str) -> Sentence:
        taken, given = self._taken[sentence.document], sentence.id
        if not given or given in taken:
            key = free_id(given, len(taken) + 1, taken)
            if given:
                self._defects.append(f"{place}: the sentence id {given} is taken; renamed to {key}")
            sentence = replace(sentence, id=key)
        taken.add(sentence.id)
        return sentence
