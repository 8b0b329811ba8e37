"""Read predicates and their arguments from columns, and turn them into frames on the text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from expansion.formats.conll.attributes import word_range
from expansion.formats.conll.blocks import EMPTY, Column, Layout, is_filled
from expansion.formats.conll.details import KEY
from expansion.formats.conll.table import Table
from expansion.formats.validation import Invalid, parse_record
from expansion.sentences import Instance, Role, Span, Spans, united
from expansion.syntax.graph import Graph
from expansion.syntax.heads import phrases_of_heads
from expansion.syntax.mapping import covered_nodes
from expansion.syntax.tags import universal_tag

_BLANK = (EMPTY, "-", "O", "*")
_CHUNK = re.compile(r"[BIES]-.+")
_BRACKET = re.compile(r"\(([^()*]+)|\)")
_IN_MISC = re.compile(r"(?:^|\|)Framefile=[^|]*\|Roleset=([^|]*)\|Args=([^|]*)")
TARGET = "V"
_SUFFIXES = {"VERB": "v", "AUX": "v", "NOUN": "n", "PROPN": "n", "ADJ": "a", "ADV": "adv"}


class Argument(NamedTuple):
    label: str
    words: range  # empty if the file's pointer leads nowhere
    is_head: bool = False


class Predicate(NamedTuple):
    words: list[int]
    frame: str | None
    lu: str | None
    arguments: list[Argument] | None  # None if the file does not tell


def take_predicates(layout: Layout, complain: Callable[[str], None]) -> list[Predicate]:
    """Return a sentence's predicates, and remove their columns from the layout."""
    _spread_misc(layout)
    named, blank = layout.named, (EMPTY,) * len(layout.named["FORM"])
    if "PRED" not in named and "FILLPRED" not in named:
        return []
    flags, frames = named.pop("FILLPRED", blank), named.pop("PRED", blank)
    words = [
        n for n, frame in enumerate(frames) if frame not in _BLANK[:2] or flags[n] not in _BLANK
    ]

    def predicate(words: list[int], arguments: list[Argument] | None) -> Predicate:
        frame, flag = frames[words[0]], flags[words[0]]
        lu = None if flag in (*_BLANK, "Y") else flag
        return Predicate(words, None if frame in _BLANK[:2] else frame, lu, arguments)

    if named.keys() & {"JSON", "UP:ARGHEADS", "UP:ARGSPANS"}:
        objects = named.pop("JSON", None)
        heads, spans = named.pop("UP:ARGHEADS", blank), named.pop("UP:ARGSPANS", blank)
        found = []
        for word in words:
            if objects:
                pairs = [(name, str(head)) for name, head in parse_record(objects[word]).items()]
            else:
                pairs = _pairs(heads[word] if spans[word] == EMPTY else spans[word])
            arguments = _pointers(pairs, len(blank), spans[word] == EMPTY, complain)
            found.append(predicate([word], list(arguments)))
        return found
    columns, layout.rest[:] = list(layout.rest), []
    while len(columns) > len(words) and all(cell in _BLANK for cell in columns[-1]):
        columns.pop()
    if len(columns) == 1 < len(words) and len({(flags[n], frames[n]) for n in words}) == 1:
        return [predicate(words, _arguments(columns[0]))]  # one target of several words
    if len(columns) != len(words):
        if columns:
            complain(f"dropped the roles: {len(columns)} columns for {len(words)} predicates")
        return [predicate([word], None) for word in words]
    return [predicate([w], _arguments(column)) for w, column in zip(words, columns, strict=True)]


def _spread_misc(layout: Layout) -> None:
    """Move roles from MISC, where the English Universal Propositions had them, into columns."""
    misc = layout.named.get("MISC", [""])
    if "Roleset=" in misc[0] and all(matches := [_IN_MISC.search(cell) for cell in misc]):
        rows = [(match[1], *match[2].split("/")) for match in matches if match]
        if len(set(map(len, rows))) == 1:
            frames, *arguments = zip(*rows, strict=True)
            layout.named["PRED"] = frames
            layout.named["MISC"] = [_IN_MISC.sub("", cell).strip("|") or EMPTY for cell in misc]
            layout.rest[:] = [column for column in arguments if all(column)]


def _pairs(cell: str) -> list[tuple[str, str]]:
    return [part.rpartition(":")[::2] for part in cell.split("|") if part != EMPTY]


