"""Convert between a sentence's text and tokens, and its words in the columns of CoNLL-U."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from expansion.formats.conll.blocks import CONLLU, EMPTY, RANGE, Column, Row, is_filled
from expansion.formats.validation import Invalid, check_heads
from expansion.sentences import Parse, Span, Token
from expansion.syntax.tags import UNIVERSAL_TAGS, universal_tag, universal_tags

NAMES = CONLLU[1:]
NO_SPACE = "SpaceAfter=No"
_CONTROLS = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff"
CONTROL = re.compile(f"[{_CONTROLS}]")
_GAP = re.compile(rf"[\s{_CONTROLS}]+")
_WORD = re.compile(rf"\w+(?:[-'’.]\w+)*|[^\s\w{_CONTROLS}]")


@dataclass
class Table:
    columns: dict[str, Column]  # all of NAMES
    spans: Sequence[Span] = ()  # of each word in the text
    others: Sequence[Row] = field(default_factory=list)  # multiword tokens and empty nodes
    is_exact: bool = True  # reading it gives the very tokens that it was made from

    def __len__(self) -> int:
        return len(self.columns["FORM"])

    @cached_property
    def bounds(self) -> tuple[Sequence[int], Sequence[int]]:
        starts, ends = zip(*self.spans, strict=True)
        return starts, ends

    def covered(self, span: Span) -> range:
        """Return the words that a span touches."""
        starts, ends = self.bounds
        return range(bisect_right(ends, span[0]), bisect_left(starts, span[1]))

    def span(self, words: range) -> Span:
        return self.spans[words[0]][0], self.spans[words[-1]][1]

    def surfaces(self) -> Iterator[tuple[str, str, Column]]:
        """Yield each surface token with its MISC and its words, such as "zum" for "zu dem"."""
        forms, misc = self.columns["FORM"], self.columns["MISC"]
        ranges = {int(m[1]): (int(m[2]), row) for row in self.others if (m := RANGE.match(row[0]))}
        done = 0
        while done < len(forms):
            if done + 1 not in ranges:
                yield forms[done], misc[done], ()
                done += 1
                continue
            last, row = ranges.pop(done + 1)
            if not done < last <= len(forms):
                raise Invalid(f"the multiword token {row[0]} lacks its words")
            yield row[1], row[9], forms[done:last]
            done = last
        if ranges:
            raise Invalid("a multiword token has no words of its own")

    def spelled(self) -> str:
        pieces = (form + " " * (NO_SPACE not in misc) for form, misc, _ in self.surfaces())
        return "".join(pieces).removesuffix(" ")

    def align(self, text: str) -> str | None:
        """Find the words' spans, or else return the first word that the text lacks."""
        spans: list[Span] = []
        end = 0
        for form, _, words in self.surfaces():
            if (start := text.find(form, end)) < 0:
                return form
            end = start + len(form)
            if words:
                spans += _shared_out(words, start, end)
            else:
                spans.append((start, end))
        self.spans = spans
        return None

    def mark_spacing(self) -> None:
        """Add SpaceAfter=No to MISC, for files that show spacing only in their text."""
        if is_filled([*self.columns["MISC"], *(row[9] for row in self.others)]):
            return
        misc, done = list(self.columns["MISC"]), 0
        ranges = {row[0]: row for row in self.others}
        for _, _, words in list(self.surfaces())[:-1]:
            first, done = done + 1, done + (len(words) or 1)
            if self.spans[done - 1][1] == self.spans[done][0]:
                cells, at = (ranges[f"{first}-{done}"], 9) if words else (misc, done - 1)
                cells[at] = NO_SPACE
        self.columns["MISC"] = misc

    def heads(self) -> list[int] | None:
        """Return heads counted from 0, with roots as their own, or None without a full parse."""
        cells = self.columns["HEAD"]
        if EMPTY in cells or "-1" in cells:
            return None
        if cells.count("0") == len(cells) > 1 and not is_filled(self.columns["DEPREL"]):
            return None  # some taggers fill the column with zeros
        try:
            heads = [head - 1 if head else word for word, head in enumerate(map(int, cells))]
        except ValueError:
            wrong = next((cell for cell in cells if not cell.isdecimal()), max(cells, key=len))
            raise Invalid(f"a head must be a word's number, not {wrong[:20]!r}") from None
        check_heads(heads)
        return heads

    def tokens(self) -> Parse:
        if (heads := self.heads()) is None:
            return ()
        cells = self.columns
        lemmas = _or(cells["LEMMA"], cells["FORM"])
        tags = _or(cells["XPOS"], [""] * len(self))
        labels = _or(cells["DEPREL"], ["dep"] * len(self))
        pos = cells["UPOS"]
        if not UNIVERSAL_TAGS.issuperset(pos):
            guesses = zip(map(universal_tag, pos), universal_tags(tags, heads, labels), strict=True)
            pos = [guess if given == "X" else given for given, guess in guesses]
        tokens = tuple(map(Token, *self.bounds, lemmas, pos, heads, labels, tags))
        return _without_overlaps(tokens) if self.others else tokens


