"""Roles that a file gives by their head word in its own parse, whose shape is not the graph's."""

from collections.abc import Sequence

from expansion.sentences import Span, Spans
from expansion.syntax.graph import Graph
from expansion.syntax.phrases import phrase


def phrases_of_heads(graph: Graph, target: int, heads: Sequence[int]) -> list[Spans]:
    """Return the words that each head stands for, as the roles of one target."""
    branch = set(graph.upwards(target))
    nodes = [_in_graph(graph, head, branch) for head in heads]
    phrases = [phrase(graph, node, target) or (graph.tokens[node][:2],) for node in nodes]
    below = [
        span
        for node, spans in zip(nodes, phrases, strict=True)
        if node not in branch
        for span in spans
    ]
    return [
        (_between(graph, node, spans[0], below),) if node in branch and node != target else spans
        for node, spans in zip(nodes, phrases, strict=True)
    ]


def _in_graph(graph: Graph, head: int, branch: set[int]) -> int:
    """Map a head to the graph, where prepositions are above nouns, and verbs above auxiliaries."""
    node = head
    while (upper := graph.heads[node]) != node and upper not in branch:
        if not _is_parsed_below(graph, upper, head):
            break
        node = upper
    return node


def _is_parsed_below(graph: Graph, node: int, ancestor: int) -> bool:
    while node != ancestor and graph.tokens[node].head != node:
        node = graph.tokens[node].head
    return node == ancestor


def _between(graph: Graph, node: int, span: Span, others: list[Span]) -> Span:
    """Cut a span short of the other roles, which "happy" in "Is he happy?" is above too."""
    word = graph.tokens[node]
    start = max([span[0], *(end for _, end in others if end <= word.start)])
    end = min([span[1], *(start for start, _ in others if start >= word.end)])
    if (start, end) == span:
        return span
    inside = [
        token
        for number, token in enumerate(graph.tokens)
        if number == node or (start <= token.start and token.end <= end and graph.is_word(number))
    ]
    return inside[0].start, inside[-1].end
