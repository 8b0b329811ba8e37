"""Each seed's nearest targets in corpora of any size, a shard at a time (Fürstenau 2011, 3.5).

No unit's result depends on another unit's seeds. So a new seed calls for a search of its own
unit alone, which gives what a search of all would.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from expansion import cluster
from expansion.alignment.aligner import (
    ALPHA,
    Domains,
    Similarity,
    search_of,
    starts_of,
)
from expansion.alignment.search import nearest_seeds
from expansion.alignment.subgraphs import ITS_WORD
from expansion.corpus.columns import NOBODY, UNCOMPARED, Columns, Ints, word_class
from expansion.corpus.folder import GIVEN, CorpusFolder, Shard
from expansion.corpus.shards import LEMMA, POS, RELATION, Excerpt, Longs, Rows, fingerprint
from expansion.corpus.targets import Finder, Found
from expansion.garbage import reduced_gc
from expansion.progress import Progress, silent
from expansion.sentences import Sentence
from expansion.similarity.measures import vector_table
from expansion.syntax.mapping import Mapping
from expansion.syntax.units import UnitIndex, UnitKey

Hits = NDArray[np.void]

_HIT = np.dtype(
    [
        ("score", "f8"),
        *((name, "i8") for name in ("list", "corpus", "number", "node", "shard", "row")),
    ]
)
WHOLE_SENTENCE = -1


class SeedGroup(NamedTuple):
    """The seeds that a unit's targets meet, each with the list that its neighbours go on."""

    unit: UnitKey
    seeds: Sequence[int]
    lists: Sequence[Hashable]


class Neighbour(NamedTuple):
    corpus: int
    number: int
    sentence: Sentence
    is_supplied: bool  # its parse


@dataclass(frozen=True)
class Neighbours:
    """The result of a search: each seed's nearest targets, and the work that it took."""

    shards: list[tuple[int, Shard]]  # each after its corpus's number
    hits: Hits
    targets: int
    pairs: int
    solved: int  # pairs that no bound could rule out
    given_up: int

    def read(self) -> Iterator[Neighbour]:
        """Yield each sentence once, a shard at a time: together they may fill gigabytes."""
        return _sentences(self.shards, self.hits)

    def in_order(self) -> list[Neighbour]:
        return sorted(self.read(), key=lambda neighbour: neighbour[:2])


@dataclass(frozen=True)
class Query:
    """A query is all that the search of a shard needs beside the shard."""

    language: str
    finder: Finder
    domains: Domains
    lemmas: list[str]  # of the domains' words
    classes: Ints
    relations: dict[str, int]
    seeds: Ints  # the groups', end to end
    seed_starts: Ints
    lists: Ints
    length: int
    settled: Longs
    alpha: float
    must_cover: bool


def occurrence_key(text: str, start: int = WHOLE_SENTENCE) -> int:
    """Hash the word that begins at `start`, or the whole sentence, wherever the text occurs."""
    return fingerprint(text) ^ (start - WHOLE_SENTENCE)


