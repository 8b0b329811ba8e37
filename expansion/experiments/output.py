"""A study's table as text and as CSV, and its plot."""

import csv
import io
from collections import defaultdict

from expansion.experiments.setting import Table


def as_text(table: Table) -> str:
    """Write the table in Markdown, which also reads well in a terminal."""
    lines = [
        list(table.rows[0]),
        *(["" if v is None else str(v) for v in r.values()] for r in table.rows),
    ]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def as_csv(table: Table) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(table.rows[0]))
    writer.writeheader()
    writer.writerows(table.rows)
    return text.getvalue().encode()


def as_png(table: Table, title: str) -> bytes:
    """Plot the table. A series without an x is a level to compare with."""
    from matplotlib.figure import Figure

    series = defaultdict(list)
    for row in table.rows:
        series[str(row[table.series])].append((row[table.x], float(row[table.y] or 0)))
    steps = list(dict.fromkeys(row[table.x] for row in table.rows if row[table.x] is not None))
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for number, (name, points) in enumerate(series.items()):
        if points[0][0] is None:
            axes.axhline(points[0][1], label=name, color=f"C{number}", linestyle="--")
        else:
            places = [steps.index(x) for x, _ in points]
            axes.plot(places, [y for _, y in points], "o-", label=name, color=f"C{number}")
    axes.set(title=title, xlabel=table.x, ylabel=f"{table.y} (%)")
    axes.set_xticks(range(len(steps)), [str(step) for step in steps])
    if sum(len(str(step)) for step in steps) > 60:
        axes.tick_params(axis="x", labelrotation=60)
    axes.grid(alpha=0.3)
    figure.legend(title=table.series, loc="outside right upper")
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=130)
    return picture.getvalue()
