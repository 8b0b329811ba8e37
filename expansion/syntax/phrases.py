"""From a head to the words that it stands for as a role of some target."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from expansion.sentences import Role, Span, Spans, united
from expansion.syntax.graph import Graph, may_be_argument

_PAIRS = {
    "(": ")",
    "[": "]",
    '"': '"',
    "“": "”",
    "„": "“",
    "»": "«",
    "«": "»",
    "`": "'",
    "``": "''",
}
_SIGNS = frozenset("$£€¥%§")

Run = tuple[int, int]
"""The first and the last of some words or signs, with no other phrase's word between them."""


def phrase(graph: Graph, node: int, target: int) -> Spans:
    """Return a node's yield. Above the target, it lacks the target's branch and all beyond it."""
    if node == target:
        return _spans(graph, _runs(graph, [node]))
    above = list(graph.upwards(target))
    if node not in above:
        return _spans(graph, _runs(graph, graph.subtree(node)))
    runs = _runs(graph, graph.subtree(node, without=above[above.index(node) - 1]))
    return _spans(graph, _around(graph, node, runs))


def _each_phrase(graph: Graph, target: int) -> dict[int, Spans]:
    """Build every node's `phrase` from those below it, so that a deep tree is quick."""
    towards_target = {upper: lower for lower, upper in pairwise(graph.upwards(target))}
    downwards = [node for node, head in enumerate(graph.heads) if head == node]
    for node in downwards:
        downwards += graph.children[node]
    runs: dict[int, list[Run]] = {}
    for node in reversed(downwards):
        below = [child for child in graph.children[node] if child != towards_target.get(node)]
        runs[node] = _runs(graph, [node], (run for child in below for run in runs[child]))
    runs |= {node: _around(graph, node, runs[node]) for node in towards_target}
    runs[target] = _runs(graph, [target])
    return {node: _spans(graph, its) for node, its in runs.items()}


def span_around(graph: Graph, node: int, nodes: Iterable[int]) -> Span | None:
    """Return the unbroken stretch of the nodes that holds `node`."""
    return next(iter(_spans(graph, _around(graph, node, _runs(graph, nodes)))), None)


def roles_at(graph: Graph, target: int, heads: Iterable[tuple[str, int]]) -> tuple[Role, ...]:
    """Make roles from their (name, head) pairs, in the order of the text."""
    spans: dict[str, list[Span]] = defaultdict(list)
    for name, node in heads:
        spans[name] += phrase(graph, node, target)
    roles = (Role(name, united(parts)) for name, parts in spans.items() if parts)
    return tuple(sorted(roles, key=lambda role: role.spans))


def all_phrases(graph: Graph, target: int) -> Spans:
    """List the steps by which a selection can grow along the parse, shortest first."""
    spans = {span for some in _each_phrase(graph, target).values() for span in some}
    return tuple(sorted(spans, key=lambda span: (span[1] - span[0], span)))


def likely_roles(graph: Graph, target: int) -> Spans:
    """List disjoint phrases: the target's dependents, then those above and beside it."""
    found: list[Span] = []
    phrases, taken = _each_phrase(graph, target), set[int]()
    branch = dict.fromkeys(graph.upwards(target))
    for node in [*branch, *graph.conjuncts(target)]:
        is_above = node in branch and node != target
        is_noun_above = is_above and graph.tokens[node].pos in ("NOUN", "PROPN", "PRON")
        bound = {*graph.particles(node), *graph.companions(node)}
        heads = [n for n in graph.children[node] if n not in branch and n not in bound]
        heads = [n for n in heads if may_be_argument(graph.relations[n])]
        for head in [node] * is_noun_above + heads:
            for span in phrases[head]:
                if taken.isdisjoint(range(*span)):
                    found.append(span)
                    taken.update(range(*span))
    return tuple(found)


def span_of_words(graph: Graph, first: int, last: int) -> Span:
    """Return the span from one word to another, with the $ or % of a number at either end."""
    if graph.word(first)[:1].isdigit() and first and graph.word(first - 1) in _SIGNS - {"%"}:
        first -= 1
    if graph.word(last)[-1:].isdigit() and last + 1 < len(graph):
        following = graph.word(last + 2)[:1] if last + 2 < len(graph) else ""
        last += graph.word(last + 1) in _SIGNS - {"§"} and not following.isdigit()
    if kept := [node for node in (first, last) if _counts(graph, node)]:
        return _with_brackets(graph, kept[0], kept[-1])
    return graph.tokens[first].start, graph.tokens[last].end


def _counts(graph: Graph, node: int) -> bool:
    """Say whether a token is a word or a sign. Parsers attach punctuation too loosely."""
    return graph.is_word(node) or graph.word(node) in _SIGNS


def _runs(graph: Graph, nodes: Iterable[int], more: Iterable[Run] = ()) -> list[Run]:
    """Join the nodes and further runs, except where words are missing between them."""
    runs: list[Run] = []
    for first, last in sorted([*((n, n) for n in nodes if _counts(graph, n)), *more]):
        if runs and not _has_word_between(graph, runs[-1][1], first):
            runs[-1] = runs[-1][0], max(last, runs[-1][1])
        else:
            runs.append((first, last))
    return runs


def _around(graph: Graph, node: int, runs: list[Run]) -> list[Run]:
    return [
        (first, last)
        for first, last in runs
        if not (_has_word_between(graph, last, node) or _has_word_between(graph, node, first))
    ]


def _has_word_between(graph: Graph, left: int, right: int) -> bool:
    return any(map(graph.is_word, range(left + 1, right)))


def _spans(graph: Graph, runs: list[Run]) -> Spans:
    return tuple([_with_brackets(graph, *run) for run in runs])


def _with_brackets(graph: Graph, first: int, last: int) -> Span:
    """Return the span of a run, with a bracket or quote at its edge whose partner is inside."""
    before = graph.word(first - 1) if first else ""
    after = graph.word(last + 1) if last + 1 < len(graph) else ""
    for opening, closing in _PAIRS.items():
        if before != opening and after != closing:
            continue
        inside = graph.words[first : last + 1]
        unclosed = inside.count(opening) - inside.count(closing)
        is_odd = opening == closing and inside.count(opening) % 2 == 1
        if after == closing and (unclosed > 0 or is_odd):
            last += 1
            break
        if before == opening and (unclosed < 0 or is_odd):
            first -= 1
            break
    return graph.tokens[first].start, graph.tokens[last].end
