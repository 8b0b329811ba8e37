"""How far annotators agree on frames and roles. docs/agreement.md defines each figure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import fsum

from expansion.evaluation.coefficients import Ratings, coefficients, cohen_kappa
from expansion.evaluation.fillers import role_match
from expansion.sentences import Instance, Role, Spans

NO_TARGET = "(no target)"
NO_FRAME = "(no frame)"
_CONFUSIONS = 20

_Choice = tuple[str, ...]  # the frames that one annotator gave one target, in order
Judged = Mapping[str, Sequence[Instance]]
"""One item, a word or a sentence, as each annotator who saw it left it, by name."""


@dataclass(frozen=True)
class FrameScores:
    targets: int
    observed: float | None
    fleiss_kappa: float | None
    krippendorff_alpha: float | None


@dataclass(frozen=True)
class RoleScores:
    roles: int  # compared where two or more chose the same frame and one of them gave the role
    exact: float | None
    overlap: float | None


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    cohen_kappa: float | None
    frames: FrameScores
    roles: RoleScores


@dataclass(frozen=True)
class FrameAgreement:
    """The agreement on one frame against all else, on the targets that anybody gave it."""

    frame: str
    frames: FrameScores  # `observed` is how often another annotator seconds a choice of it
    roles: RoleScores


@dataclass(frozen=True)
class RoleAgreement:
    frame: str
    role: str
    roles: RoleScores


@dataclass(frozen=True)
class Confusion:
    first: str
    second: str
    count: int  # of pairs of judgments


@dataclass(frozen=True)
class Agreement:
    """All figures of agreement, as shares from 0 to 1. Pairs go by name, the rest by frequency."""

    items: int  # that two or more annotators saw
    annotators: tuple[str, ...]
    frames: FrameScores
    roles: RoleScores
    by_pair: tuple[PairAgreement, ...]
    by_frame: tuple[FrameAgreement, ...]
    by_role: tuple[RoleAgreement, ...]
    confusions: tuple[Confusion, ...]


@dataclass(slots=True)
class _Sums:
    roles: int = 0
    exact: float = 0.0
    overlap: float = 0.0

    def add(self, exact: float, overlap: float) -> None:
        self.roles += 1
        self.exact += exact
        self.overlap += overlap


def agreement(items: Iterable[tuple[str, Judged]]) -> Agreement:
    """Measure agreement on the items that two or more saw. Each comes after its spans' text."""
    count = 0
    choices: Counter[tuple[_Choice, ...]] = Counter()
    pairs: dict[tuple[str, str], Counter[tuple[_Choice, ...]]] = defaultdict(Counter)
    roles = _RoleTally()
    for text, judged in items:
        if len(judged) < 2:
            continue
        count += 1
        names, groups = sorted(judged), rival_groups(judged)
        rows = [tuple([_choice(group[name]) for name in names]) for group in groups]
        for row in rows or [((),) * len(names)]:
            choices[row] += 1
        for one, other in combinations(range(len(names)), 2):
            # A pair's figures do not depend on what only a third person marked.
            theirs = [(row[one], row[other]) for row in rows if row[one] or row[other]]
            for both in theirs or [((), ())]:
                pairs[names[one], names[other]][both] += 1
        for group in groups:
            roles.add(text, names, group)
    ratings = _ratings(choices)
    by_role = [RoleAgreement(*key, _role_scores([sums])) for key, sums in roles.by_role.items()]
    return Agreement(
        count,
        tuple(sorted({name for pair in pairs for name in pair})),
        _frame_scores(ratings),
        _role_scores(roles.by_role.values()),
        tuple(_pair(pair, _ratings(pairs[pair]), roles.by_pair[pair]) for pair in sorted(pairs)),
        _by_frame(choices, roles.by_role),
        tuple(sorted(by_role, key=lambda row: (-row.roles.roles, row.frame, row.role))),
        _confusions(ratings),
    )


class _RoleTally:
    def __init__(self) -> None:
        self.by_role: dict[tuple[str, str], _Sums] = defaultdict(_Sums)
        self.by_pair: dict[tuple[str, str], _Sums] = defaultdict(_Sums)

    def add(self, text: str, names: Sequence[str], group: Judged) -> None:
        frames: dict[str, dict[str, dict[str, list[Role]]]] = {}
        for name in names:
            for instance in group[name]:
                given = frames.setdefault(instance.frame or NO_FRAME, {}).setdefault(name, {})
                for role in instance.roles:
                    if role.spans or role.null:
                        given.setdefault(role.name, []).append(role)
        for frame, versions in frames.items():
            if len(versions) > 1:
                self._compare(text, frame, versions)

    def _compare(self, text: str, frame: str, versions: dict[str, dict[str, list[Role]]]) -> None:
        pairs = list(combinations(versions, 2))
        for role in {role for given in versions.values() for role in given}:
            exact = overlap = 0.0
            for pair in pairs:
                first, second = versions[pair[0]].get(role, ()), versions[pair[1]].get(role, ())
                match = role_match(text, first, second)
                exact, overlap = exact + match.exact, overlap + match.overlap
                if first or second:
                    self.by_pair[pair].add(*match)
            self.by_role[frame, role].add(exact / len(pairs), overlap / len(pairs))


