"""The benchmark sets, made once from FrameNet, and their scorer. Both lie outside the project."""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from expansion import formats, resources
from expansion.alignment.seeds import Seed, prepare_seeds
from expansion.errors import InputError
from expansion.learning.keys import key
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence
from expansion.syntax.parser import parsed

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


def path(name: str) -> Path:
    """Return a set's file. A name without a folder is one of the few-shot sets."""
    return folder() / (f"{name}.jsonl" if "/" in name else f"fewshot/{name}.jsonl")


def seeds(count: int) -> list[Seed]:
    return prepare_seeds(formats.read(path(f"seeds-{count}")).sentences, "en")


@cache
def sentences(name: str) -> list[Sentence]:
    """Read a set with parses, which are kept for the next run and shared with its gold file."""
    given = formats.read(path(name)).sentences
    kept = path(name).with_name(f"{path(name).name.partition('.')[0]}.parses")
    if not kept.exists():
        formats.write(parsed([Sentence(s.text) for s in given], "en"), kept, format="jsonl")
    parses = formats.read(kept).sentences
    return [replace(s, tokens=other.tokens) for s, other in zip(given, parses, strict=True)]


@cache
def lexicon(name: str = "lexicon") -> Lexicon:
    return formats.read_lexicon(folder() / name)


def quarter(name: str) -> list[Sentence]:
    """Read a quarter of a set's frames, so that many trainings take minutes and not hours."""
    return [s for s in sentences(name) if key(s.frames[0].frame or "") % 4 == 0]


def small_project(
    seeds: Sequence[Sentence], size: int, draw: int
) -> tuple[list[Sentence], Lexicon]:
    """Return the seeds and the lexicon of some frames, drawn from those that have seeds."""
    frames = sorted({sentence.frames[0].frame or "" for sentence in seeds})
    chosen = random.Random(draw).sample(frames, size)
    return [s for s in seeds if s.frames[0].frame in chosen], lexicon().only(chosen)


def score(what: str, gold: str | Path, predicted: Path | Iterable[Sentence]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        if not isinstance(predicted, Path):
            bare = (replace(sentence, tokens=()) for sentence in predicted)
            formats.write(bare, predicted := Path(scratch, "predicted.jsonl"), format="jsonl")
        gold = path(gold) if isinstance(gold, str) else gold
        return dict(json.loads(_script("score.py", what, gold, predicted)))
