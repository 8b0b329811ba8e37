"""Learn which spans have which roles, and read the best annotation off the probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from expansion.labeling.candidates import Sieve
from expansion.labeling.folds import Ensemble, held_out_by
from expansion.labeling.inventory import Inventory
from expansion.labeling.lessons import Extent, Lesson
from expansion.labeling.role_questions import RoleQuestions
from expansion.labeling.segments import Limits, marginals
from expansion.labeling.words import Site
from expansion.learning.kernels import Floats
from expansion.learning.scorer import Indices, Schedule, stretches
from expansion.progress import Progress

_SCHEDULE = Schedule(width=160, epochs=5.5, batch=16, min_steps=100)
# Below so many lessons: so many networks, each blind to one of so many parts.
_PLANS = ((400, 4, 4), (1500, 2, 6), (np.inf, 2, 10))
_MAX_REPETITIONS = 3
_HALFWAY = 100  # lessons
_LIKELY = 0.35  # a role is given from this probability on, which is best for F1
_OUT_OF_THE_QUESTION = -25

Roles = dict[Extent, str]


class Advice(NamedTuple):
    """What is known of a site from elsewhere."""

    bonuses: Mapping[tuple[Extent, str], float] = {}
    absent: frozenset[str] = frozenset()  # roles that somebody has marked as null


class Annotation(NamedTuple):
    roles: Roles
    probability: float  # of exactly these roles
    weakest: float  # the probability of the least certain of them
    runner_up: float  # that of the likeliest role that is not given


class Check(NamedTuple):
    """What the model makes of a lesson."""

    found: Annotation
    probability: float  # of the lesson's own roles
    is_held_out: bool


@dataclass(frozen=True)
class RoleModel:
    sieve: Sieve
    ensemble: Ensemble
    innocence: float  # how much the offsets still count

    @classmethod
    def fit(
        cls, lessons: Sequence[Lesson], inventory: Inventory, progress: Progress
    ) -> tuple["RoleModel", list[Check]]:
        progress("Collecting features", 0, 0)
        sieve = Sieve.fit(lessons)
        sites, frames = [lesson.site for lesson in lessons], [lesson.frame for lesson in lessons]
        asked = RoleQuestions.of(sites, frames, sieve, inventory, progress)
        names = [list(inventory.roles[frame]) for frame in frames]
        wanted = [lesson.roles for lesson in lessons]
        limits = _limits(asked, names, wanted, [lesson.is_partial for lesson in lessons])
        innocence = _HALFWAY / (_HALFWAY + len(lessons))
        questions, offsets = asked.questions, innocence * asked.offsets

        def loss(chosen: Indices, scores: Floats) -> Floats:
            lattice = asked.lattice(chosen)
            pairs = stretches(questions.pair_starts, chosen)
            scores, allowed = scores + offsets[pairs], limits.allowed[pairs]
            required = limits.required[stretches(questions.example_starts, chosen)]
            within = marginals(lattice, scores, Limits(allowed, required))[0]
            return marginals(lattice, scores)[0] - within

        members, parts = next(plan for below, *plan in _PLANS if len(lessons) < below)
        held_out = held_out_by(lessons, members, parts)
        weights = _repetitions(lessons)
        ensemble = Ensemble.fit(
            questions,
            loss,
            _SCHEDULE,
            lambda member: np.repeat(np.arange(len(lessons)), weights * (held_out != member)),
            members,
            progress,
            "Learning roles",
        )
        progress("Checking the labeler", 0, 0)
        scores = ensemble.scores(questions, held_out) + offsets
        lattice = asked.lattice(np.arange(len(lessons)))
        own = np.exp(marginals(lattice, scores, limits)[1] - marginals(lattice, scores)[1])
        checks = zip(
            _decode(asked, names, scores), own.tolist(), (held_out >= 0).tolist(), strict=True
        )
        return cls(sieve, ensemble, innocence), [Check(*check) for check in checks]

    def annotate(
        self,
        sites: Sequence[Site],
        frames: Sequence[str],
        inventory: Inventory,
        advice: Sequence[Advice],
    ) -> list[Annotation]:
        if not sites:
            return []
        asked = RoleQuestions.of(sites, frames, self.sieve, inventory)
        names = [list(inventory.roles[frame]) for frame in frames]
        scores = self.ensemble.scores(asked.questions) + self.innocence * asked.offsets
        for site, (bonuses, absent) in enumerate(advice):
            table: Any = asked.table(scores, site)
            extents = asked.extents(site) if bonuses else []
            for (extent, name), bonus in bonuses.items():
                if extent in extents and name in names[site]:
                    table[extents.index(extent), names[site].index(name)] += bonus
            for name in absent.intersection(names[site]):
                table[:, names[site].index(name)] = _OUT_OF_THE_QUESTION
        return _decode(asked, names, scores)


def _repetitions(lessons: Sequence[Lesson]) -> Indices:
    """A project's own lessons are shown more often where another corpus would drown them."""
    is_own = np.array([not lesson.site.corpus for lesson in lessons])
    outnumbered = sum(bool(each.site.corpus) and not each.is_partial for each in lessons) // max(
        is_own.sum(), 1
    )
    return np.where(is_own, np.clip(outnumbered, 1, _MAX_REPETITIONS), 1)


def _limits(
    asked: RoleQuestions,
    names: Sequence[list[str]],
    annotations: Sequence[Roles],
    are_partial: Sequence[bool],
) -> Limits:
    """Only the given annotations. A role that is no candidate leaves its words free to have it."""
    questions = asked.questions
    limits = Limits(np.zeros(questions.pair_starts[-1], bool), np.zeros(len(asked.first), bool))
    for site, roles in enumerate(annotations):
        allowed: Any = asked.table(limits.allowed, site)
        allowed[:] = are_partial[site]
        extents = asked.extents(site)
        for first, last in sorted(roles, key=extents.__contains__):
            touching = [
                n for n, (start, end) in enumerate(extents) if start <= last and first <= end
            ]
            column = names[site].index(roles[first, last])
            if (first, last) in extents:
                row = extents.index((first, last))
                allowed[touching] = False
                allowed[row, column] = limits.required[questions.example_starts[site] + row] = True
            else:
                allowed[touching, column] = True
    return limits


def _decode(asked: RoleQuestions, names: Sequence[list[str]], scores: Floats) -> list[Annotation]:
    lattice = asked.lattice(np.arange(len(names)))
    shares, totals = marginals(lattice, scores)
    found = [
        _likely_roles(asked.table(shares, site), asked.extents(site), names[site])
        for site in range(len(names))
    ]
    limits = _limits(asked, names, [roles for roles, _, _ in found], [False] * len(names))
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
