"""Proposals as the engine's plain data, marked as machine output."""

from collections.abc import Iterator
from typing import cast

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce

from annotator.annotations.content import stored_content
from annotator.batches import many
from annotator.lexicon.models import FrameRole
from annotator.review.models import Proposal
from annotator.texts.places import homes_of, mention_of
from expansion.sentences import Instance, NullType, Role, shifted


def plain_proposals(proposals: QuerySet[Proposal]) -> Iterator[tuple[int, Instance]]:
    """Each after the id of its sentence."""
    rows = list(
        proposals.order_by("pk").values(
            *("sentence", "target", "unit", "roles", "confidence", "score", "imported_provenance"),
            offset=F("sentence__start"),
            document=F("sentence__document"),
            frame_name=F("frame__name"),
            origin=F("run__origin"),
            model=F("run__model"),
            labeler_version=Coalesce("labeler", "run__labeler"),
            seed_key=F("seed__instance__sentence__key"),
            seed_document=F("seed__instance__document__name"),
        )
    )
    used = many({role_id for row in rows for role_id, *_ in row["roles"]})
    names = dict(FrameRole.with_removed.filter(pk__in=used).values_list("pk", "name"))
    contents = [stored_content((), 0, row["roles"]) for row in rows]
    homes = homes_of(
        (row["document"], spans)
        for row, content in zip(rows, contents, strict=True)
        for spans in content.links()
    )
    for row, content in zip(rows, contents, strict=True):
        back = -row["offset"]
        facts = {
            "origin": row["origin"],
            "model": row["model"] or None,
            "seed": row["seed_key"],
            **{name: row[name] for name in ("seed_document", "score", "labeler_version")},
        }
        instance = Instance(
            shifted(row["target"], back),
            row["frame_name"],
            row["unit"] or None,
            tuple(
                Role(
                    names[fill.role_id],
                    shifted(fill.spans, back),
                    cast(NullType | None, fill.null_type or None),
                    mention_of(homes, row["document"], fill.antecedent),
                    flags=fill.flags,
                )
                for fill in content.fills
            ),
            "proposed",
            row["confidence"],
            provenance=row["imported_provenance"]
            or {name: value for name, value in facts.items() if value is not None},
        )
        yield row["sentence"], instance
