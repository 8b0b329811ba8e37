"""Know a document's text again: in an old copy of the project, or in an uploaded lexicon."""

import hashlib
from collections import defaultdict

_SAMPLE = 64  # sentences
_TELLING = 20  # characters; any two texts may share a shorter sentence


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _telling_lines(text: str) -> set[str]:
    lines = set(map(_squeezed, text.splitlines())) - {""}
    return {line for line in lines if len(line) >= _TELLING} or lines


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def fingerprint_of(text: str) -> list[str]:
    """Return the digest of a whole text, and those of a sample of its sentences."""
    return [_digest(_squeezed(text)), *sorted(map(_digest, _telling_lines(text)))[:_SAMPLE]]


def is_same_text(text: str, fingerprint: list[str]) -> bool:
    return _digest(_squeezed(text)) == fingerprint[0]


def shares_a_sentence(text: str, fingerprint: list[str]) -> bool:
    lines = (_digest(_squeezed(line)) for line in text.splitlines())
    return is_same_text(text, fingerprint) or not set(fingerprint).isdisjoint(lines)


class SentenceMatcher:
    """A document's sentences, for recognising them in a file that joined or cut them otherwise."""

    def __init__(self, text: str) -> None:
        self._by_edge: dict[str, list[str]] = defaultdict(list)
        for line in _telling_lines(text):
            for edge in {line[:_TELLING], line[-_TELLING:]}:
                self._by_edge[edge].append(line)

    def overlap(self, sentence: str) -> bool:
        """Say whether it begins or ends with one of the document's sentences, or the reverse."""
        other = _squeezed(sentence)
        edges = other[:_TELLING], other[-_TELLING:]
        near = (line for edge in edges for line in self._by_edge.get(edge, ()))
        return any(line in other or other in line for line in near)
