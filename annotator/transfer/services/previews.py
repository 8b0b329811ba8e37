"""Describe what a file would add, as JSON values for the page and the API."""

from collections.abc import Iterator
from typing import Any

from annotator.db.batches import batches
from annotator.lexicon.services.loader import Ids
from annotator.projects.services.access import MAX_DETAILS
from annotator.transfer.services.annotations import taken_spans
from annotator.transfer.services.placement import Placing, identity
from expansion import formats
from expansion.sentences import Instance, Sentence, overlap, shifted

_ANNOTATIONS_SHOWN = 3


def preview_of(placing: Placing, report: formats.Report) -> dict[str, Any]:
    new, frames, ids = placing.new(), report.lexicon.frames, Ids(placing.project)
    renamed = (
        f"{placing.name}: the project's “{name}” lacks some of these sentences, so all of them"
        f" become a new document, “{place.name}”"
        for name, place in placing.places.items()
        if place.name != name
    )
    defects = [*renamed, *report.defects]
    counts = {
        "documents": len(placing.places),
        "sentences": len(placing.spool),
        "known_sentences": len(placing.spool) - sum(place.size for place in new),
        "parsed_sentences": placing.counts["parsed"],
        **{status: placing.counts[status] for status in ("approved", "proposed", "unfinished")},
        "new_frames": sum(frame.name not in ids.frames for frame in frames),
        "new_roles": sum((f.name, r.name) not in ids.roles for f in frames for r in f.roles),
        "new_units": sum((f.name, u.name) not in ids.units for f in frames for u in f.units),
        "left_out": _left_out(placing),
        "defects": len(defects),
    }
    found = [formats.FORMATS[name] for name in report.format.split("+") if name in formats.FORMATS]
    return {
        "format": report.format,
        "title": ", ".join(format.title for format in found) or report.format.title(),
        "has_prose": bool(report.columns) or any(format.is_prose for format in found),
        "counts": counts,
        "samples": [_sample(sentence) for sentence in placing.samples],
        "defects": defects[:MAX_DETAILS],
        "credits": report.credits,
        "columns": report.columns,
        "text_column": report.text_column,
    }


def _left_out(placing: Placing) -> int:
    """Count the file's annotations of words on which the project has decided already."""
    found = [
        (
            known.present.get(identity(s), 0),
            [shifted(i.target, known.starts.get(s.id, 0)) for i in s.frames],
        )
        for place, s in placing.sentences(known=True)
        if s.frames and (known := place.known)
    ]
    count = 0
    for batch in batches(found):
        taken = taken_spans([pk for pk, _ in batch])
        count += sum(
            not pk or overlap(taken.get(pk, ()), t) for pk, targets in batch for t in targets
        )
    return count


def _sample(sentence: Sentence) -> dict[str, Any]:
    return {
        "document": sentence.document,
        "id": sentence.id,
        "text": sentence.text,
        "annotations": [
            {
                "frame": instance.frame,
                "target": sentence.words(instance.target),
                "roles": list(_roles(sentence, instance)),
            }
            for instance in sorted(sentence.frames, key=lambda i: not i.roles)[:_ANNOTATIONS_SHOWN]
        ],
    }


def _roles(sentence: Sentence, instance: Instance) -> Iterator[list[str]]:
    return ([role.name, sentence.words(role.spans) or role.null or ""] for role in instance.roles)
