"""Candidate targets and training examples, with each word as its target sees it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from expansion.encoding.words import Encoding
from expansion.learning.keys import Keys, key, keys
from expansion.sentences import Instance, Role, Sentence, Span, united
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import covered_nodes
from expansion.syntax.phrases import span_of_words
from expansion.syntax.units import Target, unit_key

REACH = 70
"""Tokens on either side of a target within which roles are sought."""
_FAR = 6  # steps, beyond which all paths are one
_OPEN_CLASSES = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "NUM", "X"})
Extent = tuple[int, int]
"""The first and the last word of a span."""


@dataclass(frozen=True, eq=False)
class Text:
    """A parsed sentence and its words' vectors."""

    graph: Graph
    vectors: NDArray[np.int8]  # (words, dimensions)
    attention: NDArray[np.uint8]  # as in an Encoding

    @classmethod
    def of(cls, sentence: Sentence, encoding: Encoding) -> "Text":
        return cls(Graph(sentence.text, sentence.tokens), *encoding)

    @cached_property
    def is_word(self) -> list[bool]:
        return [self.graph.is_word(node) for node in range(len(self.graph))]

    @cached_property
    def columns(self) -> dict[str, Keys]:
        graph, nodes = self.graph, range(len(self.graph))
        heads = np.array(graph.heads)
        content = np.array([(graph.companions(node) or [node])[0] for node in nodes])
        tags = keys(token.tag or token.pos for token in graph.tokens)
        lemmas = keys(graph.lemma(node) for node in nodes)
        return {
            "head": heads,
            "is_word": np.array(self.is_word, np.int64),
            "relation": keys(graph.relations),
            "pos": keys(token.pos for token in graph.tokens),
            "tag": tags,
            "lemma": lemmas,
            "parent": lemmas[heads],
            "content_node": content,
            "content": lemmas[content],
            "content_tag": tags[content],
            # Function words and punctuation stand for themselves, other words for their class.
            "cue": keys(
                t.pos if t.pos in _OPEN_CLASSES else graph.word(node).lower()
                for node, t in enumerate(graph.tokens)
            ),
        }


@dataclass(frozen=True, eq=False)
class Candidate:
    """A candidate target in its encoded sentence."""

    text: Text
    target: Target
    corpus: str = ""  # the other corpus that it comes from, if it is not the project's

    @cached_property
    def nodes(self) -> list[int]:
        return covered_nodes(self.text.graph, self.target.spans)

    @cached_property
    def window(self) -> slice:
        """Return the tokens within reach, and the neighbour on either side of those."""
        node = self.target.node
        return slice(max(node - REACH - 1, 0), min(node + REACH + 2, len(self.text.graph)))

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
    """Every column has a row for each token in each candidate's window.

    `head` names such a row. For a head beyond the window, it lies outside the candidate's rows.
    """

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        sizes = [each.window.stop - each.window.start for each in candidates]
        self.starts = np.cumsum([0, *sizes])
        # What is added to the number of a candidate's token to give its row.
        self.shifts = self.starts[:-1] - [each.window.start for each in candidates]
        self.targets = self.shifts + [each.target.node for each in candidates]
        self.columns = {
            name: np.concatenate([each.text.columns[name][each.window] for each in candidates])
            for name in candidates[0].text.columns
        }
        self.columns["head"] += np.repeat(self.shifts, sizes)
        seen = np.array([row for each in candidates for row in _as_seen(each)], np.int64)
        names = ("path", "short_path", "steps", "in_target")
        self.columns |= dict(zip(names, np.ascontiguousarray(seen.T), strict=True))


def _as_seen(candidate: Candidate) -> Iterator[tuple[int, int, int, bool]]:
    """Yield for each word its path from the target, that path in short, and its length."""
    graph, heads, inside = candidate.text.graph, candidate.text.graph.heads, set(candidate.nodes)
    found = {candidate.target.node: ("", "", 0)}
    for lower, upper in pairwise(islice(graph.upwards(candidate.target.node), _FAR + 1)):
        path, short, steps = found[lower]
        step = f"^{graph.relations[lower]}"
        # Control, raising and coordination put any number of verbs between a target and its
        # subject.
        is_verb = graph.tokens[upper].pos in ("VERB", "AUX")
        short = short.removesuffix("^") + "^" if is_verb else short + step
        found[upper] = path + step, short, steps + 1
    # From each word upwards, since a search from the target would visit all of a long list.
    for node in range(candidate.window.start, candidate.window.stop):
        upper, below = node, list[int]()
        while upper not in found and len(below) < _FAR:
            below.append(upper)
            upper = heads[upper]
        if upper not in found or found[upper][2] + len(below) > _FAR:
            yield 0, 0, _FAR + 1, node in inside
            continue
        path, short, steps = found[upper]
        for lower in reversed(below):
            step = f" {graph.relations[lower]}"
            path, short, steps = found[lower] = path + step, short + step, steps + 1
        yield key(path), key(short), steps, node in inside


@dataclass(frozen=True, eq=False)
class Example:
    candidate: Candidate
    frame: str
    instance: Instance
    is_partial: bool = False  # words without a role may still have one

    @cached_property
    def roles(self) -> dict[Extent, str]:
        return extents(self.candidate, self.instance.roles)


def extents(candidate: Candidate, roles: Iterable[Role]) -> dict[Extent, str]:
    """Map the roles to their first and last tokens. Of roles that overlap, the first counts."""
    found: dict[Extent, str] = {}
    for role in roles:
        for first, last in filter(None, (_extent(candidate, span) for span in role.spans)):
            if not any(first <= end and start <= last for start, end in found):
                found[first, last] = role.name
    return found


def overt_roles(candidate: Candidate, roles: Mapping[Extent, str]) -> tuple[Role, ...]:
    spans: dict[str, list[Span]] = defaultdict(list)
    for (first, last), name in sorted(roles.items()):
        spans[name].append(span_of_words(candidate.text.graph, first, last))
    return tuple(Role(name, united(parts)) for name, parts in spans.items())


def _extent(candidate: Candidate, span: Span) -> Extent | None:
    words = [n for n in covered_nodes(candidate.text.graph, (span,)) if candidate.text.is_word[n]]
    return (words[0], words[-1]) if words else None
