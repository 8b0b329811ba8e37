"""Stream a file into a corpus's text shards."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from expansion.corpus.folder import CorpusFolder
from expansion.corpus.shards import Longs, fingerprint, text_table
from expansion.errors import InputError
from expansion.formats import Findings, Options, read_path
from expansion.progress import Progress, silent
from expansion.sentences import Sentence
from expansion.syntax.parser import check_parsable

LONGEST = 1000  # characters; beyond that it is a table or a list, and nobody would annotate it
_AT_ONCE = 5000


class SourceMismatch(InputError):
    """The shards that are there do not come from this file, or not from this way to read it."""


@dataclass
class ReadSummary:
    sentences: int = 0
    repeated: int = 0
    overlong: int = 0
    annotated: int = 0
    findings: Findings = field(default_factory=Findings)

    def remarks(self) -> list[str]:
        counts = {
            "Repeated sentences, which are kept once": self.repeated,
            f"Sentences of over {LONGEST:,} characters, which are left out": self.overlong,
            "Annotated sentences, of which a corpus keeps only text and parse": self.annotated,
        }
        found = [f"{what}: {count:,}." for what, count in counts.items() if count]
        return found + self.findings.lines()


def index_file(
    corpus: CorpusFolder, path: Path, name: str, options: Options, progress: Progress = silent
) -> ReadSummary:
    """Add a file's sentences within `corpus.writing()`. Existing shards are only compared."""
    summary, size = ReadSummary(), corpus.header.shard_sentences
    present = {shard.first: shard for shard in corpus.texts()}
    other = SourceMismatch(f"{corpus.folder}: holds another text than {name}; choose a new folder.")

    def report(stage: str, done: int, total: int) -> None:
        progress("Indexing (MB)", done >> 20, total >> 20)

    found = read_path(path, name, replace(options, is_corpus=True), report, summary.findings)
    remaining = _distinct(found, summary)
    for batch, first in enumerate(iter(lambda: next(remaining, None), None)):
        ours = chain([first], islice(remaining, size - 1))
        if shard := present.pop(batch, None):
            if not np.array_equal(shard.rows().fingerprints, [mark for mark, _ in ours]):
                raise other
            summary.sentences += shard.size
            continue
        tables, has_parses = [], False
        while some := list(islice(ours, _AT_ONCE)):
            marks, sentences = zip(*some, strict=True)
            check_parsable(sentences, options.language, name)
            has_parses |= any(sentence.tokens for sentence in sentences)
            tables.append(
                text_table(sentences, np.array(marks), summary.sentences, options.language)
            )
            summary.sentences += len(some)
        corpus.add_text(batch, tables, has_parses=has_parses)
    if present:
        raise other
    if not summary.sentences:
        raise InputError(" ".join([f"{name}: there is no sentence in it.", *summary.remarks()[:1]]))
    corpus.finish_indexing(summary.sentences)
    return summary


def _distinct(
    sentences: Iterable[Sentence], summary: ReadSummary
) -> Iterator[tuple[int, Sentence]]:
    """Yield each sentence once, or its copies would be all the neighbours that a seed gets."""
    seen, remaining = _Seen(), iter(sentences)
    while some := list(islice(remaining, _AT_ONCE)):
        summary.annotated += sum(bool(sentence.frames) for sentence in some)
        summary.overlong += sum(len(sentence.text) > LONGEST for sentence in some)
        some = [s for s in some if len(s.text) <= LONGEST and s.text.strip()]
        marks = [fingerprint(sentence.text) for sentence in some]
        new = seen.add(np.array(marks, np.int64)).tolist()
        summary.repeated += len(some) - len(new)
        yield from ((marks[at], some[at]) for at in new)


class _Seen:
    """A set of fingerprints in sorted runs that halve in length: 8 bytes each, instead of 70."""

    def __init__(self) -> None:
        self._runs: list[Longs] = []

    def add(self, marks: Longs) -> Longs:
        """Add the fingerprints, and return the places of the new ones."""
        new, places = np.unique(marks, return_index=True)
        for run in self._runs:
            is_new = run.take(run.searchsorted(new), mode="clip") != new
            new, places = new[is_new], places[is_new]
        while self._runs and len(self._runs[-1]) <= len(new):
            new = np.concatenate([self._runs.pop(), new])
            new.sort(kind="stable")
        self._runs += [new] if len(new) else []
        return np.sort(places)
