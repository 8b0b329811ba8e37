"""The sentences of many targets laid end to end, with each word as its target sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from expansion.learning.keys import Keys, key, keys
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import covered_nodes
from expansion.syntax.units import Target, unit_key

_FAR = 6  # steps, beyond which all paths are one
_OPEN_CLASSES = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "NUM", "X"})


@dataclass(frozen=True, eq=False)
class Text:
    """A parsed sentence and its words' vectors."""

    graph: Graph
    vectors: NDArray[np.int8]  # (words, dimensions)
    attention: NDArray[np.uint8]  # as in an Encoding

    @cached_property
    def is_word(self) -> list[bool]:
        return [self.graph.is_word(node) for node in range(len(self.graph))]

    @cached_property
    def columns(self) -> dict[str, Keys]:
        graph, nodes = self.graph, range(len(self.graph))
        content = [(graph.companions(node) or [node])[0] for node in nodes]
        return {
            "head": np.array(graph.heads),
            "depth": np.array([sum(1 for _ in graph.upwards(node)) for node in nodes]),
            "is_word": np.array(self.is_word, np.int64),
            "content": np.array(content),
            "relation": keys(graph.relations),
            "pos": keys(token.pos for token in graph.tokens),
            "tag": keys(token.tag or token.pos for token in graph.tokens),
            "lemma": keys(graph.lemma(node) for node in nodes),
            # Function words and punctuation stand for themselves, other words for their class.
            "cue": keys(
                t.pos if t.pos in _OPEN_CLASSES else graph.word(node).lower()
                for node, t in enumerate(graph.tokens)
            ),
        }


@dataclass(frozen=True, eq=False)
class Site:
    """A target in its sentence."""

    text: Text
    target: Target
    corpus: str = ""  # the other corpus that it comes from, if it is not the project's

    @cached_property
    def nodes(self) -> list[int]:
        return covered_nodes(self.text.graph, self.target.spans)

    @cached_property
    def unit(self) -> str:
        return str(unit_key(self.target.unit))

    @cached_property
    def voice(self) -> str:
        graph, node = self.text.graph, self.target.node
        return "passive" if graph.is_passive(node) else graph.tokens[node].tag or "active"

    @cached_property
    def valence(self) -> str:
        graph, node = self.text.graph, self.target.node
        return f"{graph.is_passive(node)} {graph.has_subject(node)} {graph.has_object(node)}"


class Words:
    """Every column has a row for each word of each site; `head` and `content` name such rows."""

    def __init__(self, sites: Sequence[Site]) -> None:
        sizes = [len(site.text.graph) for site in sites]
        self.starts = np.cumsum([0, *sizes])
        self.targets = self.starts[:-1] + [site.target.node for site in sites]
        self.columns = {
            name: np.concatenate([site.text.columns[name] for site in sites])
            for name in sites[0].text.columns
        }
        for name in ("head", "content"):
            self.columns[name] += np.repeat(self.starts[:-1], sizes)
        seen = np.array([row for site in sites for row in _as_seen(site)], np.int64)
        names = ("path", "short_path", "steps", "in_target")
        self.columns |= dict(zip(names, np.ascontiguousarray(seen.T), strict=True))


def _as_seen(site: Site) -> list[tuple[int, int, int, bool]]:
    """For each word: its path from the target, that path in short, and the number of steps."""
    graph = site.text.graph
    found = {site.target.node: ("", "", 0)}
    waiting = [site.target.node]
    for source in waiting:
        path, short, steps = found[source]
        for goal in (graph.heads[source], *graph.children[source]):
            if goal in found or steps == _FAR:
                continue
            relation, is_upwards = graph.step(source, goal)
            step = f"^{relation}" if is_upwards else f" {relation}"
            # Control, raising and coordination put any number of verbs between a target and
            # its subject.
            if is_upwards and graph.tokens[goal].pos in ("VERB", "AUX"):
                found[goal] = path + step, short.removesuffix("^") + "^", steps + 1
            else:
                found[goal] = path + step, short + step, steps + 1
            waiting.append(goal)
    inside = site.nodes
    seen = [(0, 0, _FAR + 1, node in inside) for node in range(len(graph))]
    for node, (path, short, steps) in found.items():
        seen[node] = key(path), key(short), steps, node in inside
    return seen
