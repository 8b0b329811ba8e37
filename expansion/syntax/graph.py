"""A parsed sentence as the rest of the engine sees it."""

from collections.abc import Iterator
from functools import cached_property

from expansion.sentences import Parse
from expansion.syntax import schemes
from expansion.syntax.normalisation import normalise

Step = tuple[str, bool]
"""A relation, and whether it is followed upwards, from dependent to head."""

_NO_ARGUMENTS = frozenset(
    {
        schemes.AUXILIARY,
        schemes.PASSIVE_AUXILIARY,
        schemes.PUNCTUATION,
        schemes.CONJUNCT,
        schemes.COORDINATOR,
    }
)
_COMPANIONS = frozenset({schemes.PREPOSITION_OBJECT, schemes.SUBORDINATOR})


def may_be_argument(relation: str) -> bool:
    """Apply rule 2 of the alignment domain, where conjuncts are a verb's sisters."""
    return relation not in _NO_ARGUMENTS


def is_companion(relation: str) -> bool:
    """Apply rule 4: a preposition comes with its object, and a clause with its conjunction."""
    return relation in _COMPANIONS


def kinds_of(relation: str) -> list[str]:
    """List the relation and its ever more general kinds."""
    return [relation, *(kinds_of(schemes.KINDS[relation]) if relation in schemes.KINDS else [""])]


class Graph:
    """A dependency graph over token numbers. `heads` and `relations` alone are normalised."""

    def __init__(self, text: str, tokens: Parse) -> None:
        self.text = text
        self.tokens = tokens
        self.heads, self.relations = normalise(tokens)

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.heads]
        for node, head in enumerate(self.heads):
            if head != node:
                children[head].append(node)
        return children

    @cached_property
    def words(self) -> list[str]:
        return [self.text[token.start : token.end] for token in self.tokens]

    def word(self, node: int) -> str:
        return self.text[self.tokens[node].start : self.tokens[node].end]

    def lemma(self, node: int) -> str:
        return self.tokens[node].lemma.lower()

    def is_word(self, node: int) -> bool:
        return any(map(str.isalnum, self.word(node)))

    def upwards(self, node: int) -> Iterator[int]:
        """Yield the node, its head, and so on to the root."""
        yield node
        while self.heads[node] != node:
            node = self.heads[node]
            yield node

    def subtree(self, node: int, without: int = -1) -> list[int]:
        nodes = [node]
        for parent in nodes:
            nodes.extend(child for child in self.children[parent] if child != without)
        return sorted(nodes)

    def route(self, source: int, goal: int) -> list[int] | None:
        """List the nodes from source to goal, or None if the parse does not connect them."""
        up = list(self.upwards(source))
        down: list[int] = []
        for node in self.upwards(goal):
            if node in up:
                return up[: up.index(node) + 1] + down[::-1]
            down.append(node)
        return None

    def step(self, source: int, goal: int) -> Step:
        is_upwards = self.heads[source] == goal
        return self.relations[source if is_upwards else goal], is_upwards

    def dependents(self, node: int, *relations: str) -> list[int]:
        return [child for child in self.children[node] if self.relations[child] in relations]

    def particles(self, node: int) -> list[int]:
        return self.dependents(node, schemes.PARTICLE)

    def conjuncts(self, node: int) -> list[int]:
        return self.dependents(node, schemes.CONJUNCT)

    def companions(self, node: int) -> list[int]:
        return self.dependents(node, *_COMPANIONS)

    def has_subject(self, node: int) -> bool:
        return bool(self.dependents(node, schemes.SUBJECT, schemes.PASSIVE_SUBJECT))

    def has_object(self, node: int) -> bool:
        return bool(self.dependents(node, schemes.OBJECT))

    def is_auxiliary(self, node: int) -> bool:
        return self.relations[node] in (schemes.AUXILIARY, schemes.PASSIVE_AUXILIARY)

    def is_negation(self, node: int) -> bool:
        return self.relations[node] == "neg" or self.tokens[node].lemma == "not"

    def is_passive(self, node: int) -> bool:
        marks = (schemes.PASSIVE_AUXILIARY, schemes.PASSIVE_SUBJECT, schemes.AGENT)
        return bool(self.dependents(node, *marks))
