from types import SimpleNamespace

from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from annotator.annotations.services.parses import request_parsing
from annotator.api.routes import Call, operation
from annotator.api.shapes import Input, Output, Paged, page_of, text
from annotator.jobs.models import UNFINISHED, State
from annotator.jobs.services import queue
from annotator.projects.models import Rank
from annotator.proposals.services import job_requests


class JobSerializer(Output):
    id = s.IntegerField()
    kind, title = s.CharField(), s.CharField()
    state = s.ChoiceField(State.values)
    failure = s.CharField(help_text="Why it failed. A waiting job that has one tries again.")
    stage = s.CharField(help_text="The step that `done` and `total` count in.")
    done, total = s.IntegerField(), s.IntegerField()
    stage_ends = s.DateTimeField(allow_null=True, help_text="An estimate.")
    cancel_requested, dismissed = s.BooleanField(), s.BooleanField()
    created = s.DateTimeField()
    started, finished = s.DateTimeField(allow_null=True), s.DateTimeField(allow_null=True)


class ParsingSerializer(Output):
    job = JobSerializer(allow_null=True, help_text="Null if all is parsed.")


class JobFilter(Paged):
    state = s.ChoiceField([*State.values, "unfinished"], required=False)
    kind = text(20, required=False)
    dismissed = s.BooleanField(required=False)


class ExpansionSerializer(Input):
    per_seed = s.IntegerField(
        min_value=1,
        max_value=10_000,
        allow_null=True,
        default=job_requests.USUAL_PER_SEED,
        help_text="How many proposals to keep for each seed; null keeps all.",
    )


@operation(page_of(JobSerializer), query=JobFilter)
def list_jobs(call: Call) -> object:
    """Jobs, the newest first"""
    jobs = call.project.jobs.filter(**call.lookups(kind="kind", dismissed="dismissed"))
    if state := call.query.get("state"):
        jobs = jobs.filter(state__in=UNFINISHED if state == "unfinished" else [state])
    return call.page(jobs.order_by("-pk"))


@operation(JobSerializer)
def get_job(call: Call, job_id: int) -> object:
    """A job and its progress"""
    return get_object_or_404(call.project.jobs, pk=job_id)


@operation(JobSerializer)
def cancel_job(call: Call, job_id: int) -> object:
    """Cancel a job

    A running job stops when it next reports its progress. A finished one stays as it is.
    """
    queue.cancel_job(call.actor, job_id)
    return get_object_or_404(call.project.jobs, pk=job_id)


@operation(JobSerializer)
def dismiss_job(call: Call, job_id: int) -> object:
    """Take a failed job off the pages"""
    queue.dismiss_job(call.actor, job_id)
    return get_object_or_404(call.project.jobs, pk=job_id)


@operation(JobSerializer, body=ExpansionSerializer, status=202)
def expand(call: Call) -> object:
    """Expand the seeds into proposals for the review queue"""
    return job_requests.request_expansion(call.actor, call.body["per_seed"])


@operation(JobSerializer, status=202)
def train(call: Call) -> object:
    """Retrain the labeler and renew its suggestions"""
    return job_requests.request_training(call.actor)


@operation(JobSerializer, status=202)
def find_units(call: Call) -> object:
    """Look for new lexical units"""
    return job_requests.request_units(call.actor)


@operation(ParsingSerializer, status=202)
def parse(call: Call) -> object:
    """Parse what is not parsed yet"""
    call.actor.require(Rank.ANNOTATOR)
    request_parsing(call.actor)
    return SimpleNamespace(job=call.project.jobs.filter(kind="parse", state=State.WAITING).last())