@reduced_gc()
def nearest_in(
    corpora: Sequence[CorpusFolder],
    seeds: Sequence[Mapping],
    groups: Sequence[SeedGroup],
    index: UnitIndex,
    *,
    length: int,
    settled: Collection[int] = (),
    alpha: float = ALPHA,
    must_cover: bool = True,
    prunes: bool = True,
    progress: Progress = silent,
) -> Neighbours:
    """Find the `length` best targets of each list. Ties go to the earlier seed and target."""
    if not groups:
        return Neighbours([], np.zeros(0, _HIT), 0, 0, 0, 0)
    columns = Columns.of([seed.graph for seed in seeds])
    domains = Domains.of(seeds, columns)
    used, domains.rows[:, ITS_WORD] = np.unique(domains.rows[:, ITS_WORD], return_inverse=True)
    names: dict[Hashable, int] = {}
    query = Query(
        index.language,
        Finder(index, {group.unit: number for number, group in enumerate(groups)}),
        domains,
        [columns.lemmas[word] for word in used.tolist()],
        columns.classes[used],
        columns.relations,
        np.array([seed for group in groups for seed in group.seeds], np.int32),
        starts_of([group.seeds for group in groups]),
        np.array([names.setdefault(n, len(names)) for c in groups for n in c.lists], np.int32),
        length,
        np.fromiter(settled, np.int64),
        alpha,
        must_cover,
    )
    shards = _shards(corpora)
    best, counts = np.zeros(0, _HIT), np.zeros(4, np.int64)
    done, total = 0, sum(shard.size for _, shard in shards)

    def report() -> None:
        progress("Searching the corpus", done, total)

    with cluster.workers(index.language) as workers:
        tasks = (
            (
                shard.detached() if workers.is_remote else shard,
                query,
                _floors(best, query) if prunes else np.zeros(0),
            )
            for _, shard in shards
        )
        for number, (hits, its_counts) in enumerate(workers.map(search_shard, tasks, report)):
            hits["shard"], hits["corpus"] = number, shards[number][0]
            best = _best(np.concatenate([best, hits]), length)
            counts += its_counts
            done += shards[number][1].size
            report()
    return Neighbours(shards, best, *counts.tolist())


def first_occurrences(
    corpora: Sequence[CorpusFolder],
    wanted: dict[UnitKey, int],
    index: UnitIndex,
    progress: Progress = silent,
) -> list[Neighbour]:
    """Find as many uses of each unit as are `wanted`, for labelling its first seeds."""
    lacking, shards, found = dict(wanted), _shards(corpora), [np.zeros(0, _HIT)]
    for number, (corpus, shard) in enumerate(shards):
        progress("Looking for examples", number, len(shards))
        if not (units := [unit for unit, count in lacking.items() if count > 0]):
            break
        rows = shard.rows()
        targets = Finder(index, {unit: n for n, unit in enumerate(units)}).find(rows)
        # Sentences of about fifteen words show a use without much to read.
        sizes = np.diff(rows.starts())[targets.rows]
        hits = _hits(rows, targets, targets.units, -np.abs(sizes - 15.0))
        hits["shard"], hits["corpus"] = number, corpus
        found.append(_best(hits, np.array([lacking[unit] for unit in units])))
        for unit in found[-1]["list"].tolist():
            lacking[units[unit]] -= 1
    return list(_sentences(shards, np.concatenate(found)))


def first_sentences(corpora: Sequence[CorpusFolder], count: int) -> list[Neighbour]:
    if not (shards := _shards(corpora)):
        return []
    rows = np.flatnonzero(np.diff(shards[0][1].rows().starts()))[:count]
    hits = np.zeros(len(rows), _HIT)
    hits["row"] = rows
    return list(_sentences(shards, hits))


def search_shard(shard: Shard, query: Query, floors: NDArray[np.float64]) -> tuple[Hits, Longs]:
    """Search one shard in a worker. No target below its list's floor can be among the best."""
    rows = shard.rows()
    targets = query.finder.find(rows)
    marks = rows.fingerprints[targets.rows]
    starts = rows.items("start")[rows.starts()[targets.rows] + targets.nodes].astype(np.int64)
    is_open = ~np.isin(marks, query.settled)
    is_open &= ~np.isin(marks ^ (starts - WHOLE_SENTENCE), query.settled)
    targets = Found(*(column[is_open] for column in targets))
    if not len(targets.rows):
        return np.zeros(0, _HIT), np.zeros(4, np.int64)

    sentences, which = np.unique(targets.rows, return_inverse=True)
    columns = _columns(rows, sentences, query)
    table = vector_table(columns, query.language)
    search = search_of(
        columns, query.domains, table, Similarity(alpha=query.alpha), query.must_cover
    )
    stretches = query.seed_starts[targets.units], query.seed_starts[targets.units + 1]
    places = np.stack([columns.starts[which] + targets.nodes, *stretches], 1).astype(np.int32)
    nearest, scores = np.empty(len(places), np.int32), np.empty((len(places), 2))
    bounds = np.empty(len(query.seeds))
    solved, given_up = nearest_seeds(search, places, query.seeds, floors, bounds, nearest, scores)
    hits = _hits(rows, targets, query.lists[nearest], scores[:, 0])[nearest != NOBODY]
    pairs = (stretches[1] - stretches[0]).sum()
    return _best(hits, query.length), np.array([len(places), pairs, solved, given_up])


