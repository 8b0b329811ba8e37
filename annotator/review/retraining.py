"""The job that follows people's work: it retrains the labeler and refreshes the queues."""

from django.db.models import Exists, OuterRef, Q

from annotator.annotations.models import Instance, Origin, Revision, Status, open_roles
from annotator.corpora.drawing import draw_examples
from annotator.jobs.actions import order_links_soon
from annotator.jobs.sharing import if_free
from annotator.learning.training import Trained
from annotator.lexicon.loading import Ids, load_lexicon
from annotator.projects.access import Actor
from annotator.projects.models import Project, Rank
from annotator.review.expanding import fill_queue, labeler_of
from annotator.review.models import Proposal, Run
from annotator.review.pool import open_sentences
from annotator.review.runs import publish, store_run, unsaved_proposal
from annotator.review.seeds import checked_seeds
from annotator.review.steadiness import on_steady_ground
from expansion.progress import Progress
from expansion.proposing.asking import ask, first_questions, units_of_interest

SENTENCES_CONSIDERED = 1500
SUGGESTIONS = 200
# The review queue is made anew after so many decisions, or after this share of all so far.
_DECISIONS, _SHARE = 10, 0.03


@on_steady_ground
def retrain(actor: Actor, progress: Progress) -> None:
    actor.require(Rank.ANNOTATOR)
    project = actor.project
    if open_roles(project).exists():
        order_links_soon(actor)  # it runs after this job, even if no labeler comes of it
    draw_examples(project, progress)
    trained = labeler_of(project, progress)
    with if_free(project, "review queue") as is_free:  # else an expansion is filling it
        expansion = project.runs.filter(origin=Origin.PROJECTION, live=True).first()
        if is_free and trained and expansion and _is_outdated(expansion):
            fill_queue(actor, trained, expansion.per_seed, progress)
    _suggest(project, trained, progress)
    checked_seeds(project, progress)  # so that the Seeds page can say which fit no parse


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
        questions = ask(trained.labeler, pool, SUGGESTIONS, progress)
    else:
        lexicon = load_lexicon(project)
        rows, pool = open_sentences(project, lexicon.unit_names(), progress, SENTENCES_CONSIDERED)
        questions = first_questions(pool, lexicon, project.language, SUGGESTIONS, progress)
    ids, proposals = Ids(project), []
    for position, instance, reason in questions:
        if instance.frame in ids.frames:
            proposals.append(unsaved_proposal(rows[position], instance, ids))
            proposals[-1].reason = reason
    number = trained.version.number if trained else None
    publish(store_run(project, Origin.LABELER, proposals, progress, labeler=number))
