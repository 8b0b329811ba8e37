"""A long job pauses for a retraining, wherever that is safe and nowhere else."""

from datetime import timedelta
from pathlib import Path

import pytest
from django.db import transaction
from django.utils import timezone

from annotator.annotations import parsing
from annotator.custody.purging import purge_document
from annotator.exchange import importing, storing
from annotator.jobs import turns
from annotator.jobs.actions import start_job
from annotator.jobs.models import Job
from annotator.jobs.running import run_job
from annotator.learning.models import latest_version
from annotator.review.starting import request_expansion, request_training
from annotator.texts.models import sentences_of
from benchmarks.faults_rig import sales

trained = []


def noting(actor, progress):
    trained.append(actor.project)
    turns.give_way()


def pausing(actor, progress, stage="", in_transaction=False):
    if in_transaction:
        with transaction.atomic():
            turns.give_way()
    elif stage:
        progress(stage, 0, 0)
    else:
        turns.give_way()


@pytest.fixture(autouse=True)
def _no_shortest_turn(settings):
    settings.JOB_TURN_SECONDS = 0


@pytest.fixture
def pair(new_bench, settings):
    """Two projects, whose trainings only note that they ran."""
    steps = dict.fromkeys(("long", "purge"), f"{__name__}.pausing")
    settings.JOB_STEPS = steps | {"train": f"{__name__}.noting"}
    trained.clear()
    return new_bench(), new_bench()


@pytest.mark.parametrize(
    ("kind", "place", "own", "other"),
    [
        ("long", {}, True, True),
        ("long", {"stage": "Aligning"}, False, True),
        ("long", {"stage": "Storing proposals"}, False, False),
        ("long", {"stage": "Downloading WordNet 3.0 (MB)"}, False, False),
        ("long", {"in_transaction": True}, False, False),
        ("purge", {}, False, False),
    ],
)
def test_where_a_job_pauses_and_for_whom(pair, kind, place, own, other):
    for bench, is_let_through in zip(pair, (own, other), strict=True):
        request_training(bench.actor)
        run_job.call(start_job(pair[0].actor, kind, "Working", **place).pk)
        assert (bench.project in trained) == is_let_through
        bench.work()
    assert len(trained) == 2  # and none ran twice


def test_no_pause_for_a_training_that_is_long_or_not_due_nor_inside_a_pause(pair, new_bench):
    slow, later = pair
    last, now = request_training(slow.actor), timezone.now()
    hour = timedelta(hours=1)
    Job.objects.filter(pk=last.pk).update(state="done", started=now - hour, finished=now)
    request_training(slow.actor)
    start_job(later.actor, "train", "Retraining", delay=hour)
    quick = [request_training(new_bench().actor).project for _ in range(2)]
    run_job.call(start_job(slow.actor, "long", "Working").pk)
    assert trained == quick[:1]


def test_parsing_pauses_between_its_turns_and_misses_no_sentence(pair, monkeypatch, settings):
    bench, parsed = pair[0], []
    settings.JOB_STEPS |= {"long": "annotator.annotations.parsing.parse_rest"}
    settings.JOB_STEPS |= {"import": "annotator.exchange.importing.load"}
    bench.upload("pool.jsonl", sales("pool", 10))
    sentences_of(bench.project).update(is_parsed=False)
    monkeypatch.setattr(parsing, "_A_TURN", 4)
    monkeypatch.setattr(
        parsing, "parse_sentences", lambda _, ids, __: parsed.append((len(ids), len(trained)))
    )
    request_training(bench.actor)
    run_job.call(start_job(bench.actor, "long", "Parsing").pk)
    assert parsed == [(6, 0), (4, 1)]


@pytest.mark.parametrize("purges", [False, True])
def test_a_training_inside_an_import_sees_none_of_it(bench, monkeypatch, own_encodings, purges):
    monkeypatch.setattr(storing, "_STORED_AT_ONCE", 2)
    monkeypatch.setattr(turns, "last_training_time", lambda project: timedelta())
    bench.upload("other.jsonl", sales("other", 1))
    inside = []

    def at_each_pause(to_own_project=True):
        is_half_written = bench.project.documents.filter(ready=False, name="new 0").exists()
        if to_own_project and is_half_written and not inside:
            bench.decide(bench.cards()[0], "approved")
            if purges:
                purge_document(bench.actor, bench.project.documents.get(name="other 0"))
            bench.project.jobs.filter(kind="train").delete()  # that one is not due yet
            request_training(bench.actor)
            give_way()
            inside.append(latest_version(bench.project).instances)

    give_way = turns.give_way
    monkeypatch.setattr(turns, "give_way", at_each_pause)
    data = [sales("new", 4, "approved", frame="Trade")]
    coming = importing.request_import(bench.actor, "new.jsonl", data, confirmed=True)
    run_job.call(coming.job_id)
    bench.work()
    assert inside == [2]
    assert latest_version(bench.project).instances == 6
    assert not bench.project.jobs.exclude(state="done").exists()
    assert bench.project.documents.filter(name="other 0").exists() != purges


def test_an_expansion_is_the_same_with_another_projects_training_inside(bench, new_bench):
    def queue():
        return list(bench.project.runs.latest("pk").proposals.values_list("roles", "confidence"))

    other = new_bench()
    coming = importing.request_import(
        other.actor, "a.jsonl", [sales("a", 2, "approved")], confirmed=True
    )
    run_job.call(coming.job_id)
    other.project.jobs.update(state="cancelled")
    run_job.call(request_expansion(bench.actor, 10).pk)
    alone, training = queue(), request_training(other.actor)
    run_job.call(request_expansion(bench.actor, 10).pk)
    training.refresh_from_db()
    assert (training.state, latest_version(other.project).instances) == ("done", 2)
    assert queue() == alone != []


def test_each_stage_that_allows_a_pause_is_still_reported_by_that_name():
    root = Path(turns.__file__).parents[2]
    files = [*root.glob("expansion/**/*.py"), *root.glob("annotator/**/*.py")]
    source = "".join(path.read_text("utf-8") for path in files if path.name != "turns.py")
    assert [stage for stage in turns._ENGINE_STAGES if f'"{stage}"' not in source] == []
