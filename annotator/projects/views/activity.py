"""What people have decided lately, and how fast."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import median
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotator.annotations.models import Revision, Status, Way
from annotator.projects.models import Project
from annotator.proposals.services.quality import review_counts

DAYS = 28
_BAR = 90  # pixels for the busiest day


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
