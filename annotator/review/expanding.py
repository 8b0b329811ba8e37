"""The job that fills the review queue."""

from collections import defaultdict
from dataclasses import replace

from annotator.annotations.corpus import plain_sentence, sentences_by_id
from annotator.annotations.models import Origin
from annotator.annotations.parsing import parse_rest
from annotator.jobs.actions import retrain_soon
from annotator.jobs.sharing import once_free
from annotator.learning.models import latest_version
from annotator.learning.training import Trained, current_labeler
from annotator.lexicon.loading import Ids
from annotator.lexicon.models import FrameRole
from annotator.projects.access import Actor
from annotator.projects.models import Project, Rank
from annotator.review.drawing import alignment_record
from annotator.review.outcomes import verdicts
from annotator.review.pool import open_sentences
from annotator.review.queues import waiting
from annotator.review.runs import publish, store_run, unsaved_proposal
from annotator.review.second_tries import second_tries
from annotator.review.seeds import checked_seeds
from annotator.review.steadiness import on_steady_ground
from annotator.wording import counted
from expansion.errors import InputError
from expansion.progress import Progress
from expansion.proposing.confidence import calibrated
from expansion.proposing.proposals import Proposals, propose
from expansion.sentences import Instance, Role, Sentence, shifted
from expansion.similarity.measures import default_measure

_LATEST_DECISIONS = 2000  # older ones were about a labeler that is long gone
_CONFIDENT, _MAX_UNREVIEWED = 0.6, 5000


@on_steady_ground
def expand(actor: Actor, progress: Progress, per_seed: int | None) -> None:
    actor.require(Rank.ANNOTATOR)
    parse_rest(actor, progress)
    with once_free(actor.project, "review queue", progress):
        trained = labeler_of(actor.project, progress)
        result = trained and fill_queue(actor.project, trained, per_seed, progress)
    if trained and trained.version != latest_version(actor.project):
        retrain_soon(actor)  # the retraining that ran meanwhile has left the queue alone
    if not result:
        raise InputError("There is no seed yet. Label a sentence first, or import annotated ones.")
    details = [
        f"Words of the seeds’ frames occur {counted(result.targets, 'time')} among the undecided.",
        f"{counted(result.pairs, 'pair')} aligned, {result.given_up:,} skipped at the limit.",
    ]
    summary = f"Expanded the seeds into {counted(len(result.queue), 'proposal')}."
    actor.record("expansion", summary, details)


def labeler_of(project: Project, progress: Progress) -> Trained | None:
    with once_free(project, "labeler", progress):
        return current_labeler(project, progress, lambda: _unreviewed(project))


def fill_queue(
    project: Project, trained: Trained, per_seed: int | None, progress: Progress
) -> Proposals | None:
    """None if there is no seed."""
    labeler, version = trained
    inventory = labeler.model.inventory
    # A seed that was saved during the training waits for the next one.
    seeds = checked_seeds(project, progress)
    seeds = {pk: seed for pk, seed in seeds.items() if seed.instance.frame in inventory.roles}
    if not seeds:
        return None
    frames = {seed.instance.frame or "" for seed in seeds.values()}
    units = [unit for frame in frames for unit in inventory.units_of(frame)]
    # Co-occurrence vectors are learnt from all the text; the other measures need none of it.
    reads_all = default_measure(project.language) == "cooccurrence"
    rows, pool = open_sentences(project, None if reads_all else units, progress)
    retries = dict(enumerate(second_tries(project), len(pool)))
    rows += [retry.row for retry in retries.values()]
    pool += [retry.sentence for retry in retries.values()]
    decisions = verdicts(project).exclude(grounds=None).order_by("-pk")[:_LATEST_DECISIONS]
    weights = calibrated(
        labeler.model, [(verdict.grounds or {}, verdict.is_right) for verdict in decisions]
    )
    result = propose(
        labeler, list(seeds.values()), pool, per_seed=per_seed, weights=weights, progress=progress
    )

    ids = Ids(project)
    revision_ids = {id(seed): revision_id for revision_id, seed in seeds.items()}
    proposals = []
    for found in result.queue:
        row, frame = rows[found.sentence], found.instance.frame or ""
        proposal = unsaved_proposal(row, found.instance, ids)
        proposal.grounds = {name: round(value, 3) for name, value in found.grounds.items()}
        if retry := retries.get(found.sentence):
            proposal.answers, proposal.reason = retry.answers, retry.reason
        if match := found.match:
            proposal.seed_id = revision_ids[id(match.seed)]
            proposal.score = round(match.alignment.similarity, 4)
            proposal.alignment = alignment_record(match, found.graph, ids)
            proposal.projected = [
                [ids.roles[frame, role.name], shifted(role.spans, row.start)]
                for role in match.roles
            ]
        proposals.append(proposal)
    facts = {"labeler": version.number, "per_seed": per_seed}
    publish(store_run(project, Origin.PROJECTION, proposals, progress, **facts))
    return result


def _unreviewed(project: Project) -> list[Sentence]:
    """The surest open proposals, for the trial of whether they make a better labeler."""
    open_ = waiting(project, "review").filter(confidence__gte=_CONFIDENT).select_related("frame")
    by_sentence = defaultdict(list)
    for proposal in open_[:_MAX_UNREVIEWED]:
        by_sentence[proposal.sentence_id].append(proposal)
    names = dict(FrameRole.objects.filter(frame__project=project).values_list("pk", "name"))
    found = []
    for row in sentences_by_id(by_sentence):
        instances = tuple(
            Instance(
                shifted(p.target, -row.start),
                p.frame.name,
                p.unit,
                tuple(
                    Role(names[r], shifted(s, -row.start), null or None)
                    for r, s, null, *_ in p.roles
                ),
                status="proposed",
            )
            for p in by_sentence[row.pk]
        )
        found.append(replace(plain_sentence(row), frames=instances))
    return found
