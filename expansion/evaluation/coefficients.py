"""Agreement on categories, corrected for chance. A figure that is undefined is None."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

Ratings = Mapping[tuple[str, ...], int]
"""How many units got each series of categories, one from each of two or more annotators."""


class Coefficients(NamedTuple):
    observed: float | None  # the share of a unit's pairs of annotators who agree, on average
    fleiss_kappa: float | None
    krippendorff_alpha: float | None


def coefficients(ratings: Ratings) -> Coefficients:
    """Compute the coefficients for units that may differ in their number of annotators.

    Kappa then gives each unit the same weight, and alpha each judgment.
    """
    by_unit: dict[str, float] = defaultdict(float)
    by_judgment: dict[str, float] = defaultdict(float)
    agreeing_units = agreeing_judgments = 0.0
    for categories, units in ratings.items():
        size = len(categories)
        agreeing = (sum(map(categories.count, categories)) - size) / (size * (size - 1))
        agreeing_units += units * agreeing
        agreeing_judgments += units * agreeing * size
        for category in categories:
            by_unit[category] += units / size
            by_judgment[category] += units
    total, judgments = sum(ratings.values()), sum(by_judgment.values())
    if not total:
        return Coefficients(None, None, None)
    observed = agreeing_units / total
    if max(by_judgment.values()) == judgments:  # with one category, chance explains everything
        return Coefficients(observed, None, None)
    with_replacement = sum((weight / total) ** 2 for weight in by_unit.values())
    without = sum(n * (n - 1) for n in by_judgment.values()) / (judgments * (judgments - 1))
    return Coefficients(
        observed,
        _beyond_chance(observed, with_replacement),
        _beyond_chance(agreeing_judgments / judgments, without),
    )


def cohen_kappa(ratings: Ratings) -> float | None:
    """Compute Cohen's kappa for two annotators, who stand in the same order in every series."""
    first: Counter[str] = Counter()
    second: Counter[str] = Counter()
    agreeing = 0
    for (one, other), units in ratings.items():
        first[one] += units
        second[other] += units
        agreeing += units * (one == other)
    total, by_chance = first.total(), sum(n * second[category] for category, n in first.items())
    return None if by_chance == total**2 else _beyond_chance(agreeing / total, by_chance / total**2)


def _beyond_chance(observed: float, expected: float) -> float:
    return (observed - expected) / (1 - expected)
