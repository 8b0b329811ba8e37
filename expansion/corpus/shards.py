"""A shard: sentences as the rows of an Arrow table, with an index of forms or with their parses.

Each shard has its own dictionaries, so that it can be worked on anywhere, and without the others.
"""

import hashlib
import sys
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from expansion.sentences import Parse, Sentence, Token
from expansion.syntax.graph import Graph
from expansion.syntax.word_types import WordType, word_type_of

Longs = NDArray[np.int64]
Table = Any  # pyarrow has no annotations

APART = "\x1f"  # between the fields of a word type or a link
_PLACE, _NAMES = pa.list_(pa.uint16()), pa.list_(pa.dictionary(pa.int32(), pa.string()))
SCHEMA = pa.schema(
    {
        "number": pa.int64(),  # the sentence's place in its corpus
        "fingerprint": pa.int64(),
        "document": pa.string(),
        "id": pa.string(),
        "text": pa.string(),
        "forms": _NAMES,  # in lower case, for as long as it has no parse
        # The others have an item for each token.
        "start": _PLACE,
        "end": _PLACE,
        "head": _PLACE,
        "governor": _PLACE,  # the head in the normalised graph
        "look": _NAMES,  # the word type; shards store the column by this name
        "link": _NAMES,  # the parser's label, and the normalised relation
    }
)
_ABOUT, _OF_TOKENS = SCHEMA.names[:5], SCHEMA.names[6:]
# The fields of a word type. The lemmas under which it may be listed come last.
WORD, LEMMA, POS, TAG, FUNCTION, LISTED = range(6)
DEP, RELATION = range(2)  # those of a link
_WORTH_LOOKING_FOR = 200  # more words than that are in most sentences


def fingerprint(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def text_table(
    sentences: Sequence[Sentence], fingerprints: Longs, first: int, language: str
) -> Table:
    """Make a shard's table of the sentences, keeping the parses that they bring."""
    texts = [sentence.text for sentence in sentences]
    about = (
        np.arange(first, first + len(sentences)),
        fingerprints,
        [sentence.document for sentence in sentences],
        [sentence.id or f"s{number}" for number, sentence in enumerate(sentences, first + 1)],
        texts,
    )
    forms = _forms(["" if sentence.tokens else sentence.text for sentence in sentences])
    tokens = _token_columns(texts, [sentence.tokens for sentence in sentences], language)
    return pa.table([*about, forms, *tokens], schema=SCHEMA)


def without_tokens(table: Table) -> Table:
    """Drop the token columns, since a part of a table drags their whole dictionaries along."""
    return table.select(_ABOUT)


def with_parses(table: Table, parses: Sequence[Parse], language: str) -> Table:
    tokens = _token_columns(table["text"].to_pylist(), parses, language)
    no_forms = pa.array([[]] * len(table), _NAMES)
    return pa.table([*without_tokens(table).columns, no_forms, *tokens], schema=SCHEMA)


def packed(tables: Sequence[Table]) -> bytes:
    """Serialise tables as one batch with one set of dictionaries, which can be read in place."""
    table = pa.concat_tables(tables).unify_dictionaries().combine_chunks()
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, SCHEMA) as writer:
        writer.write_table(table)
    data: bytes = sink.getvalue().to_pybytes()
    return data


class Rows:
    """A shard's contents. A token is named by its place among all of the shard's tokens."""

    def __init__(self, data: Any) -> None:
        self.table = pa.ipc.open_file(pa.BufferReader(data)).read_all()

    def __len__(self) -> int:
        return len(self.table)

    def column(self, name: str) -> Any:
        return self.table[name].chunk(0)

    @cached_property
    def numbers(self) -> Longs:
        return np.asarray(self.column("number"))

    @cached_property
    def fingerprints(self) -> Longs:
        return np.asarray(self.column("fingerprint"))

    def starts(self, name: str = "look") -> NDArray[np.int32]:
        """Return where each row's items begin, and where the last one's end."""
        return np.asarray(self.column(name).offsets)

    def items(self, name: str) -> NDArray[np.integer]:
        """Return a column's items of all rows, end to end. Names come as their numbers."""
        values = self.column(name).values
        return np.asarray(getattr(values, "indices", values))

    def names(self, name: str) -> Any:
        return self.column(name).values.dictionary

    def holding(self, words: Collection[str]) -> Longs:
        """Return the rows in which a token may have one of the words as its form or lemma."""
        if len(words) > _WORTH_LOOKING_FOR:
            return np.flatnonzero(np.diff(self.starts()))
        either = "|".join("".join(f"\\x{{{ord(c):x}}}" for c in word) for word in words)
        pattern = f"(^|{APART})({either})({APART}|$)"
        is_wanted = np.asarray(
            pc.match_substring_regex(self.names("look"), pattern, ignore_case=True)
        )
        [tokens] = is_wanted[self.items("look")].nonzero()
        return np.unique(self.starts().searchsorted(tokens, "right") - 1)

    def sentences(self, rows: NDArray[np.integer]) -> list[Sentence]:
        part = Excerpt(self, rows)
        start, end, head = (part.items(name).tolist() for name in ("start", "end", "head"))
        lemma, pos, tag = (_spread(part.type_field(at), part.types) for at in (LEMMA, POS, TAG))
        dep, ends = _spread(part.link_field(DEP), part.items("link")), part.starts
        flat = list(
            map(
                partial(tuple.__new__, Token),
                zip(start, end, lemma, pos, head, dep, tag, strict=True),
            )
        )
        about = (self.column(name).take(rows).to_pylist() for name in ("text", "id", "document"))
        return [
            Sentence(text, key, document, tuple(flat[first:last]))
            for text, key, document, first, last in zip(
                *about, ends[:-1].tolist(), ends[1:].tolist(), strict=True
            )
        ]


