"""From character spans to nodes: building a tree, splitting words, choosing constituents."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from expansion.formats.markup import Element, add, storable
from expansion.formats.salsa.tree import Node, Tree, add_graph, members, to_tree
from expansion.sentences import Parse, Sentence, Span, Spans

_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:['’-]\w+)*|[^\w\s]+")
_NO_VALUE = "--"  # as in the TIGER treebank
_ROOT = "root"
_CATEGORIES = {
    "VERB": "VP",
    "AUX": "VP",
    "NOUN": "NP",
    "PROPN": "NP",
    "PRON": "NP",
    "NUM": "NP",
    "ADP": "PP",
    "ADJ": "AP",
    "ADV": "AVP",
}


class Anchors:
    """The tree of a sentence in the output, with its words split wherever a span demands it."""

    def __init__(self, sentence: Sentence, xml_id: str, wanted: Iterable[Span]) -> None:
        self._prefix = f"{xml_id}_"
        self._text = storable(sentence.text)
        tree = None if sentence.tree is None else to_tree(sentence.tree)
        spans = tree.align(self._text) if tree else None
        self.is_built = tree is None or spans is None
        if tree is None or spans is None:
            tree, spans = _build(self._text, sentence.tokens)
        self._tree, self._spans = tree, spans
        self._starts, self._ends = [start for start, _ in spans], [end for _, end in spans]
        cuts = sorted({offset for span in wanted for offset in span})
        self._parts = [
            list(pairwise([start, *(cut for cut in cuts if start < cut < end), end]))
            for start, end in spans
        ]
        yields = tree.yields()
        phrases = [(node.id, yields[node.id]) for node in tree.nonterminals]
        self._phrases = sorted(phrases, key=lambda phrase: -phrase[1].bit_count())

    def add_graph(self, sentence: Element) -> Element:
        return add_graph(sentence, self._tree, self._text, self._spans)

    def add_split_words(self, semantics: Element) -> None:
        pairs = zip(self._tree.terminals, self._parts, strict=True)
        if split := [(node, parts) for node, parts in pairs if len(parts) > 1]:
            words = add(semantics, "splitwords")
            for node, parts in split:
                word = add(words, "splitword", idref=self._prefix + node.id)
                for index, (start, end) in enumerate(parts):
                    add(word, "part", word=self._text[start:end], id=self._part_id(node, index))

    def nodes(self, spans: Spans) -> list[str]:
        """The ids of few nodes that cover just these spans, in the order of the text."""
        chosen: list[tuple[int, str]] = []
        whole = 0
        touched = {
            index
            for first, last in spans
            for index in range(bisect_right(self._ends, first), bisect_left(self._starts, last))
        }
        for index in sorted(touched):
            node, parts = self._tree.terminals[index], self._parts[index]
            inside = [
                number
                for number, (start, end) in enumerate(parts)
                if any(first <= start and end <= last for first, last in spans)
            ]
            if len(inside) == len(parts):
                whole |= 1 << index
            else:
                chosen += ((index, self._part_id(node, number)) for number in inside)
        for key, below in self._phrases:
            if below.bit_count() > 1 and below & whole == below:
                whole ^= below
                chosen.append((below.bit_length() - 1, self._prefix + key))
        chosen += ((i, self._prefix + self._tree.terminals[i].id) for i in members(whole))
        return [key for _, key in sorted(chosen, key=lambda pair: pair[0])]

    def _part_id(self, node: Node, index: int) -> str:
        return f"{self._prefix}{node.id}_s{index}"


def _build(text: str, tokens: Parse) -> tuple[Tree, list[Span]]:
    """A phrase for each token that has dependents. Words outside the parse hang from the root."""
    spans = list(_word_spans(text, tokens))
    by_start = {token.start: index for index, token in enumerate(tokens)}
    heads = {token.head for index, token in enumerate(tokens) if token.head != index}
    phrase_ids = {head: str(max(500, len(spans) + 1) + head) for head in sorted(heads)}
    edges: dict[str, list[tuple[str, str]]] = defaultdict(list)
    terminals = []
    for number, (start, end) in enumerate(spans, 1):
        key, word = str(number), text[start:end]
        if (index := by_start.get(start)) is None:
            terminals.append(Node(key, {"word": word, "lemma": _NO_VALUE, "pos": _NO_VALUE}))
            edges[_ROOT].append((_NO_VALUE, key))
            continue
        token = tokens[index]
        features = {"word": word, "lemma": token.lemma, "pos": token.tag or token.pos}
        terminals.append(Node(key, features))
        if index in heads:
            edges[phrase_ids[index]].append(("HD", key))
        parent = _ROOT if token.head == index else phrase_ids[token.head]
        edges[parent].append((token.dep, phrase_ids.get(index, key)))
    phrases = [
        Node(key, {"cat": _CATEGORIES.get(tokens[head].pos, "XP")}, edges[key])
        for head, key in phrase_ids.items()
    ]
    return Tree(_ROOT, terminals, [*phrases, Node(_ROOT, {"cat": "VROOT"}, edges[_ROOT])]), spans


def _word_spans(text: str, tokens: Parse) -> Iterator[Span]:
    position = 0
    for token in tokens:
        yield from (word.span() for word in _WORD.finditer(text, position, token.start))
        yield token.start, token.end
        position = token.end
    yield from (word.span() for word in _WORD.finditer(text, position))
