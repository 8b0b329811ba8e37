"""Turn character spans into nodes, by splitting words and choosing constituents."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from expansion.formats.markup import escaped, has_replacements, storable
from expansion.formats.records import Record, as_record
from expansion.formats.salsa.details import as_list
from expansion.formats.salsa.graph_writer import Declarations, built_graph, imported_graph
from expansion.formats.salsa.interpretation import merged, placed_parts
from expansion.formats.salsa.vocabulary import DETAILS, is_writable
from expansion.sentences import Parse, Sentence, Span, Spans
from expansion.syntax.trees import members, to_tree, tree_record

Nodes = tuple[list[str], Spans]
"""These are node ids in the order of the text, and the spans that a reader will make of them."""


class Anchors:
    """This is a sentence's tree in the output, with words split wherever a span demands it.

    `text`, `tokens` and `tree` are what a reader will see.
    """

    def __init__(
        self, sentence: Sentence, xml_id: str, linked: Iterable[Span], used: Declarations
    ) -> None:
        text, prefix = storable(sentence.text), f"{xml_id}_"
        tree = None if sentence.tree is None else to_tree(sentence.tree)
        self.tokens: Parse = ()
        self.tree: Record | None = None
        self._taken: set[str] = set()
        if tree and is_writable(tree) and (spans := tree.align(text)):
            built = imported_graph(tree, text, spans, prefix, used)
            self.tree = tree_record(tree)
            self._taken = {*built.terminals, *[key for key, _ in built.phrases]}
        else:
            built = built_graph(text, sentence.tokens, prefix, used)
            self.tokens = sentence.tokens if built.holds_parse else ()
        self.graph, self._spans, self._terminals, phrases, _ = built
        if has_replacements(self.graph):
            # These differ from the originals, so that a note will hold those.
            self.tokens, self.tree = (), self.tree and {}
        self.text = text if self._spans else ""
        self._starts = [start for start, _ in self._spans]
        self._ends = [end for _, end in self._spans]
        self._by_yield = {below: key for key, below in reversed(phrases)}
        self._parts: dict[int, list[tuple[Span, str]]] = {}
        self.splits: dict[Span, list[str]] = {}
        self._split(sentence, linked)

    def split_words(self) -> str:
        words = []
        for index, parts in self._parts.items():
            words.append(f'<splitword idref="{self._terminals[index]}">\n')
            for form, (_, key) in zip(self.splits[self._spans[index]], parts, strict=True):
                words.append(f'<part word="{escaped(form)}" id="{key}"/>\n')
            words.append("</splitword>\n")
        return f"<splitwords>\n{''.join(words)}</splitwords>\n" if words else ""

    def nodes(self, spans: Spans) -> Nodes:
        """Choose few nodes that cover just these spans."""
        chosen: list[tuple[int, str]] = []
        pieces: list[Span] = []
        whole = 0
        for first, last in spans:
            low, high = bisect_right(self._ends, first), bisect_left(self._starts, last)
            words = range(low, max(low, high))
            if self._parts:
                words = self._without_parts(words, first, last, chosen, pieces)
            pieces += self._spans[words.start : words.stop]
            whole |= (1 << words.stop) - (1 << words.start)
        covered = merged(self.text, pieces)
        if whole & (whole - 1):
            if not chosen and whole in self._by_yield:
                return [self._by_yield[whole]], covered
            inside = [b for b in self._by_yield if b & whole == b and b & (b - 1)]
            for below in sorted(inside, key=int.bit_count, reverse=True):
                if below & whole == below:
                    whole ^= below
                    chosen.append((below.bit_length() - 1, self._by_yield[below]))
        chosen += [(index, self._terminals[index]) for index in members(whole)]
        if len(chosen) == 1:
            return [chosen[0][1]], covered
        return list(dict.fromkeys([key for _, key in sorted(chosen, key=lambda c: c[0])])), covered

    def _without_parts(
        self, words: range, first: int, last: int, chosen: list[tuple[int, str]], pieces: list[Span]
    ) -> range:
        """Return the words wholly in a span, and choose the parts of those at its edges."""
        for index in sorted({*words[:1], *words[-1:]}):
            if self._starts[index] < first or last < self._ends[index]:
                words = words[1:] if index == words.start else words[:-1]
                for (start, end), key in self._parts[index]:
                    if first <= start < end <= last:
                        chosen.append((index, key))
                        pieces.append((start, end))
        return words

    def _split(self, sentence: Sentence, linked: Iterable[Span]) -> None:
        wanted = list(linked)
        for instance in sentence.frames:
            wanted += instance.target
            for role in instance.roles:
                wanted += role.spans
        cuts: dict[int, set[int]] = defaultdict(set)
        for cut in set().union(*wanted).difference(self._starts, self._ends):
            if (index := bisect_right(self._starts, cut) - 1) >= 0 and cut < self._ends[index]:
                cuts[index].add(cut)
        stored = self._stored_splits(sentence) if DETAILS in sentence.metadata else {}
        for index in sorted({*cuts, *stored}):
            start, end = word = self._spans[index]
            forms = stored.get(index, [])
            parts = [part for part in placed_parts(self.text, word, forms) if part]
            if len(parts) < len(forms) or not cuts[index] <= set().union(*parts):
                parts = list(pairwise([start, *sorted(cuts[index]), end])) if cuts[index] else []
                forms = [self.text[first:last] for first, last in parts]
            if parts:
                self.splits[word] = forms
                keys = (self.unused(f"{self._terminals[index]}_s{n}") for n in range(len(parts)))
                self._parts[index] = list(zip(parts, keys, strict=True))

    def unused(self, key: str) -> str:
        """Return the id, changed if an imported node has it."""
        while key in self._taken:
            key += "b"
        return key

    def _stored_splits(self, sentence: Sentence) -> dict[int, list[str]]:
        found = {}
        for entry in as_list(as_record(sentence.metadata.get(DETAILS)).get("splits")):
            match entry:
                case [int(start), int(end), list(forms)] if all(type(f) is str for f in forms):
                    index = bisect_right(self._starts, start) - 1
                    if index >= 0 and self._spans[index] == (start, end):
                        found[index] = forms
        return found
