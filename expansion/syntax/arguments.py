"""What a phrase does in its clause, in terms that every scheme and language has."""

from typing import Literal, NamedTuple

from expansion.sentences import Span
from expansion.syntax import schemes
from expansion.syntax.graph import Graph
from expansion.syntax.phrases import span_around

Function = Literal[
    "subject", "object", "recipient", "possessor", "oblique", "predicate", "apposition", "other"
]

# By depth and not by surface: the subject of a passive is an object.
_FUNCTIONS: dict[str, Function] = {
    schemes.SUBJECT: "subject",
    schemes.PASSIVE_SUBJECT: "object",
    schemes.OBJECT: "object",
    schemes.COMPLEMENT: "object",
    "xcomp": "object",
    schemes.INDIRECT_OBJECT: "recipient",
    "poss": "possessor",
    "attr": "predicate",
    "oprd": "predicate",
    "appos": "apposition",
}
_PARTS_OF_NAMES = frozenset({"compound", "flat", "fixed", "det", "nummod", "expl"})
_RELATIVE_TAGS = frozenset({"WDT", "WP", "WP$", "PRELS"})
_IMPERATIVE_TAGS = frozenset({"VB", "VVIMP", "VAIMP"})
_SHARING = frozenset({schemes.CONJUNCT, "xcomp", "acomp", "attr", "advcl"})
_BEYOND_PHRASE = frozenset(
    {
        *(schemes.CONJUNCT, schemes.COORDINATOR, schemes.CASE, schemes.PUNCTUATION),
        *("appos", "relcl", "acl", "advcl", "parataxis", "intj", "dep", "cop", schemes.SUBJECT),
    }
)
_BEYOND_CLAUSE = frozenset(
    {schemes.CONJUNCT, schemes.COORDINATOR, schemes.SUBORDINATOR, "parataxis", "intj"}
)


class Attachment(NamedTuple):
    function: Function
    governor: int  # the word above, beyond any preposition
    preposition: str = ""


def attachment(graph: Graph, node: int) -> Attachment:
    """Return a phrase's function and governor. A conjunct does what the first one does."""
    while graph.relations[node] == schemes.CONJUNCT and graph.tokens[node].pos != "VERB":
        node = graph.heads[node]
    relation, head = graph.relations[node], graph.heads[node]
    if relation != schemes.PREPOSITION_OBJECT:
        return Attachment(_FUNCTIONS.get(relation, "other"), head)
    function: Function = "subject" if graph.relations[head] == schemes.AGENT else "oblique"
    return Attachment(function, graph.heads[head], graph.lemma(head))


def heads_noun_phrase(graph: Graph, node: int) -> bool:
    pos, relation = graph.tokens[node].pos, graph.relations[node]
    if pos in ("NOUN", "PROPN", "PRON"):
        return relation not in _PARTS_OF_NAMES
    return pos in ("DET", "NUM") and (
        relation in _FUNCTIONS or relation == schemes.PREPOSITION_OBJECT
    )


def is_placeholder(graph: Graph, node: int) -> bool:
    """Recognise a word without a referent of its own: a relative pronoun, or an empty "it"."""
    token, head = graph.tokens[node], graph.heads[node]
    if token.tag in _RELATIVE_TAGS or graph.relations[node] == "expl":
        return True
    is_subject = graph.relations[node] in (schemes.SUBJECT, schemes.PASSIVE_SUBJECT)
    postponed = [n for n in graph.dependents(head, schemes.COMPLEMENT, "xcomp") if n > head]
    return is_subject and graph.lemma(node) == "it" and bool(postponed)


def heads_clause(graph: Graph, node: int) -> bool:
    relation = graph.relations[node]
    return relation == schemes.ROOT or (
        graph.tokens[node].pos in ("VERB", "AUX")
        and not graph.is_auxiliary(node)
        and relation not in ("amod", "cop", "compound")
    )


def noun_phrase(graph: Graph, node: int) -> Span | None:
    """Return a noun's phrase without its conjuncts, appositions and relative clauses."""
    nodes = [node]
    for parent in nodes:
        nodes += [
            child
            for child in graph.children[parent]
            if graph.relations[child] not in _BEYOND_PHRASE
        ]
    return span_around(graph, node, range(min(nodes), max(nodes) + 1))


def clause(graph: Graph, node: int, without: int = -1) -> Span | None:
    """Return a verb's clause without its conjuncts and the branch that begins at `without`."""
    kept = [c for c in graph.children[node] if graph.relations[c] not in _BEYOND_CLAUSE]
    below = (n for child in kept if child != without for n in graph.subtree(child, without))
    return span_around(graph, node, sorted([node, *below]))


def controller(graph: Graph, node: int) -> int | None:
    """Find the nearest subject above the word: "she" for "help" in "she asked for help"."""
    for upper in graph.upwards(node):
        if found := graph.dependents(upper, schemes.SUBJECT, schemes.PASSIVE_SUBJECT):
            return found[0]
    return None


def understood_subject(graph: Graph, node: int) -> int | None:
    """Find the subject, also of "she is sure", "she tried to go" and "she ran and hid"."""
    while graph.relations[node] in _SHARING and graph.tokens[node].pos != "NOUN":
        if graph.has_subject(node):
            break
        node = graph.heads[node]
    return next(iter(graph.dependents(node, schemes.SUBJECT, schemes.PASSIVE_SUBJECT)), None)


def is_imperative(graph: Graph, node: int) -> bool:
    is_bare = graph.tokens[node].tag in _IMPERATIVE_TAGS and not graph.has_subject(node)
    marks = [graph.lemma(n) for n in graph.dependents(node, schemes.AUXILIARY)]
    return is_bare and "to" not in marks and understood_subject(graph, node) is None


def arguments(graph: Graph, node: int) -> dict[int, Attachment]:
    """Return the word's own dependents, and those behind its prepositions."""
    children = graph.children[node]
    behind = [n for c in children for n in graph.dependents(c, schemes.PREPOSITION_OBJECT)]
    found = {n: attachment(graph, n) for n in (*children, *behind)}
    return {n: at for n, at in found.items() if at.function != "other" and at.governor == node}
