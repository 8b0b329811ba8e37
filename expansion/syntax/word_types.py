"""What a single token shows of the lexical units that it may be: its form, lemmas and tag."""

import re
from typing import NamedTuple

from expansion.syntax import schemes
from expansion.syntax.graph import Graph

AUXILIARY, PARTICLE = "auxiliary", "particle"
_FUNCTIONS = {
    schemes.AUXILIARY: AUXILIARY,
    schemes.PASSIVE_AUXILIARY: AUXILIARY,
    schemes.PARTICLE: PARTICLE,
}
# These languages spell a verb's separable particle as a prefix of its lemma.
_PREFIXING_LANGUAGES = frozenset({"af", "de", "gsw", "hu", "lb", "nl"})
_ZU_INFINITIVE = re.compile(r"(.{2,}?)zu(.{3,})")
_PARTICIPLE = re.compile(r"(.*?)ge(.{2,}?)(?:e?t|en)")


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


def lemmas(graph: Graph, node: int, language: str) -> tuple[list[str], list[int]]:
    """List a word's lemmas, the likeliest first, and their nodes: a separated verb has two."""
    lemma, word, tag = graph.lemma(node), graph.word(node).lower(), graph.tokens[node].tag
    if language in _PREFIXING_LANGUAGES and (particles := graph.particles(node)):
        prefix = graph.word(particles[0]).lower()
        whole = lemma.replace("_", "")  # some treebanks have joined them already: "op_geven"
        is_joined = whole.startswith(prefix) and not word.startswith(prefix)
        return [whole if is_joined else prefix + lemma], [node, particles[0]]
    # Lemmatisers often leave the "zu" or "ge" inside a German verb.
    if tag == "VVIZU" and lemma == word and (parts := _ZU_INFINITIVE.fullmatch(word)):
        return [parts[1] + parts[2]], [node]
    if (
        tag.startswith("VV")
        and (parts := _PARTICIPLE.fullmatch(word))
        and (parts[1] or tag == "VVPP")
    ):
        ending = "n" if parts[2].endswith(("el", "er")) else "en"
        return [lemma, parts[1] + parts[2] + ending], [node]
    return [lemma], [node]
