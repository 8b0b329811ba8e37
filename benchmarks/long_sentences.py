"""How the labeler's time and memory grow with the length of one sentence."""

import time
import tracemalloc

from benchmarks import sets
from benchmarks.figures import Figure
from expansion.labeling.labeler import DefaultLabeler
from expansion.labeling.training_data import mark_complete_documents
from expansion.precompile import precompile
from expansion.proposing.trainer import DefaultTrainer
from expansion.sentences import Sentence
from expansion.syntax.parser import parsed

_SHORT, _LONG = 900, 9000  # characters
_THINGS = "apples, pears, boats, horses, books, tables, lamps, coats, shoes, bread, wine, water, "


def measure() -> dict[str, Figure]:
    precompile()
    lexicon = sets.lexicon()
    given = mark_complete_documents(sets.sentences("fulltext/train")[::4], lexicon, "en")
    labeler = DefaultTrainer("en", lexicon).train(given)
    texts = {
        "text": " ".join(sentence.text for sentence in sets.sentences("fulltext/dev.text")),
        "list": "She bought " + _THINGS * 200,
        "one_word": "sell " * 2000,
    }
    figures = {}
    for name, text in texts.items():
        costs = {length: _cost(labeler, text[:length].strip()) for length in (_SHORT, _LONG)}
        for length, (seconds, megabytes) in costs.items():
            figures[f"{name}_{length}_cpu_seconds"] = Figure(seconds)
            figures[f"{name}_{length}_megabytes"] = Figure(megabytes, at_most=200)
        figures[f"{name}_times_as_long"] = Figure(costs[_LONG][0] / costs[_SHORT][0], at_most=15)
    return figures


def _cost(labeler: DefaultLabeler, text: str) -> tuple[float, float]:
    sentences = parsed([Sentence(text)], "en")
    labeler.label(sentences)  # which caches its encoding
    started = time.process_time()
    labeler.label(sentences)
    seconds = time.process_time() - started
    tracemalloc.start()
    labeler.label(sentences)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return seconds, peak / 1e6
