"""Join the copies of a sentence that is repeated for each frame, however far apart they are."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from hashlib import blake2b
from itertools import chain
from typing import IO

from expansion.sentences import Instance, Sentence, Token


def without_repeats(
    sentences: Iterable[Sentence], count: Callable[[str], None]
) -> Iterator[Sentence]:
    """Yield each sentence once. From the first frame on, they wait in a file, not in memory."""
    rest = iter(sentences)
    for sentence in rest:
        if sentence.frames:
            with tempfile.TemporaryFile() as file:
                for places in _groups(chain([sentence], rest), file):
                    yield _joined(places, file, count)
            return
        yield sentence


def _groups(sentences: Iterable[Sentence], file: IO[bytes]) -> list[list[int]]:
    groups: list[list[int]] = []
    latest: dict[bytes, list[int]] = {}
    taken: set[bytes] = set()  # frames, each with the place of its sentence
    for sentence in sentences:
        key = _digest(sentence.document, sentence.id, sentence.text)
        group = latest.get(key) if sentence.frames else None
        # Without ids, only a single frame that is new tells a copy from a sentence that recurs.
        if group and not sentence.id:
            (first, *more) = sentence.frames
            if more or _digest(group[0], first.target, first.frame) in taken:
                group = None
        if group:
            group.append(file.tell())
            pickle.dump(sentence.frames, file)
        else:
            groups.append(group := [file.tell()])
            # Plain tuples are pickled several times as fast as named ones.
            pickle.dump((replace(sentence, tokens=()), list(map(tuple, sentence.tokens))), file)
            if sentence.frames:
                latest[key] = group
        if not sentence.id:
            taken.update(_digest(group[0], i.target, i.frame) for i in sentence.frames)
    return groups


def _joined(places: list[int], file: IO[bytes], count: Callable[[str], None]) -> Sentence:
    file.seek(places[0])
    first: tuple[Sentence, list[tuple[object, ...]]] = pickle.load(file)
    sentence, tokens = first
    frames: list[Instance] = list(sentence.frames)
    seen = set(map(repr, frames)) if places[1:] else set()
    for place in places[1:]:
        file.seek(place)
        for instance in pickle.load(file):
            if (shown := repr(instance)) in seen:
                count("annotations that a copy of their sentence repeats")
            else:
                seen.add(shown)
                frames.append(instance)
    return replace(sentence, tokens=tuple(map(Token._make, tokens)), frames=tuple(frames))


def _digest(*parts: object) -> bytes:
    return blake2b(repr(parts).encode(), digest_size=16).digest()
