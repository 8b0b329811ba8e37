"""Read tokens with their lemmas, tags and dependencies, where these make a whole parse."""

from bisect import bisect_left

from expansion.formats.validation import Invalid, check_heads
from expansion.formats.xmi.structures import Structure
from expansion.formats.xmi.views import View
from expansion.sentences import Parse, Span, Token
from expansion.syntax.tags import universal_tag

# The names of types before DKPro Core 1.9, where they are not also Penn or STTS tags.
_OLDER_TYPES = {"N": "NOUN", "NP": "PROPN", "PP": "ADP", "PR": "PRON", "PUNC": "PUNCT", "V": "VERB"}


class Parses:
    def __init__(self, view: View) -> None:
        self._view = view
        # Tokens without width stand for empty nodes.
        self._tokens = sorted(pair for pair in view.placed("Token") if pair[0][0] < pair[0][1])
        self._starts = [span[0] for span, _ in self._tokens]
        self._by_bounds = {
            kind: {(s.begin, s.end): s for s in view.members[kind]} for kind in ("Lemma", "POS")
        }
        self._arcs: dict[str, tuple[str, str]] = {}
        for arc in view.members["Dependency"]:
            governor, dependent, label, flavor = arc.values
            if flavor == "enhanced" or dependent in self._arcs:
                view.skip("dependencies beyond one for each word")
            else:
                self._arcs[dependent] = governor, label

    def of(self, start: int, end: int) -> Parse:
        tokens = self._tokens[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        try:
            return self._parse(tokens, start, end)
        except Invalid:
            if any(t.id in self._arcs or any(self._attached(t)) for _, t in tokens):
                self._view.skip("the lemmas, tags and dependencies of sentences not fully parsed")
            return ()

    def _parse(self, tokens: list[tuple[Span, Structure]], offset: int, limit: int) -> Parse:
        numbers = {token.id: number for number, (_, token) in enumerate(tokens)}
        # Annotators often leave out the arc from the root to itself.
        headless = [token.id for _, token in tokens if token.id not in self._arcs]
        parse = []
        position = offset
        for number, ((start, end), token) in enumerate(tokens):
            governor, label = self._arcs.get(token.id, (token.id, "ROOT"))
            if start < position or end > limit or governor not in numbers:
                raise Invalid("it is not a tree over the sentence's words")
            position, head = end, numbers[governor]
            lemma, pos = self._attached(token)
            tag, coarse = pos.values if pos else ("", "")
            parse.append(
                Token(
                    start - offset,
                    end - offset,
                    (lemma and lemma.values[0]) or self._view.text[start:end],
                    coarse or _part_of_speech(pos.type if pos else "", tag),
                    head,
                    label or ("ROOT" if head == number else "dep"),
                    tag,
                )
            )
        roots = sum(token.head == number for number, token in enumerate(parse))
        if headless and (roots > 1 or len(tokens) == 1):
            raise Invalid("some words have no head")
        check_heads([token.head for token in parse])
        return tuple(parse)

    def _attached(self, token: Structure) -> list[Structure | None]:
        """Return a token's lemma and part of speech, which not every program links to it."""
        return [
            self._view.cas.get(key, kind) or found.get((token.begin, token.end))
            for key, (kind, found) in zip(token.values, self._by_bounds.items(), strict=True)
        ]


def _part_of_speech(type_name: str, tag: str) -> str:
    """Return the universal tag, from the word's own tag where INCEpTION's type is plain POS."""
    if type_name in ("POS", "O"):
        return universal_tag(tag)
    return _OLDER_TYPES.get(type_name) or universal_tag(type_name.removeprefix("POS_"))
