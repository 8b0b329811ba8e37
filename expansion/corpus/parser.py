"""Parse a corpus, the wanted words first, and write the parses to disk at checkpoints."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import repeat
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from expansion import cluster
from expansion.corpus.folder import CorpusFolder
from expansion.corpus.priority import prioritised
from expansion.corpus.shards import Longs, Table, with_parses, without_tokens
from expansion.progress import Progress, silent
from expansion.syntax.pipeline import best_parses, fetch_pipeline

WantedWords = Sequence[Sequence[str]]
"""Lemmas in lower case. Those of the first list come before those of the second."""

TASK = 256  # sentences
_FETCHED = 32 * TASK
_FIRST_INTERVAL, _LONGEST_INTERVAL = 3.0, 20.0  # seconds, which are what a kill can cost
_FIRST_PLAN = 16 * TASK


class Checkpoint(NamedTuple):
    """The state of parsing each time that parses have been written to disk."""

    parsed: int  # of the whole corpus
    wanted_left: int  # sentences with words of the first list
    wanted_changed: bool


def parse_shard(table: Table, language: str) -> Table:
    """Parse a table of sentences. This is the work that is handed out to workers."""
    return with_parses(table, best_parses(table["text"].to_pylist(), language), language)


def parse_corpus(
    corpus: CorpusFolder,
    wanted_words: Callable[[], WantedWords] = tuple,
    progress: Progress = silent,
    *,
    only_wanted: bool = False,
) -> Generator[Checkpoint, None, None]:
    """Parse within `corpus.writing()`. `wanted_words` is called again at each checkpoint."""
    if not len(waiting := corpus.unparsed()):
        return
    language = corpus.header.language
    writer = _Writer(corpus, corpus.count_parsed())
    with (
        cluster.workers(language, processes=len(waiting) // _FIRST_PLAN + 1) as workers,
        closing(writer),
    ):
        if not workers.is_remote:
            fetch_pipeline(language, progress)
        while len(waiting):
            wanted = wanted_words()
            plan, writer.urgent = _plan(corpus, wanted, waiting, only_wanted)
            if not len(plan):
                return
            report = partial(writer.report, progress, writer.parsed + len(plan))
            # A plan lasts until so much more is known about forms that a new one is better.
            tasks = zip(_tasks(corpus, plan[: _FIRST_PLAN + 3 * writer.parsed]), repeat(language))
            with closing(workers.map(parse_shard, tasks, report)) as results:
                for table in results:
                    writer.tables.append(table)
                    report()
                    if writer.is_due():
                        yield (batch := writer.checkpoint(wanted_words() != wanted))
                        if batch.wanted_changed:
                            break
            if writer.tables:
                yield writer.checkpoint(wanted_words() != wanted)
            waiting = corpus.unparsed()


class _Writer:
    def __init__(self, corpus: CorpusFolder, parsed: int) -> None:
        self.corpus, self.parsed = corpus, parsed
        self.tables: list[Table] = []
        self.urgent = 0
        self._seconds, self._began = _FIRST_INTERVAL, time.monotonic()

    def report(self, progress: Progress, total: int) -> None:
        progress("Parsing", self.parsed + self._size(), total)

    def is_due(self) -> bool:
        is_full = self._size() >= (self.urgent or self.corpus.header.shard_sentences)
        return is_full or time.monotonic() - self._began > self._seconds

    def checkpoint(self, wanted_changed: bool) -> Checkpoint:
        size, tables, self.tables = self._size(), self.tables, []
        self.corpus.add_parses(tables)
        self.parsed += size
        self.urgent = max(self.urgent - size, 0)
        self._seconds, self._began = min(2 * self._seconds, _LONGEST_INTERVAL), time.monotonic()
        return Checkpoint(self.parsed, self.urgent, wanted_changed)

    def close(self) -> None:
        """Write the remaining parses, so that an interruption keeps what is done."""
        if self.tables:
            self.corpus.add_parses(self.tables)

    def _size(self) -> int:
        return sum(map(len, self.tables))


def _plan(
    corpus: CorpusFolder, wanted_words: WantedWords, waiting: Longs, only_wanted: bool
) -> tuple[Longs, int]:
    """Return the sentences in order, and how many of them the first list asks for."""
    parts = []
    for words in wanted_words:
        parts.append(prioritised(corpus, words, waiting))
        waiting = waiting[~np.isin(waiting, parts[-1], kind="table")]
    plan = np.concatenate([*parts, waiting[:0] if only_wanted else waiting])
    return plan, len(parts[0]) if parts else 0


def _tasks(corpus: CorpusFolder, plan: Longs) -> Iterator[Table]:
    shards = {shard.first: shard for shard in corpus.texts()}
    for at in range(0, len(plan), _FETCHED):
        batches, rows = np.divmod(plan[at : at + _FETCHED], corpus.header.shard_sentences)
        fetched = pa.concat_tables(
            without_tokens(shards[batch].rows().table).take(rows[batches == batch])
            for batch in np.unique(batches).tolist()
        )
        places = batches.argsort(kind="stable").argsort()
        for start in range(0, len(places), TASK):
            yield fetched.take(places[start : start + TASK]).combine_chunks()
