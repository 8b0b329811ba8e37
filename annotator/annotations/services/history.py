"""List every revision of the annotations on a word, for the editor to show and restore."""

from dataclasses import replace
from typing import Any

from annotator.annotations.models import Reason, Revision, Status
from annotator.annotations.services.content import Fill, content_of
from annotator.annotations.services.editor import annotation_data
from annotator.annotations.services.validation import check_content
from annotator.lexicon.services.frame_data import frames_data
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.texts.services.places import SentencesByPlace, mention_sentences
from annotator.texts.services.tokens import words_of
from expansion.errors import InputError

_LATEST = 100


def outcome_of(revision: Revision) -> str:
    if revision.status == Status.REJECTED and revision.reasons and revision.reasons[-1][0]:
        return f"Rejected: {Reason(revision.reasons[-1][0]).label}"
    if revision.status == Status.APPROVED and revision.corrected:
        return "Corrected"
    return "Removed" if revision.status == Status.WITHDRAWN else revision.get_status_display()


def history_of(project: Project, sentence: Sentence, node: int) -> dict[str, Any]:
    start, end = (sentence.start + offset for offset in sentence.parse[node][:2])
    nearby = Revision.objects.filter(
        instance__sentence=sentence.pk, instance__project=project
    ).values_list("instance", "target")
    here = {pk for pk, target in nearby if any(a < end and start < b for a, b in target)}
    revisions = list(
        Revision.objects.filter(instance__in=here)
        .select_related("author", "frame", "unit", "event__user")
        .prefetch_related("fillings__role")
        .order_by("-pk")[:_LATEST]
    )
    homes = mention_sentences(
        (sentence.document_id, f.antecedent) for r in revisions for f in r.fillings.all()
    )
    return {
        "entries": [_entry(project, sentence, revision, homes) for revision in revisions],
        "frames": frames_data(project, (revision.frame_id for revision in revisions)),
    }


def filler_of(sentence: Sentence, fill: Fill, homes: SentencesByPlace) -> str:
    if fill.antecedent:
        home = homes[sentence.document_id, fill.antecedent[0][0]]
        return f"{fill.null_type} → “{words_of(home, fill.antecedent)}”"
    missing = fill.null_type + ", not recoverable" * fill.is_unrecoverable
    return words_of(sentence, fill.spans) or missing


def _entry(
    project: Project, sentence: Sentence, revision: Revision, homes: SentencesByPlace
) -> dict[str, Any]:
    event, content = revision.event, content_of(revision)
    entry: dict[str, Any] = {
        "token": revision.token,
        "time": revision.created,
        "who": (event.user if event else revision.author).username,
        "what": event.summary if event else f"{outcome_of(revision)} · {revision.origin}",
        "frame": revision.frame.name if revision.frame else "",
        "unit": revision.unit.name if revision.unit else "",
        "target": words_of(sentence, content.target),
        "flags": content.flags,
        "note": content.note,
        "roles": [
            [filling.role.name, filler_of(sentence, fill, homes)]
            for filling, fill in zip(revision.fillings.all(), content.fills, strict=True)
        ],
    }
    if revision.status not in (Status.APPROVED, Status.UNFINISHED):
        return entry
    try:
        check_content(project, sentence, replace(content, unit_id=None))  # saving adds it again
    except InputError:
        return entry
    return entry | {"annotation": annotation_data(sentence, content, entry["unit"], homes)}
