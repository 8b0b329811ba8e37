"""The texts of `scale`, made once: the real sentences, and generated ones beyond them.

A generated sentence has the tree and the verbs of a real one. Each noun, name, adjective, adverb
and number is replaced by another with the same tag, drawn by frequency. No text occurs twice.
"""

import os
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks import real_text
from expansion import resources
from expansion.corpus.folder import SHARD_SENTENCES, CorpusFolder
from expansion.corpus.indexer import index_file
from expansion.corpus.parser import parse_corpus
from expansion.corpus.shards import (
    APART,
    LEMMA,
    POS,
    SCHEMA,
    TAG,
    WORD,
    Rows,
    Table,
    fingerprint,
    packed,
)
from expansion.formats import Options
from expansion.formats.destination import write_file

ALL_PARSED, RAW = 6_000_000, 1_000_000
_REPLACED = ("NOUN", "PROPN", "ADJ", "ADV", "NUM")


def _cache() -> Path:
    return resources.cache_folder() / "benchmark-scale"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a folder that can link to the corpora. New processes find no encodings meanwhile."""
    with tempfile.TemporaryDirectory(dir=real().folder.parent) as name:
        (cache := Path(name, "cache")).mkdir()
        for entry in resources.cache_folder().iterdir():
            if entry.name != "encodings":
                (cache / entry.name).symlink_to(entry)
        with patch.dict(os.environ, FRAMELOOM_CACHE=str(cache)):
            yield Path(name)


def real() -> CorpusFolder:
    corpus, text = CorpusFolder.begin(_cache() / "real", "en"), _cache() / "real.txt"
    if not text.exists():
        sentences = real_text.all_sentences()
        random.Random(0).shuffle(sentences)
        write_file(text, ["\n".join(sentences).encode()])
    if not corpus.is_read or len(corpus.unparsed()):
        print("Parsing the real text, once", file=sys.stderr)
        with corpus.writing():
            index_file(corpus, text, text.name, Options(layout="lines"))
            list(parse_corpus(corpus))
    return corpus


def parsed(size: int = ALL_PARSED, folder: Path | None = None) -> CorpusFolder:
    """Return the parsed corpus, real sentences first. A smaller one is linked into `folder`."""
    whole = CorpusFolder.begin(_cache() / "parsed", "en")
    if not whole.is_read:
        print("Generating the large corpus, once", file=sys.stderr)
        for shard in whole.texts():
            shard.path.unlink()
        for batch, table in zip(range(ALL_PARSED // SHARD_SENTENCES), _shards(), strict=False):
            numbers = np.arange(len(table)) + batch * SHARD_SENTENCES
            whole.add_text(batch, [table.set_column(0, "number", [numbers])], has_parses=True)
        whole.finish_indexing(ALL_PARSED)
    if folder is None:
        return whole
    part = CorpusFolder.begin(folder, "en")
    for shard in whole.texts()[: size // SHARD_SENTENCES]:
        (folder / shard.path.name).hardlink_to(shard.path)
    part.finish_indexing(size)
    return part


def raw(size: int = RAW) -> Path:
    """Return a file with the first sentences of the large corpus, one a line."""
    if not (path := _cache() / f"raw-{size}.txt").exists():
        shards = parsed().texts()[: size // SHARD_SENTENCES]
        texts = (shard.rows().column("text").to_pylist() for shard in shards)
        write_file(path, ("\n".join([*some, ""]).encode() for some in texts))
    return path


def _shards() -> Iterator[Table]:
    seen: set[int] = set()
    waiting = SCHEMA.empty_table()
    for table in _tables():
        marks = table["fingerprint"].to_pylist()
        is_new = [not (mark in seen or seen.add(mark)) for mark in marks]  # type: ignore[func-returns-value]
        waiting = pa.concat_tables([waiting, table.filter(pa.array(is_new))])
        while len(waiting) >= SHARD_SENTENCES:
            yield _with_own_dictionaries(waiting[:SHARD_SENTENCES])
            waiting = waiting[SHARD_SENTENCES:]


def _with_own_dictionaries(table: Table) -> Table:
    """Drop the names that the table does not use, as a shard that was parsed would."""
    types = Rows(packed([table])).column("look")
    own = pa.ListArray.from_arrays(
        types.offsets, types.values.cast(pa.string()).dictionary_encode()
    )
    return table.set_column(SCHEMA.get_field_index("look"), "look", own)


def _tables() -> Iterator[Table]:
    shards, chance = real().parsed(), np.random.default_rng(0)
    yield from (shard.rows().table for shard in shards)
    yield from (_generated(shard.rows(), chance) for shard in cycle(shards))


def _generated(rows: Rows, chance: np.random.Generator) -> Table:
    fields = pc.split_pattern(rows.names("look"), APART)
    word, lemma, pos, tag = (pc.list_element(fields, n) for n in (WORD, LEMMA, POS, TAG))
    types = rows.items("look").copy()
    [open_] = np.asarray(pc.is_in(pos, pa.array(_REPLACED)))[types].nonzero()
    kinds = np.asarray(pc.binary_join_element_wise(pos, tag, " ").dictionary_encode().indices)
    kinds = kinds[types[open_]]
    shuffled = open_[np.lexsort((chance.random(len(open_)), kinds))]
    types[open_[kinds.argsort(kind="stable")]] = types[shuffled]

    words = pc.if_else(pc.equal(pc.utf8_lower(lemma), word), lemma, word).take(types)
    starts, sizes = rows.starts(), np.asarray(pc.utf8_length(words))
    before = np.concatenate(([0], np.cumsum(sizes + 1)))
    begins = before[:-1] - np.repeat(before[starts[:-1]], np.diff(starts))
    texts = pc.binary_join(pa.ListArray.from_arrays(starts, words), " ")
    table = rows.table
    for name, values in {
        "text": texts,
        "fingerprint": pa.array(map(fingerprint, texts.to_pylist()), pa.int64()),
        "start": pa.ListArray.from_arrays(starts, begins.astype(np.uint16)),
        "end": pa.ListArray.from_arrays(starts, (begins + sizes).astype(np.uint16)),
        "look": pa.ListArray.from_arrays(
            starts, pa.DictionaryArray.from_arrays(types, rows.names("look"))
        ),
    }.items():
        table = table.set_column(SCHEMA.get_field_index(name), name, values)
    return table
