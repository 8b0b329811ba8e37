"""Group lines into blocks, each with the comments and the rows of one sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from expansion.formats.limits import MAX_SENTENCE_LENGTH
from expansion.formats.validation import Invalid

Row = list[str]
EMPTY = "_"
RANGE = re.compile(r"([1-9][0-9]{0,5})-([1-9][0-9]{0,5})")
EMPTY_NODE = re.compile(r"([0-9]{1,6})\.[0-9]{1,6}")
MAX_TITLE_LINES = 5

_MAX_LINES = 2 * MAX_SENTENCE_LENGTH
_FIRST_ROW = re.compile(r"(1|1-[0-9]+|0\.1)\Z")
_DECLARATION = re.compile(r"(?i)#\s*global\.columns\s*=(.*)|#?\s*(ID\s+FORM\s.*)")
_SEMEVAL = re.compile(r"[0-9]+\s+1\s+\S+\s+\S+\s+\S+\s+\(\S*\s+\(")


class BadLine(Invalid):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(slots=True)
class Block:
    line: int = 0  # where it begins
    declared: tuple[str, ...] = ()  # the names of the columns, if the file gives them
    titles: list[tuple[int, str]] = field(default_factory=list)  # other lines at the file's top
    comments: list[str] = field(default_factory=list)
    words: list[Row] = field(default_factory=list)
    word_lines: list[int] = field(default_factory=list)
    others: list[Row] = field(default_factory=list)  # multiword tokens and empty nodes

    def columns(self) -> list[tuple[str, ...]]:
        """Return the words' cells by column, with none left blank."""
        try:
            columns = list(zip(*self.words, strict=True))
        except ValueError:
            columns = list(zip(*self._evened(), strict=True))
        while not any(columns[-1]):
            columns.pop()
        return [c if all(c) else tuple(cell or EMPTY for cell in c) for c in columns]

    def _evened(self) -> Iterator[Row]:
        """Yield rows of one width, though editors strip or add tabs and people type spaces."""
        [(width, _)] = Counter(map(len, self.words)).most_common(1)
        used = max(n for row in self.words for n, cell in enumerate(row, 1) if cell)
        for line, row in zip(self.word_lines, self.words, strict=True):
            if len(row) >= width and not any(row[width:]):
                yield row[:width]
            elif len(spaced := " ".join(row).split()) == width:
                yield spaced
            elif used <= len(row) < width:
                yield row + [""] * (width - len(row))
            else:
                raise BadLine(
                    line, f"this line has {len(row)} columns, but others of its sentence {width}"
                )


def is_semeval(line: str) -> bool:
    return bool(_SEMEVAL.match(line))


def cells_of(line: str) -> Row:
    if "\t" not in line:
        return line.split()
    if " " in line:
        return [cell.strip(" ") for cell in line.lstrip().split("\t")]
    return line.lstrip().split("\t")


def read_blocks(lines: Iterable[str]) -> Iterator[Block]:
    """Yield a block for each sentence. The last block may have no words."""
    block, after_gap, at_top = Block(), False, True
    for number, line in enumerate(lines, 1):
        if not line or line.isspace():
            after_gap = True
            continue
        row = cells_of(line.rstrip("\n"))
        key = row[0]
        # Only a new count or a comment ends a sentence, so that stray blank lines do no harm.
        if block.words and (key[0] == "#" or (after_gap and _begins_anew(key))):
            yield block
            block = Block(declared=block.declared)
        after_gap, block.line = False, block.line or number
        if at_top and is_semeval(line):
            raise BadLine(number, "expected SemEval-2010's nine columns")
        if key == str(len(block.words) + 1):
            block.words.append(row)
            block.word_lines.append(number)
            at_top = False
        elif declaration := _DECLARATION.match(line.strip()):
            block.declared = tuple((declaration[1] or declaration[2] or "").upper().split())
        elif key[0] == "#":
            block.comments.append(line.strip())
        elif RANGE.fullmatch(key) or EMPTY_NODE.fullmatch(key):
            block.others.append(row)
        elif at_top and not key.isdecimal() and len(block.titles) < MAX_TITLE_LINES:
            block.titles.append((number, key))
        else:
            if at_top and block.titles:
                number, key = block.titles[0]
            raise BadLine(number, _misnumbered(key, len(block.words) + 1))
        if len(block.words) + len(block.others) + len(block.comments) > _MAX_LINES:
            raise BadLine(block.line, f"the sentence has more than {_MAX_LINES:,} lines")
    yield block


def _begins_anew(key: str) -> bool:
    return key.upper() == "ID" or bool(_FIRST_ROW.match(key))


def _misnumbered(key: str, expected: int) -> str:
    if not key.isdecimal():
        return f"each line must begin with its word's number or with #, not with {key[:20]!r}"
    hint = "; is a blank line missing?" if key == "1" else ""
    return f"word {expected} is numbered {key[:20]}{hint}"
