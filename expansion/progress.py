"""How long steps report, without knowing who listens."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total); total is 0 when unknown. It may raise to cancel the step."""


def silent(stage: str, done: int, total: int) -> None:
    """Discard a report."""
