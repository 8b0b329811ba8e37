"""Handed-out items and disputes, as the pages' scripts take them."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotator.annotations.services.chains import chains_in
from annotator.annotations.services.corpus import sentences_in_order
from annotator.annotations.services.editor import annotation_data
from annotator.annotations.views.passages import passages
from annotator.lexicon.services.frame_data import FrameData, frames_data, outlines, role_names
from annotator.projects.models import Project
from annotator.teams.models import Dispute, Item, Lease, Mark
from annotator.teams.services.settlement import versions_at
from annotator.teams.services.versions import Entities, current_marks, versions_of
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import runs_of, sentence_data
from expansion.sentences import shifted

_CONTEXT = 2  # sentences


def work_data(project: Project, leases: Sequence[Lease]) -> dict[str, Any]:
    """Describe leases like a document's page for sentences, and like a concordance for words."""
    ids = dict.fromkeys(lease.item.sentence_id or 0 for lease in leases)
    rows = {row.pk: row for row in sentences_in_order(list(ids))}
    are_words = any(lease.item.target for lease in leases)
    data = passages(project, list(rows.values()), with_known=not are_words, for_holder=True)
    shown = {row["id"]: row for row in data["sentences"]}
    marks = current_marks(lease.pk for lease in leases)
    hits, frame_ids = [], set[int | None]()
    for lease in leases:
        item, row = lease.item, rows[lease.item.sentence_id or 0]
        guesses = item.shown_guesses
        line = shown[row.pk]
        line["complete"] = lease.is_complete
        line["annotations"] += (_mark_data(row, mark) for mark in marks[lease.pk])
        line.setdefault("suggestions", []).extend(
            {
                "annotation": annotation_data(row, g.content, g.unit),
                "confidence": g.confidence,
                "receipt": "item",
            }
            for g in guesses
        )
        frame_ids |= {g.frame_id for g in guesses} | {mark.frame_id for mark in marks[lease.pk]}
        if item.target:
            hits.append(
                {"sentence": row.pk, "target": runs_of(row, item.target), "base": "", "outcome": ""}
            )
    data["frames"] = data["frames"] | outlines(project, frame_ids)
    for line in data["sentences"]:
        line["suggestions"] = [s for s in line["suggestions"] if _fits(s, data["frames"])]
    return data | ({"hits": hits} if are_words else {"first": 1})


def _fits(suggestion: dict[str, Any], frames: Mapping[int, FrameData]) -> bool:
    """Say whether a suggestion's frame and roles are still in the lexicon."""
    annotation = suggestion["annotation"]
    if not (frame := frames.get(annotation["frame"])):
        return False
    return {role["id"] for role in annotation["roles"]} <= role_names(frame).keys()


def context_of(item: Item) -> str:
    earlier = Sentence.objects.filter(document=item.document_id, start__lt=item.offset)
    return " ".join(reversed(earlier.order_by("-start").values_list("text", flat=True)[:_CONTEXT]))


def disputes_data(project: Project, disputes: Sequence[Dispute]) -> dict[str, Any]:
    versions = versions_of(dispute.item_id for dispute in disputes)
    chains = chains_in(dispute.item.document_id for dispute in disputes)
    found, frame_ids = [], set()
    for dispute in disputes:
        item, sentence = dispute.item, dispute.item.sentence
        assert sentence  # it is held
        here = versions_at(versions[item.pk], shifted(dispute.target, 0))
        frame_ids |= {mark.frame_id for marks in here.values() for mark in marks}
        entities = Entities(chains[item.document_id])
        found.append(
            {
                "id": dispute.pk,
                "sentence": sentence_data(sentence),
                "document": sentence.document.name,
                "context": context_of(item),
                "target": runs_of(sentence, dispute.target),
                "versions": [
                    {
                        "name": name,
                        "annotations": [
                            _side_data(sentence, m, entities) for m in marks if m.frame_id
                        ],
                    }
                    for name, marks in here.items()
                ],
            }
        )
    return {"disputes": found, "frames": frames_data(project, frame_ids)}


def _side_data(sentence: Sentence, mark: Mark, entities: Entities) -> dict[str, Any]:
    data = annotation_data(sentence, mark.content, mark.unit)
    for role in (role for role in data["roles"] if role.get("link")):
        role["entity"] = entities.of(role["link"])
    return data


def _mark_data(sentence: Sentence, mark: Mark) -> dict[str, Any]:
    data = annotation_data(sentence, mark.content, mark.unit)
    return data | {"base": str(mark.token), "status": mark.status}