def _pointers(
    pairs: list[tuple[str, str]], count: int, is_head: bool, complain: Callable[[str], None]
) -> Iterator[Argument]:
    for label, place in pairs:
        if not label:
            raise Invalid(f"the role at {place[:20]!r} has no name")
        try:
            words = word_range(place.strip(), count)
        except Invalid as error:
            complain(f"kept the role {label[:50]} without words: {error}")
            words = range(0)
        yield Argument(label, words, is_head and len(words) == 1)


def _arguments(column: Column) -> list[Argument]:
    if not is_filled(column):
        return []
    marked = [(word, cell) for word, cell in enumerate(column) if cell not in _BLANK]
    if all("*" in cell for cell in column):
        return _bracketed(marked)
    if all(_CHUNK.fullmatch(cell) for _, cell in marked):
        return _chunked(marked)
    return [
        Argument(label, range(word, word + 1), is_head=True)
        for word, cell in marked
        for label in cell.split("|")
        if label
    ]


def _chunked(marked: list[tuple[int, str]]) -> list[Argument]:
    """Read arguments from B-, I- and S- tags. Taggers do not always begin a span with B-."""
    found: list[Argument] = []
    for word, cell in marked:
        start, label = word, cell[2:]
        if cell[0] in "IE" and found and (found[-1].label, found[-1].words.stop) == (label, word):
            start = found.pop().words.start
        found.append(Argument(label, range(start, word + 1)))
    return found


def _bracketed(marked: list[tuple[int, str]]) -> list[Argument]:
    """Read arguments from the brackets `(A0*`, `*` and `*)` of CoNLL-2005."""
    found, opened = [], []
    for word, cell in marked:
        for bracket in _BRACKET.finditer(cell):
            if bracket[1]:
                opened.append((bracket[1], word))
            elif opened:
                label, start = opened.pop()
                found.append(Argument(label, range(start, word + 1)))
            else:
                raise Invalid(f"the bracket at word {word + 1} closes no argument")
    if opened:
        raise Invalid(f"the bracket at word {opened[0][1] + 1} is never closed")
    return found


def role_name(label: str) -> str:
    """Return a label's role, of which C-A1 (continuation) and R-A1 (relative) are parts."""
    return label[2:] if label.startswith(("C-", "R-")) and label[2:] else label


def unit_of(table: Table, words: list[int]) -> str:
    """Return the lexical unit that the lemmas and the first word's tag suggest, if any."""
    cells = table.columns
    pos = cells["UPOS"][words[0]]
    suffix = _SUFFIXES.get(universal_tag(cells["XPOS"][words[0]] if pos == EMPTY else pos))
    lemmas = [cells["LEMMA"][word] for word in words]
    return f"{' '.join(lemmas)}.{suffix}" if suffix and EMPTY not in lemmas else ""


def instance_of(predicate: Predicate, table: Table, graph: Graph | None) -> Instance:
    arguments = [a for a in predicate.arguments or () if role_name(a.label) != TARGET]
    further = (a.words for a in predicate.arguments or () if role_name(a.label) == TARGET)
    words = sorted({*predicate.words}.union(*further))
    fillers: list[Spans] = [(table.span(a.words),) if a.words else () for a in arguments]
    if graph and (headed := [n for n, a in enumerate(arguments) if a.is_head]):
        target, *heads = (
            _node(graph, table, word)
            for word in (predicate.words[0], *(arguments[n].words[0] for n in headed))
        )
        for n, spans in zip(headed, phrases_of_heads(graph, target, heads), strict=True):
            fillers[n] = spans
    parts: dict[str, list[Span]] = defaultdict(list)
    labels = {}
    for argument, spans in zip(arguments, fillers, strict=True):
        name = role_name(argument.label)
        # An export would give the first part the role's name, and the others C-.
        if argument.is_head and argument.label != ("C-" + name if name in parts else name):
            labels[str(table.spans[argument.words[0]][0])] = argument.label
        parts[name] += spans
    return Instance(
        spans_of_words(table, words),
        predicate.frame,
        predicate.lu or unit_of(table, words) or None,
        tuple(Role(name, united(spans)) for name, spans in parts.items()),
        "unfinished" if predicate.arguments is None else "approved",
        provenance={KEY: {"labels": labels}} if labels else {},
    )


def spans_of_words(table: Table, words: Iterable[int]) -> Spans:
    runs: list[range] = []
    for word in words:
        start = runs.pop().start if runs and runs[-1].stop == word else word
        runs.append(range(start, word + 1))
    return united(map(table.span, runs))


def _node(graph: Graph, table: Table, word: int) -> int:
    return word if len(graph) == len(table) else covered_nodes(graph, (table.spans[word],))[0]
