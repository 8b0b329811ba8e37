"""Group lines into a block for each sentence, and tell its CoNLL dialect by its columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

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
SEMEVAL_ROW = re.compile(r"[0-9]+\s+1\s+\S+\s+\S+\s+\S+\s+\(\S*\s+\(")
Column = Sequence[str]

CONLLU = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_2009 = (
    *("ID", "FORM", "LEMMA", "PLEMMA", "POS", "PPOS", "FEAT", "PFEAT"),
    *("HEAD", "PHEAD", "DEPREL", "PDEPREL", "FILLPRED", "PRED"),
)
# Its POS column mixes the tag sets of FrameNet's taggers, so the predicted one comes first.
_SESAME = (*_2009[:4], "PPOS", "POS", "SENTENCE", *_2009[7:])
# Heads refer to words split at hyphens, which have columns of their own.
_2008 = ("ID", "", "", "POS", "", "FORM", "LEMMA", "PPOS", "HEAD", "DEPREL", "PRED")
_CORENLP = ("ID", "FORM", "LEMMA", "POS", "NER", "HEAD", "DEPREL")
_JSON_ROLES = ("ID", "FORM", "LEMMA", "PRED", "JSON")
_PROPOSITIONS = ("UP:PRED", "UP:ARGHEADS", "UP:ARGSPANS")
_SYNONYMS = {
    **dict.fromkeys(("POS", "POSTAG", "XPOSTAG"), "XPOS"),
    **dict.fromkeys(("CPOSTAG", "UPOSTAG"), "UPOS"),
    **dict.fromkeys(("UP:PRED", "FRAME"), "PRED"),
    **dict.fromkeys(("UP:FLAG", "LU"), "FILLPRED"),
    "FEAT": "FEATS",
}
_ARGUMENTS = re.compile(r"APRED|ARG[S0-9]*$|ROLES?[0-9]*$")
_SIGNATURE = re.compile(r"(?m)^#\s*(sent_id|global\.columns)\s*=")
_BIOS = re.compile(r"O|[BIES]-.+")
_NUMBERED_ROLE = re.compile(r"[^:]+:[0-9]")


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
        if at_top and SEMEVAL_ROW.match(line):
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


class Layout(NamedTuple):
    dialect: str
    named: dict[str, Column]
    rest: list[Column]  # one for each predicate, or of unknown meaning
    names: tuple[str, ...]


def looks_like_conll(head: str) -> bool:
    """Say whether a file that begins so has a word a line, unlike a table or a numbered list."""
    lines = head.lstrip("\ufeff").splitlines() or [""]
    if _SIGNATURE.search("\n".join(lines)) or SEMEVAL_ROW.match(lines[0]):
        return True
    with suppress(Invalid):
        # The first rows are enough, and a damaged line further on is for the reader to name.
        first = next((n for n, line in enumerate(lines) if line.split()[:1] == ["1"]), 0)
        for count in (200, 3, 1):
            with suppress(Invalid):
                block = next(read_blocks(lines[: first + count]))
                if block.words:
                    return _has_marks(block, layout_of(block))
    return False


def _has_marks(block: Block, layout: Layout) -> bool:
    if block.declared or "JSON" in layout.named:
        return True
    forms, heads = layout.named["FORM"], layout.named.get("HEAD", ())
    if 2 * sum(" " in form for form in forms) > len(forms):
        return False
    is_tree = "0" in heads and all(h.isdecimal() and len(h) < 4 for h in heads)
    return all(EMPTY in row[2:] for row in block.words) or (is_tree and not block.titles)


def layout_of(block: Block) -> Layout:
    columns = block.columns()
    dialect, names = _declared(block.declared) if block.declared else _recognised(columns)
    names = tuple(_SYNONYMS.get(name, name) for name in names)
    named: dict[str, Column] = dict(zip(names, columns, strict=False))
    if "FORM" not in named:
        raise Invalid("there is no FORM column; merge stand-off annotation with its treebank first")
    named.pop("", None)
    return Layout(dialect, named, list(columns[len(names) :]), names)


def is_filled(column: Column) -> bool:
    return column.count(EMPTY) < len(column)


def _declared(names: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    fixed = next((n for n, name in enumerate(names) if _ARGUMENTS.match(name)), len(names))
    return "conll2009" if "PLEMMA" in names else "conll", names[:fixed]


def _recognised(columns: Sequence[Column]) -> tuple[str, tuple[str, ...]]:
    width = len(columns)
    if width == 5 and all(cell.startswith("{") for cell in columns[4]):
        return "conll", _JSON_ROLES
    if width == 7 and (_is_numbers(columns[5]) or not is_filled(columns[5])):
        return "conll", _CORENLP
    if width < 8:
        raise Invalid(
            f"no known CoNLL format has {width} columns; name them in a first line such as"
            " '# global.columns = ID FORM UPOS'"
        )
    if width <= 10 and (width == 8 or "Y" not in columns[8]):
        is_conllx = width == 10 and _is_numbers(columns[8]) and "=" not in "".join(columns[9])
        return "conll", (*CONLLU[:8], "PHEAD", "PDEPREL") if is_conllx else CONLLU
    if width == 15 and "Y" not in columns[12] and all(map(_BIOS.fullmatch, columns[14])):
        return "sesame", _SESAME
    if width < 11 or (_is_numbers(columns[6]) and columns[6] != columns[5]):
        return "conll", _with_predicates(columns)
    if _is_numbers(columns[8]) and is_filled(columns[9]) and not _is_numbers(columns[9]):
        return "conll2009", _2008
    has_heads = _is_numbers(columns[8]) or _is_numbers(columns[9])
    if width >= 12 and (has_heads or not any(map(is_filled, columns[8:12]))):
        return "conll2009", _2009
    has_some_heads = _is_numbers([cell for cell in (*columns[8], *columns[9]) if cell != EMPTY])
    if width >= 14 and has_some_heads and columns[10] == columns[11]:
        return "conll2009", _2009
    return "conll", _with_predicates(columns)


def _with_predicates(columns: Sequence[Column]) -> tuple[str, ...]:
    """Name the columns of CoNLL-U with predicates in place of its last two, or after them."""
    if "Y" in columns[8]:
        return (*CONLLU[:8], "FILLPRED", "PRED")
    first, *later = columns[10:]
    if later and any(map(_NUMBERED_ROLE.match, later[0])):
        return (*CONLLU, *_PROPOSITIONS)
    marked = [cell not in (EMPTY, "-") for cell in first]
    if later and "Y" in first and {*first} <= {"Y", EMPTY}:
        return (*CONLLU, "FILLPRED", "PRED")
    if len(later) == 2 and marked == [cell != EMPTY for cell in later[0]] and "V" not in later[0]:
        return (*CONLLU, "LU", "PRED")
    is_other = (
        all(map(_BIOS.fullmatch, first)) or not later or len(later) < sum(marked) == len(first)
    )
    return CONLLU if is_other else (*CONLLU, "PRED")


def _is_numbers(column: Column) -> bool:
    return all(cell.removeprefix("-").isdecimal() for cell in column)
