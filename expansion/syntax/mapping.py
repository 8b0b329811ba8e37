"""From annotated spans to graph nodes, with a mismatch score (Fürstenau 2011, 2.2)."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from operator import attrgetter

from expansion.sentences import Instance, Spans
from expansion.syntax.graph import Graph
from expansion.syntax.phrases import phrase

_START, _END = attrgetter("start"), attrgetter("end")


@dataclass(frozen=True, slots=True)
class RoleNode:
    name: str
    node: int
    spans: Spans  # as annotated
    mismatch: int


@dataclass(frozen=True, slots=True)
class Mapping:
    graph: Graph
    target: int
    target_mismatch: int
    roles: tuple[RoleNode, ...]

    @property
    def mismatch(self) -> int:
        """Count letters and digits in an annotated span or in its node's phrase, but not both."""
        return self.target_mismatch + sum(role.mismatch for role in self.roles)


def map_instance(graph: Graph, instance: Instance) -> Mapping:
    target = target_node(graph, instance.target)
    token = graph.tokens[target]
    # The other words of a multiword target are no mismatch; a word cut in two is.
    marked = _letters(graph.text, instance.target)
    target_mismatch = len(_letters(graph.text, ((token.start, token.end),)) - marked)
    roles: list[RoleNode] = []
    for role in instance.overt_roles:
        nodes = [_map_spans(graph, target, role.name, role.spans)]
        if nodes[0].mismatch and len(role.spans) > 1:
            # Parts marked one by one, like a noun and its relative pronoun, get a node each.
            parts = [_map_spans(graph, target, role.name, (span,)) for span in role.spans]
            nodes = min(nodes, parts, key=lambda found: sum(node.mismatch for node in found))
        roles += nodes
    return Mapping(graph, target, target_mismatch, tuple(roles))


def target_node(graph: Graph, target: Spans) -> int:
    """Find the head of a target's words: the highest, a verb before others, then the first."""
    nodes = covered_nodes(graph, target)
    words = [node for node in nodes if graph.is_word(node)] or nodes
    return min(_tops(graph, words), key=lambda node: graph.tokens[node].pos != "VERB")


def covered_nodes(graph: Graph, spans: Spans) -> list[int]:
    tokens = graph.tokens
    runs = (
        range(bisect_right(tokens, start, key=_END), bisect_left(tokens, end, key=_START))
        for start, end in spans
    )
    nodes = sorted({node for run in runs for node in run})
    return nodes or [min(range(len(tokens)), key=lambda n: abs(tokens[n].start - spans[0][0]))]


def _map_spans(graph: Graph, target: int, name: str, spans: Spans) -> RoleNode:
    wanted = _letters(graph.text, spans)
    covered = covered_nodes(graph, spans)
    tops = _tops(graph, covered)
    mismatch, node = min(
        (len(wanted ^ _letters(graph.text, phrase(graph, node, target))), node)
        for node in {*tops, *(child for top in tops for child in graph.children[top])} & {*covered}
    )
    return RoleNode(name, node, spans, mismatch)


def _tops(graph: Graph, nodes: list[int]) -> list[int]:
    """Keep the nodes that depend on none of the others."""
    among = set(nodes)
    return [node for node in nodes if graph.heads[node] == node or graph.heads[node] not in among]


def _letters(text: str, spans: Spans) -> set[int]:
    return {at for start, end in spans for at in range(start, end) if text[at].isalnum()}
