"""A campaign's agreement and accuracy, each worker's record, and the judgments for download."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import fmean, median
from typing import Any, NamedTuple

from django.http import HttpResponse

from annotator.annotations.models import Instance, Status
from annotator.annotations.services.content import Content, Fill, fillings_of
from annotator.annotations.services.forwardings import Forwarder
from annotator.crowds.models import JUDGED, Campaign, Item, Lease, Question
from annotator.crowds.services.results import Judgment, judgments_of, result_of
from annotator.db.batches import batches, many
from annotator.lexicon.models import FrameRole
from expansion import crowd
from expansion.evaluation import Match
from expansion.formats import as_text
from expansion.sentences import Spans, overlap, shifted

_JUDGMENT = """
    judgment item gold document target_start target frame worker answered seconds counts
    role start end words status text
"""
_WORKER = """
    id platform name assignment joined code is_excluded
    items seconds gold_checked gold_right agreement warnings
"""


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


def report_of(campaign: Campaign) -> dict[str, list[crowd.Figure]]:
    """Compute agreement and accuracy. Reviewed items count apart, as reviewers saw the answers."""
    cases: dict[str, list[tuple[str, Match]]] = defaultdict(list)
    for item, questions, judgments, approved in judged_items(campaign):
        counted = [judgment for judgment in judgments if judgment.counts]
        for question in questions if len(counted) >= crowd.EVIDENCE else ():
            answers = [judgment.fillers[question.role_id] for judgment in counted]
            cases["agreement"].append((question.name, crowd.pairwise(item.text, answers)))
            if approved and question.role_id in approved:
                known, kind = approved[question.role_id], "gold" if item.is_gold else "reviewed"
                found = crowd.match(
                    item.text, crowd.as_spans(result_of(item, question, counted).filler), known
                )
                status = crowd.status_of(known, item.own_sentence)
                cases[f"{kind}_by_role"].append((question.name, found))
                cases[f"{kind}_by_status"].append((status, found))
    names = list(campaign.questions.values_list("name", flat=True))
    orders = {"agreement": names} | {
        f"{kind}_by_{what}": order
        for kind in ("gold", "reviewed")
        for what, order in (("role", names), ("status", list(crowd.STATUSES)))
    }
    return {name: crowd.table(cases[name], order) for name, order in orders.items()}


def workers_of(campaign: Campaign) -> list[dict[str, Any]]:
    """Return each worker's details and statistics, listing those with warnings first."""
    conduct: dict[int, crowd.WorkerRecord] = defaultdict(crowd.WorkerRecord)
    seconds: dict[int, list[float]] = defaultdict(list)
    agreement: dict[int, list[float]] = defaultdict(list)
    for item, questions, judgments, approved in judged_items(campaign):
        known = [(pk, spans) for pk, spans in (approved or {}).items() if spans and item.is_gold]
        counted = [judgment for judgment in judgments if judgment.counts]
        for own in judgments:
            theirs, others = conduct[own.worker_id], [j for j in counted if j is not own]
            theirs.checked += len(known)
            theirs.right += sum(crowd.is_right(own.fillers[pk], spans) for pk, spans in known)
            theirs.seconds.append(own.seconds / len(questions))
            seconds[own.worker_id].append(own.seconds)
            if others and (usual := median(other.seconds for other in others)) > 0:
                theirs.paces.append(own.seconds / usual)
            agreement[own.worker_id] += (
                crowd.match(
                    item.text, crowd.as_spans(filler), crowd.as_spans(other.fillers[pk])
                ).overlap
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


class JudgmentRecords:
    """A campaign's judgments as a sequence for a paginator, which reads only one page's items."""

    def __init__(self, campaign: Campaign) -> None:
        judged = Lease.objects.filter(
            worker__campaign=campaign, standing__in=JUDGED, item__document__ready=True
        )
        self._campaign = campaign
        self._rows = judged.order_by("item_id", "pk").values_list("item", "token")

    def count(self) -> int:
        return self._rows.count()

    def __getitem__(self, part: slice) -> list[dict[str, Any]]:
        rows = list(self._rows[part])
        records = _judgment_records(self._campaign, {item_id for item_id, _ in rows})
        found = {record["judgment"]: record for record in records}
        return [found[str(token)] for _, token in rows if str(token) in found]


def _judgment_records(
    campaign: Campaign, item_ids: set[int] | None = None
) -> Iterator[dict[str, Any]]:
    """Yield a record for each judgment, with offsets that count in the document."""
    for item, questions, judgments, _ in judged_items(campaign, item_ids):
        for judgment in judgments:
            answers = []
            for question in questions:
                spans = crowd.as_spans(judgment.fillers[question.role_id])
                [(start, end)] = shifted(spans, item.offset) or [(None, None)]
                answers.append(
                    {"role": question.role.name, "start": start, "end": end}
                    | {"words": "".join(item.text[a:b] for a, b in spans)}
                    | {"status": crowd.status_of(spans, item.own_sentence)}
                )
            yield {
                "judgment": judgment.token,
                "item": item.pk,
                "gold": item.is_gold,
                "document": item.document.name,
                "target_start": item.target[0][0],
                "target": item.predicate[0],
                "frame": questions[0].frame.name,
                "text": item.text,
                "worker": judgment.worker_id,
                "answered": judgment.answered,
                "seconds": round(judgment.seconds, 2),
                "counts": judgment.counts,
                "answers": answers,
            }


def judgments_csv(campaign: Campaign) -> HttpResponse:
    rows = (each | answer for each in _judgment_records(campaign) for answer in each["answers"])
    return _download("judgments", _JUDGMENT.split(), rows)


def workers_csv(campaign: Campaign) -> HttpResponse:
    rows = (row | {"warnings": ", ".join(row["warnings"])} for row in workers_of(campaign))
    return _download("workers", _WORKER.split(), rows)


def _download(name: str, columns: list[str], rows: Iterable[Mapping[str, Any]]) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    # The byte order mark keeps spreadsheets from taking it for Windows-1252.
    response = HttpResponse("\ufeff", "text/csv; charset=utf-8", headers=headers)
    writer = csv.writer(response)
    writer.writerow(columns)
    for row in rows:
        cells = (row[column] for column in columns)
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return response
