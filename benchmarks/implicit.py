"""Antecedents of missing roles: trained on one story of SemEval-2010, and tested on another.

`python -m benchmarks.implicit` fits the shipped priors anew, on the training text alone.
"""

import csv
import io
import json
import statistics
import tempfile
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from annotator import cli
from benchmarks import sets
from benchmarks.figures import Figure, seconds
from expansion import formats
from expansion.evaluation.links import interval, outcomes
from expansion.implicit.cases import OWN
from expansion.implicit.linker import PRIORS, Linker
from expansion.implicit.phrases import phrases_of
from expansion.implicit.queries import AFTER, BEFORE
from expansion.implicit.rolesets import fetch_knowledge
from expansion.progress import silent

TRAINING, TEST = "implicit/tiger", "implicit/hound13"
TARGETS = {"top_1": 45, "top_5": 70, "link_f1": 26}
_INPUTS = {"open": ("top_1", "top_5"), "undecided": ("link_f1",)}


def measure() -> dict[str, Figure]:
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        for method, prefix in (("frameloom", ""), ("thesis", "thesis_")):
            found = _tested(method, Path(scratch)) | _cross_validated(method, Path(scratch))
            for name, value in found.items():
                figures[prefix + name] = Figure(value, at_least=TARGETS.get(prefix + name))
    return figures | _speed()


def _frameloom(*arguments: object) -> None:
    with redirect_stdout(io.StringIO()):
        cli.main(list(map(str, arguments)))


def _tested(method: str, scratch: Path) -> dict[str, float]:
    model, predicted, gold = scratch / "model", scratch / "predicted.jsonl", f"{TEST}.gold"
    _frameloom("train", sets.path(f"{TRAINING}.gold"), "-o", model, "--method", method)
    figures: dict[str, float] = {}
    for given, measures in _INPUTS.items():
        _frameloom("label", model, sets.path(f"{TEST}.{given}"), "-o", predicted)
        scores = sets.score("links", gold, predicted)
        found = outcomes(*(formats.read(p).sentences for p in (sets.path(gold), predicted)))
        for name in measures:
            low, high = interval(found, name)
            figures |= {name: scores[name], f"{name}_low": low, f"{name}_high": high}
    return figures


def _cross_validated(method: str, scratch: Path) -> dict[str, float]:
    gold = sets.path(f"{TRAINING}.gold")
    _frameloom("experiment", "link-corpora", gold, "-o", scratch, "--method", method)
    [row] = csv.DictReader((scratch / "link-corpora.csv").read_text(encoding="utf-8").splitlines())
    columns = {"top_1": "top 1", "top_5": "top 5", "link_f1": "F1"}
    return {f"cross_validated_{name}": float(row[column]) for name, column in columns.items()}


def _speed() -> dict[str, Figure]:
    """Time rankings as the editor asks for them: in new sentences, and then again there."""
    linker, text = Linker("en"), sets.sentences(f"{TRAINING}.open")
    first, again = [], []
    for number in range(BEFORE, len(text)):
        window = text[number - BEFORE : number + AFTER + 1]
        for instance in text[number].frames:
            rank = partial(linker.rank, window, BEFORE, instance, instance.roles[0].name)
            phrases_of.cache_clear()
            first.append(1000 * seconds(rank))
            again.append(1000 * seconds(rank))
    return {
        "rank_first_ms": Figure(statistics.median(first)),
        "rank_again_ms": Figure(statistics.median(again), at_most=10),
    }


def fit_priors() -> None:
    text = sets.sentences(f"{TRAINING}.gold")
    fetch_knowledge(text, "en", silent)
    linker = Linker("en").without_priors()
    # Nothing about the text's own predicates is shipped.
    linker = linker.fitted({OWN: linker.examples(text)}, without=["predicate"])
    priors = {"ranking": linker.ranking, "recovery": linker.recovery}
    PRIORS.write_text(json.dumps(priors, indent=1, sort_keys=True) + "\n")


if __name__ == "__main__":
    fit_priors()
