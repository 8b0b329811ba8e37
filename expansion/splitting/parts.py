"""Each sentence's part, or the reason why there can be no such parts."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from expansion.errors import InputError
from expansion.splitting.stratification import Group, stratify


class SentenceToSplit(NamedTuple):
    """A sentence as a split sees it: a key that its copies share, and its frames."""

    wording: bytes
    frames: Collection[str] = ()


class SplitConstraint(NamedTuple):
    """Pairs that stay in one part, also by way of something that is not split itself."""

    rule: str  # for a refusal, such as "each document stays in one part"
    pairs: Sequence[tuple[Hashable, Hashable]]
    remedy: str = "Annotate more sentences that differ from these"


def stratified_split(
    sentences: Mapping[int, SentenceToSplit],
    ties: Sequence[SplitConstraint],
    shares: Mapping[str, float],
    for_test: Collection[Hashable] = (),
) -> dict[int, str]:
    """Assign each sentence a part, whatever the ids and their order. `ties` must join copies.

    >>> two = {1: SentenceToSplit(b"a"), 2: SentenceToSplit(b"b")}
    >>> sorted(stratified_split(two, [], {"train": 1, "test": 1}).values())
    ['test', 'train']
    """
    parts, fault = _outcome(sentences, ties, shares, for_test)
    if not fault:
        return parts
    refusal = f"The split {'/'.join(map(str, shares.values()))} cannot be made: {fault}."
    given = [tie for tie in ties if tie.pairs]
    # The cause is what the split would succeed without.
    for cause in given:
        others = [tie for tie in given if tie is not cause]
        if not _outcome(sentences, others, shares, for_test)[1]:
            raise InputError(f"{refusal} That is because {cause.rule}. {cause.remedy}.")
    if given and not _outcome(sentences, (), shares, for_test)[1]:
        rules = ", and ".join(tie.rule for tie in given)
        raise InputError(f"{refusal} That is because {rules}. {given[0].remedy}.")
    if for_test and not _outcome(sentences, (), shares, ())[1]:
        raise InputError(
            f"{refusal} That is because the project’s test set goes to test. Annotate more"
            " sentences outside it."
        )
    raise InputError(
        f"{refusal} There are too few sentences to give each part its share of each frame."
        " Annotate more, or choose more even shares or fewer parts."
    )


def _outcome(
    sentences: Mapping[int, SentenceToSplit],
    ties: Iterable[SplitConstraint],
    shares: Mapping[str, float],
    for_test: Collection[Hashable],
) -> tuple[dict[int, str], str]:
    together = DisjointSet([*sentences, *for_test])
    for first, second in (pair for tie in ties for pair in tie.pairs):
        together.add(first)
        together.add(second)
        together.merge(first, second)
    members: dict[Hashable, list[int]] = {}
    # Wordings are hashes, so their order is as good as random, and the same each time.
    for key in sorted(sentences, key=lambda key: sentences[key].wording):
        members.setdefault(together[key], []).append(key)
    tested = {together[key] for key in for_test}
    groups = [
        Group(len(keys), _frames(sentences[key] for key in keys), root in tested)
        for root, keys in members.items()
    ]
    parts, fault = stratify(groups, shares, sum(key in sentences for key in for_test))
    if fault:
        return {}, fault
    placed = zip(members.values(), parts, strict=True)
    return {key: part for keys, part in placed for key in keys}, ""


def _frames(sentences: Iterable[SentenceToSplit]) -> Counter[str]:
    """Count frames in their order, since the last digit of a sum of costs depends on it."""
    return Counter(sorted(frame for sentence in sentences for frame in set(sentence.frames)))
