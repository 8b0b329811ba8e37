"""The seeds by kind, and what became of one seed's proposals."""

from django.db.models import QuerySet

from annotator.annotations.models import DECIDED, Revision, Status, is_current
from annotator.annotations.services.counts import AnnotationTable, annotation_table
from annotator.annotations.services.defects import LEFT_OUT
from annotator.annotations.services.history import outcome_of
from annotator.projects.models import Project
from annotator.proposals.models import SeedCheck
from annotator.proposals.services.outcomes import SeedRecord, flagged_seeds
from annotator.proposals.services.queues import waiting
from annotator.texts.models import Sentence

WAITING = "Waiting"


def seed_lists(project: Project) -> tuple[dict[str, AnnotationTable], dict[int, SeedRecord]]:
    """Return the seeds by kind, and the records of the often rejected ones by revision id."""
    under_test = Sentence.objects.filter(project=project, is_test=True).values_list("pk", flat=True)
    approved = annotation_table(project, Status.APPROVED).having(
        "sentence", under_test, wanted=False
    )
    flags = flagged_seeds(project)
    misfits = SeedCheck.objects.filter(is_current("revision", project), problem__gt="")
    flagged = Revision.objects.filter(pk__in=flags)
    lists = {
        "flagged": approved.having("id", flagged.values_list("instance", flat=True)),
        "misfit": approved.having("id", misfits.values_list("revision__instance", flat=True)),
        "all": approved,
    }
    return lists, flags


def unusable_seeds(project: Project) -> QuerySet[SeedCheck]:
    return SeedCheck.objects.filter(is_current("revision", project), problem__startswith=LEFT_OUT)


def neighbours(project: Project, seed: Revision) -> list[tuple[float, str, int]]:
    """Return the score, fate and id of each proposal or decision from any revision of a seed."""
    decided = Revision.objects.filter(
        seed__instance=seed.instance_id, current_of__isnull=False, status__in=DECIDED
    )
    open_ = waiting(project, "review").filter(seed=seed)
    outcomes = {r.pk: r for r in decided.only("status", "corrected", "reasons", "score")}
    return sorted(
        [
            *((r.score or 0, outcome_of(r), pk) for pk, r in outcomes.items()),
            *((score or 0, WAITING, pk) for pk, score in open_.values_list("pk", "score")),
        ],
        reverse=True,
    )
