"""Give the pages that open the editor their sentences, with all that is annotated in them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import F

from annotator.annotations.models import SHOWN, Hold, Revision
from annotator.annotations.services.concordance import Hit
from annotator.annotations.services.content import content_of, fillings_of
from annotator.annotations.services.editor import annotation_data, state_of_revision
from annotator.annotations.services.parses import ensure_parsed
from annotator.comments.services.threads import open_threads
from annotator.lexicon.services.frame_data import outlines
from annotator.lexicon.services.loader import index_for
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.places import mention_sentences
from annotator.texts.services.tokens import local_runs, sentence_data


def passages(
    project: Project,
    sentences: Sequence[Sentence],
    *,
    with_known: bool = True,
    for_holder: bool = False,
) -> dict[str, Any]:
    """Convert sentences, loaded with their documents. "known" marks the lexicon's words in them."""
    ensure_parsed(sentences)
    by_id = {sentence.pk: sentence for sentence in sentences}
    shown = Revision.objects.filter(current_of__sentence__in=by_id, status__in=SHOWN)
    revisions = list(
        shown.annotate(sentence_id=F("current_of__sentence"), unit_name=F("unit__name"))
        .only("token", "status", "target", "frame", "unit", "flags", "labels", "note", "reasons")
        .order_by("current_of__start", "current_of")
    )
    annotations, fillings = defaultdict(list), fillings_of(revision.pk for revision in revisions)
    threads = open_threads(list(by_id))
    homes = mention_sentences(
        (by_id[r.sentence_id].document_id, f.antecedent) for r in revisions for f in fillings[r.pk]
    )
    for revision in revisions:
        content = content_of(revision, fillings[revision.pk])
        data = annotation_data(
            by_id[revision.sentence_id], content, revision.unit_name or "", homes
        )
        data["threads"] = threads[revision.pk]
        annotations[revision.sentence_id].append(data | state_of_revision(revision))
    held = Hold.objects.filter(sentence__in=by_id).values_list("sentence", flat=True)
    handed_out = set() if for_holder else set(held)
    index = index_for(project, (row.graph for row in sentences)) if with_known else None
    rows = [
        sentence_data(row)
        | {
            "document": {"id": row.document_id, "name": row.document.name},
            "unparsed": None if row.is_parsed else row.text,
            "complete": row.complete,
            "isTest": row.is_test,
            "isHeld": row.pk in handed_out,
            "known": [local_runs(row, t.spans) for t in index.find(row.graph)] if index else [],
            "annotations": annotations[row.pk],
        }
        for row in sentences
    ]
    used = (revision.frame_id for revision in revisions)
    return {"sentences": rows, "frames": outlines(project, used)}


def concordance_data(project: Project, hits: Sequence[Hit]) -> dict[str, Any]:
    sentences = list(dict.fromkeys(hit.sentence for hit in hits))
    ensure_parsed(hit.sentence for hit in hits)
    lines = [
        {
            "sentence": hit.sentence.pk,
            "target": local_runs(hit.sentence, hit.target),
            "base": hit.base,
            "outcome": hit.outcome,
        }
        for hit in hits
    ]
    return passages(project, sentences, with_known=False) | {"hits": lines}
