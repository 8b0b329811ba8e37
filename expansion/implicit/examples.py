"""What a corpus teaches: its links, the roles that have none, and the fillers of overt roles."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from expansion.implicit.cases import Case
from expansion.implicit.chains import chains_of, matches, right_answers
from expansion.implicit.phrases import Phrase, filler_at
from expansion.implicit.queries import RoleQuery, documents, gaps_in
from expansion.implicit.words import nouns_of
from expansion.progress import Progress, silent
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
    """Those in which somebody has looked for antecedents. Only there does a lack of one tell."""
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


def examples_of(
    sentences: Sequence[Sentence],
    language: str,
    case_of: Callable[[RoleQuery], Case],
    *,
    whole: bool = False,
    progress: Progress = silent,
) -> list[LinkExample]:
    """Beyond MOST_LESSONS, an even sample of the sentences."""
    searched = searched_documents(sentences)
    numbers = [n for n in chain(*searched) if null_roles(sentences[n].frames)]
    offered = sum(len(null_roles(sentences[n].frames)) for n in numbers)
    if offered > (most := MAX_EXAMPLES):
        settled = [n for n in numbers if any(map(is_settled, null_roles(sentences[n].frames)))]
        numbers = [*numbers[:: offered // most + 1], *settled[:: len(settled) // most + 1]]
    chosen = set(numbers)

    def wanted(number: int, place: int, instance: Instance) -> list[Role]:
        return null_roles([instance]) if number in chosen else []

    found = []
    for document in searched:
        chains = chains_of(sentences[document.start : document.stop])
        # New text has no links to lean on, so an example must not see the others.
        gaps = gaps_in(sentences, document, language, wanted, whole=whole, sees_links=False)
        for number, _, role, query in gaps:
            progress("Learning links", number, len(sentences))
            case, answers = case_of(query), right_answers(role, chains)
            by_sentence = defaultdict(list)
            for answer in answers:
                by_sentence[answer.sentence].append(answer)
            hits = [
                any(matches(m, a) for a in by_sentence.get(m.sentence, ())) for m in case.mentions
            ]
            found.append(
                LinkExample(case, role, answers, np.array(hits, bool), number, query.part_of_speech)
            )
    return found


def overt_fillers(
    sentences: Iterable[Sentence], language: str
) -> Iterator[tuple[str, str, Phrase]]:
    """Frame, role and phrase."""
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
