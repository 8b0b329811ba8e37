"""The learning curve, as coordinates for its drawing."""

from collections.abc import Sequence
from typing import Any

from annotator.labelers.models import Version

_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 500, 10, 190
_SERIES = {"held_out": "Held out", "test": "Test set"}


def learning_curve(versions: Sequence[Version]) -> dict[str, Any] | None:
    """Role F1 against the number of the project's own annotations; the latest for each number."""
    scores = {
        name: {v.instances: report["f1"] for v in versions if (report := getattr(v, name))}
        for name in _SERIES
    }
    if not any(scores.values()):
        return None
    most = max(1, *(count for points in scores.values() for count in points))

    def x(count: float) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * count / most)

    def y(f1: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * f1 / 100)

    return {
        "levels": [(y(f1), f1) for f1 in range(0, 101, 25)],
        "counts": [(x(count), count) for count in sorted({round(most * n / 4) for n in range(5)})],
        "series": [
            {
                "name": name,
                "title": _SERIES[name],
                "points": [(x(n), y(points[n])) for n in sorted(points)],
            }
            for name, points in scores.items()
            if points
        ],
    }
