"""The raw judgments, and the workers with their codes, for spreadsheets."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.http import HttpResponse

from annotator.crowds.models import JUDGED, Campaign, Lease
from annotator.crowds.services.reports import judged_items, workers_of
from expansion.crowd import as_spans, status_of
from expansion.formats import as_text
from expansion.sentences import shifted

_JUDGMENT = """
    judgment item gold document target_start target frame worker answered seconds counts
    role start end words status text
"""
_WORKER = """
    id platform name assignment joined code is_excluded
    items seconds gold_checked gold_right agreement warnings
"""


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
                spans = as_spans(judgment.fillers[question.role_id])
                [(start, end)] = shifted(spans, item.offset) or [(None, None)]
                answers.append(
                    {"role": question.role.name, "start": start, "end": end}
                    | {"words": "".join(item.text[a:b] for a, b in spans)}
                    | {"status": status_of(spans, item.own_sentence)}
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
