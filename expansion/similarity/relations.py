"""How alike two grammatical relations are (Fürstenau 2011, 4.3)."""

import math
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from expansion.corpus.columns import RELATION, Columns
from expansion.syntax.graph import kinds_of


def relation_likeness(columns: Columns, *, graded: bool) -> NDArray[np.float64]:
    """Equation 4.17: the same or not. Or 4.18: bounded Jiang-Conrath in a hierarchy of kinds."""
    if not graded:
        return np.eye(len(columns.relations))
    lineages = [kinds_of(relation) for relation in columns.relations]
    mass: Counter[str] = Counter()
    for lineage, count in zip(lineages, np.bincount(columns.nodes[:, RELATION]), strict=True):
        mass.update(dict.fromkeys(lineage, int(count)))

    def likeness(first: list[str], second: list[str]) -> float:
        common = mass[next(kind for kind in first if kind in second)]
        return 1 / (1 + math.log(common / mass[first[0]]) + math.log(common / mass[second[0]]))

    return np.array([[likeness(first, second) for second in lineages] for first in lineages])
