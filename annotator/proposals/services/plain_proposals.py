"""Proposals as the engine's plain data, marked as machine output."""

from collections.abc import Iterator
from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce

from annotator.annotations.services.content import stored_content
from annotator.annotations.services.conversion import Stored, to_instances
from annotator.proposals.models import Proposal
from expansion.sentences import Instance


def plain_proposals(proposals: QuerySet[Proposal]) -> Iterator[tuple[int, Instance]]:
    """Return pairs of a sentence's id and a proposal in it."""
    rows = list(
        proposals.order_by("pk").values(
            *("sentence", "target", "frame", "unit", "roles", "confidence", "score"),
            brought=F("imported_provenance"),
            offset=F("sentence__start"),
            document=F("sentence__document"),
            origin=F("run__origin"),
            model=F("run__model"),
            labeler_version=Coalesce("labeler", "run__labeler"),
            seed_key=F("seed__instance__sentence__key"),
            seed_document=F("seed__instance__document__name"),
        )
    )
    instances = to_instances([_stored(row) for row in rows])
    return zip((row["sentence"] for row in rows), instances, strict=True)


def _stored(row: Any) -> Stored:
    own = {
        "origin": row["origin"],
        "model": row["model"] or None,
        "seed": row["seed_key"],
        **{name: row[name] for name in ("seed_document", "score", "labeler_version")},
    }
    provenance = row["brought"] or {name: value for name, value in own.items() if value is not None}
    facts = {"status": "proposed", "confidence": row["confidence"], "provenance": provenance}
    content = stored_content(row["target"], row["frame"], row["roles"])
    return Stored(row["document"], row["offset"], content, row["unit"] or None, facts)
