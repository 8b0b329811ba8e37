"""How far workers agree with each other and with approved annotations, and how each has worked."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean, median
from typing import Any, NamedTuple

from annotator.annotations.models import Instance, Status
from annotator.annotations.services.content import Content, Fill, fillings_of
from annotator.annotations.services.forwardings import Forwarder
from annotator.crowds.models import Campaign, Item, Question
from annotator.crowds.services.results import Judgment, judgments_of, result_of
from annotator.db.batches import batches, many
from annotator.lexicon.models import FrameRole
from expansion.crowd import (
    EVIDENCE,
    STATUSES,
    Conduct,
    Figure,
    as_spans,
    is_right,
    match,
    pairwise,
    status_of,
    table,
)
from expansion.evaluation import Match
from expansion.sentences import Spans, overlap, shifted


class Judged(NamedTuple):
    item: Item
    questions: list[Question]
    judgments: list[Judgment]
    approved: dict[int, Spans] | None  # by role, in the item's text


def judged_items(campaign: Campaign, among: set[int] | None = None) -> Iterator[Judged]:
    templates = defaultdict(list)
    for question in campaign.questions.select_related("role", "frame"):
        templates[question.frame_id].append(question)
    begun = campaign.items.filter(leases__answered__isnull=False, document__ready=True)
    for batch in batches(
        sorted(set(begun.values_list("pk", flat=True)) if among is None else among)
    ):
        items = list(Item.objects.filter(pk__in=batch).select_related("document").order_by("pk"))
        judgments, approved = judgments_of(campaign, items), _approved(items, templates)
        for item in items:
            yield Judged(item, templates[item.frame_id], judgments[item.pk], approved.get(item.pk))


def report_of(campaign: Campaign) -> dict[str, list[Figure]]:
    """Compute agreement, and accuracy on gold and on reviewed items, whose reviewers saw answers."""
    cases: dict[str, list[tuple[str, Match]]] = defaultdict(list)
    for item, questions, judgments, approved in judged_items(campaign):
        counted = [judgment for judgment in judgments if judgment.counts]
        for question in questions if len(counted) >= EVIDENCE else ():
            answers = [judgment.fillers[question.role_id] for judgment in counted]
            cases["agreement"].append((question.name, pairwise(item.text, answers)))
            if approved and question.role_id in approved:
                known, kind = approved[question.role_id], "gold" if item.is_gold else "reviewed"
                found = match(item.text, as_spans(result_of(item, question, counted).filler), known)
                status = status_of(known, item.own_sentence)
                cases[f"{kind}_by_role"].append((question.name, found))
                cases[f"{kind}_by_status"].append((status, found))
    names = list(campaign.questions.values_list("name", flat=True))
    orders = {"agreement": names} | {
        f"{kind}_by_{what}": order
        for kind in ("gold", "reviewed")
        for what, order in (("role", names), ("status", list(STATUSES)))
    }
    return {name: table(cases[name], order) for name, order in orders.items()}


def workers_of(campaign: Campaign) -> list[dict[str, Any]]:
    """Return each worker's details and statistics, listing those with warnings first."""
    conduct: dict[int, Conduct] = defaultdict(Conduct)
    seconds: dict[int, list[float]] = defaultdict(list)
    agreement: dict[int, list[float]] = defaultdict(list)
    for item, questions, judgments, approved in judged_items(campaign):
        known = [(pk, spans) for pk, spans in (approved or {}).items() if spans and item.is_gold]
        counted = [judgment for judgment in judgments if judgment.counts]
        for own in judgments:
            theirs, others = conduct[own.worker_id], [j for j in counted if j is not own]
            theirs.checked += len(known)
            theirs.right += sum(is_right(own.fillers[pk], spans) for pk, spans in known)
            theirs.seconds.append(own.seconds / len(questions))
            seconds[own.worker_id].append(own.seconds)
            if others and (usual := median(other.seconds for other in others)) > 0:
                theirs.paces.append(own.seconds / usual)
            agreement[own.worker_id] += (
                match(item.text, as_spans(filler), as_spans(other.fillers[pk])).overlap
                for other in others
                for pk, filler in own.fillers.items()
            )
    columns = "id", "platform", "name", "assignment", "joined", "code", "is_excluded"
    rows = [
        dict(row)
        | {
            "items": len(seconds[pk]),
            "seconds": median(seconds[pk]) if seconds[pk] else None,
            "gold_checked": conduct[pk].checked,
            "gold_right": conduct[pk].right,
            "agreement": fmean(agreement[pk]) if agreement[pk] else None,
            "warnings": conduct[pk].warnings,
        }
        for row in campaign.workers.order_by("pk").values(*columns)
        for pk in [row["id"]]
    ]
    return sorted(rows, key=lambda row: not row["warnings"])


def _approved(
    items: list[Item], templates: dict[int, list[Question]]
) -> dict[int, dict[int, Spans]]:
    """Return each item's approved spans by role, without antecedents that workers could not see."""
    instances = Instance.objects.filter(
        document__in=many({item.document_id for item in items}),
        start__in=many({start for item in items for start, _ in item.target}),
        status=Status.APPROVED,
    )
    at = defaultdict(list)
    for instance in instances.order_by("pk"):
        at[instance.document_id].append(instance)
    fillings = fillings_of(each.current_id for some in at.values() for each in some)
    found: dict[int, dict[int, Spans]] = {}
    forwarder, roles = Forwarder(), {}
    for item in items:
        here = [i for i in at[item.document_id] if overlap(item.target, ((i.start, i.end),))]
        for instance in sorted(here, key=lambda each: each.frame_id != item.frame_id)[:1]:
            if (key := (item.frame_id, item.unit, instance.frame_id)) not in roles:
                roles[key] = _role_ids(item, templates[item.frame_id], instance, forwarder)
            spans: dict[int, Spans] = defaultdict(tuple)
            for filling in fillings[instance.current_id or 0]:
                spans[filling.role_id] += shifted(filling.spans or filling.antecedent, -item.offset)
            found[item.pk] = {
                asked: tuple((a, b) for a, b in spans[own] if a >= 0 and b <= len(item.text))
                for asked, own in roles[key].items()
            }
    return found


def _role_ids(
    item: Item, questions: list[Question], instance: Instance, forwarder: Forwarder
) -> dict[int, int]:
    """Map the questions' roles to the instance's, by name if somebody gave it another frame."""
    own = dict(FrameRole.objects.filter(frame=instance.frame_id).values_list("name", "pk"))
    found = {}
    for question in questions:
        asked = Content((), item.frame_id, fills=(Fill(question.role_id),))
        now, _ = forwarder.forward(asked, item.unit, item.campaign.created)
        if now.frame_id == instance.frame_id and now.fills:
            found[question.role_id] = now.fills[0].role_id
        elif question.role.name in own:
            found[question.role_id] = own[question.role.name]
    return found
