"""Publish a run's proposals all at once, in place of those of the run before."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from annotator.annotations.content import stored_content
from annotator.annotations.editing import stored_annotation
from annotator.annotations.valence import pattern_of
from annotator.batches import batches, short_transaction
from annotator.bulk import give_ids, insert_all
from annotator.lexicon.loading import Ids
from annotator.projects.models import Project
from annotator.review.models import Proposal, Run
from annotator.texts.models import Sentence
from annotator.texts.tokens import anchor_of
from expansion.progress import Progress
from expansion.sentences import Instance

# A card may be open, or its decision unsent, long after its run was replaced.
_KEEP_RETIRED = timedelta(days=3)
_MAX_RETIRED = 30


def unsaved_proposal(sentence: Sentence, instance: Instance, ids: Ids) -> Proposal:
    target, frame_id, roles = stored_annotation(sentence, instance, ids)
    start, end = anchor_of(sentence, target)
    return Proposal(
        sentence=sentence,
        start=start,
        end=end,
        confidence=instance.confidence,
        target=target,
        frame_id=frame_id,
        unit=instance.lu or "",
        roles=roles,
        pattern=pattern_of(sentence, stored_content(target, frame_id, roles)),
    )


def store_run(
    project: Project,
    origin: str,
    ranked: Sequence[Proposal],
    progress: Progress,
    **facts: int | None,
) -> Run:
    """The run stays out of the queues until it is published."""
    runs = project.runs.filter(origin=origin)
    for left in runs.filter(live=False, retired=None):  # by a job that was cancelled or killed
        _delete(left)
    number = (runs.aggregate(last=Max("number"))["last"] or 0) + 1
    run = Run.objects.create(project=project, origin=origin, number=number, **facts)
    for rank, proposal in enumerate(ranked):
        proposal.run, proposal.rank = run, rank if proposal.rank is None else proposal.rank
    for batch in batches(ranked, progress, "Storing proposals"):
        with short_transaction():
            give_ids(batch)
            insert_all(batch)
    return run


def publish(run: Run) -> None:
    now = timezone.now()
    runs = Run.objects.filter(project_id=run.project_id, origin=run.origin)
    with transaction.atomic():
        runs.filter(live=True).update(live=False, retired=now)
        runs.filter(pk=run.pk).update(live=True)
    for age, old in enumerate(runs.exclude(retired=None).order_by("-pk")):
        if age >= _MAX_RETIRED or (old.retired or now) < now - _KEEP_RETIRED:
            _delete(old)


@transaction.atomic
def replace_some(run: Run, replaced: Q, proposals: Sequence[Proposal]) -> None:
    """Unless a later run has replaced this one. Those that leave are retired, as with a run."""
    if not Run.objects.filter(pk=run.pk, live=True).exists():
        return
    facts = {name: getattr(run, name) for name in ("project_id", "origin", "number", "labeler")}
    retired, _ = Run.objects.update_or_create({"retired": timezone.now()}, **facts, live=False)
    run.proposals.filter(replaced).update(run=retired)
    for proposal in proposals:
        proposal.run = run
    give_ids(proposals)
    insert_all(proposals)


def _delete(run: Run) -> None:
    for batch in batches(list(run.proposals.values_list("pk", flat=True))):
        Proposal.objects.filter(pk__in=batch).delete()
    run.delete()
