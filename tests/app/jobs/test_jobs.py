import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from annotator.jobs.models import IRREVOCABLE, Job
from annotator.jobs.services.queue import cancel_job, start_job
from annotator.jobs.services.runner import Reporter, run_job
from annotator.jobs.services.scheduler import next_job
from annotator.jobs.services.worker_locks import WorkerSlot, note_stop
from annotator.jobs.services.worker_loop import MAX_ATTEMPTS, resume_jobs
from annotator.projects.models import Rank
from annotator.projects.views import overview
from expansion.errors import InputError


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
    resume_jobs(WorkerSlot(0, 1))
    bench.work()
    assert job.get().state == outcome


def test_many_saves_queue_one_retraining(bench):
    for card in bench.cards():
        bench.decide(card, "approved")
    assert Job.objects.filter(kind="train", state="waiting").count() == 1


def failing(actor, progress):
    raise InputError("It cannot be done.")


def dying(actor, progress):
    raise SystemExit


def managing(actor, progress):
    actor.require(Rank.MANAGER)


@pytest.fixture
def queued(new_bench, no_training, settings):
    """Queues a job in one empty project, with one of the steps above."""

    def queue(kind, step, title="Working"):
        settings.JOB_STEPS = {kind: f"{__name__}.{step.__name__}"}
        return start_job(queue.bench.actor, kind, title)

    queue.bench = new_bench()
    return queue


def interrupt(job, stopped_in=None):
    with pytest.raises(SystemExit):
        run_job(job.pk)
    if stopped_in:
        note_stop(stopped_in, 0)
    resume_jobs(WorkerSlot(0, 1))
    job.refresh_from_db()


def test_a_stop_is_no_strike_and_excuses_no_crash(queued, settings):
    job = queued("expand", dying)
    for _ in range(MAX_ATTEMPTS):
        assert job.state == "waiting"
        for _ in range(MAX_ATTEMPTS + 1):
            interrupt(job, stopped_in=settings.HOME)
        interrupt(job)
    assert job.state == "failed"


@pytest.mark.parametrize("kind", IRREVOCABLE)
def test_what_people_have_seen_happen_is_finished_after_any_crashes_and_errors(queued, kind):
    job = queued(kind, dying)
    for _ in range(MAX_ATTEMPTS + 1):
        interrupt(job)
    assert (job.state, next_job(1)) == ("waiting", None)  # it pauses, and lets others work
    assert queued(kind, failing) == job
    for _ in range(20):
        run_job(job.pk)
    job.refresh_from_db()
    assert timedelta(minutes=4) < job.due - timezone.now() < timedelta(minutes=5)
    panel = queued.bench.get("jobs/").text
    assert panel.count("It cannot be done.") == panel.count("tries again") == 1

    queued(kind, managing)
    queued.bench.project.memberships.update(user=User.objects.create_user("bea"))  # ada has left
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.failure) == ("done", "")


def test_repeated_failures_make_one_notice(queued):
    for kind, title in 2 * [
        *(("train", "Retraining"), ("train", "Retraining a damaged labeler")),
        *(("seed", "Proposing for sell.v"), ("seed", "Proposing for buy.v")),
        *(("import", "Importing a.txt"), ("import", "Importing b.txt")),
    ]:
        run_job(queued(kind, failing, title).pk)
    assert queued.bench.get("jobs/").text.count("It cannot be done.") == 4
    run_job(queued("train", managing, "Retraining").pk)
    listed = queued.bench.client.get(f"/api/v1{queued.bench.url}jobs/?state=failed&dismissed=false")
    assert [job["title"] for job in listed.json()["results"]] == [
        *("Importing b.txt", "Importing a.txt", "Proposing for buy.v")
    ]


def test_a_page_still_hears_of_a_job_that_ends_while_it_is_made(bench, monkeypatch):
    job, counts_of = start_job(bench.actor, "test", "Testing"), overview.counts_of

    def counted_before_the_end(cover):
        counts = counts_of(cover)
        Job.objects.filter(pk=job.pk).update(state="done", finished=timezone.now())
        return counts

    monkeypatch.setattr(overview, "counts_of", counted_before_the_end)
    page, polled = (bench.get(path).context["last_finished"] for path in ("", "jobs/"))
    job.refresh_from_db()
    assert page != polled == job.finished.isoformat()
