"""All that a single token shows of the lexical units that it may be."""

from typing import NamedTuple

from expansion.syntax import schemes
from expansion.syntax.graph import Graph
from expansion.syntax.lemmatiser import lemmas

AUXILIARY, PARTICLE = "auxiliary", "particle"
_FUNCTIONS = {
    schemes.AUXILIARY: AUXILIARY,
    schemes.PASSIVE_AUXILIARY: AUXILIARY,
    schemes.PARTICLE: PARTICLE,
}


class WordType(NamedTuple):
    """A corpus has far fewer word types than tokens, and so is searched by them."""

    word: str  # in lower case, like the lemmas
    lemma: str
    pos: str
    function: str  # AUXILIARY, PARTICLE or none
    listed: tuple[str, ...]  # the lemmas under which a lexicon may have it


def word_type_of(graph: Graph, node: int, language: str) -> WordType:
    return WordType(
        graph.word(node).lower(),
        graph.lemma(node),
        graph.tokens[node].pos,
        _FUNCTIONS.get(graph.relations[node], ""),
        tuple(lemmas(graph, node, language)[0]),
    )
