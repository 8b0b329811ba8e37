from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, lines, page_of
from annotator.crowds.api.crowds import campaign_of
from annotator.crowds.services import campaigns, reports


class CrowdFigureSerializer(Output):
    name = s.CharField(help_text="A role, a realisation status, or `All`.")
    cases = s.IntegerField()
    exact, overlap = s.FloatField(), s.FloatField()


class CrowdReportSerializer(Output):
    agreement = CrowdFigureSerializer(many=True, help_text="Between pairs of workers.")
    gold_by_role, gold_by_status, reviewed_by_role, reviewed_by_status = (
        CrowdFigureSerializer(many=True) for _ in range(4)
    )


class CrowdWorkerSerializer(Output):
    id = s.IntegerField()
    platform, name, assignment = (s.CharField(help_text="From the link.") for _ in range(3))
    joined = s.DateTimeField()
    code = s.CharField(help_text="Empty until they have been shown it.")
    is_excluded = s.BooleanField()
    items, gold_checked, gold_right = (s.IntegerField() for _ in range(3))
    seconds = s.FloatField(allow_null=True, help_text="The median for an item.")
    agreement = s.FloatField(allow_null=True, help_text="The mean overlap with other workers.")
    warnings = lines()


class ExclusionSerializer(Input):
    is_excluded = s.BooleanField()


class CrowdAnswerSerializer(Output):
    role, words, status = s.CharField(), s.CharField(), s.CharField()
    start, end = (s.IntegerField(allow_null=True, help_text="In the document.") for _ in range(2))


class CrowdJudgmentSerializer(Output):
    judgment = s.UUIDField()
    item, worker, target_start = s.IntegerField(), s.IntegerField(), s.IntegerField()
    gold = s.BooleanField()
    document, target, frame = s.CharField(), s.CharField(), s.CharField()
    text = s.CharField(help_text="The context that the worker saw.")
    answered, seconds = s.DateTimeField(), s.FloatField()
    counts = s.BooleanField(help_text="Whether the item's result is made from it.")
    answers = CrowdAnswerSerializer(many=True)


@operation(CrowdReportSerializer)
def get_campaign_report(call: Call, campaign_id: int) -> object:
    """Agreement among workers, and of their canonical answers with approved annotations"""
    report = reports.report_of(campaign_of(call, campaign_id))
    return {name: [figure._asdict() for figure in table] for name, table in report.items()}


@operation(page_of(CrowdWorkerSerializer), query=Paged)
def list_workers(call: Call, campaign_id: int) -> object:
    """A campaign's workers with their codes, those who look careless first"""
    return call.page(reports.workers_of(campaign_of(call, campaign_id)))


@operation(None, body=ExclusionSerializer)
def exclude_worker(call: Call, campaign_id: int, worker_id: int) -> None:
    """Exclude a worker, or let them back in

    The results of their items are made anew, and their places go to other workers. They are
    shown no completion code.
    """
    worker = get_object_or_404(campaign_of(call, campaign_id).workers, pk=worker_id)
    campaigns.set_excluded(call.actor, worker, call.body["is_excluded"])


@operation(page_of(CrowdJudgmentSerializer), query=Paged)
def list_judgments(call: Call, campaign_id: int) -> object:
    """Every stored judgment, item by item"""
    return call.page(reports.JudgmentRecords(campaign_of(call, campaign_id)))


@operation("text/csv")
def download_judgments(call: Call, campaign_id: int) -> HttpResponse:
    """Download the judgments, a row for each answer"""
    return reports.judgments_csv(campaign_of(call, campaign_id))


@operation("text/csv")
def download_workers(call: Call, campaign_id: int) -> HttpResponse:
    """Download the workers with their completion codes"""
    return reports.workers_csv(campaign_of(call, campaign_id))
