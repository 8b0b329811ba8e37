"""A light resolver of coreference: names, heads, speakers of quoted turns, and pronouns."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from expansion.implicit.phrases import Phrase
from expansion.syntax.graph import Graph

_REACH = 4  # sentences, back from a pronoun
_PROMINENCE = {"subject": 1.2, "possessor": 0.5, "object": 0.5, "recipient": 0.5}
_INDEFINITE = frozenset({"a", "an", "another", "some", "any", "no", "ein"})
NARRATION = -1
_OPENING = frozenset({"„", "``"})
_CLOSING = frozenset({"”", "''"})
_MARKS = _OPENING | _CLOSING | {'"', "“", "«", "»"}


class Placed(NamedTuple):
    sentence: int  # its position in the window
    phrase: Phrase
    turn: int
    chain: str  # that an annotator put it in, if any


class _Entities:
    """Disjoint sets of mentions and of keys. Two of the annotators' chains are never joined."""

    def __init__(self) -> None:
        self._above: dict[Hashable, Hashable] = {}
        self._chains: dict[Hashable, str] = {}

    def of(self, key: Hashable) -> Hashable:
        while key in self._above:
            key = self._above[key]
        return key

    def mark(self, key: int, chain: str) -> None:
        self._chains[("chain", chain)] = chain
        self.join(key, ("chain", chain))

    def join(self, first: Hashable, second: Hashable) -> None:
        first, second = self.of(first), self.of(second)
        if first in self._chains:
            first, second = second, first
        if first != second and first not in self._chains:
            self._above[first] = second


def resolve(mentions: Sequence[Placed]) -> tuple[list[Hashable], Callable[[int, int], Hashable]]:
    """Return each mention's entity, and a function from turn and person to speaker or listener."""
    entities = _Entities()
    for number, mention in enumerate(mentions):
        if mention.chain:
            entities.mark(number, mention.chain)
    at = {(m.sentence, m.phrase.node): number for number, m in enumerate(mentions)}
    for number, (sentence, phrase, turn, _) in enumerate(mentions):
        if phrase.pronoun and phrase.pronoun.person < 3:
            key = ("we",) if phrase.is_plural else _voice(turn, phrase.pronoun.person)
            entities.join(number, key)
        elif phrase.pronoun:
            if (found := _antecedent(mentions, number)) is not None:
                entities.join(number, found)
        elif phrase.form == "name" or (
            phrase.form == "noun" and phrase.determiner not in _INDEFINITE
        ):
            entities.join(number, _head(phrase))
        elif phrase.form == "noun" and entities.of(_head(phrase)) == _head(phrase):
            entities.join(_head(phrase), number)  # it introduces what later mentions take up
        upper = at.get((sentence, phrase.attachment.governor))
        if phrase.attachment.function == "apposition" and upper is not None and turn == NARRATION:
            entities.join(number, upper)
    for number, key in _speakers(mentions).items():
        entities.join(number, key)
    return [entities.of(number) for number in range(len(mentions))], (
        lambda turn, person: entities.of(_voice(turn, person))
    )


def _head(phrase: Phrase) -> Hashable:
    return "head", phrase.lemma, phrase.is_plural


def _voice(turn: int, person: int) -> Hashable:
    """Name a turn's speaker or listener. Two speakers take turns, as far as we can tell."""
    return ("narrator", person) if turn == NARRATION else ("speaker", (turn + person) % 2)


def _speakers(mentions: Sequence[Placed]) -> dict[int, Hashable]:
    """Find for each of the two voices one mention that names it, as in: "Yes," said Mia."""
    spoken = {m.sentence: m.turn for m in mentions if m.turn != NARRATION}
    named: dict[Hashable, int] = {}
    seen = set()
    for number, (sentence, phrase, turn, _) in enumerate(mentions):
        if phrase.personhood < 0.5:
            continue
        function = phrase.attachment.function
        if turn == NARRATION and sentence in spoken and function in ("subject", "object"):
            key = _voice(spoken[sentence], 1) if sentence not in seen else None
            seen.add(sentence)
        elif turn != NARRATION and phrase.form == "name" and function in ("other", "apposition"):
            key = _voice(turn, 2)  # somebody is addressed
        else:
            continue
        if key:  # the last one wins, being nearest to the role that is asked about
            named[key] = number
    found = {number: key for key, number in named.items()}
    is_one = len({mentions[number].phrase.lemma for number in found}) < len(found)
    return {max(found): found[max(found)]} if is_one else found


def _antecedent(mentions: Sequence[Placed], number: int) -> int | None:
    here, best, found = mentions[number], 0.0, None
    for earlier in range(number - 1, -1, -1):
        there = mentions[earlier]
        if (distance := here.sentence - there.sentence) > _REACH:
            break
        if agreement := _agreement(here.phrase, there.phrase):
            mine, theirs = here.phrase.attachment, there.phrase.attachment
            is_partner = not distance and mine.governor == theirs.governor
            prominence = 1 + _PROMINENCE.get(theirs.function, 0) + bool(there.phrase.pronoun)
            score = agreement * prominence * 0.5**distance * (0.1 if is_partner else 1)
            score *= 1 if (here.turn == NARRATION) == (there.turn == NARRATION) else 0.2
            if score > best:
                best, found = score, earlier
    return found


def _agreement(pronoun: Phrase, other: Phrase) -> float:
    if other.pronoun:
        return float(other.pronoun == pronoun.pronoun)
    assert pronoun.pronoun
    if other.form not in ("name", "noun") or (
        pronoun.pronoun.is_plural not in (None, other.is_plural)
    ):
        return 0
    if other.gender and pronoun.gender and other.gender != pronoun.gender:
        return 0
    fit = sum(map(min, pronoun.kinds, other.kinds))
    return fit if fit > (0.55 if pronoun.personhood == 1 else 0.25) else 0


def turns(graphs: Sequence[Graph]) -> list[list[int]]:
    """Give each word its speaker's turn, from 0, or NARRATION. A text may begin in a speech."""
    first = next(((g, n) for g in graphs for n in range(len(g)) if g.word(n) in _MARKS), None)
    is_inside = bool(first and not _opens(*first, is_inside=None))
    turn, found = 0, []
    goes_on = False  # as after: "Yes," she said.
    for graph in graphs:
        row, has_closed = [], False
        for node in range(len(graph)):
            if graph.word(node) in _MARKS:
                is_inside = _opens(graph, node, is_inside)
                turn += is_inside and not (has_closed or goes_on)
                has_closed |= not is_inside
            row.append(turn if is_inside else NARRATION)
        goes_on = has_closed and not is_inside and graph.word(len(graph) - 1) not in _MARKS
        found.append(row)
    return found


def _opens(graph: Graph, node: int, is_inside: bool | None) -> bool:
    word, token = graph.word(node), graph.tokens[node]
    if word in _OPENING | _CLOSING:
        return word in _OPENING
    if node in (0, len(graph) - 1):
        return node == 0
    touches_left = graph.tokens[node - 1].end == token.start
    if touches_left != (graph.tokens[node + 1].start == token.end):
        return not touches_left
    return graph.is_word(node - 1) if is_inside is None else not is_inside
