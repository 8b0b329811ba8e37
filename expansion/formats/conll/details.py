"""Keep what a file says of the words beyond their tokens in `metadata["conll"]`, for export.

Each column is one string of cells joined by tabs, blank where the tokens tell the same. A checksum
ties the columns to the text and the tokens, so that they never undo a correction.
"""

import zlib
from collections import Counter
from collections.abc import Container, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from expansion.formats.conll.blocks import CONLLU, EMPTY, EMPTY_NODE, RANGE, Column
from expansion.formats.conll.table import (
    NAMES,
    Table,
    blank_columns,
    table_of_text,
    table_of_tokens,
)
from expansion.formats.records import Record, as_record
from expansion.formats.validation import Invalid, expect, optional
from expansion.sentences import Parse, Sentence
from expansion.syntax.pipeline import Words

KEY = "conll"


def checksum(*parts: str) -> int:
    return zlib.crc32("\n".join(parts).encode())


def kept_under(values: Mapping[str, Any]) -> Record:
    """Return CoNLL's part of a sentence's metadata or an annotation's provenance."""
    return as_record(values.get(KEY))


def details_of(table: Table, text: str, tokens: Parse, given: Container[str]) -> Record:
    """Return what a table says beyond its tokens. `given` names the file's columns."""
    stands_alone = len(tokens) != len(table)
    parsed = table_of_tokens(text, tokens) if tokens else None
    base = parsed.columns if parsed and not stands_alone else blank_columns(len(table))
    details: Record = {"words": len(table)} if stands_alone else {}
    for name, cells in table.columns.items():
        if (stands_alone or name in given) and tuple(cells) != tuple(base[name]):
            pairs = zip(cells, base[name], strict=True)
            details[name] = "\t".join([a if a != b else "" for a, b in pairs]).rstrip("\t")
    if table.others:
        details["rows"] = ["\t".join(row) for row in table.others]
    return details and details | {"checksum": _fingerprint(text, parsed)}


def table_of(sentence: Sentence, losses: Counter[str]) -> tuple[Table, bool]:
    """Return the words to write for a sentence, and whether they had to be made up."""
    text, details = sentence.text, kept_under(sentence.metadata)
    parsed = table_of_tokens(text, sentence.tokens) if sentence.tokens else None
    if "checksum" in details:
        with suppress(Invalid):
            if details["checksum"] == _fingerprint(text, parsed):
                return _restored(details, text, parsed), False
            if parsed and details["checksum"] == _fingerprint(text, None):
                table = _restored(details, text, None)
                if list(table.spans) != parsed.spans:
                    losses["Fitted to the imported words: parses with other tokens"] += 1
                return _with_parse(table, parsed, sentence.tokens), False
        losses["Left out: imported columns of sentences that have changed since"] += 1
    if parsed:
        return parsed, False
    marked = (spans for i in sentence.frames for spans in (i.target, *(r.spans for r in i.roles)))
    return table_of_text(text, (at for spans in marked for span in spans for at in span)), True


def _fingerprint(text: str, parsed: Table | None) -> int:
    if parsed is None:
        return checksum(text)
    return checksum(text, *("\t".join(parsed.columns[name]) for name in NAMES))


def _restored(details: Record, text: str, parsed: Table | None) -> Table:
    count = optional(details, "words", 0)
    if parsed and not count:
        table = Table(dict(parsed.columns), parsed.spans)
    elif 0 < count <= 2 * len(text):
        table = Table(blank_columns(count))
    else:
        raise Invalid("there are no words")
    for name in details.keys() & NAMES:
        if len(cells := _cells(details[name])) > len(table):
            raise Invalid("a column is too long")
        table.columns[name] = [a or b for a, b in zip_longest(cells, table.columns[name])]
    table.others = [_cells(row) for row in optional(details, "rows", list[object]())]
    for row in table.others:
        if len(row) != len(CONLLU) or not (RANGE.fullmatch(row[0]) or EMPTY_NODE.fullmatch(row[0])):
            raise Invalid("a row is broken")
    if (count or table.others) and table.align(text) is not None:
        raise Invalid("the text lacks a word")
    if "HEAD" in details:
        table.heads()
    return table


def _cells(value: object) -> list[str]:
    line = expect(value, str, "a column")
    if "\n" in line or "\r" in line:
        raise Invalid("a column has a line break")
    return line.split("\t")


def _with_parse(table: Table, parsed: Table, tokens: Parse) -> Table:
    """Give words that came without a parse the one that was made of their text since."""
    depth = depths([token.head for token in tokens])
    # With its highest token standing for each word, no cycle can arise.
    tops = [min(parsed.covered(span), key=depth.__getitem__, default=0) for span in table.spans]
    root = min(range(len(table)), key=lambda word: depth[tops[word]])
    heads, labels = [], []
    for word, top in enumerate(tops):
        above = table.covered(parsed.spans[tokens[top].head])
        head = next((w for w in above if depth[tops[w]] < depth[top]), None)
        heads.append("0" if word == root else str((root if head is None else head) + 1))
        labels.append("dep" if head is None and word != root else parsed.columns["DEPREL"][top])
    table.columns.update(HEAD=heads, DEPREL=labels)
    for name in ("LEMMA", "UPOS", "XPOS"):
        found: Column = [
            parsed.columns[name][top] if name != "LEMMA" or parsed.spans[top] == span else EMPTY
            for top, span in zip(tops, table.spans, strict=True)
        ]
        pairs = zip(table.columns[name], found, strict=True)
        table.columns[name] = [new if cell == EMPTY else cell for cell, new in pairs]
    return table


def depths(heads: list[int]) -> list[int]:
    found = [0 if head == word else -1 for word, head in enumerate(heads)]
    for word in range(len(heads)):
        path = []
        while found[word] < 0:
            path.append(word)
            word = heads[word]
        for steps, below in enumerate(reversed(path), 1):
            found[below] = found[word] + steps
    return found


def to_be_parsed(sentence: Sentence) -> str | Words:
    """Return the words of a file that is tokenised, for our parser to keep, or else the text."""
    if KEY in sentence.metadata:
        table, is_made_up = table_of(sentence, Counter())
        if not is_made_up:
            return Words(sentence.text, tuple((a, b) for a, b in table.spans if a < b))
    return sentence.text