def _columns(rows: Rows, sentences: Longs, query: Query) -> Columns:
    """Lay out some sentences, keeping the numbers that words and relations have in the seeds."""
    part = Excerpt(rows, sentences)
    tags = part.type_field(POS).dictionary_encode()
    of_tag = np.array([word_class(tag) for tag in tags.dictionary.to_pylist()], np.int32)
    classes = np.concatenate([query.classes, of_tag[np.asarray(tags.indices)]])
    lemmas = pa.concat_arrays([pa.array(query.lemmas), part.type_field(LEMMA)])
    pairs = np.asarray(lemmas.dictionary_encode().indices) * (UNCOMPARED + 1) + classes
    words = np.asarray(pa.array(pairs).dictionary_encode().indices)  # in the order of appearance
    firsts = np.unique(words, return_index=True)[1]
    relations = dict(query.relations)
    links = part.link_field(RELATION).to_pylist()
    of_link = np.array([relations.setdefault(name, len(relations)) for name in links], np.int32)
    return Columns.linked(
        words[len(query.lemmas) :][part.types],
        of_link[part.items("link")],
        part.items("governor"),
        part.starts,
        lemmas.take(firsts).to_pylist(),
        classes[firsts],
        relations,
    )


def _hits(
    rows: Rows, targets: Found, lists: NDArray[np.integer], scores: NDArray[np.float64]
) -> Hits:
    hits = np.zeros(len(lists), _HIT)
    hits["list"], hits["score"], hits["node"] = lists, scores, targets.nodes
    hits["row"], hits["number"] = targets.rows, rows.numbers[targets.rows]
    return hits


def _best(hits: Hits, length: int | Longs) -> Hits:
    """Keep each list's `length` best hits, the best first. `length` may differ between lists."""
    keys = hits["node"], hits["number"], hits["corpus"], -hits["score"], hits["list"]
    hits = hits[np.lexsort(keys)]
    lengths = length if isinstance(length, int) else length[hits["list"]]
    kept: Hits = hits[_places(hits) < lengths]
    return kept


def _places(best: Hits) -> Longs:
    lists = np.ascontiguousarray(best["list"])
    return np.arange(len(lists)) - lists.searchsorted(lists)


def _floors(best: Hits, query: Query) -> NDArray[np.float64]:
    """Return for each seed of each group the last score of its list, if that is full."""
    last = best[_places(best) == query.length - 1]
    floors = np.zeros(len(query.lists))
    floors[last["list"]] = last["score"]
    return floors[query.lists]


def _shards(corpora: Sequence[CorpusFolder]) -> list[tuple[int, Shard]]:
    return [(number, shard) for number, corpus in enumerate(corpora) for shard in corpus.parsed()]


def _sentences(shards: Sequence[tuple[int, Shard]], hits: Hits) -> Iterator[Neighbour]:
    places = np.unique(np.stack([hits["shard"], hits["row"]], 1), axis=0).tolist()
    for number, some in groupby(places, key=lambda place: place[0]):
        (corpus, shard), chosen = shards[number], np.array([row for _, row in some])
        rows = shard.rows()
        pairs = zip(rows.numbers[chosen].tolist(), rows.sentences(chosen), strict=True)
        yield from (Neighbour(corpus, *pair, shard.kind == GIVEN) for pair in pairs)
