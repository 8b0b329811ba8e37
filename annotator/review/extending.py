"""The jobs that put a new seed into the queue.

A unit's proposals depend on no other unit's. So the first job adds the seed's own, with the
labeler as it is. The second follows the retraining, and makes the proposals of the seed's unit
anew, and those of the units that borrow their seeds from its frame.
"""

from typing import NamedTuple

from django.db.models import Q

from annotator.annotations.models import Origin, Revision
from annotator.batches import many
from annotator.jobs.actions import retraining_delay, start_job
from annotator.learning.suggesting import latest_labeler
from annotator.lexicon.loading import Ids
from annotator.projects.access import Actor
from annotator.projects.models import Project, Rank
from annotator.review.expanding import Part, proposals_for
from annotator.review.models import Proposal, Run
from annotator.review.runs import replace_some
from annotator.review.seeds import checked_seeds
from annotator.review.steadiness import on_steady_ground
from expansion.alignment.seeds import Seed
from expansion.labeling.labeler import Labeler
from expansion.progress import Progress
from expansion.proposing.matching import Advisers
from expansion.syntax.units import unit_key


class _Ground(NamedTuple):
    run: Run
    labeler: Labeler
    version: int
    seeds: dict[int, Seed]  # of every frame that the units may have
    ids: Ids


@on_steady_ground
def add_seed(actor: Actor, progress: Progress, revision_id: int) -> None:
    actor.require(Rank.ANNOTATOR)
    named = Revision.objects.filter(pk=revision_id).values_list("frame__name", "unit__name")
    for frame, name in named:
        unit = str(unit_key(name))
        if not (ground := _ground(actor.project, frame, unit, progress)):
            return
        if seed := ground.seeds.get(revision_id):
            proposals = _proposals(ground, Part({unit}, ground.ids, seed), progress)
            words = {(each.sentence_id, each.start) for each in proposals}
            present = ground.run.proposals.filter(sentence__in=many(pk for pk, _ in words))
            rivals = [
                each.pk
                for each in present.only("sentence", "start")
                if (each.sentence_id, each.start) in words
            ]
            replace_some(ground.run, Q(pk__in=many(rivals)), proposals)
        start_job(
            actor,
            "frame",
            f"Proposing anew for {frame}",
            delay=retraining_delay(actor),
            frame=frame,
            unit=unit,
        )


@on_steady_ground
def renew_frame(actor: Actor, progress: Progress, frame: str, unit: str) -> None:
    actor.require(Rank.ANNOTATOR)
    if not (ground := _ground(actor.project, frame, None, progress)):
        return
    advisers = Advisers(list(ground.seeds.values()), ground.labeler)
    listed = ground.labeler.model.inventory.units_of(frame)
    units = {each for each in listed if each == unit or not advisers.are_own(each, frame)}
    proposals = _proposals(ground, Part(units, ground.ids), progress)
    names = ground.run.proposals.values_list("unit", flat=True).distinct()
    replace_some(ground.run, Q(unit__in=[n for n in names if str(unit_key(n)) in units]), proposals)


def _ground(project: Project, frame: str, unit: str | None, progress: Progress) -> _Ground | None:
    """None for a word or a frame that is new to the labeler, and so waits for the retraining."""
    run = project.runs.filter(origin=Origin.PROJECTION, live=True).first()
    if not (run and (latest := latest_labeler(project))):
        return None
    labeler, version = latest
    inventory = labeler.model.inventory
    if not (units := [each for each in inventory.units_of(frame) if unit in (None, each)]):
        return None
    frames = {name for each in units for name in inventory.frames_of(each)}
    ids = Ids(project, only=frames)
    if {(name, role) for name in frames for role in inventory.roles[name]} != ids.roles.keys():
        return None  # their frames or roles have changed since the training
    seeds = checked_seeds(project, progress, frames=list(ids.frames.values()))
    return _Ground(run, labeler, version.number, seeds, ids)


def _proposals(ground: _Ground, part: Part, progress: Progress) -> list[Proposal]:
    run = ground.run
    found, _ = proposals_for(
        run.project, ground.labeler, ground.seeds, run.per_seed, progress, part
    )
    for proposal in found:
        proposal.labeler = ground.version
    return found
