"""How good the labeler and its confidence are."""

from collections import defaultdict

from django.db.models import Count, Q

from annotator.annotations.models import Revision, Status, is_current
from annotator.annotations.services.content import Content, stored_content
from annotator.annotations.services.corpus import sentences_by_id, targets_by_sentence
from annotator.labelers.models import Version
from annotator.lexicon.services.frame_data import outlines
from annotator.lexicon.services.loader import index_for
from annotator.projects.models import Project
from annotator.proposals.services.outcomes import verdicts
from annotator.texts.models import sentences_of
from expansion.sentences import overlap

_BANDS = 5


def acceptance(project: Project) -> list[dict[str, float]]:
    bands: dict[int, list[tuple[float, bool, str]]] = defaultdict(list)
    for confidence, is_right, status in verdicts(project).values_list(
        "confidence", "is_right", "revision__status"
    ):
        bands[min(int(confidence * _BANDS), _BANDS - 1)].append((confidence, is_right, status))
    return [
        {
            "low": 100 * band / _BANDS,
            "high": 100 * (band + 1) / _BANDS,
            "count": len(rows),
            "expected": 100 * sum(confidence for confidence, _, _ in rows) / len(rows),
            "right": 100 * sum(is_right for _, is_right, _ in rows) / len(rows),
            "accepted": 100 * sum(status == Status.APPROVED for _, _, status in rows) / len(rows),
        }
        for band, rows in sorted(bands.items(), reverse=True)
    ]


def review_counts(project: Project) -> tuple[int, int, int]:
    """Count the proposals that were reviewed, accepted, and accepted unchanged."""
    counts = verdicts(project).aggregate(
        reviewed=Count("pk"),
        accepted=Count("pk", filter=Q(revision__status=Status.APPROVED)),
        unchanged=Count("pk", filter=Q(is_right=True)),
    )
    return counts["reviewed"], counts["accepted"], counts["unchanged"]


def progress_of_test_set(project: Project) -> tuple[int, int]:
    """Count the test set's sentences, and those that are complete or have no word left open."""
    test_set = sentences_of(project).filter(is_test=True)
    decided = targets_by_sentence(
        Revision.objects.filter(
            current_of__sentence__in=test_set.filter(complete=False),
            status__in=(Status.APPROVED, Status.NO_TARGET),
        )
    )
    begun = list(sentences_by_id(decided))
    index = index_for(project, (row.graph for row in begun))
    done = sum(
        all(any(overlap(word.spans, t) for t in decided[row.pk]) for word in index.find(row.graph))
        for row in begun
    )
    return test_set.count(), test_set.filter(complete=True).count() + done


def disputes(project: Project, version: Version | None) -> list[tuple[Revision, Content]]:
    """Return the unrevised annotations that the labeler disputes, each with its prediction."""
    stored = version.disputes if version else []
    current = Revision.objects.filter(is_current("pk", project), status=Status.APPROVED)
    current = current.select_related("frame", "unit", "instance__sentence__document")
    revisions = current.in_bulk([dispute[0] for dispute in stored])
    frames = outlines(project, (dispute[2] for dispute in stored))
    return [
        (revisions[revision_id], stored_content(target, frame_id, roles))
        for revision_id, target, frame_id, roles, _ in stored
        if revision_id in revisions and frame_id in frames
    ]
