"""Decide which documents a file's sentences belong in, and preview what the import would add."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from django.db.models import Q

from annotator.annotations.models import Hold, Instance, Status
from annotator.db.batches import batches
from annotator.lexicon.services.loader import Ids
from annotator.projects.models import Project
from annotator.projects.services.access import MAX_DETAILS
from annotator.texts.models import FormerSentence, Sentence
from expansion import formats
from expansion import sentences as plain
from expansion.formats import Spool
from expansion.progress import Progress
from expansion.sentences import overlap, shifted
from expansion.syntax import check_parsable, needs_parse

_SAMPLES = 5
_NUMBERED = re.compile(r" \(\d+\)$")

Identity = tuple[str, int]  # a sentence's id, and the hash of its text
_ANNOTATIONS_SHOWN = 3


@dataclass
class Known:
    """An existing document of the project that may turn out to be one of the file's."""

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


class ImportPlan:
    """The documents that a file's sentences go into, with counts, found in one pass over them."""

    def __init__(self, project: Project, spool: Spool, name: str, progress: Progress) -> None:
        self.project, self.spool, self.name = project, spool, name
        self.places: dict[str, Place] = {}
        self.counts: Counter[str] = Counter()
        self._plain: list[plain.Sentence] = []
        self._annotated: list[plain.Sentence] = []
        self._scan(progress)
        self._name_new_documents()
        check_parsable([p.unparsed for p in self.new() if p.unparsed], project.language, name)

    @property
    def samples(self) -> list[plain.Sentence]:
        return (self._annotated + self._plain)[:_SAMPLES]

    def new(self) -> list[Place]:
        return [place for place in self.places.values() if not place.known]

    def count_new(self) -> int:
        return sum(place.size for place in self.new())

    def sentences(self, *, known: bool) -> Iterator[tuple[Place, plain.Sentence]]:
        if any(bool(place.known) == known for place in self.places.values()):
            for sentence in self.spool:
                if bool((place := self.places[sentence.document]).known) == known:
                    yield place, sentence

    def _scan(self, progress: Progress) -> None:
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


def preview_of(plan: ImportPlan, report: formats.Report) -> dict[str, Any]:
    frames, ids = report.lexicon.frames, Ids(plan.project)
    renamed = (
        f"{plan.name}: the project's “{name}” lacks some of these sentences, so all of them"
        f" become a new document, “{place.name}”"
        for name, place in plan.places.items()
        if place.name != name
    )
    defects = [*renamed, *report.defects]
    counts = {
        "documents": len(plan.places),
        "sentences": len(plan.spool),
        "known_sentences": len(plan.spool) - plan.count_new(),
        "parsed_sentences": plan.counts["parsed"],
        **{status: plan.counts[status] for status in ("approved", "proposed", "unfinished")},
        "new_frames": sum(frame.name not in ids.frames for frame in frames),
        "new_roles": sum((f.name, r.name) not in ids.roles for f in frames for r in f.roles),
        "new_units": sum((f.name, u.name) not in ids.units for f in frames for u in f.units),
        "left_out": _left_out(plan),
        "defects": len(defects),
    }
    found = [formats.FORMATS[name] for name in report.format.split("+") if name in formats.FORMATS]
    return {
        "format": report.format,
        "title": ", ".join(format.title for format in found) or report.format.title(),
        "has_prose": bool(report.columns) or any(format.is_prose for format in found),
        "counts": counts,
        "samples": [_sample(sentence) for sentence in plan.samples],
        "defects": defects[:MAX_DETAILS],
        "credits": report.credits,
        "columns": report.columns,
        "text_column": report.text_column,
    }


def _left_out(plan: ImportPlan) -> int:
    """Count the file's annotations of words on which the project has decided already."""
    found = [
        (
            known.present.get(identity(s), 0),
            [shifted(i.target, known.starts.get(s.id, 0)) for i in s.frames],
        )
        for place, s in plan.sentences(known=True)
        if s.frames and (known := place.known)
    ]
    count = 0
    for batch in batches(found):
        taken = taken_spans([pk for pk, _ in batch])
        count += sum(
            not pk or overlap(taken.get(pk, ()), t) for pk, targets in batch for t in targets
        )
    return count


def _sample(sentence: plain.Sentence) -> dict[str, Any]:
    return {
        "document": sentence.document,
        "id": sentence.id,
        "text": sentence.text,
        "annotations": [
            {
                "frame": instance.frame,
                "target": sentence.words(instance.target),
                "roles": [
                    [r.name, sentence.words(r.spans) or r.null or ""] for r in instance.roles
                ],
            }
            for instance in sorted(sentence.frames, key=lambda i: not i.roles)[:_ANNOTATIONS_SHOWN]
        ],
    }


def taken_spans(sentence_ids: Sequence[int]) -> dict[int, list[plain.Span]]:
    """Return the spans that are decided or handed out. A person's removal is a decision too."""
    taken = defaultdict(list)
    is_removed = Q(current__previous__status=Status.APPROVED, current__event=None)
    is_free = Q(status=Status.SKIPPED) | Q(~is_removed, status=Status.WITHDRAWN)
    existing = Instance.objects.filter(~is_free, sentence__in=sentence_ids)
    for rows in (existing, Hold.objects.filter(sentence__in=sentence_ids)):
        for sentence_id, start, end in rows.values_list("sentence", "start", "end"):
            taken[sentence_id].append((start, end))
    return taken
