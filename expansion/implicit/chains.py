"""Mentions of one entity, and when two antecedents are the same link."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from expansion.sentences import Mention, Role, Sentence

Chain = Collection[Mention]
"""The mentions of one entity in one document."""


def matches(first: Mention, second: Mention) -> bool:
    """Say whether two mentions have a Dice overlap of a half: people draw edges differently."""
    if first.sentence != second.sentence:
        return False
    shared = sum(max(0, min(b, d) - max(a, c)) for a, b in first.spans for c, d in second.spans)
    return shared > 0 and 4 * shared >= sum(b - a for a, b in (*first.spans, *second.spans))


def same_link(first: Mention, second: Mention, chains: Iterable[Chain] = ()) -> bool:
    """Say whether two antecedents are the same words, or mentions of one chain."""
    return matches(first, second) or any(
        any(matches(first, m) for m in chain) and any(matches(second, m) for m in chain)
        for chain in chains
    )


def chains_of(document: Iterable[Sentence]) -> list[Chain]:
    """Return the coreference chains that the sentences of one document carry."""
    found: dict[str, list[Mention]] = defaultdict(list)
    for sentence in document:
        for mention in sentence.coreference:
            found[mention.chain].append(Mention(sentence.id, mention.spans))
    return list(found.values())


def right_answers(role: Role, chains: Iterable[Chain]) -> list[Mention]:
    """Return the role's antecedent, and every other mention that would be the same link."""
    listed = [*filter(None, [role.antecedent]), *role.mentions]
    joined = (c for c in chains if any(matches(link, m) for m in c for link in listed))
    return [*listed, *(mention for chain in joined for mention in chain)]
