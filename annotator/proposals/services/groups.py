"""Proposals in groups, so that a wrong one stands out among its like."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from django.db.models import QuerySet

from annotator.proposals.models import Proposal

GROUPED = 5000  # the first of the queue


def in_groups(
    proposals: QuerySet[Proposal], by_seed: bool
) -> tuple[list[tuple[Any, int]], dict[Any, int], bool]:
    """Each proposal's group and id; the groups' sizes; and whether the queue goes on.

    A group is a frame's id with a seed's revision, a unit or a pattern.
    """
    columns = "pk", "sentence", "start", "confidence", "frame", "seed", "unit", "pattern"
    rows = list(proposals.values_list(*columns)[:GROUPED])
    groups: dict[Hashable, list[tuple[float, int]]] = defaultdict(list)
    seen = set()
    for pk, sentence_id, start, confidence, frame_id, seed_id, unit, pattern in rows:
        if (sentence_id, start) not in seen:
            seen.add((sentence_id, start))
            key = (frame_id, seed_id, "" if seed_id else unit, None)
            groups[key if by_seed else (frame_id, None, "", pattern)].append((confidence or 0, pk))
    # Large, sure groups first: they give the most for one glance.
    best = sorted(groups, key=lambda key: -sum(confidence**4 for confidence, _ in groups[key]))
    ordered = [(key, pk) for key in best for _, pk in sorted(groups[key], key=lambda p: -p[0])]
    return ordered, {key: len(some) for key, some in groups.items()}, len(rows) == GROUPED
