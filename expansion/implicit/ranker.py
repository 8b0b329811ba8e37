"""What both linkers do alike: collect training examples, and rank a missing role's antecedents."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from itertools import chain
from typing import ClassVar, NamedTuple, Self

import numpy as np

from expansion.implicit.cases import Case
from expansion.implicit.chains import chains_of, matches, right_answers
from expansion.implicit.discourse import Discourse
from expansion.implicit.examples import (
    MAX_EXAMPLES,
    LinkExample,
    is_settled,
    null_roles,
    searched_documents,
)
from expansion.implicit.queries import RoleQuery, gaps_in
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Mention, Role, Sentence


class ScoredMention(NamedTuple):
    mention: Mention
    probability: float  # that this is the entity meant, if the role is recoverable


class Ranking(NamedTuple):
    candidates: tuple[ScoredMention, ...]  # the best first, one mention of each entity
    recoverable: float  # the probability that the text mentions what is meant
    informativeness: float  # from 0 up: how much the linker would learn from the answer


class Ranker:
    language: str
    links: int  # that it has learned from
    decides: bool  # whether it knows better than the labeler which missing roles are definite
    reads_whole_documents: ClassVar[bool] = False
    names_missing_roles: ClassVar[bool] = False  # or else the labeler does

    def rank(
        self,
        window: Sequence[Sentence],
        position: int,
        instance: Instance,
        role: str,
        *,
        shown: range | None = None,
        limit: int = 5,
    ) -> Ranking:
        """Rank antecedents for a role of `instance`, which is in `window[position]`, saved or not.

        The window is consecutive sentences of one document. With `shown`, candidates come from
        those positions alone, and the other sentences only inform the choice.
        """
        if not (window[position].tokens and instance.target):
            return Ranking((), 0, 0)
        query = RoleQuery(Discourse(window, self.language), position, instance, role)
        is_definite = not any(r.name == role and r.null == "unknown" for r in instance.roles)
        return self.answer(self.case(query, shown), is_definite=is_definite, limit=limit)

    def case(self, query: RoleQuery, shown: range | None = None) -> Case:
        raise NotImplementedError

    def answer(self, case: Case, *, is_definite: bool, limit: int = 5) -> Ranking:
        """Rank a case's mentions. `is_definite` says that somebody has called the role a DNI."""
        raise NotImplementedError

    def is_worth_linking(self, ranking: Ranking) -> bool:
        raise NotImplementedError

    def fitted(
        self, corpora: Mapping[str, Sequence[LinkExample]], without: Collection[str] = ()
    ) -> Self:
        """Return a copy that is fitted to the examples, without some groups of features."""
        raise NotImplementedError

    def examples(
        self, sentences: Sequence[Sentence], progress: Progress = silent
    ) -> list[LinkExample]:
        """Collect training examples: beyond MAX_EXAMPLES, from an even sample of the sentences."""
        searched = searched_documents(sentences)
        numbers = [n for n in chain(*searched) if null_roles(sentences[n].frames)]
        offered = sum(len(null_roles(sentences[n].frames)) for n in numbers)
        if offered > (most := MAX_EXAMPLES):
            settled = [n for n in numbers if any(map(is_settled, null_roles(sentences[n].frames)))]
            numbers = [*numbers[:: offered // most + 1], *settled[:: len(settled) // most + 1]]
        chosen = set(numbers)

        def wanted(number: int, place: int, instance: Instance) -> list[Role]:
            return null_roles([instance]) if number in chosen else []

        found, whole = [], self.reads_whole_documents
        for document in searched:
            chains = chains_of(sentences[document.start : document.stop])
            # New text has no links to lean on, so an example must not see the others.
            gaps = gaps_in(
                sentences, document, self.language, wanted, whole=whole, sees_links=False
            )
            for number, _, role, query in gaps:
                progress("Learning links", number, len(sentences))
                case, answers = self.case(query), right_answers(role, chains)
                by_sentence = defaultdict(list)
                for answer in answers:
                    by_sentence[answer.sentence].append(answer)
                hits = [
                    any(matches(m, a) for a in by_sentence.get(m.sentence, ()))
                    for m in case.mentions
                ]
                found.append(
                    LinkExample(
                        case, role, answers, np.array(hits, bool), number, query.part_of_speech
                    )
                )
        return found

    def missing_roles(self, query: RoleQuery) -> list[Role]:
        """Name an instance's missing roles, if this linker `names_missing_roles`."""
        return []


def best_entities(case: Case, shares: Sequence[float], limit: int) -> tuple[ScoredMention, ...]:
    """Rank entities by the summed shares of their mentions, and show each by its likeliest."""
    totals: dict[Hashable, float] = defaultdict(float)
    best: dict[Hashable, Mention] = {}
    for number in sorted(range(len(shares)), key=lambda n: -shares[n]):
        totals[case.entities[number]] += shares[number]
        best.setdefault(case.entities[number], case.mentions[number])
    found: list[ScoredMention] = []
    for entity in sorted(totals, key=lambda entity: -totals[entity]):
        if len(found) < limit and not any(matches(best[entity], c.mention) for c in found):
            found.append(ScoredMention(best[entity], min(totals[entity], 1)))
    return tuple(found)
