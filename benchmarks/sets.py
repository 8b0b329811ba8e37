"""The benchmark sets, made once from FrameNet, and their scorer. Both lie outside the project."""

import json
import os
import subprocess
import sys
from pathlib import Path

from expansion import formats, resources
from expansion.alignment.seeds import Seed, prepare_seeds
from expansion.errors import InputError
from expansion.sentences import Sentence
from expansion.syntax.parsing import parsed

SCRIPTS = Path(os.environ.get("FRAMELOOM_BENCH", Path(__file__).parents[2] / "shared" / "bench"))


def _script(name: str, *arguments: object) -> str:
    if not (SCRIPTS / name).is_file():
        raise InputError(f"{SCRIPTS / name} is missing; set FRAMELOOM_BENCH to its folder.")
    command = [sys.executable, str(SCRIPTS / name), *map(str, arguments)]
    return subprocess.check_output(command, text=True)


def folder() -> Path:
    sets = resources.cache_folder() / "benchmark-sets"
    if not sets.is_dir():
        print("Making the benchmark sets, once", file=sys.stderr)
        _script("make_splits.py", resources.fetch(resources.FRAMENET), sets.with_suffix(".partial"))
        sets.with_suffix(".partial").rename(sets)
    return sets


def fewshot(name: str) -> Path:
    return folder() / "fewshot" / f"{name}.jsonl"


def seeds(count: int) -> list[Seed]:
    return prepare_seeds(formats.read(fewshot(f"seeds-{count}")).sentences, "en")


def pool(name: str) -> list[Sentence]:
    return parsed(formats.read(fewshot(name)).sentences, "en")


def score(what: str, gold: str, predicted: Path) -> dict[str, float]:
    return dict(json.loads(_script("score.py", what, fewshot(gold), predicted)))
