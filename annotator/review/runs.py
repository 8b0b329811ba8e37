"""Publish a run's proposals all at once, in place of those of the run before."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotator.batches import batches
from annotator.lexicon.loading import Ids
from annotator.projects.models import Project
from annotator.review.models import Proposal, Run
from annotator.texts.models import Sentence
from annotator.texts.tokens import anchor_of
from expansion.progress import Progress
from expansion.sentences import Instance, shifted

# A card may be open, or its decision unsent, long after its run was replaced.
_KEEP_RETIRED = timedelta(days=3)


def unsaved_proposal(sentence: Sentence, instance: Instance, ids: Ids) -> Proposal:
    frame = instance.frame or ""
    target = shifted(instance.target, sentence.start)
    start, end = anchor_of(sentence, target)
    return Proposal(
        sentence=sentence,
        start=start,
        end=end,
        confidence=instance.confidence,
        target=target,
        frame_id=ids.frames[frame],
        unit=instance.lu or "",
        roles=[
            [ids.roles[frame, role.name], shifted(role.spans, sentence.start), role.null or ""]
            for role in instance.roles
        ],
    )


def store_run(
    project: Project,
    origin: str,
    ranked: Sequence[Proposal],
    progress: Progress,
    instances: int = 0,
) -> Run:
    """The run stays out of the queues until it is published."""
    runs = project.runs.filter(origin=origin)
    runs.filter(live=False, retired=None).delete()  # left by a job that was cancelled or killed
    number = (runs.aggregate(last=Max("number"))["last"] or 0) + 1
    run = Run.objects.create(project=project, origin=origin, number=number, instances=instances)
    for rank, proposal in enumerate(ranked):
        proposal.run, proposal.rank = run, rank
    for batch in batches(ranked, progress, "Storing proposals"):
        Proposal.objects.bulk_create(batch)
    return run


def publish(run: Run) -> None:
    now = timezone.now()
    runs = Run.objects.filter(project_id=run.project_id, origin=run.origin)
    with transaction.atomic():
        runs.filter(live=True).update(live=False, retired=now)
        runs.filter(pk=run.pk).update(live=True)
    for old in runs.filter(retired__lt=now - _KEEP_RETIRED):
        old.delete()
