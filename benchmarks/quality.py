"""The default method on the test sets and the pools, and how fast it learns and labels."""

import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import sets
from benchmarks.figures import Figure, seconds
from benchmarks.raw_text import raw_queue
from expansion.encoding.cache import EncodingCache
from expansion.encoding.embedding import Embedding
from expansion.engine import sentences_with_proposals
from expansion.labeling.labeler import DefaultLabeler
from expansion.labeling.training_data import mark_complete_documents
from expansion.lexicon import Lexicon
from expansion.precompile import precompile
from expansion.proposing.proposer import DefaultProposer
from expansion.proposing.trainer import DefaultTrainer
from expansion.sentences import Sentence
from expansion.syntax.parser import parsed

TARGETS = {
    "role_f1": {1: 70, 5: 76},
    "exact_in_head": {1: 68, 5: 82},
    "exact_best_per_lemma": {1: 50, 5: 70},
}


def measure() -> dict[str, Figure]:
    precompile()
    trainer = DefaultTrainer("en", sets.lexicon())
    figures = _speed(trainer) | _full_text(trainer)
    for count in (1, 5):
        for name, value in few_shot(count, sets.lexicon()).items():
            bounds = {"at_least": TARGETS[name][count]} if name in TARGETS else {"at_most": 5}
            figures[f"{name}_{count}_seeds"] = Figure(value, **bounds)
    return figures | raw_queue()


def few_shot(
    count: int, lexicon: Lexicon, language: str = "en", *, with_queue: bool = True
) -> dict[str, float]:
    trainer, seeds = DefaultTrainer(language, lexicon), sets.sentences(f"seeds-{count}")
    pool = sets.sentences(f"pool-{count}.targets")
    labeler = trainer.train(seeds, corpus=pool)
    labelled = labeler.label(sets.sentences("test.frames"))
    found = {"role_f1": sets.score("labels", "test.gold", labelled)["role_f1"]}
    if with_queue:
        queue = DefaultProposer(trainer.seeds(seeds), labeler).propose(pool).queue
        found |= sets.score("queue", f"pool-{count}.gold", sentences_with_proposals(pool, queue))
        del found["proposals"]
    return found


def _speed(trainer: DefaultTrainer) -> dict[str, Figure]:
    """Time training with the encodings cached, as they are at every retraining."""
    seeds, figures = sets.sentences("seeds-5"), {}
    Embedding.fit(seeds, [], "en").encode(seeds)
    trainer.train(seeds[:2700])  # parses and encodes the definitions' examples
    for count, limit in ((500, 5), (11_000, 90)):
        sample = seeds[:: len(seeds) // count][:count]
        figures[f"retrain_{count}_seconds"] = Figure(
            seconds(partial(trainer.train, sample)), at_most=limit
        )
    return figures


def _full_text(trainer: DefaultTrainer) -> dict[str, Figure]:
    given = mark_complete_documents(sets.sentences("fulltext/train"), trainer.lexicon, "en")
    labeler = trainer.train(given)

    def score(name: str, figure: str) -> float:
        labelled = labeler.label(sets.sentences(f"fulltext/test.{name}"))
        return sets.score("labels", "fulltext/test.gold", labelled)[figure]

    text = sets.sentences("fulltext/test.text")
    figures = {
        "fulltext_target_f1": Figure(score("text", "target_f1"), at_least=75),
        "fulltext_frame_accuracy": Figure(score("targets", "frame_accuracy"), at_least=89),
        "fulltext_role_f1_weighted": Figure(score("frames", "role_f1_weighted"), at_least=72),
        "sentences_a_second": Figure(
            len(text) / seconds(lambda: labeler.label(text)), at_least=100
        ),
        "suggestion_ms": Figure(_median_ms(labeler, text[::10]), at_most=50),
    }
    with _no_cache():
        figures["suggestion_ms_uncached"] = Figure(_median_ms(labeler, text[::10]))
    with _no_cache():
        started = time.perf_counter()
        labeler.label(parsed([replace(sentence, tokens=()) for sentence in text], "en"))
        rate = len(text) / (time.perf_counter() - started)
    return figures | {"sentences_a_second_unparsed_and_uncached": Figure(rate)}


def _median_ms(labeler: DefaultLabeler, sentences: Sequence[Sentence]) -> float:
    return 1000 * statistics.median(seconds(partial(labeler.label, [s])) for s in sentences)


@contextmanager
def _no_cache() -> Iterator[None]:
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(EncodingCache, "path", Path(folder, "empty")),
    ):
        yield
