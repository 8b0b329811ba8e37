"""Sum up a project: its counts, the step to take next, and what people have decided lately."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import median
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Sum
from django.utils import timezone

from annotator.annotations.models import Revision, Status, Way, open_roles
from annotator.annotations.services.coverage import ENOUGH, Coverage
from annotator.projects.models import Project
from annotator.proposals.services.quality import review_counts
from annotator.proposals.services.queues import waiting
from annotator.proposals.services.rechecks import open_rechecks

DAYS = 28
_BAR = 90  # pixels for the busiest day


def counts_of(cover: Coverage) -> dict[str, int]:
    project = cover.project
    documents = project.documents.filter(ready=True)
    return {
        "frames": project.frames.count(),
        "frames_begun": len(cover.by_frame),
        "units": len(cover.units()),
        "units_begun": len(cover.by_unit),
        "units_done": sum(count >= ENOUGH for count in cover.by_unit.values()),
        "sentences": documents.aggregate(total=Sum("sentence_count"))["total"] or 0,
        "approved": cover.by_frame.total(),
        "review": waiting(project, "review").count(),
        "suggested": waiting(project, "suggested").count(),
        "rechecks": open_rechecks(project).count(),
        "links": open_roles(project).count(),
    }


def next_step(project: Project, counts: dict[str, int], *, has_needs: bool) -> str:
    if not counts["sentences"]:
        return "texts"
    if queue := next((name for name in ("rechecks", "review") if counts[name]), None):
        return queue
    if not counts["approved"]:
        return "unit" if has_needs else "label"
    if not project.runs.filter(origin="projection").exists():
        return "expand"
    return "suggested" if counts["suggested"] else "unit" if has_needs else "export"


class Day(NamedTuple):
    date: date
    approved: int
    others: int
    height: int
    approved_height: int


class Pace(NamedTuple):
    way: str
    decisions: int
    seconds: float | None  # the median


class Activity:
    """The decisions of recent days in figures, without those that have been undone."""

    def __init__(self, project: Project) -> None:
        today = timezone.now().date()
        days = [today - timedelta(days=back) for back in reversed(range(DAYS))]
        since = timezone.now().replace(hour=0, minute=0, second=0) - timedelta(days=DAYS - 1)
        undoing = Revision.objects.filter(previous=OuterRef("pk"), way=None)
        is_undone = Exists(undoing.exclude(event__kind="lexicon"))
        recent = Revision.objects.filter(~is_undone, way__isnull=False, created__gte=since)
        columns = "created", "status", "way", "seconds", "instance__project"
        # Not in the query, where it would lead the database through all that was ever imported.
        rows = [row for row in recent.values_list(*columns) if row[-1] == project.pk]
        approved, others = Counter[date](), Counter[date]()
        seconds: dict[int, list[float | None]] = defaultdict(list)
        for created, status, way, took, _ in rows:
            is_approved = status == Status.APPROVED
            (approved if is_approved else others)[created.date()] += 1
            seconds[way].append(took)
        self.reviewed, self.accepted, self.unchanged = review_counts(project)
        self.decisions = len(rows)
        self.busiest = max(approved[day] + others[day] for day in days)
        scale = _BAR / max(self.busiest, 1)
        self.days = [
            Day(
                day,
                approved[day],
                others[day],
                round(scale * (approved[day] + others[day])),
                round(scale * approved[day]),
            )
            for day in days
        ]
        self.paces = [
            Pace(Way(way).label, len(some), _median(some)) for way, some in sorted(seconds.items())
        ]
        self.seconds = _median([took for some in seconds.values() for took in some])


def _median(seconds: list[float | None]) -> float | None:
    timed = [took for took in seconds if took is not None]
    return median(timed) if timed else None
