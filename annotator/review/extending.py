"""The jobs that put a new seed's proposals into the queue, with the labeler as it is.

A unit's proposals depend on no other unit's, so only the seed's own are made anew, and then
those of its frame's units that borrow seeds.
"""

from annotator.annotations.models import Origin
from annotator.jobs.actions import start_job
from annotator.learning.suggesting import latest_labeler
from annotator.lexicon.loading import Ids
from annotator.projects.access import Actor
from annotator.projects.models import Rank
from annotator.review.expanding import proposals_for
from annotator.review.runs import replace_part
from annotator.review.seeds import checked_seeds
from annotator.review.steadiness import on_steady_ground
from expansion.progress import Progress
from expansion.proposing.matching import Advisers
from expansion.syntax.units import unit_key


@on_steady_ground
def extend(actor: Actor, progress: Progress, frame_id: int, unit: str = "") -> None:
    """Without a unit, for those of the frame that have no seed."""
    actor.require(Rank.ANNOTATOR)
    project = actor.project
    run = project.runs.filter(origin=Origin.PROJECTION, live=True).first()
    frame = project.frames.filter(pk=frame_id).first()
    if not (run and frame and (latest := latest_labeler(project))):
        return
    labeler, version = latest
    inventory = labeler.model.inventory
    # A word or a frame that is new to the labeler waits for the retraining.
    units = {
        each for each in inventory.units_of(frame.name) if not unit or each == str(unit_key(unit))
    }
    names = {name for each in units for name in inventory.frames_of(each)}
    ids = Ids(project, only=names)
    seeds = checked_seeds(project, progress, frames=list(ids.frames.values()))
    advisers = Advisers(list(seeds.values()), labeler)
    borrowers = {u for u in inventory.units_of(frame.name) if not advisers.are_own(u, frame.name)}
    if units := units if unit else borrowers:
        proposals, _ = proposals_for(project, labeler, seeds, run.per_seed, progress, units, ids)
        for proposal in proposals:
            proposal.labeler = version.number
        replace_part(run, units, proposals)
    if unit and borrowers:
        start_job(actor, "lend", f"Proposing for other words of {frame.name}", frame_id=frame_id)
