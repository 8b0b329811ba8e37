"""Load the project's sentences and approved annotations as the engine's plain data."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from django.db.models import F, QuerySet

from annotator.annotations.models import Filling, Origin, Revision, Status, corpus_revisions
from annotator.annotations.services.content import Content, Fill
from annotator.annotations.services.conversion import Stored, to_instances
from annotator.db.batches import batches, many
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from expansion import sentences as plain
from expansion.sentences import shifted

_OWN = (
    *("pk", "target", "flags", "labels", "created", "seconds", "origin", "corrected", "score"),
    *("labeler_version", "imported_provenance", "note", "status", "frame"),
)
_JOINED = {
    "sentence": "instance__sentence",
    "document": "instance__document",
    "offset": "instance__sentence__start",
    "unit_name": "unit__name",
    "annotator": "author__username",
    "seed_key": "seed__instance__sentence__key",
    "seed_document": "seed__instance__document__name",
}


def approved_instances(
    project: Project, among: Collection[int] | None = None
) -> dict[int, list[tuple[int, plain.Instance]]]:
    """Map each annotated sentence's id to pairs of a revision's id and its instance."""
    revisions = corpus_revisions(project, Status.APPROVED)
    if among is not None:
        revisions = revisions.filter(instance__in=many(among))
    return plain_instances(revisions)


def plain_instances(revisions: QuerySet[Revision]) -> dict[int, list[tuple[int, plain.Instance]]]:
    # Read once, so that a save meanwhile cannot part a revision from its roles.
    ordered = revisions.order_by("instance__start", "instance_id", "pk")
    rows = list(ordered.values(*_OWN, **{name: F(path) for name, path in _JOINED.items()}))
    found = defaultdict(list)
    for batch in batches(rows):
        fills = _fills([row["pk"] for row in batch])
        instances = to_instances([_stored(row, fills[row["pk"]]) for row in batch])
        for row, instance in zip(batch, instances, strict=True):
            found[row["sentence"]].append((row["pk"], instance))
    return dict(found)


def sentences_by_id(ids: Iterable[int]) -> Iterator[Sentence]:
    return sentences_in_order(sorted(ids))


def sentences_in_order(ids: Sequence[int]) -> Iterator[Sentence]:
    for batch in batches(ids):
        rows = Sentence.objects.select_related("document").in_bulk(batch)
        yield from (rows[pk] for pk in batch if pk in rows)


def plain_sentence(sentence: Sentence) -> plain.Sentence:
    return plain.Sentence(sentence.text, sentence.key, tokens=sentence.parse)


def targets_by_sentence(revisions: QuerySet[Revision]) -> dict[int, list[plain.Spans]]:
    found = defaultdict(list)
    columns = "instance__sentence", "instance__sentence__start", "target"
    ordered = revisions.order_by("instance__start", "instance_id", "pk")
    for sentence_id, offset, target in ordered.values_list(*columns):
        found[sentence_id].append(shifted(target, -offset))
    return dict(found)


def _fills(revision_ids: Iterable[int]) -> dict[int, list[Fill]]:
    fills = defaultdict(list)
    columns = "revision", "role", "spans", "null_type", "antecedent", "flags"
    rows = Filling.objects.filter(revision__in=many(revision_ids)).order_by("pk")
    for revision_id, role_id, spans, null_type, antecedent, flags in rows.values_list(*columns):
        fills[revision_id].append(Fill(role_id, spans, null_type, antecedent, tuple(flags)))
    return fills


def _stored(row: Any, fills: list[Fill]) -> Stored:
    remarks = tuple(row["flags"]), row["labels"], row["note"]
    content = Content(row["target"], row["frame"], None, tuple(fills), *remarks)
    facts = {"status": row["status"], "provenance": _provenance(row)}
    return Stored(row["document"], row["offset"], content, row["unit_name"], facts)


def _provenance(row: Any) -> dict[str, Any]:
    # An imported proposal that somebody has accepted is their decision.
    brought = dict(row["imported_provenance"])
    was_proposed = brought.keys() == {"proposed"} or (
        not brought and (row["score"], row["seconds"]) != (None, None)
    )
    is_teamwork = brought.keys() in ({"agreed"}, {"adjudicated"})
    if row["origin"] == Origin.IMPORT and not (row["corrected"] or was_proposed or is_teamwork):
        return brought
    facts = {
        "origin": row["origin"],
        "annotator": row["annotator"],
        "time": row["created"].isoformat(timespec="seconds"),
        "seconds": row["seconds"],
        "corrected": row["corrected"] or None,
        "seed": row["seed_key"],
        "seed_document": row["seed_document"],
        "score": row["score"],
        "labeler_version": row["labeler_version"],
        **{name: brought.pop(name, None) for name in ("model", "agreed", "adjudicated")},
        "imported": brought or None,
    }
    return {name: value for name, value in facts.items() if value is not None}
