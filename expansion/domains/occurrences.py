"""The verbs of a sentence as WordNet lists them: "set out" is one, and "go to Paris" is "go"."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from expansion.domains.senses import all_verbs
from expansion.sentences import Sentence, Spans
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import covered_nodes
from expansion.syntax.units import UnitIndex


class VerbMatch(NamedTuple):
    verb: str
    target: Spans


class Occurrence(NamedTuple):
    position: int  # of the sentence
    graph: Graph
    node: int
    matches: list[VerbMatch]  # the likeliest first

    @property
    def verb(self) -> str:
        return self.matches[0].verb


class Verbs:
    def __init__(self, further: Iterable[str]) -> None:
        """Index WordNet's verbs and some `further` ones that it may lack."""
        self._index = UnitIndex((f"{verb}.v" for verb in sorted(all_verbs().union(further))), "en")

    def in_sentence(self, position: int, sentence: Sentence) -> Iterator[Occurrence]:
        graph, taken = Graph(sentence.text, sentence.tokens), set[int]()
        for node, token in enumerate(sentence.tokens):
            if token.pos not in ("VERB", "AUX") or node in taken or _is_future(graph, node):
                continue
            targets = self._index.starting_at(graph, node)
            matches = [VerbMatch(t.unit.removesuffix(".v"), t.spans) for t in targets]
            if matches:
                matches.sort(key=lambda match: _is_loose(graph, node, match))
                taken.update(covered_nodes(graph, matches[0].target))
                yield Occurrence(position, graph, node, matches)


def _is_future(graph: Graph, node: int) -> bool:
    """Recognise "going to rain", which WordNet lacks and which would pass for travel."""
    has_next = node + 1 < len(graph)
    return graph.word(node).lower() == "going" and has_next and graph.is_auxiliary(node + 1)


def _is_loose(graph: Graph, verb: int, match: VerbMatch) -> bool:
    """Say whether a match's last word begins a phrase, as in "go to bed" and "come to see"."""
    last = max(covered_nodes(graph, match.target))
    return last != verb and (bool(graph.companions(last)) or graph.is_auxiliary(last))
