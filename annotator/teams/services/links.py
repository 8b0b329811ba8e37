"""When the versions of an item link a missing role to the same thing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from annotator.annotations.services.chains import Chain, in_document
from annotator.annotations.services.content import Content
from expansion.implicit import same_link
from expansion.sentences import Mention, Spans


def plain_chains(chains: Iterable[Chain]) -> list[list[Mention]]:
    return [[*map(in_document, chain)] for chain in chains]


class Entities:
    """Lets the first of several antecedents that are the same link stand for all of them."""

    def __init__(self, chains: Sequence[Chain]) -> None:
        self._chains = plain_chains(chains)
        self._first: list[Spans] = []

    def of(self, antecedent: Spans) -> Spans:
        for other in self._first if antecedent else ():
            if same_link(in_document(other), in_document(antecedent), self._chains):
                return other
        self._first += [antecedent] * bool(antecedent)
        return antecedent

    def fills(self, content: Content) -> frozenset[object]:
        return frozenset(replace(f, antecedent=self.of(f.antecedent)) for f in content.fills)
