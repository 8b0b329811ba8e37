"""Give annotations and proposals in the interchange format: names, and offsets in the sentence."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from annotator.annotations.models import Revision, Status
from annotator.annotations.services.content import Content, content_of, fillings_of
from annotator.annotations.services.conversion import Stored, to_instances
from annotator.labelers.services.suggestions import Suggestion
from annotator.proposals.models import Proposal
from annotator.texts.models import Sentence
from expansion.formats import Record, instance_record

_BULKY = ("tokens", "tree", "metadata", "document__metadata")
_EMPTY = {"lu": None, "frame": None, "roles": (), "flags": (), "labels": (), "note": ""}


class Marked(NamedTuple):
    sentence: Sentence
    content: Content
    unit: str | None


def sentence_record(sentence: Sentence) -> Record:
    return {
        "id": sentence.pk,
        "key": sentence.key,
        "document": sentence.document.name,
        "document_id": sentence.document_id,
        "text": sentence.text,
        "edition": sentence.edition,
    }


def marked_records(marked: Sequence[Marked]) -> list[Record]:
    stored = [Stored(row.document_id, row.start, content, unit) for row, content, unit in marked]
    return [
        {"sentence": sentence_record(each.sentence), "target": ()} | _EMPTY | instance_record(found)
        for each, found in zip(marked, to_instances(stored), strict=True)
    ]


def current_records(instance_ids: Iterable[int]) -> list[Record]:
    """Return the corpus's version of each of these annotations, in their order."""
    ids = list(map(int, instance_ids))
    found = {r["id"]: r for r in revision_records(Revision.objects.filter(current_of__in=ids))}
    return [found[pk] for pk in ids if pk in found]


def revision_record(revision: Revision) -> Record:
    return revision_records(Revision.objects.filter(pk=revision.pk))[0]


def revision_records(chosen: QuerySet[Revision]) -> list[Record]:
    revisions = list(
        chosen.select_related("instance__sentence__document")
        .defer(*(f"instance__sentence__{name}" for name in _BULKY))
        .annotate(
            unit_name=F("unit__name"),
            annotator=F("author__username"),
            seed_annotation=F("seed__instance"),
        )
    )
    fillings = fillings_of(revision.pk for revision in revisions)
    marked = [
        Marked(r.instance.sentence, content_of(r, fillings[r.pk]), r.unit_name) for r in revisions
    ]
    return [
        {"id": revision.instance_id, "revision": revision.token, "status": revision.status}
        | record
        | _circumstances(revision)
        for revision, record in zip(revisions, marked_records(marked), strict=True)
    ]


def proposal_records(ids: Sequence[int]) -> list[Record]:
    """Return the proposals in the order of the ids, but for those that a job has just replaced."""
    found = (
        Proposal.objects.select_related("run", "sentence__document")
        .defer("alignment", "grounds", *(f"sentence__{name}" for name in _BULKY))
        .annotate(seed_annotation=F("seed__instance"))
        .in_bulk(ids)
    )
    proposals = [found[pk] for pk in ids if pk in found]
    records = marked_records([Marked(p.sentence, p.content, p.unit) for p in proposals])
    return [
        {"id": proposal.pk, "status": "proposed", "confidence": proposal.confidence}
        | record
        | {
            "origin": proposal.run.origin,
            "model": proposal.run.model or None,
            "labeler_version": proposal.labeler_version,
            "seed": proposal.seed_annotation,
            "score": proposal.score,
            "why": proposal.reason,
        }
        for proposal, record in zip(proposals, records, strict=True)
    ]


def suggestion_records(guesses: Sequence[Suggestion]) -> list[Record]:
    records = marked_records([Marked(g.sentence, g.content, g.unit) for g in guesses])
    return [
        record | {"confidence": guess.confidence, "receipt": guess.receipt}
        for guess, record in zip(guesses, records, strict=True)
    ]


def _circumstances(revision: Any) -> Record:
    is_rejected = revision.status == Status.REJECTED and revision.reasons
    return {
        "reason": (is_rejected and revision.reasons[-1][0]) or None,
        "event": revision.event_id,
        "provenance": {
            "origin": revision.origin,
            "annotator": revision.annotator,
            "time": revision.created,
            "seconds": revision.seconds,
            "corrected": revision.corrected,
            "seed": revision.seed_annotation,
            "score": revision.score,
            "labeler_version": revision.labeler_version,
            "imported": revision.imported_provenance,
        },
    }