def _choice(instances: Sequence[Instance]) -> _Choice:
    return tuple(sorted({instance.frame or NO_FRAME for instance in instances}))


def _ratings(choices: Mapping[tuple[_Choice, ...], int]) -> Ratings:
    ratings: Counter[tuple[str, ...]] = Counter()
    for row, units in choices.items():
        ratings[tuple([" + ".join(choice) or NO_TARGET for choice in row])] += units
    return ratings


def _frame_scores(ratings: Ratings) -> FrameScores:
    return FrameScores(sum(ratings.values()), *coefficients(ratings))


def _role_scores(parts: Iterable[_Sums]) -> RoleScores:
    some = list(parts)
    if not (count := sum(sums.roles for sums in some)):
        return RoleScores(0, None, None)
    exact, overlap = fsum(sums.exact for sums in some), fsum(sums.overlap for sums in some)
    return RoleScores(count, exact / count, overlap / count)


def _pair(names: tuple[str, str], ratings: Ratings, roles: _Sums) -> PairAgreement:
    scores = _frame_scores(ratings), _role_scores([roles])
    return PairAgreement(*names, cohen_kappa(ratings), *scores)


def _by_frame(
    choices: Mapping[tuple[_Choice, ...], int], by_role: Mapping[tuple[str, str], _Sums]
) -> tuple[FrameAgreement, ...]:
    sizes: Counter[int] = Counter()
    votes: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    for row, units in choices.items():
        sizes[len(row)] += units
        chosen = [frame for choice in row for frame in choice]
        for frame in set(chosen):
            votes[frame][chosen.count(frame), len(row)] += units
    roles = defaultdict(list)
    for (frame, _), sums in by_role.items():
        roles[frame].append(sums)
    rows = [
        FrameAgreement(frame, _against_the_rest(some, sizes), _role_scores(roles[frame]))
        for frame, some in votes.items()
    ]
    return tuple(sorted(rows, key=lambda row: (-row.frames.targets, row.frame)))


def _against_the_rest(votes: Counter[tuple[int, int]], sizes: Counter[int]) -> FrameScores:
    """Score one frame. `votes` counts targets by (choosers, annotators); `sizes` counts all."""
    ratings = {("no",) * size: units for size, units in sizes.items()}
    seconded = chosen = 0.0
    for (yes, size), units in votes.items():
        ratings[("yes",) * yes + ("no",) * (size - yes)] = units
        ratings[("no",) * size] -= units
        seconded += units * yes * (yes - 1) / (size - 1)
        chosen += units * yes
    # Plain observed agreement would be near 1 for any rare frame.
    _, kappa, alpha = coefficients(ratings)
    return FrameScores(votes.total(), seconded / chosen, kappa, alpha)


def _confusions(ratings: Ratings) -> tuple[Confusion, ...]:
    counts: Counter[tuple[str, str]] = Counter()
    for categories, units in ratings.items():
        for first, second in combinations(sorted(categories), 2):
            if first != second:
                counts[first, second] += units
    commonest = sorted(counts, key=lambda pair: (-counts[pair], pair))[:_CONFUSIONS]
    return tuple(Confusion(*pair, counts[pair]) for pair in commonest)


def rival_groups(judged: Judged) -> list[dict[str, list[Instance]]]:
    """Return an item's targets in the text's order, each with every annotator's instances on it.

    Targets that overlap are one, the best fit first. Two that one annotator keeps apart stay apart.
    """
    groups: dict[Spans, dict[str, list[Instance]]] = {}
    for name, instances in judged.items():
        for instance in instances:
            groups.setdefault(instance.target, {}).setdefault(name, []).append(instance)
    leader = {target: target for target in groups}
    contested = sorted(target for target, group in groups.items() if len(group) < len(judged))
    for _, one, other in sorted(_overlapping(contested)):
        kept, joined = sorted((_root(leader, one), _root(leader, other)))
        if groups[kept].keys().isdisjoint(groups[joined]):
            groups[kept] |= groups.pop(joined)
            leader[joined] = kept
    return [{name: groups[target].get(name, []) for name in judged} for target in sorted(groups)]


def _root(leader: Mapping[Spans, Spans], target: Spans) -> Spans:
    while leader[target] != target:
        target = leader[target]
    return target


def _overlapping(targets: Sequence[Spans]) -> list[tuple[float, Spans, Spans]]:
    """List each pair that shares characters, with how badly it fits."""
    if len(targets) < 2:
        return []
    characters = [{at for span in target for at in range(*span)} for target in targets]
    holders: dict[int, list[int]] = {}
    pairs: set[tuple[int, int]] = set()
    for number, some in enumerate(characters):
        for at in some:
            earlier = holders.setdefault(at, [])
            pairs.update((other, number) for other in earlier)
            earlier.append(number)
    return [(_misfit(characters[a], characters[b]), targets[a], targets[b]) for a, b in pairs]


def _misfit(first: set[int], second: set[int]) -> float:
    return len(first ^ second) / len(first | second)
