"""Turn predicates and arguments, which are given by words, into frames on the text."""

from collections import defaultdict
from collections.abc import Iterable

from expansion.formats.conll.arguments import Predicate
from expansion.formats.conll.blocks import EMPTY
from expansion.formats.conll.details import KEY
from expansion.formats.conll.table import Table
from expansion.sentences import Instance, Role, Span, Spans, united
from expansion.syntax.graph import Graph
from expansion.syntax.heads import phrases_of_heads
from expansion.syntax.mapping import covered_nodes
from expansion.syntax.tags import universal_tag

TARGET = "V"
_SUFFIXES = {"VERB": "v", "AUX": "v", "NOUN": "n", "PROPN": "n", "ADJ": "a", "ADV": "adv"}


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
