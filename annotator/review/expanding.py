"""The job that fills the review queue."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from django.db.models import Max

from annotator.annotations.corpus import plain_sentence, sentences_by_id
from annotator.annotations.models import Origin, Revision, Way, is_current
from annotator.annotations.parsing import parse_rest
from annotator.corpora.drawing import draw_neighbours
from annotator.jobs.actions import retrain_soon
from annotator.jobs.sharing import once_free
from annotator.learning.models import latest_version
from annotator.learning.training import Trained, current_labeler
from annotator.lexicon.loading import Ids
from annotator.lexicon.models import FrameRole
from annotator.projects.access import Actor
from annotator.projects.models import Project, Rank
from annotator.review.drawing import alignment_record
from annotator.review.models import Proposal
from annotator.review.outcomes import verdicts
from annotator.review.pool import open_sentences
from annotator.review.queues import waiting
from annotator.review.runs import publish, store_run, unsaved_proposal
from annotator.review.second_tries import second_tries
from annotator.review.seeds import checked_seeds
from annotator.review.starting import MOST_WAITING, request_extension
from annotator.review.steadiness import on_steady_ground
from annotator.wording import counted
from expansion.alignment.seeds import Seed
from expansion.errors import InputError
from expansion.labeling.labeler import Labeler
from expansion.progress import Progress
from expansion.proposing.confidence import calibrated
from expansion.proposing.matching import Advisers
from expansion.proposing.ordering import RANKS
from expansion.proposing.proposals import propose
from expansion.sentences import Instance, Role, Sentence, shifted
from expansion.similarity.measures import default_measure

_LATEST_DECISIONS = 2000  # older ones were about a labeler that is long gone
_TIES = (1 << 31) // RANKS  # ranks are far apart, so that a new seed's proposals fit in
_CONFIDENT, _MAX_UNREVIEWED = 0.6, 5000


@on_steady_ground
def expand(actor: Actor, progress: Progress, per_seed: int | None) -> None:
    actor.require(Rank.ANNOTATOR)
    parse_rest(actor, progress)
    with once_free(actor.project, "review queue", progress):
        trained = labeler_of(actor.project, progress)
        result = trained and fill_queue(actor, trained, per_seed, progress)
    if trained and trained.version != latest_version(actor.project):
        retrain_soon(actor)  # the retraining that ran meanwhile has left the queue alone
    if not result:
        raise InputError("There is no seed yet. Label a sentence first, or import annotated ones.")
    details = [
        f"Words of the seeds’ frames occur {counted(result.targets, 'time')} among the undecided.",
        f"{counted(result.pairs, 'pair')} aligned, {result.given_up:,} skipped at the limit.",
    ]
    summary = f"Expanded the seeds into {counted(result.proposals, 'proposal')}."
    actor.record("expansion", summary, details)


def labeler_of(project: Project, progress: Progress) -> Trained | None:
    with once_free(project, "labeler", progress):
        return current_labeler(project, progress, lambda: _unreviewed(project))


class Effort(NamedTuple):
    proposals: int
    targets: int
    pairs: int
    given_up: int


class Part(NamedTuple):
    """Of a queue."""

    units: Collection[str]
    ids: Ids
    seed: Seed | None = None


def fill_queue(
    actor: Actor, trained: Trained, per_seed: int | None, progress: Progress
) -> Effort | None:
    """None if there is no seed."""
    project, (labeler, version) = actor.project, trained
    latest = Revision.objects.aggregate(latest=Max("pk"))["latest"] or 0
    # A seed in a frame that was made during the training waits for the next one.
    seeds = checked_seeds(project, progress)
    seeds = {pk: s for pk, s in seeds.items() if s.instance.frame in labeler.model.inventory.roles}
    if not seeds:
        return None
    proposals, effort = proposals_for(project, labeler, seeds, per_seed, progress)
    facts = {"labeler": version.number, "per_seed": per_seed}
    publish(store_run(project, Origin.PROJECTION, proposals, progress, **facts))
    since = Revision.objects.filter(is_current("pk", project), pk__gt=latest)
    for revision in since.exclude(way=Way.CARD).filter(event=None).order_by("-pk")[:MOST_WAITING]:
        request_extension(actor, revision)
    return effort


def proposals_for(
    project: Project,
    labeler: Labeler,
    seeds: dict[int, Seed],
    per_seed: int | None,
    progress: Progress,
    part: Part | None = None,
) -> tuple[list[Proposal], Effort]:
    """Unsaved, for a whole queue or a part. The seeds come by the ids of their revisions."""
    units, ids, only_of = part or (None, Ids(project), None)
    given = list(seeds.values())
    wanted = Advisers(given, labeler).units() if units is None else units
    drawn = draw_neighbours(project, labeler, given, wanted, per_seed, progress)
    # Co-occurrence vectors are learnt from all the text; the other measures need none of it.
    reads_all = default_measure(project.language) == "cooccurrence"
    rows, pool = open_sentences(project, None if reads_all else wanted, progress)
    retries = dict(enumerate(second_tries(project, units), len(pool)))
    rows += [retry.row for retry in retries.values()]
    pool += [retry.sentence for retry in retries.values()]
    decisions = verdicts(project).exclude(grounds=None).order_by("-pk")[:_LATEST_DECISIONS]
    weights = calibrated(
        labeler.model, [(verdict.grounds or {}, verdict.is_right) for verdict in decisions]
    )
    result = propose(
        labeler,
        given,
        pool,
        per_seed=per_seed,
        units=units,
        only_of=only_of,
        weights=weights,
        progress=progress,
    )

    revision_ids = {id(seed): revision_id for revision_id, seed in seeds.items()}
    proposals = []
    for found in result.queue:
        row, frame = rows[found.sentence], found.instance.frame or ""
        proposal = unsaved_proposal(row, found.instance, ids)
        proposal.rank = found.rank * _TIES + row.pk % _TIES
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
    work = drawn if drawn and drawn.pairs > result.pairs else result
    return proposals, Effort(len(proposals), work.targets, work.pairs, work.given_up)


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
