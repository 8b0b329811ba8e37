"""The writer's first pass collects the names that sentences use, and the ids they would keep."""

from collections import Counter
from collections.abc import Iterable

from expansion.formats.framenet import schema
from expansion.formats.framenet.catalog import unit_key
from expansion.formats.framenet.headers import origin_of
from expansion.formats.framenet.ids import IdAllocator
from expansion.formats.framenet.layers import details_in
from expansion.lexicon import Usage
from expansion.sentences import Instance, Sentence


class Prescan:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.usage = Usage()
        self.uses: Counter[tuple[str, str]] = Counter()
        self.sentences, self.sets = IdAllocator(), IdAllocator()
        self.corpora, self.documents = IdAllocator(), IdAllocator()
        for sentence in sentences:
            self._add(sentence)

    def report(self) -> list[str]:
        return [
            *self.sentences.report("sentences"),
            *self.sets.report("annotation sets"),
            *self.corpora.report("corpora"),
            *self.documents.report("documents"),
        ]

    def _add(self, sentence: Sentence) -> None:
        self.sentences.reserve(sentence.id)
        if details := details_in(sentence.metadata):
            for tags in schema.listed(details.get("sets"), dict):
                self.sets.reserve(tags.get("ID"))
            if origin := origin_of(details):
                self.corpora.reserve(origin.corpus_id)
                self.documents.reserve(origin.document_id)
        for instance in sentence.frames:
            self.uses[unit_key(instance)] += 1
            self.sets.reserve(details_in(instance.provenance).get("ID"))
        if not all(instance.frame and instance.lu for instance in sentence.frames):
            named = (Instance((), *unit_key(i), i.roles) for i in sentence.frames)
            sentence = Sentence("", frames=tuple(named))
        self.usage.add(sentence)
