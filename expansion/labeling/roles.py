"""Learn which spans have which roles, and read the best annotation off the probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from expansion.labeling.candidates import Candidate, Example, Extent
from expansion.labeling.folds import Ensemble, held_out_by
from expansion.labeling.inventory import Inventory
from expansion.labeling.pruner import SpanPruner
from expansion.labeling.role_inputs import RoleInputs
from expansion.labeling.segments import Limits, marginals
from expansion.learning.network import Floats
from expansion.learning.scorer import Indices, Schedule, stretches
from expansion.progress import Progress

_SCHEDULE = Schedule(width=160, epochs=5.5, batch=16, min_steps=100)
# Below so many examples: so many networks, each blind to one of so many parts.
_PLANS = ((400, 4, 4), (1500, 2, 6), (np.inf, 2, 10))
_MAX_REPETITIONS = 3
_HALFWAY = 100  # examples
_LIKELY = 0.35  # a role is given from this probability on, which is best for F1
_IMPOSSIBLE = -25

Roles = dict[Extent, str]


class RoleHints(NamedTuple):
    """The hints about a target's roles that come from a projection or an annotator."""

    bonuses: Mapping[tuple[Extent, str], float] = {}
    absent: frozenset[str] = frozenset()  # roles that somebody has marked as null


class Annotation(NamedTuple):
    roles: Roles
    probability: float  # of exactly these roles
    weakest: float  # the probability of the least certain of them
    runner_up: float  # that of the likeliest role that is not given


class RoleCheck(NamedTuple):
    """The roles that the model predicts for a training example."""

    found: Annotation
    probability: float  # of the example's own roles
    is_held_out: bool


@dataclass(frozen=True)
class RoleModel:
    sieve: SpanPruner  # model files store the fields by these names
    ensemble: Ensemble
    innocence: float  # the weight of the prior offsets, which falls with more examples

    @classmethod
    def fit(
        cls, examples: Sequence[Example], inventory: Inventory, progress: Progress
    ) -> tuple["RoleModel", list[RoleCheck]]:
        progress("Collecting features", 0, 0)
        pruner = SpanPruner.fit(examples)
        candidates, frames = (
            [example.candidate for example in examples],
            [example.frame for example in examples],
        )
        inputs = RoleInputs.of(candidates, frames, pruner, inventory, progress)
        names = [list(inventory.roles[frame]) for frame in frames]
        wanted = [example.roles for example in examples]
        limits = _limits(inputs, names, wanted, [example.is_partial for example in examples])
        prior_weight = _HALFWAY / (_HALFWAY + len(examples))
        dataset, offsets = inputs.dataset, prior_weight * inputs.offsets

        def loss(chosen: Indices, scores: Floats) -> Floats:
            lattice = inputs.lattice(chosen)
            pairs = stretches(dataset.pair_starts, chosen)
            scores, allowed = scores + offsets[pairs], limits.allowed[pairs]
            required = limits.required[stretches(dataset.row_starts, chosen)]
            within = marginals(lattice, scores, Limits(allowed, required))[0]
            return marginals(lattice, scores)[0] - within

        members, parts = next(plan for below, *plan in _PLANS if len(examples) < below)
        held_out = held_out_by(examples, members, parts)
        weights = _repetitions(examples)
        ensemble = Ensemble.fit(
            dataset,
            loss,
            _SCHEDULE,
            lambda member: np.repeat(np.arange(len(examples)), weights * (held_out != member)),
            members,
            progress,
            "Learning roles",
        )
        progress("Checking the labeler", 0, 0)
        scores = ensemble.scores(dataset, held_out) + offsets
        lattice = inputs.lattice(np.arange(len(examples)))
        own = np.exp(marginals(lattice, scores, limits)[1] - marginals(lattice, scores)[1])
        checks = zip(
            _decode(inputs, names, scores), own.tolist(), (held_out >= 0).tolist(), strict=True
        )
        return cls(pruner, ensemble, prior_weight), [RoleCheck(*check) for check in checks]

    def annotate(
        self,
        candidates: Sequence[Candidate],
        frames: Sequence[str],
        inventory: Inventory,
        hints: Sequence[RoleHints],
    ) -> list[Annotation]:
        if not candidates:
            return []
        inputs = RoleInputs.of(candidates, frames, self.sieve, inventory)
        names = [list(inventory.roles[frame]) for frame in frames]
        scores = self.ensemble.scores(inputs.dataset) + self.innocence * inputs.offsets
        for item, (bonuses, absent) in enumerate(hints):
            table: Any = inputs.table(scores, item)
            extents = inputs.extents(item) if bonuses else []
            for (extent, name), bonus in bonuses.items():
                if extent in extents and name in names[item]:
                    table[extents.index(extent), names[item].index(name)] += bonus
            for name in absent.intersection(names[item]):
                table[:, names[item].index(name)] = _IMPOSSIBLE
        return _decode(inputs, names, scores)


def _repetitions(examples: Sequence[Example]) -> Indices:
    """Repeat a project's own examples where another corpus would drown them."""
    is_own = np.array([not example.candidate.corpus for example in examples])
    others = sum(bool(each.candidate.corpus) and not each.is_partial for each in examples)
    outnumbered = others // max(is_own.sum(), 1)
    return np.where(is_own, np.clip(outnumbered, 1, _MAX_REPETITIONS), 1)


def _limits(
    inputs: RoleInputs,
    names: Sequence[list[str]],
    annotations: Sequence[Roles],
    are_partial: Sequence[bool],
) -> Limits:
    """Allow only the given annotations. The words of a pruned role stay free to have it."""
    dataset = inputs.dataset
    limits = Limits(np.zeros(dataset.pair_starts[-1], bool), np.zeros(len(inputs.first), bool))
    for item, roles in enumerate(annotations):
        allowed: Any = inputs.table(limits.allowed, item)
        allowed[:] = are_partial[item]
        extents = inputs.extents(item)
        for first, last in sorted(roles, key=extents.__contains__):
            touching = [
                n for n, (start, end) in enumerate(extents) if start <= last and first <= end
            ]
            column = names[item].index(roles[first, last])
            if (first, last) in extents:
                row = extents.index((first, last))
                allowed[touching] = False
                allowed[row, column] = limits.required[dataset.row_starts[item] + row] = True
            else:
                allowed[touching, column] = True
    return limits


def _decode(inputs: RoleInputs, names: Sequence[list[str]], scores: Floats) -> list[Annotation]:
    lattice = inputs.lattice(np.arange(len(names)))
    shares, totals = marginals(lattice, scores)
    found = [
        _likely_roles(inputs.table(shares, item), inputs.extents(item), names[item])
        for item in range(len(names))
    ]
    limits = _limits(inputs, names, [roles for roles, _, _ in found], [False] * len(names))
    whole = np.exp(marginals(lattice, scores, limits)[1] - totals).tolist()
    return [Annotation(r, p, *rest) for (r, *rest), p in zip(found, whole, strict=True)]


def _likely_roles(
    shares: Any, extents: list[Extent], names: list[str]
) -> tuple[Roles, float, float]:
    roles: Roles = {}
    weakest, runner_up = 1.0, 0.0
    if shares.size:
        best = zip(
            shares.max(axis=1).tolist(), shares.argmax(axis=1).tolist(), extents, strict=True
        )
        for share, column, (first, last) in sorted(best, reverse=True):
            if share < _LIKELY or any(first <= end and start <= last for start, end in roles):
                runner_up = max(runner_up, share)
            else:
                roles[first, last], weakest = names[column], share
    return dict(sorted(roles.items())), weakest, runner_up
