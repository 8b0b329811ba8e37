"""What follows from a decision: for the confidence, for its seed, and for its descendants."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db.models import Q, QuerySet

from annotator.annotations.models import (
    Instance,
    Reason,
    Revision,
    Status,
    corpus_revisions,
    is_current,
)
from annotator.annotations.services.content import Content, content_of
from annotator.db.batches import batches
from annotator.db.dialects import among, packed
from annotator.db.sql import fetch, insert
from annotator.projects.models import Project
from annotator.proposals.models import Proposal, Recheck, Verdict

_REFUSALS = (Status.REJECTED, Status.NO_TARGET)
_TOO_MANY_REFUSALS = 3  # if they are half of a seed's decisions, or more
_IS_CURRENT = (
    "EXISTS (SELECT 1 FROM annotations_instance WHERE current_id = {} AND project_id = %s)"
)


class SeedRecord(NamedTuple):
    """The counts of a seed's proposals that reviewers have rejected and have decided."""

    refused: int
    decided: int

    @property
    def summary(self) -> str:
        return f"{self.refused} of this seed’s {self.decided} reviewed proposals were rejected."


def verdicts(project: Project) -> QuerySet[Verdict]:
    return Verdict.objects.filter(is_current("revision", project))


def flagged_seeds(
    project: Project, seeds: Iterable[int | None] | None = None
) -> dict[int, SeedRecord]:
    """Find the seeds that mislead, by their revisions' ids, so that a correction clears one."""
    if seeds is None:
        refused = Instance.objects.filter(project=project, status__in=_REFUSALS)
        seeds = refused.values_list("current__seed", flat=True).distinct()
    records: dict[int, list[bool]] = defaultdict(list)
    for seed, status, reasons in fetch(  # for every batch of cards
        "SELECT seed_id, status, CAST(reasons AS text) FROM annotations_revision r"
        f" WHERE seed_id {among()} AND status IN (%s, %s, %s)"
        f" AND {_IS_CURRENT.format('r.id')} AND {_IS_CURRENT.format('r.seed_id')}"
        " ORDER BY seed_id, id",
        *(packed(list(seeds)), Status.APPROVED, *_REFUSALS, project.pk, project.pk),
    ):
        if not ((given := json.loads(reasons)) and given[-1][0] == Reason.PARSE):  # no seed's fault
            records[seed].append(status in _REFUSALS)
    return {
        seed: SeedRecord(sum(refusals), len(refusals))
        for seed, refusals in records.items()
        if sum(refusals) >= max(_TOO_MANY_REFUSALS, len(refusals) / 2)
    }


def record_verdict(revision: Revision, proposal: Proposal, content: Content) -> None:
    if proposal.confidence is not None and revision.status in (Status.APPROVED, *_REFUSALS):
        is_right = revision.status == Status.APPROVED and content.overt == proposal.content.overt
        facts = {"confidence": proposal.confidence, "grounds": proposal.grounds}
        insert(Verdict(revision_id=revision.pk, is_right=is_right, **facts))


def note_changed_seed(revision: Revision) -> None:
    """Ask for a recheck if the seed was corrected while the card was open or its save unsent."""
    if revision.seed_id is None or revision.status != Status.APPROVED:
        return
    if fetch("SELECT 1 FROM annotations_instance WHERE current_id = %s", revision.seed_id):
        return
    seed = Revision.objects.get(pk=revision.seed_id)
    if (now := seed.instance.current) and not _same(seed, now):
        Recheck.objects.create(revision=revision, caused_by=now)


def _same(first: Revision, second: Revision) -> bool:
    return first.status == second.status and content_of(first).overt == content_of(second).overt


def after_change(revision: Revision) -> None:
    previous = revision.previous
    if previous is None or previous.status != Status.APPROVED:
        return
    holds = _same(previous, revision)
    _pass_on_verdict(previous, revision, holds)
    if not holds:
        _offer_descendants(revision)


def after_undo(undone: Revision, restored: Revision) -> None:
    """Put verdicts and rechecks back as they were before the undone revision."""
    before = undone.previous
    Recheck.objects.filter(caused_by=undone).delete()
    if before:
        Recheck.objects.filter(revision=before).update(revision=restored)
        _pass_on_verdict(before, restored, True)
    if undone.status == Status.APPROVED and not _same(undone, restored):
        _offer_descendants(restored, only_of=undone)


def follow_carried(revisions: Sequence[Revision]) -> None:
    """Move verdicts and rechecks to the revisions that a change to the lexicon has made."""
    for batch in batches(revisions):
        successors = {revision.previous_id: revision for revision in batch}
        for model in (Verdict, Recheck):
            rows = model.objects.filter(revision__in=successors)
            for pk, old in rows.values_list("pk", "revision"):
                model.objects.filter(pk=pk).update(revision=successors[old])


def _pass_on_verdict(old: Revision, new: Revision, holds: bool) -> None:
    if verdict := Verdict.objects.filter(revision=old).first():
        facts = {"confidence": verdict.confidence, "grounds": verdict.grounds}
        Verdict.objects.get_or_create(
            {**facts, "is_right": verdict.is_right and holds}, revision=new
        )


def _offer_descendants(change: Revision, only_of: Revision | None = None) -> None:
    approved = corpus_revisions(change.instance.project, Status.APPROVED)
    if only_of:  # what came from the seed's other revisions is as good as it was
        approved = approved.filter(Q(seed=only_of) | ~Q(seed__instance=change.instance_id))
    pairs = approved.order_by("pk").values_list("pk", "instance")
    seen, generation, found = {change.instance_id}, [change.instance_id], []
    while generation:
        children = [
            (pk, instance_id)
            for batch in batches(generation)
            for pk, instance_id in pairs.filter(seed__instance__in=batch)
            if instance_id not in seen
        ]
        generation = [instance_id for _, instance_id in children]
        seen.update(generation)
        found += [pk for pk, _ in children]
    Recheck.objects.bulk_create(
        (Recheck(revision_id=pk, caused_by=change) for pk in found), ignore_conflicts=True
    )
