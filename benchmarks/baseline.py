"""The baseline on the test set, through the commands, with the time that each takes."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import sets
from benchmarks.figures import Figure, seconds

FLOORS = {1: 55.4, 5: 63.9}


def _frameloom(*arguments: object) -> Figure:
    command = [sys.executable, "-m", "annotator", *map(str, arguments)]
    return Figure(seconds(lambda: subprocess.run(command, check=True, capture_output=True)))


def measure() -> dict[str, Figure]:
    options = "--method", "thesis", "--lexicon", sets.folder() / "lexicon"
    figures: dict[str, Figure] = {}
    for count, floor in FLOORS.items():
        with tempfile.TemporaryDirectory() as folder:
            model, out = Path(folder, "model"), Path(folder, "out.jsonl")
            seeds, pool = sets.path(f"seeds-{count}"), sets.path(f"pool-{count}.targets")
            found = {
                "train_seconds": _frameloom("train", seeds, "-o", model, *options),
                "label_seconds": _frameloom("label", model, sets.path("test.frames"), "-o", out),
                "role_f1": Figure(
                    sets.score("labels", "test.gold", out)["role_f1"], at_least=floor
                ),
            }
            found["expand_seconds"] = _frameloom(
                "expand", seeds, pool, "-o", out, "--per-seed", "all", *options
            )
            queue = sets.score("queue", f"pool-{count}.gold", out)
        found |= {name: Figure(queue[name]) for name in ("exact_in_head", "exact_best_per_lemma")}
        figures |= {f"{name}_{count}_seeds": figure for name, figure in found.items()}
    return figures
