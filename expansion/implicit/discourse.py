"""Some consecutive sentences: their phrases, the entities behind those, and the roles they fill."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from expansion.implicit.phrases import Phrase, phrases_of
from expansion.implicit.preferences import role_key
from expansion.implicit.resolver import Placed, resolve, turns
from expansion.implicit.words import nouns_of
from expansion.sentences import Instance, Sentence, Spans, overlap
from expansion.syntax.arguments import Attachment
from expansion.syntax.graph import Graph

_NUMBERS = {"subject": "arg0", "possessor": "arg0", "object": "arg1", "recipient": "arg2"}


class Filling(NamedTuple):
    sentence: int
    instance: Instance
    role: str  # its `role_key`
    is_overt: bool  # or else linked


def numbered_role(attachment: Attachment) -> str:
    """Guess PropBank's name for a phrase's role, where nobody has marked overt roles."""
    return "arg1" if attachment.preposition == "of" else _NUMBERS.get(attachment.function, "")


def _head_among(graph: Graph, phrases: Sequence[Phrase], spans: Spans) -> int | None:
    """Find the phrase that some words are: the highest that has its head in them."""
    inside = (n for n, p in enumerate(phrases) if overlap(spans, (graph.tokens[p.node][:2],)))
    return min(inside, key=lambda n: len([*graph.upwards(phrases[n].node)]), default=None)


class Discourse:
    def __init__(
        self, sentences: Sequence[Sentence], language: str, *, sees_links: bool = True
    ) -> None:
        self._sees_links = sees_links
        self.sentences, self.language, self.nouns = sentences, language, nouns_of(language)
        analysed = [phrases_of(s.text, s.tokens, language, self.nouns) for s in sentences]
        self.graphs = [graph for graph, _ in analysed]
        self._phrases = [phrases for _, phrases in analysed]
        self._positions = {sentence.id: n for n, sentence in enumerate(sentences)}
        self.turns = turns(self.graphs)
        self.mentions: list[Placed] = []
        self._starts: list[int] = []
        for position, (graph, phrases) in enumerate(analysed):
            marked = sentences[position].coreference
            chains = {_head_among(graph, phrases, each.spans): each.chain for each in marked}
            self._starts.append(len(self.mentions))
            self.mentions += [
                Placed(position, phrase, self.turns[position][phrase.node], chains.get(n, ""))
                for n, phrase in enumerate(phrases)
            ]
        self.entities, self.voice = resolve(self.mentions)
        self.members: dict[Hashable, list[Placed]] = defaultdict(list)
        for entity, mention in zip(self.entities, self.mentions, strict=True):
            self.members[entity].append(mention)

    def entity_at(self, position: int, spans: Spans) -> Hashable | None:
        found = _head_among(self.graphs[position], self._phrases[position], spans)
        return None if found is None else self.entities[self._starts[position] + found]

    def fillings(self, position: int, instance: Instance) -> Iterator[tuple[Hashable, Filling]]:
        """Yield the entities that fill the roles of an instance, overtly or by a link."""
        for role in instance.roles:
            link, there = role.antecedent if self._sees_links else None, position
            if link and not role.spans:
                there = self._positions.get(link.sentence, -1)
            spans = role.spans or (link.spans if link and there >= 0 else ())
            if spans and (entity := self.entity_at(there, spans)) is not None:
                yield entity, Filling(position, instance, role_key(role.name), bool(role.spans))

    @cached_property
    def all_fillings(self) -> list[tuple[Hashable, Filling]]:
        return [
            found
            for position, sentence in enumerate(self.sentences)
            for instance in sentence.frames
            for found in self.fillings(position, instance)
        ]
