"""Annotations and proposals as the interchange format has them: names, offsets in the sentence."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from django.db.models import F, QuerySet

from annotator.annotations.content import Content, content_of, fillings_of
from annotator.annotations.models import Revision, Status
from annotator.batches import many
from annotator.learning.suggesting import Suggestion
from annotator.lexicon.models import Frame, FrameRole
from annotator.review.models import Proposal
from annotator.texts.models import Sentence
from annotator.texts.places import Homes, homes_of, mention_of
from expansion import sentences as plain
from expansion.formats.records import Record, instance_record
from expansion.sentences import shifted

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
    """Old revisions may name frames and roles that have been removed since."""
    frame_ids = many({each.content.frame_id or 0 for each in marked})
    role_ids = many({fill.role_id for each in marked for fill in each.content.fills})
    frames = dict(Frame.with_removed.filter(pk__in=frame_ids).values_list("pk", "name"))
    roles = dict(FrameRole.with_removed.filter(pk__in=role_ids).values_list("pk", "name"))
    homes = homes_of((m.sentence.document_id, link) for m in marked for link in m.content.links())
    return [
        {"sentence": sentence_record(each.sentence), "target": ()}
        | _EMPTY
        | instance_record(_instance(each, frames, roles, homes))
        for each in marked
    ]


def current_records(instance_ids: Iterable[int]) -> list[Record]:
    """The corpus's version of each of these annotations, in their order."""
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
    """In the order of the ids. Those that a job has just replaced are left out."""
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


def _instance(
    marked: Marked, frames: Mapping[int, str], roles: Mapping[int, str], homes: Homes
) -> plain.Instance:
    content, back = marked.content, -marked.sentence.start
    return plain.Instance(
        shifted(content.target, back),
        frames.get(content.frame_id or 0),
        marked.unit,
        tuple(
            plain.Role(
                roles[fill.role_id],
                shifted(fill.spans, back),
                cast(plain.NullType | None, fill.null_type or None),
                mention_of(homes, marked.sentence.document_id, fill.antecedent),
                flags=fill.flags,
            )
            for fill in content.fills
        ),
        flags=content.flags,
        labels=tuple(
            plain.Label(layer, name, shifted(spans, back), rank)
            for layer, name, spans, rank in content.labels
        ),
        note=content.note,
    )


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
