"""The jobs that fill the queues: an expansion, a new seed and a retraining."""

from collections import defaultdict
from dataclasses import replace

from django.db.models import Exists, Max, OuterRef, Q

from annotator.annotations.models import Instance, Origin, Revision, Status, open_roles
from annotator.annotations.services.conversion import Stored, to_instances
from annotator.annotations.services.corpus import plain_sentence, sentences_by_id
from annotator.annotations.services.parses import parse_rest
from annotator.corpora.services.neighbours import draw_examples
from annotator.jobs.models import State
from annotator.jobs.services.queue import order_links_soon, retrain_soon
from annotator.jobs.services.resources import try_job_lock, wait_for_job_lock
from annotator.labelers.models import latest_version
from annotator.labelers.services.suggestions import latest_labeler
from annotator.labelers.services.trainer import Trained, current_labeler
from annotator.lexicon.services.loader import Ids, load_lexicon
from annotator.lib.wording import counted
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from annotator.proposals.models import Proposal, Run
from annotator.proposals.services.pool import open_sentences
from annotator.proposals.services.queues import waiting
from annotator.proposals.services.refresh import Scope, refresh
from annotator.proposals.services.restarts import restarted_on_change
from annotator.proposals.services.runs import live_run, publish, store_run, unsaved_proposal
from annotator.proposals.services.seeds import checked_seeds
from expansion import sentences as plain
from expansion import suggest_first_targets, suggest_targets, units_of_interest
from expansion.errors import InputError
from expansion.progress import Progress

SENTENCES_CONSIDERED = 1500
SUGGESTIONS = 200
# The review queue is made anew after so many decisions, or after this share of all so far.
_DECISIONS, _SHARE = 10, 0.03
_CONFIDENT, _MAX_UNREVIEWED = 0.6, 5000


@restarted_on_change
def expand(actor: Actor, progress: Progress, per_seed: int | None) -> None:
    """Make the whole review queue anew, when a person asks for that or a corpus has grown."""
    actor.require(Rank.ANNOTATOR)
    parse_rest(actor, progress)
    with wait_for_job_lock(actor.project, "review queue", progress):
        trained = labeler_of(actor.project, progress)
        result = trained and refresh(actor, trained, Scope(per_seed), progress)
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


@restarted_on_change
def add_seed(actor: Actor, progress: Progress, revision_id: int) -> None:
    """Add a new seed's own proposals at once, with the labeler as it is."""
    actor.require(Rank.ANNOTATOR)
    if (run := live_run(actor.project)) and (latest := latest_labeler(actor.project)):
        scope = Scope(run.per_seed, run, [revision_id], only_own=True)
        refresh(actor, Trained(*latest), scope, progress)
        retrain_soon(actor)  # which refreshes the other proposals that the seed affects


@restarted_on_change
def retrain(actor: Actor, progress: Progress) -> None:
    """Bring the labeler up to date with people's work, and then both queues."""
    actor.require(Rank.ANNOTATOR)
    project = actor.project
    if open_roles(project).exists():
        order_links_soon(actor)  # it runs after this job, even if no labeler comes of it
    draw_examples(project, progress)
    trained = labeler_of(project, progress)
    with try_job_lock(project, "review queue") as is_free:  # else an expansion is filling it
        if is_free and trained and (run := live_run(project)):
            if _is_outdated(run):
                refresh(actor, trained, Scope(run.per_seed), progress)
            elif seeds := _seeds_since_last_retraining(project):
                refresh(actor, trained, Scope(run.per_seed, run, seeds), progress)
    _suggest(project, trained, progress)
    checked_seeds(project, progress)  # so that the Seeds page can say which fit no parse


def labeler_of(project: Project, progress: Progress) -> Trained | None:
    with wait_for_job_lock(project, "labeler", progress):
        return current_labeler(project, progress, lambda: _unreviewed(project))


def _seeds_since_last_retraining(project: Project) -> list[int]:
    done = project.jobs.filter(state=State.DONE)
    added = done.filter(kind="seed")
    if began := done.filter(kind="train").aggregate(last=Max("started"))["last"]:
        added = added.filter(finished__gte=began)
    return [job.arguments["revision_id"] for job in added.order_by("pk")]


def _is_outdated(run: Run) -> bool:
    revisions = Revision.objects.filter(instance__project=run.project)
    enough = max(_DECISIONS, _SHARE * revisions.count())
    since = revisions.filter(created__gt=run.created)
    reopened = Q(status=Status.WITHDRAWN, previous__created__lt=run.created)
    is_current = Exists(Instance.objects.filter(current=OuterRef("seed")))
    ever_in_it = Proposal.objects.filter(
        run__in=run.project.runs.filter(origin=run.origin, number=run.number)
    )
    return (
        since.count() >= enough
        or since.filter(reopened | Q(current_of__retry__gt=0)).exists()
        or ever_in_it.exclude(seed=None).exclude(is_current).exists()
        or run.project.events.filter(
            Q(kind__in=("lexicon", "training", "correction")) | Q(is_upheaval=True),
            created__gt=run.created,
        ).exists()
    )


def _suggest(project: Project, trained: Trained | None, progress: Progress) -> None:
    if trained:
        units = units_of_interest(trained.labeler.model)
        rows, pool = open_sentences(project, units, progress, SENTENCES_CONSIDERED)
        picked = suggest_targets(trained.labeler, pool, SUGGESTIONS, progress)
    else:
        lexicon = load_lexicon(project)
        rows, pool = open_sentences(project, lexicon.unit_names(), progress, SENTENCES_CONSIDERED)
        picked = suggest_first_targets(pool, lexicon, project.language, SUGGESTIONS, progress)
    ids, proposals = Ids(project), []
    for position, instance, reason in picked:
        if instance.frame in ids.frames:
            proposals.append(unsaved_proposal(rows[position], instance, ids))
            proposals[-1].reason = reason
    number = trained.version.number if trained else None
    publish(store_run(project, Origin.LABELER, proposals, progress, labeler=number))


def _unreviewed(project: Project) -> list[plain.Sentence]:
    """Return the surest open proposals, for the trial of whether they make a better labeler."""
    open_ = waiting(project, "review").filter(confidence__gte=_CONFIDENT)[:_MAX_UNREVIEWED]
    rows = {row.pk: row for row in sentences_by_id({p.sentence_id for p in open_})}
    pairs = [(p, rows[p.sentence_id]) for p in open_ if p.sentence_id in rows]
    facts, frames = {"status": "proposed"}, defaultdict(list)
    stored = [Stored(row.document_id, row.start, p.content, p.unit, facts) for p, row in pairs]
    for (_, row), instance in zip(pairs, to_instances(stored), strict=True):
        frames[row.pk].append(instance)
    return [replace(plain_sentence(row), frames=tuple(frames[pk])) for pk, row in rows.items()]
