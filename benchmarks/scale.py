"""Millions of sentences: the first proposals, the search, a new seed, and growth."""

from benchmarks import scale_app, scale_growth, scale_search
from benchmarks.figures import Figure


def measure() -> dict[str, Figure]:
    return scale_app.measure() | scale_search.measure() | scale_growth.measure()