def blank_columns(count: int) -> dict[str, Column]:
    return dict.fromkeys(NAMES, (EMPTY,) * count)


def table_of_tokens(text: str, tokens: Parse) -> Table:
    starts, ends, lemmas, pos, heads, labels, tags = zip(*tokens, strict=True)
    table = _table_of_spans(text, list(zip(starts, ends, strict=True)))
    forms, columns = table.columns["FORM"], table.columns
    columns["HEAD"] = ["0" if head == word else str(head + 1) for word, head in enumerate(heads)]
    columns.update(LEMMA=lemmas, UPOS=pos, XPOS=[tag or EMPTY for tag in tags], DEPREL=labels)
    if not UNIVERSAL_TAGS.issuperset(pos):
        columns["UPOS"], table.is_exact = list(map(universal_tag, pos)), False
    if EMPTY in tags or EMPTY in labels or _or(lemmas, forms) != lemmas:
        table.is_exact = False
    for name in ("FORM", "LEMMA", "XPOS", "DEPREL"):
        joined = "".join(cells := columns[name])
        if " " in joined or not joined.isprintable() or not all(cells):
            space = " " if name in ("FORM", "LEMMA") else "_"
            columns[name] = [tidy(cell, space) for cell in cells]
            table.is_exact &= columns[name] == list(cells)
    return table


def table_of_text(text: str, cuts: Iterable[int]) -> Table:
    """Split a text at spaces and punctuation, and wherever an annotation begins or ends."""
    spans = [match.span() for match in _WORD.finditer(text)]
    if inner := sorted(set(cuts).difference(*spans)):
        spans = [
            piece
            for start, end in spans
            for piece in pairwise(
                [start, *inner[bisect_right(inner, start) : bisect_left(inner, end)], end]
            )
        ]
    return _table_of_spans(text, spans)


def with_small_root(labels: Column) -> Column:
    """Spell the label `root` as CoNLL-U demands, where spaCy and CoNLL-2009 have `ROOT`."""
    return ["root" if label == "ROOT" else label for label in labels]


def block_of(columns: Sequence[Column]) -> str:
    """Return the numbered lines of these columns, and the blank line that ends them."""
    numbers = map(str, range(1, len(columns[0]) + 1))
    return "\n".join(map("\t".join, zip(numbers, *columns, strict=True))) + "\n\n"


def tidy(cell: str, space: str) -> str:
    """Remove the tabs, line breaks and runs of spaces that would end a cell in some program."""
    return _GAP.sub(" ", cell).strip().replace(" ", space) or EMPTY


def _table_of_spans(text: str, spans: list[Span]) -> Table:
    columns = blank_columns(len(spans))
    columns["FORM"] = [text[start:end] for start, end in spans]
    misc = [NO_SPACE if this[1] == following[0] else EMPTY for this, following in pairwise(spans)]
    columns["MISC"] = [*misc, EMPTY][: len(spans)]
    return Table(columns, spans)


def _or(cells: Column, defaults: Column) -> Column:
    if EMPTY not in cells:
        return cells
    return tuple(d if cell == EMPTY else cell for cell, d in zip(cells, defaults, strict=True))


def _shared_out(words: Column, start: int, limit: int) -> Iterator[Span]:
    """Divide a contraction's characters among its words. Those left without repeat the last."""
    for index, word in enumerate(words, 1):
        later = len(words) - index
        end = max(start + 1, min(start + len(word), limit - later)) if later else limit
        yield (start, end) if start < limit else (limit - 1, limit)
        start = end


def _without_overlaps(tokens: Parse) -> Parse:
    kept = [n for n, token in enumerate(tokens) if n == 0 or token.start >= tokens[n - 1].end]
    if len(kept) == len(tokens):
        return tokens
    renumbered = {old: new for new, old in enumerate(kept)}
    result = []
    for old, new in renumbered.items():
        head = tokens[old].head
        while head not in renumbered and tokens[head].head != head:
            head = tokens[head].head
        result.append(tokens[old]._replace(head=renumbered.get(head, new)))
    return tuple(result)