class Excerpt:
    """Some rows' tokens, end to end, with numbers for only those word types that they have."""

    def __init__(self, shard: Rows, rows: NDArray[np.integer]) -> None:
        self._shard, starts = shard, shard.starts()
        sizes = starts[rows + 1] - starts[rows]
        self.starts = np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))
        self._tokens = np.repeat(starts[rows] - self.starts[:-1], sizes) + np.arange(
            self.starts[-1]
        )
        types, names = self.items("look"), shard.names("look")
        is_used = np.zeros(len(names), np.bool_)
        is_used[types] = True
        self.types = (is_used.cumsum() - 1)[types]
        self.type_fields = pc.split_pattern(names.filter(pa.array(is_used)), APART)

    def items(self, name: str) -> NDArray[np.integer]:
        return np.asarray(self._shard.items(name)[self._tokens])

    def type_field(self, place: int) -> Any:
        return pc.list_element(self.type_fields, place)

    def link_field(self, place: int) -> Any:
        return pc.list_element(pc.split_pattern(self._shard.names("link"), APART), place)

    @cached_property
    def listed(self) -> tuple[Any, Longs]:
        """List each lemma under which a word type may be listed, and that word type."""
        lemmas = pc.list_slice(self.type_fields, LISTED)
        return lemmas.flatten(), np.asarray(pc.list_parent_indices(lemmas))

    def has_any(self, words: Any) -> NDArray[np.bool_]:
        """Say for each word type whether one of the words is its form or a lemma of it."""
        lemmas, owners = self.listed
        own = self.type_field(WORD), pc.utf8_lower(self.type_field(LEMMA))
        found = np.logical_or(*(np.asarray(pc.is_in(each, value_set=words)) for each in own))
        found[owners[np.asarray(pc.is_in(lemmas, value_set=words))]] = True
        return np.asarray(found)

    def read_types(self, numbers: NDArray[np.integer]) -> list[WordType]:
        return [
            WordType(word, lemma.lower(), pos, function, tuple(listed))
            for word, lemma, pos, _, function, *listed in self.type_fields.take(numbers).to_pylist()
        ]


def _spread(names: Any, numbers: NDArray[np.integer]) -> list[str]:
    spread: list[str] = np.array([*map(sys.intern, names.to_pylist())], object)[numbers].tolist()
    return spread


def _forms(texts: Sequence[str]) -> Any:
    """Cut the texts at spaces. That is enough to tell what to parse first, and takes no time."""
    words = pc.utf8_split_whitespace(pc.utf8_lower(pa.array(texts, pa.string())))
    raw = words.values.dictionary_encode()
    bare = pc.replace_substring_regex(raw.dictionary, r"^[^\pL\pN]+|[^\pL\pM\pN].*$", "")
    return pa.ListArray.from_arrays(words.offsets, bare.dictionary_encode().take(raw.indices))


def _token_columns(texts: Sequence[str], parses: Sequence[Parse], language: str) -> list[Any]:
    items: list[tuple[int, int, int, int, str, str]] = []
    for text, parse in zip(texts, parses, strict=True):
        if not parse:
            continue
        graph = Graph(text, parse)
        for node, token in enumerate(parse):
            word_type = word_type_of(graph, node, language)
            fields = (
                word_type.word,
                token.lemma,
                token.pos,
                token.tag,
                word_type.function,
                *word_type.listed,
            )
            link = token.dep, graph.relations[node]
            head, governor = token.head, graph.heads[node]
            items.append((token.start, token.end, head, governor, _joined(fields), _joined(link)))
    starts = pa.array(accumulate(map(len, parses), initial=0), pa.int32())
    columns = zip(*items, strict=True) if items else [()] * len(_OF_TOKENS)
    return [
        pa.ListArray.from_arrays(starts, pa.array(values, SCHEMA.field(name).type.value_type))
        for name, values in zip(_OF_TOKENS, columns, strict=True)
    ]


def _joined(fields: Sequence[str]) -> str:
    joined = APART.join(fields)
    if joined.count(APART) < len(fields):
        return joined
    return APART.join([field.replace(APART, " ") for field in fields])
