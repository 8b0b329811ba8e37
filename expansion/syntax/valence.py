"""How a role is realised: its phrase type and grammatical function, in FrameNet's terms."""

from typing import NamedTuple

from expansion.sentences import Spans, overlap
from expansion.syntax import schemes
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import covered_nodes

_SUBJECTS = (schemes.SUBJECT, schemes.PASSIVE_SUBJECT)
_CLAUSES = ("VERB", "AUX")


class Realisation(NamedTuple):
    phrase_type: str
    function: str


INCORPORATED = Realisation("INC", "")


def realisation(graph: Graph, target: int, spans: Spans) -> Realisation:
    """Return a role's phrase type and function. If it has several parts, the first counts."""
    covered = covered_nodes(graph, spans[:1])
    word = graph.tokens[target]
    if covered == [target] and overlap(spans, ((word.start, word.end),)):
        return INCORPORATED
    words = [node for node in covered if graph.is_word(node)] or covered
    head = min(words, key=lambda node: len(list(graph.upwards(node))))
    function = _function(graph, target, head, words[0])
    return Realisation(_phrase_type(graph, target, head, words, function), function)


def _function(graph: Graph, target: int, head: int, first: int) -> str:
    relation, kind = graph.relations[head], graph.tokens[target].pos
    is_oblique = graph.tokens[first].pos in ("ADP", "SCONJ", "ADV")
    if graph.heads[head] == target:
        if relation in _SUBJECTS:
            return "Ext"
        if relation == "poss":
            return "Gen"
        if relation == "appos":
            return "Appositive"
        is_object = relation in (schemes.OBJECT, schemes.INDIRECT_OBJECT)
        return "Obj" if is_object or relation == schemes.PREPOSITION_OBJECT else "Dep"
    if graph.heads[target] == head and graph.relations[target] == "amod":
        return "Head"
    if is_oblique and kind != "ADP":
        return "Dep"
    if target in graph.upwards(head) and head > target:
        return "Obj" if kind == "VERB" and graph.tokens[head].pos not in _CLAUSES else "Dep"
    # What stands outside the target's phrase is controlled, raised or shared.
    return "Ext" if head < target or relation in _SUBJECTS or kind == "ADP" else "Dep"


def _phrase_type(graph: Graph, target: int, head: int, words: list[int], function: str) -> str:
    kind, first = graph.tokens[head].pos, graph.tokens[words[0]]
    if function == "Gen" or graph.relations[head] == "poss":
        return "Poss"
    if "ADP" in (kind, first.pos):
        preposition = head if kind == "ADP" else words[0]
        is_gerund = any(_is_gerund(graph, node) for node in graph.companions(preposition))
        return f"{'PPing' if is_gerund else 'PP'}[{graph.word(preposition).lower()}]"
    if kind in _CLAUSES:
        return _clause_type(graph, head, words)
    if kind in ("ADV", "PART"):
        return "AVP"
    if kind == "ADJ":
        return "AJP"
    is_modifier = graph.heads[head] == target and graph.relations[head] == "compound"
    return "N" if is_modifier or function == "Head" else "NP"


def _clause_type(graph: Graph, head: int, words: list[int]) -> str:
    inside = [node for node in graph.children[head] if node in words]
    relations = {graph.relations[node] for node in inside}
    if schemes.SUBORDINATOR in relations and graph.relations[head] == "advcl":
        return "Sub"
    if any(graph.tokens[n].pos == "PART" and graph.is_auxiliary(n) for n in inside):
        return "VPto"
    if not relations.isdisjoint(_SUBJECTS):
        return "Sfin"
    return "VPing" if _is_gerund(graph, head) else "VP"


def _is_gerund(graph: Graph, node: int) -> bool:
    return graph.tokens[node].pos in _CLAUSES and graph.word(node).lower().endswith("ing")
