"""Show progress and remarks on standard error, so that standard output holds only results."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from tqdm import tqdm

from expansion.progress import Progress


def remark(line: str) -> None:
    tqdm.write(line, file=sys.stderr)


def remark_all(lines: Sequence[str]) -> None:
    if lines:
        remark("\n".join(lines))


@contextmanager
def progress_bar(*, always: bool = False) -> Iterator[Progress]:
    """Show one bar that follows the stages. Unless `always` is set, only a terminal gets it."""
    bar: tqdm[NoReturn] | None = None
    shown = ""

    def report(stage: str, done: int, total: int) -> None:
        nonlocal bar, shown
        if bar is None or stage != shown:
            if bar is not None:
                bar.close()
            shown = stage
            bar = tqdm(
                desc=stage,
                total=total or None,
                leave=False,
                disable=False if always else None,
                mininterval=0.2 if sys.stderr.isatty() else 5,
                bar_format="{desc} {bar} {n}/{total}, {remaining} left" if total else "{desc} {n}",
            )
        bar.update(done - bar.n)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()
