"""The job that looks for words which belong into the lexicon."""

from annotator.annotations.services.editor import stored_annotation
from annotator.annotations.services.parses import parse_rest
from annotator.db.locks import project_lock
from annotator.lexicon.services.loader import Ids
from annotator.lib.wording import counted
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from annotator.proposals.models import ProposedUnit
from annotator.proposals.services.jobs import labeler_of
from annotator.proposals.services.pool import open_sentences
from annotator.proposals.services.restarts import restarted_on_change
from expansion import propose_units
from expansion.errors import InputError
from expansion.progress import Progress

SENTENCES_CONSIDERED = 30_000


@restarted_on_change
def find_units(actor: Actor, progress: Progress) -> None:
    actor.require(Rank.ANNOTATOR)
    project = actor.project
    parse_rest(actor, progress)
    trained = labeler_of(project, progress)
    if trained is None:
        raise InputError("There is no labeler yet. Label a few sentences first.")
    rows, pool = open_sentences(project, None, progress, SENTENCES_CONSIDERED)
    proposed = ProposedUnit.objects.filter(frame__project=project)
    refusals = proposed.exclude(refused_by=None).values_list("name", "frame__name")
    found = propose_units(trained.labeler, pool, list(refusals), progress)
    ids = Ids(project)
    with project_lock(actor.project.pk):
        refused = set(refusals.all())  # again, for those made meanwhile
        proposed.filter(refused_by=None).delete()
        stored = ProposedUnit.objects.bulk_create(
            ProposedUnit(
                frame_id=ids.frames[unit.frame],
                name=unit.name,
                probability=unit.probability,
                occurrences=unit.occurrences,
                reasons=unit.reasons,
                examples=[
                    [rows[n].pk, *stored_annotation(rows[n], i, ids)] for n, i in unit.examples
                ],
            )
            for unit in found
            if unit.frame in ids.frames and (unit.name, unit.frame) not in refused
        )
        actor.record("units", f"Found {counted(len(stored), 'possible lexical unit')}.")
