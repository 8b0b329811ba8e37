"""A missing role in its discourse, and where such roles are in a corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from expansion.implicit.discourse import Discourse, numbered_role
from expansion.implicit.preferences import role_key
from expansion.implicit.rolesets import Roleset, roleset_of
from expansion.sentences import Instance, Role, Sentence, Span
from expansion.syntax.arguments import Attachment, arguments
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import target_node

BEFORE = 10
AFTER = 2


@dataclass(frozen=True)
class RoleQuery:
    discourse: Discourse
    position: int
    instance: Instance
    name: str

    @cached_property
    def role(self) -> str:
        return role_key(self.name)

    @property
    def frame(self) -> str:
        return self.instance.frame or ""

    @property
    def key(self) -> str:
        return f"{self.role} of {self.frame}"

    @property
    def graph(self) -> Graph:
        return self.discourse.graphs[self.position]

    @cached_property
    def node(self) -> int:
        return target_node(self.graph, self.instance.target)

    @property
    def part_of_speech(self) -> str:
        pos = self.graph.tokens[self.node].pos
        return {"VERB": "verb", "AUX": "verb", "NOUN": "noun", "PROPN": "noun"}.get(pos, "other")

    @cached_property
    def roleset(self) -> Roleset | None:
        is_verb = self.part_of_speech != "noun"
        return roleset_of(self.frame, self.discourse.language, is_verb=is_verb)

    @property
    def is_first_role(self) -> bool:
        """Say whether a subject would fill the role."""
        if self.roleset and self.roleset.kinds:
            return self.role == min(self.roleset.kinds)
        return self.role == "arg0" or not (self.role.startswith("arg") or self.spoken)

    @cached_property
    def arguments(self) -> dict[int, Attachment]:
        return arguments(self.graph, self.node)

    @cached_property
    def spoken(self) -> set[str]:
        """Return the marked overt roles, or else PropBank's as the parse suggests them."""
        if self.instance.overt_roles or not self.roleset:
            return {role_key(role.name) for role in self.instance.overt_roles}
        return {numbered_role(at) for at in self.arguments.values()} - {""}

    @cached_property
    def taken(self) -> list[Span]:
        overt = self.instance.overt_roles
        return [*self.instance.target, *(span for role in overt for span in role.spans)]


class Gap(NamedTuple):
    sentence: int  # its position in the corpus
    place: int  # the instance's position in the sentence
    role: Role
    query: RoleQuery


def documents(sentences: Sequence[Sentence]) -> Iterator[range]:
    start = 0
    for _, run in groupby(sentence.document for sentence in sentences):
        yield (found := range(start, start + sum(1 for _ in run)))
        start = found.stop


def gaps_in(
    sentences: Sequence[Sentence],
    document: range,
    language: str,
    wanted: Callable[[int, int, Instance], Iterable[Role]],
    *,
    whole: bool = False,
    sees_links: bool = True,
) -> Iterator[Gap]:
    """Yield missing roles, each with its neighbourhood or the `whole` document as its discourse.

    `wanted` gets the positions of a sentence and of its instance, and the instance.
    """
    discourse, read = None, range(0)
    for number in document:
        sentence = sentences[number]
        for place, instance in enumerate(sentence.frames):
            for role in (
                wanted(number, place, instance) if sentence.tokens and instance.target else ()
            ):
                near = range(
                    max(document.start, number - BEFORE), min(document.stop, number + AFTER + 1)
                )
                if not discourse or read != (document if whole else near):
                    read = document if whole else near
                    discourse = Discourse(
                        sentences[read.start : read.stop], language, sees_links=sees_links
                    )
                query = RoleQuery(discourse, number - read.start, instance, role.name)
                yield Gap(number, place, role, query)
