"""Word forms and patterns of a lexical unit, such as "took|taken ... off". Tags do not count."""

from functools import lru_cache
from unicodedata import normalize

from expansion.errors import InputError
from expansion.syntax.graph import Graph

MAX_GAP = 6  # words
MAX_STEPS = 8
_GAP: tuple[str, ...] = ()

Pattern = tuple[tuple[str, ...], ...]
"""For each step the words that may stand there; none for a gap."""


@lru_cache(maxsize=1 << 12)
def read_pattern(written: str) -> Pattern:
    joined = "|".join(part.strip() for part in written.lower().split("|"))
    parts = joined.replace("...", " … ").replace("…", " … ").split()
    steps = tuple(_GAP if part == "…" else _spellings(part) for part in parts)
    if not steps or _GAP in (steps[0], steps[-1]) or any("" in step for step in steps):
        raise InputError(f"“{written}” needs a word on both sides of each “...” and “|”.")
    if len(steps) > MAX_STEPS:
        raise InputError(f"“{written}” has more than {MAX_STEPS} words and gaps.")
    return steps


def _spellings(alternatives: str) -> tuple[str, ...]:
    """List the alternatives in NFC and NFD, since an accent may follow its letter."""
    forms = normalize("NFC", alternatives), normalize("NFD", alternatives)
    return tuple(dict.fromkeys(word for form in forms for word in form.split("|")))


def first_tokens(word: str) -> list[str]:
    """List a word's possible first tokens: tokenizers cut "e-mail" and "can't" as they please."""
    return [word] if word.isalnum() else [word[:end] for end in range(1, len(word) + 1)]


def matched_nodes(graph: Graph, node: int, pattern: Pattern) -> list[int] | None:
    """Return the tokens of the tightest match that begins at the node, without those in gaps."""
    # For each place where the next step may begin, the tokens that led there.
    reached: dict[int, list[int]] = {node: []}
    for step in pattern:
        following: dict[int, list[int]] = {}
        for at, nodes in sorted(reached.items()):
            if step == _GAP:
                for skipped in range(MAX_GAP + 1):
                    following.setdefault(at + skipped, nodes)
            for word in step:
                if end := _end_of(graph, at, word):
                    following.setdefault(end, [*nodes, *range(at, end)])
        reached = following
    return reached[min(reached)] if reached else None


def _end_of(graph: Graph, node: int, word: str) -> int | None:
    if node >= len(graph):
        return None
    if word == graph.lemma(node):
        return node + 1
    start = graph.tokens[node].start
    for last in range(node, len(graph)):
        spelled = graph.text[start : graph.tokens[last].end].lower()
        if len(spelled) >= len(word):
            return last + 1 if spelled == word else None
    return None
