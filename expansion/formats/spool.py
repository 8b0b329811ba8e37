"""Keep sentences in a scratch file, for work on more of them than memory should hold."""

import marshal
import os
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import attrgetter
from typing import Any

from expansion.formats.repairs import IdRepairer
from expansion.sentences import Coreferent, Instance, Label, Mention, Role, Sentence, Token

_BATCH = 200
_link = attrgetter("sentence", "spans")
_IN_MEMORY = 32_000_000  # bytes


class Spool:
    """A spool yields repaired sentences any number of times. Its file is deleted with it."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._repairer = IdRepairer()
        self._batches: list[tuple[int, int]] = []
        packed = map(_packed, self._repairer.prescan(sentences))
        while batch := list(islice(packed, _BATCH)):
            start = self._file.seek(0, os.SEEK_END)
            self._batches.append((start, self._file.write(marshal.dumps(batch))))
        self.repairs = self._repairer.repairs

    def __len__(self) -> int:
        return self._repairer.count

    def __iter__(self) -> Iterator[Sentence]:
        return self._repairer.repaired(self._stored())

    def _stored(self) -> Iterator[Sentence]:
        for start, size in self._batches:
            with self._lock:
                self._file.seek(start)
                data = self._file.read(size)
            yield from map(_unpacked, marshal.loads(data))


# As plain tuples, since pickling the data classes takes several times as long.
def _packed(s: Sentence) -> tuple[Any, ...]:
    frames = [
        (
            (i.target, i.frame, i.lu),
            [
                (
                    r.name,
                    r.spans,
                    r.null,
                    r.antecedent and _link(r.antecedent),
                    r.candidates and [*map(_link, r.candidates)],
                    r.flags,
                    r.mentions and [*map(_link, r.mentions)],
                )
                for r in i.roles
            ],
            (i.status, None if i.confidence is None else float(i.confidence), i.flags),
            [(mark.layer, mark.name, mark.spans, mark.rank) for mark in i.labels],
            (dict(i.provenance), i.note, i.refused_frames),
        )
        for i in s.frames
    ]
    tree = None if s.tree is None else dict(s.tree)
    rest = s.complete, s.non_targets, tree, dict(s.metadata)
    chains = [(mention.chain, mention.spans) for mention in s.coreference]
    return (s.text, s.id, s.document), [*map(tuple, s.tokens)], frames, rest, chains


def _unpacked(packed: tuple[Any, ...]) -> Sentence:
    (text, key, document), tokens, frames, rest, chains = packed
    parse, instances = tuple(map(Token._make, tokens)), tuple(map(_instance, frames))
    rest += (tuple([Coreferent(*c) for c in chains]),)
    return Sentence(text, key, document, parse, instances, *rest)


def _instance(packed: tuple[Any, ...]) -> Instance:
    (target, frame, unit), roles, (status, confidence, flags), labels, rest = packed
    unpacked = [
        Role(
            name,
            spans,
            null,
            link and Mention(*link),
            links and tuple(Mention(*c) for c in links),
            marks,
            mentions and tuple(Mention(*m) for m in mentions),
        )
        for name, spans, null, link, links, marks, mentions in roles
    ]
    further = tuple([Label(*mark) for mark in labels])
    return Instance(target, frame, unit, tuple(unpacked), status, confidence, flags, further, *rest)
