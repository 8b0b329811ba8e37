import time

import pytest

from annotator.jobs.actions import cancel_job, start_job
from annotator.jobs.models import Job
from annotator.jobs.posts import Post
from annotator.jobs.recovery import MAX_ATTEMPTS, resume_jobs
from annotator.jobs.running import Reporter


def cancelling_step(actor, progress):
    cancel_job(actor, actor.project.jobs.get(kind="test").pk)
    progress("Working", 1, 2)
    pytest.fail("the step went on")


def test_a_running_job_stops_at_its_next_report(bench, settings):
    settings.JOB_STEPS = {"test": f"{__name__}.cancelling_step"}
    job = start_job(bench.actor, "test", "Testing")
    bench.work()
    job.refresh_from_db()
    assert job.state == "cancelled"


def test_a_cancelled_expansion_leaves_the_queue_as_it_was(bench):
    cards = bench.cards()
    job = start_job(bench.actor, "expand", "Expanding", per_seed=1)
    bench.post(f"jobs/{job.pk}/cancel/")
    assert bench.cards() == cards


def test_the_panel_shows_progress_and_time_left(bench):
    job = start_job(bench.actor, "expand", "Expanding", per_seed=1)
    Job.objects.filter(pk=job.pk).update(state="running")
    report = Reporter(job.pk)
    report("Aligning", 0, 2000)
    time.sleep(0.3)
    report("Aligning", 1, 2000)
    panel = bench.get("jobs/").text
    assert "Aligning: 1 of 2,000, about" in panel
    assert "min left" in panel


def test_a_failure_is_shown_until_it_is_dismissed(new_bench):
    bench = new_bench()
    bench.post("expand/")
    assert "There is no seed yet" in bench.get("jobs/").text
    assert "no seed" not in bench.post(f"jobs/{Job.objects.get().pk}/dismiss/").text


@pytest.mark.parametrize(("attempts", "outcome"), [(1, "done"), (MAX_ATTEMPTS, "failed")])
def test_a_job_whose_worker_died_is_resumed_but_not_for_ever(bench, attempts, outcome):
    job = Job.objects.filter(kind="expand")
    job.update(state="running", attempts=attempts)
    resume_jobs(Post(0, 1))
    bench.work()
    assert job.get().state == outcome


def test_many_saves_queue_one_retraining(bench):
    for card in bench.cards():
        bench.decide(card, "approved")
    assert Job.objects.filter(kind="train", state="waiting").count() == 1
