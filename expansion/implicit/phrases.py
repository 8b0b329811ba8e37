"""The phrases of a sentence that a missing role could refer to."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from expansion.implicit import words
from expansion.implicit.words import Nouns, Pronoun, Shares
from expansion.sentences import Parse, Span, Spans
from expansion.syntax import arguments
from expansion.syntax.arguments import Attachment
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import target_node

Form = Literal["name", "noun", "pronoun", "neuter pronoun", "other pronoun", "clause"]
_PLURAL_TAGS = ("NNS", "NNPS")


@dataclass(frozen=True, slots=True)
class Phrase:
    node: int
    span: Span
    lemma: str
    form: Form
    kinds: Shares
    attachment: Attachment
    pronoun: Pronoun | None = None
    is_plural: bool = False
    gender: str = ""
    determiner: str = ""

    @property
    def personhood(self) -> float:
        return self.kinds[0]


@lru_cache(maxsize=512)  # neighbouring roles look at the same sentences
def phrases_of(text: str, tokens: Parse, language: str, nouns: Nouns) -> tuple[Graph, list[Phrase]]:
    graph = Graph(text, tokens)
    nodes = (n for n in range(len(graph)) if not arguments.is_placeholder(graph, n))
    return graph, [found for n in nodes if (found := _phrase_at(graph, n, language, nouns))]


def filler_at(graph: Graph, spans: Spans, language: str, nouns: Nouns) -> Phrase | None:
    """Return the phrase that an overt role comes down to, without its preposition."""
    node = target_node(graph, spans)
    if graph.tokens[node].pos == "ADP":
        node = next(iter(graph.companions(node)), node)
    return (
        None if arguments.is_placeholder(graph, node) else _phrase_at(graph, node, language, nouns)
    )


def _phrase_at(graph: Graph, node: int, language: str, nouns: Nouns) -> Phrase | None:
    is_possessive = graph.tokens[node].pos == "DET" and words.pronoun(graph.word(node), language)
    if is_possessive or arguments.heads_noun_phrase(graph, node):
        span = None if _is_fragment(graph, node) else arguments.noun_phrase(graph, node)
        return span and _nominal(graph, node, span, language, nouns)
    if arguments.heads_clause(graph, node) and (span := arguments.clause(graph, node)):
        at = arguments.attachment(graph, node)
        return Phrase(node, span, graph.lemma(node), "clause", words.CLAUSE, at)
    return None


def _is_fragment(graph: Graph, node: int) -> bool:
    """Recognise the t of a "don 't" that was cut in two, or a title before its full stop."""
    word, start = graph.word(node), graph.tokens[node].start
    return (
        (word in ("s", "t", "d", "m"))
        or (graph.text[start - 1 : start] == "'" and len(word) < 3 and word.islower())
        or graph.text.startswith(" 't", graph.tokens[node].end)
        or word in ("Mr", "Mrs", "Ms", "Dr")
    )


def _nominal(graph: Graph, node: int, span: Span, language: str, nouns: Nouns) -> Phrase:
    token, lemma, at = graph.tokens[node], graph.lemma(node), arguments.attachment(graph, node)
    if entry := words.pronoun(graph.word(node), language):
        plural = bool(entry.is_plural)
        kind: Form = "neuter pronoun" if entry.gender == "n" else "pronoun"
        return Phrase(node, token[:2], lemma, kind, entry.kinds, at, entry, plural, entry.gender)
    if token.pos not in ("NOUN", "PROPN"):
        return Phrase(node, span, lemma, "other pronoun", words.NEUTER, at)
    before = [child for child in graph.children[node] if child < node]
    marks = (words.GENDERS.get(graph.lemma(n).rstrip(".")) for n in (node, *before))
    gender = next(filter(None, marks), "")
    determiner = next((graph.lemma(n) for n in before if graph.tokens[n].pos == "DET"), "")
    is_name, known = token.pos == "PROPN", nouns.kinds(lemma)
    if gender:
        kinds = words.PERSON
    elif is_name and not (known and (before or known[1] > 0.8)):
        kinds = words.NAME  # a bare name seldom means what the noun of that spelling does
    else:
        kinds = known or words.NOUN
    form: Form = "name" if is_name else "noun"
    is_plural = token.tag in _PLURAL_TAGS
    return Phrase(node, span, lemma, form, kinds, at, None, is_plural, gender, determiner)
