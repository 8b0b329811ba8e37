"""What an imported constituent tree says about a dependency parse (Fürstenau 2011, 2.5).

The tree is not converted, since seeds must be parsed like the text that they are compared with.
It chooses among the parser's parses, and its phrases correspond to nodes of the chosen one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from expansion.sentences import Parse, Sentence, Span, Spans
from expansion.syntax.trees import HEAD, members, to_tree

Words = frozenset[int]
"""Numbers of tokens, without punctuation, which trees and parses hang anywhere."""

MIN_AGREEMENT = 0.5  # as in the thesis


class Constituents:
    """The phrases of a sentence's tree, over the sentence's own tokens."""

    def __init__(self, sentence: Sentence) -> None:
        text, tokens = sentence.text, sentence.tokens
        self._starts, self._ends = [t.start for t in tokens], [t.end for t in tokens]
        self._words = {
            n for n, t in enumerate(tokens) if any(map(str.isalnum, text[t.start : t.end]))
        }
        self._phrases: set[Words] = set()
        self._heads: set[tuple[Words, Words]] = set()  # phrases, with the part that heads them
        self._nodes: set[Words] = set()  # the phrases and the terminals
        tree = to_tree(sentence.tree) if sentence.tree else None
        if tree and (spans := tree.align(text)):
            below = {
                key: self._covered(spans[n] for n in members(bits))
                for key, bits in tree.yields().items()
            }
            self._nodes = set(below.values())
            for node in tree.nonterminals:
                if len(phrase := below[node.id]) > 1:
                    self._phrases.add(phrase)
                    self._heads |= {(phrase, below[k]) for label, k in node.edges if label == HEAD}

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def agreement(self, parse: Parse) -> float:
        """Return the share of the tree's facts that hold in the parse. They name no labels.

        A phrase gives two: one of its words heads all the others, and nothing outside hangs from
        those others. An edge that marks a head gives one more: the heading word lies below it.
        """
        heads = self._word_heads(parse)
        tops = {phrase: _tops(phrase, heads) for phrase in self._phrases}
        shared = sum(
            len(tops[phrase]) == 1 and tops[phrase][0] in head for phrase, head in self._heads
        )
        for phrase, found in tops.items():
            if len(found) == 1:
                shared += 1 + all(heads[n] == found[0] for n in _hanging_from(phrase, heads))
        return shared / (2 * len(tops) + len(self._heads))

    def carried_over(self, parse: Parse, spans: Spans) -> Parse:
        """Change the parse so that the node of this phrase stands for just the phrase's words.

        It stays as it is if the spans are no node of the tree, or if no word heads them all.
        """
        phrase, heads = self._covered(spans), self._word_heads(parse)
        tops = _tops(phrase, heads)
        if phrase not in self._nodes or len(tops) != 1 or (above := heads[tops[0]]) == tops[0]:
            return parse
        moved = _hanging_from(phrase, heads)
        return tuple(t._replace(head=above) if n in moved else t for n, t in enumerate(parse))

    def _covered(self, spans: Iterable[Span]) -> Words:
        touched = (
            range(bisect_right(self._ends, a), bisect_left(self._starts, b)) for a, b in spans
        )
        return frozenset(n for numbers in touched for n in numbers if n in self._words)

    def _word_heads(self, parse: Parse) -> dict[int, int]:
        """Find the nearest word above each word. A root has itself."""
        heads = {}
        for word in self._words:
            head = parse[word].head
            while head not in self._words and parse[head].head != head:
                head = parse[head].head
            heads[word] = head if head in self._words else word
        return heads


def _tops(phrase: Words, heads: dict[int, int]) -> list[int]:
    return [word for word in phrase if heads[word] == word or heads[word] not in phrase]


def _hanging_from(phrase: Words, heads: dict[int, int]) -> list[int]:
    return [word for word, head in heads.items() if head in phrase and word not in phrase]
