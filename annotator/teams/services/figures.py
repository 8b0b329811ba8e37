"""How far the work has got, how well people agree, and what suggestions do to them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median

from django.db.models import Count, Max, QuerySet, Sum

from annotator.annotations.models import Status
from annotator.annotations.services.counts import annotation_table
from annotator.db.fields import ByCodePoint
from annotator.projects.models import Rank
from annotator.projects.services.access import Actor
from annotator.teams.models import Assignment, Dispute, Item, Lease, LeaseState, Mark, Phase
from annotator.teams.services.versions import VersionConverter, Versions, finished, versions_of
from expansion.evaluation.agreement import Agreement, agreement


@dataclass
class Person:
    name: str
    rank: str
    annotations: int = 0  # in the corpus, as they saved them last
    handed_in: int = 0
    held: int = 0
    seconds: float | None = None  # for an item, the median
    rulings: int = 0
    last_handed_in: datetime | None = None


@dataclass
class ExperimentArm:
    """The figures for the items whose guess was shown, or for those whose guess was hidden."""

    is_aided: bool
    versions: int = 0
    like_the_guess: int = 0  # in targets, frames and filled roles
    compared: int = 0  # items with several versions
    unanimous: int = 0
    times: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float | None:
        return median(self.times) if self.times else None


def phases_of(assignments: Sequence[Assignment]) -> dict[int, dict[str, int]]:
    found = {each.pk: dict.fromkeys(["items", *Phase.values], 0) for each in assignments}
    items = Item.objects.filter(assignment__in=assignments).values_list("assignment", "phase")
    for pk, phase, count in items.annotate(Count("pk")):
        found[pk][phase] = count
        found[pk]["items"] += count
    return found


def people_of(actor: Actor) -> list[Person]:
    """Return each member's progress. A member below a curator sees only their own."""
    project = actor.project
    members = project.memberships.select_related("user").order_by(ByCodePoint("user__username"))
    shown = members if actor.rank >= Rank.CURATOR else members.filter(user=actor.user)
    people = {m.user_id: Person(m.user.username, m.get_rank_display().lower()) for m in shown}
    authors = annotation_table(project, Status.APPROVED).counts("author")
    leases = Lease.objects.filter(item__assignment__project=project, user__in=people)
    for pk, state, count, last in leases.values_list("user", "standing").annotate(
        Count("pk"), Max("until")
    ):
        if state == LeaseState.HANDED_IN:
            people[pk].handed_in, people[pk].last_handed_in = count, last
        elif state == LeaseState.HELD:
            people[pk].held = count
    times = defaultdict(list)
    for user_id, _, seconds in _times(leases):
        times[user_id].append(seconds)
    rulings = Counter(
        Dispute.objects.filter(item__assignment__project=project).values_list("curator", flat=True)
    )
    for pk, person in people.items():
        person.annotations, person.rulings = authors[pk], rulings[pk]
        person.seconds = median(times[pk]) if times[pk] else None
    return list(people.values())


def agreement_of(actor: Actor, assignment: Assignment | None) -> Agreement:
    items = list(
        _finished(actor, assignment).filter(wanted__gt=1).only("text", "offset", "document")
    )
    versions = _compared(item.pk for item in items)
    converter = VersionConverter(versions.values(), items)
    compared = (item for item in items if len(versions[item.pk]) > 1)
    return agreement((item.text, converter.judged(item, versions[item.pk])) for item in compared)


def arms_of(actor: Actor, assignment: Assignment | None) -> list[ExperimentArm]:
    """Compare aided with unaided items, in the assignments where chance has chosen between them."""
    mixed = _finished(actor, assignment).filter(assignment__unaided__range=(1, 99))
    items = {item.pk: item for item in mixed.exclude(guesses=[]).defer("text")}
    arms, versions = {aided: ExperimentArm(aided) for aided in (True, False)}, _compared(items)
    for pk, item in items.items():
        guessed = [guess.content.overt for guess in item.all_guesses]
        said = [[m.content.overt for m in marks if m.frame_id] for marks in versions[pk].values()]
        arm = arms[item.is_aided]
        arm.versions += len(said)
        arm.like_the_guess += sum(_same(guessed, each) for each in said)
        arm.compared += len(said) > 1
        arm.unanimous += len(said) > 1 and all(_same(said[0], each) for each in said)
    for _, item_id, seconds in _times(Lease.objects.filter(item__in=mixed)):
        if item_id in items:
            arms[items[item_id].is_aided].times.append(seconds)
    return list(arms.values()) if items else []


def _finished(actor: Actor, assignment: Assignment | None) -> QuerySet[Item]:
    """Return only finished items, so that no figure tells an annotating curator others' answers."""
    actor.require(Rank.CURATOR)
    items = Item.objects.filter(assignment__project=actor.project, document__ready=True)
    items = items.filter(phase__in=(Phase.DISPUTED, Phase.SETTLED))
    return items.filter(assignment=assignment) if assignment else items


def _compared(item_ids: Iterable[int]) -> defaultdict[int, Versions]:
    return defaultdict(dict, {pk: finished(each) for pk, each in versions_of(item_ids).items()})


def _times(leases: QuerySet[Lease]) -> Iterator[tuple[int, int, float]]:
    """Yield the author, the item and the seconds of each version that was handed in."""
    marks = Mark.objects.filter(
        lease__in=leases.filter(standing=LeaseState.HANDED_IN), seconds__isnull=False
    )
    yield from marks.values_list("author", "lease__item").annotate(Sum("seconds"))


def _same(first: Sequence[object], second: Sequence[object]) -> bool:
    return len(first) == len(second) and all(each in second for each in first)
