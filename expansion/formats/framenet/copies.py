"""Merge the copies of full-text annotations that a release lists among its units' examples."""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import NamedTuple

from expansion.formats.framenet.layers import details_in
from expansion.formats.framenet.tag_sets import text_checksum
from expansion.formats.framenet.vocabulary import KEY
from expansion.sentences import Instance, Sentence, Spans

SKIPPED = "second copies of sentences among the examples"


class Repeated(NamedTuple):
    target: Spans
    frame: str | None
    content: int
    instance: Instance | None  # not kept if the full text has this very set


class Copy(NamedTuple):
    place: str
    subcorpus: str
    length: int
    ending: str  # the white space after its text
    annotations: list[Repeated]

    @classmethod
    def of(cls, example: Sentence, place: str, known: Container[int] = ()) -> "Copy":
        annotations = []
        for instance in example.frames:
            number = details_in(instance.provenance).get("ID")
            kept = None if number and hash((example.id, number)) in known else instance
            annotations.append(Repeated(instance.target, instance.frame, _content(instance), kept))
        subcorpus, text = details_in(example.metadata).get("subCorpus", ""), example.text
        return cls(place, subcorpus, len(text), text[len(text.rstrip()) :], annotations)


class FullText:
    """This knows the full text's sentences by hash, and keeps their copies until they come."""

    def __init__(self, outlines: Iterable[tuple[str, str, list[str]]]) -> None:
        self._known: set[int] = set()
        self._sets: set[int] = set()
        self._waiting: dict[int, list[Copy]] = {}
        for key, text, sets in outlines:
            self._known.update(_keys(key, text))
            self._sets.update(hash((key, number)) for number in sets)

    def __contains__(self, text: str) -> bool:
        return _keys("", text)[1] in self._known

    def keep(self, example: Sentence, place: str) -> None:
        key = next(key for key in _keys(example.id, example.text) if key in self._known)
        self._waiting.setdefault(key, []).append(Copy.of(example, place, self._sets))

    def copies_of(self, sentence: Sentence) -> list[Copy]:
        keys = _keys(sentence.id, sentence.text)
        return [copy for key in keys for copy in self._waiting.pop(key, ())]

    def left_over(self) -> list[Copy]:
        return [copy for copies in self._waiting.values() for copy in copies]


def merged(sentence: Sentence, copies: list[Copy], defects: list[str]) -> Sentence:
    """Add the copies' annotations that a sentence lacks, and note where each one is listed."""
    if not copies:
        return sentence
    text, instances = sentence.text, list(sentence.frames)
    positions = {(i.target, i.frame): position for position, i in enumerate(instances)}
    for copy in copies:
        for target, frame, content, instance in copy.annotations:
            position = positions.get((target, frame))
            again = f"{copy.place}: repeats sentence {sentence.id} of {sentence.document}"
            if position is None and instance:
                defects.append(f"{again}; added its annotation of {frame} there")
                position = positions[target, frame] = len(instances)
                instances.append(instance)
                if copy.length > len(text):  # a span may cover trailing space
                    text = text.rstrip() + copy.ending
            elif position is None or content != _content(instances[position]):
                defects.append(f"{again}; dropped its different annotation of {frame}")
                continue
            instances[position] = _listed(instances[position], copy.subcorpus)
    details = details_in(sentence.metadata)
    if text != sentence.text and "crc" in details:
        sentence = replace(sentence, metadata={KEY: {**details, "crc": text_checksum(text)}})
    return replace(sentence, text=text, frames=tuple(instances))


def _keys(key: str, text: str) -> tuple[int, int]:
    """Return the hashes by which a copy matches: of id and text, and of the text alone."""
    return hash((key, text.rstrip())), hash(text.rstrip())


def _content(instance: Instance) -> int:
    return hash(
        (instance.lu, instance.status, frozenset(instance.roles), frozenset(instance.labels))
    )


def _listed(instance: Instance, subcorpus: str) -> Instance:
    details = details_in(instance.provenance)
    listed = [*details.get("listed", ()), subcorpus]
    return replace(instance, provenance={KEY: {**details, "listed": listed}})
