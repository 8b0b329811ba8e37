"""Publish a run's proposals all at once, in place of those of the run before."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db.models import Max
from django.utils import timezone

from annotator.annotations.models import Origin
from annotator.annotations.services.content import stored_content
from annotator.annotations.services.editor import stored_annotation
from annotator.annotations.services.valence import pattern_of
from annotator.db.batches import batches, many, short_transaction
from annotator.db.locks import project_lock
from annotator.lexicon.services.loader import Ids
from annotator.projects.models import Project
from annotator.proposals.models import Proposal, Run
from annotator.texts.models import Sentence
from annotator.texts.services.tokens import anchor_of
from expansion.progress import Progress
from expansion.sentences import Instance
from expansion.syntax import unit_key

# A card may be open, or its decision unsent, long after its run was replaced.
_KEEP_RETIRED = timedelta(days=3)
_MAX_RETIRED = 30


def live_run(project: Project) -> Run | None:
    """Return the expansion whose proposals are in the review queue."""
    return project.runs.filter(origin=Origin.PROJECTION, live=True).order_by("pk").first()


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
    """Store a run, which stays out of the queues until it is published."""
    runs = project.runs.filter(origin=origin)
    for left in runs.filter(live=False, retired=None):  # by a job that was cancelled or killed
        _delete(left)
    number = (runs.aggregate(last=Max("number"))["last"] or 0) + 1
    run = Run.objects.create(project=project, origin=origin, number=number, **facts)
    for rank, proposal in enumerate(ranked):
        proposal.run, proposal.rank = run, rank if proposal.rank is None else proposal.rank
    for batch in batches(ranked, progress, "Storing proposals"):
        with short_transaction(project.pk):
            Proposal.objects.bulk_create(batch)
    return run


def publish(run: Run) -> None:
    now = timezone.now()
    runs = Run.objects.filter(project_id=run.project_id, origin=run.origin)
    with project_lock(run.project_id):
        runs.filter(live=True).update(live=False, retired=now)
        runs.filter(pk=run.pk).update(live=True)
    for age, old in enumerate(runs.exclude(retired=None).order_by("-pk")):
        if age >= _MAX_RETIRED or (old.retired or now) < now - _KEEP_RETIRED:
            _delete(old)


def replace_some(
    run: Run, proposals: Sequence[Proposal], labeler: int, units: Collection[str]
) -> None:
    """Put proposals into a live run, in place of those of the `units`, or else of their words.

    Those that leave are retired, as with a run. A run that is no longer live is left alone.
    """
    with project_lock(run.project_id):
        if not Run.objects.filter(pk=run.pk, live=True).exists():
            return
        facts = {name: getattr(run, name) for name in ("project_id", "origin", "number", "labeler")}
        retired, _ = Run.objects.update_or_create({"retired": timezone.now()}, **facts, live=False)
        if units:
            names = run.proposals.values_list("unit", flat=True).distinct()
            names_in_units = [name for name in names if str(unit_key(name)) in units]
            replaced = run.proposals.filter(unit__in=names_in_units)
        else:
            words = {(each.sentence_id, each.start) for each in proposals}
            near = run.proposals.filter(sentence__in=many(pk for pk, _ in words))
            ids = [
                row[0] for row in near.values_list("pk", "sentence", "start") if row[1:] in words
            ]
            replaced = run.proposals.filter(pk__in=many(ids))
        replaced.update(run=retired)
        for proposal in proposals:
            proposal.run, proposal.labeler = run, labeler
        Proposal.objects.bulk_create(proposals)


def _delete(run: Run) -> None:
    for batch in batches(list(run.proposals.values_list("pk", flat=True))):
        Proposal.objects.filter(pk__in=batch).delete()
    run.delete()
