"""Decide whether a file's sentences belong in new documents, or in those that the project has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from annotator.projects.models import Project
from annotator.texts.models import FormerSentence, Sentence
from expansion import sentences as plain
from expansion.formats import Spool
from expansion.progress import Progress
from expansion.syntax import check_parsable, needs_parse

_SAMPLES = 5
_NUMBERED = re.compile(r" \(\d+\)$")

Identity = tuple[str, int]  # a sentence's id, and the hash of its text


@dataclass
class Known:
    """This is a document of the project that may turn out to be one of the file's."""

    pk: int
    present: dict[Identity, int]  # the sentences' ids in the database
    former: set[Identity]  # as they were before people corrected their bounds
    starts: dict[str, int]


@dataclass
class Place:
    name: str
    size: int = 0  # in sentences
    length: int = 0  # of its text so far
    starts: dict[str, int] = field(default_factory=dict)  # by the sentences' ids
    matches: list[Known] = field(default_factory=list)  # they have all of its sentences so far
    unparsed: plain.Sentence | None = None  # the first that needs a parser

    @property
    def known(self) -> Known | None:
        return self.matches[0] if self.matches else None


class Placing:
    """This makes one pass over the sentences, keeps their ids and counts what they hold."""

    def __init__(self, project: Project, spool: Spool, name: str, progress: Progress) -> None:
        self.project, self.spool, self.name = project, spool, name
        self.places: dict[str, Place] = {}
        self.counts: Counter[str] = Counter()
        self._plain: list[plain.Sentence] = []
        self._annotated: list[plain.Sentence] = []
        self._survey(progress)
        self._name_new_documents()
        check_parsable([p.unparsed for p in self.new() if p.unparsed], project.language, name)

    @property
    def samples(self) -> list[plain.Sentence]:
        return (self._annotated + self._plain)[:_SAMPLES]

    def new(self) -> list[Place]:
        return [place for place in self.places.values() if not place.known]

    def sentences(self, *, known: bool) -> Iterator[tuple[Place, plain.Sentence]]:
        if any(bool(place.known) == known for place in self.places.values()):
            for sentence in self.spool:
                if bool((place := self.places[sentence.document]).known) == known:
                    yield place, sentence

    def _survey(self, progress: Progress) -> None:
        namesakes = defaultdict(list)
        for pk, name in self.project.documents.filter(ready=True).values_list("pk", "name"):
            for each in {name, _NUMBERED.sub("", name)}:
                namesakes[each].append(pk)
        for done, sentence in enumerate(self.spool):
            if done % 1000 == 0:
                progress("Checking", done, len(self.spool))
            if not (place := self.places.get(name := sentence.document)):
                matches = [_known(pk) for pk in sorted(namesakes.get(name, ()))]
                place = self.places[name] = Place(name, matches=matches)
            key = identity(sentence)
            place.matches = [k for k in place.matches if key in k.present or key in k.former]
            place.starts[sentence.id] = place.length
            place.size += 1
            place.length += len(sentence.text) + 1
            if not place.unparsed and needs_parse(sentence):
                place.unparsed = sentence
            self._count(sentence)

    def _count(self, sentence: plain.Sentence) -> None:
        self.counts["parsed"] += bool(sentence.tokens)
        for instance in sentence.frames:
            self.counts[instance.status if instance.frame else "unfinished"] += 1
        samples = self._annotated if any(i.roles for i in sentence.frames) else self._plain
        if len(samples) < _SAMPLES:
            samples.append(sentence)

    def _name_new_documents(self) -> None:
        taken = set(self.project.documents.filter(ready=True).values_list("name", flat=True))
        for place in self.new():
            names = (place.name if n == 1 else f"{place.name} ({n})" for n in count(1))
            place.name = next(name for name in names if name not in taken)
            taken.add(place.name)


def identity(sentence: plain.Sentence) -> Identity:
    return sentence.id, hash(sentence.text)


def _known(document_id: int) -> Known:
    known = Known(document_id, {}, set(), {})
    rows = Sentence.objects.filter(document=document_id).values_list("pk", "key", "text", "start")
    for pk, key, text, start in rows.iterator():
        known.present[key, hash(text)], known.starts[key] = pk, start
    formers = FormerSentence.objects.filter(document=document_id).values_list("key", "text")
    known.former = {(key, hash(text)) for key, text in formers}
    return known
