"""The linker's training data: links, the roles that have none, and the fillers of overt roles."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from expansion.implicit.cases import Case
from expansion.implicit.phrases import Phrase, filler_at
from expansion.implicit.queries import documents
from expansion.implicit.words import nouns_of
from expansion.sentences import NOT_RECOVERABLE, Instance, Mention, Role, Sentence
from expansion.syntax.graph import Graph

MAX_EXAMPLES = 3000
"""About so many missing roles, and as many sentences with links: the weights are few."""
_MOST_FILLERS = 100  # of one role of one frame


@dataclass(frozen=True)
class LinkExample:
    case: Case
    role: Role
    answers: list[Mention]  # empty without a link
    is_right: NDArray[np.bool_]  # of each of the case's mentions
    sentence: int  # its position in the corpus
    part_of_speech: str


def is_settled(role: Role) -> bool:
    return not role.spans and bool(
        role.antecedent or role.mentions or NOT_RECOVERABLE in role.flags
    )


def searched_documents(sentences: Sequence[Sentence]) -> list[range]:
    """List the documents where somebody sought antecedents. Only there does a lack of one tell."""
    return [
        document
        for document in documents(sentences)
        if any(is_settled(role) for n in document for role in null_roles(sentences[n].frames))
    ]


def null_roles(instances: Iterable[Instance]) -> list[Role]:
    return [
        role
        for instance in instances
        if instance.status == "approved"
        for role in instance.roles
        if is_settled(role) or (role.null in ("DNI", "INI", "CNI") and not role.spans)
    ]


def overt_fillers(
    sentences: Iterable[Sentence], language: str
) -> Iterator[tuple[str, str, Phrase]]:
    """Yield the frame, the name and the phrase of each approved overt role, up to a limit."""
    seen, nouns = Counter[tuple[str, str]](), nouns_of(language)
    for sentence in sentences:
        roles = [
            (instance.frame, role)
            for instance in sentence.frames
            if instance.frame and instance.status == "approved" and sentence.tokens
            for role in instance.overt_roles
            if seen[instance.frame, role.name] < _MOST_FILLERS
        ]
        graph = Graph(sentence.text, sentence.tokens if roles else ())
        for frame, role in roles:
            seen[frame, role.name] += 1
            if phrase := filler_at(graph, role.spans, language, nouns):
                yield frame, role.name, phrase
