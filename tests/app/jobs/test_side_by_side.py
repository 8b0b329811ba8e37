"""Which jobs start beside which, and that they then leave each other's work whole."""

from datetime import timedelta

import pytest
from django.utils import timezone
from filelock import FileLock

from annotator.annotations.services import parses
from annotator.jobs.models import Job
from annotator.jobs.services.queue import start_job
from annotator.jobs.services.resources import try_job_lock, wait_for_job_lock
from annotator.jobs.services.runner import Cancelled, run_job
from annotator.jobs.services.scheduler import next_job
from annotator.jobs.services.time_slices import should_yield, yield_to_waiting_jobs
from annotator.jobs.services.worker_locks import WorkerSlot, lock_file
from annotator.jobs.services.worker_loop import MAX_ATTEMPTS, resume_jobs
from annotator.labelers.models import latest_version
from annotator.proposals.services import runs
from annotator.proposals.services.job_requests import request_expansion, request_training
from annotator.texts.models import sentences_of
from annotator.transfer.services import importer, storage
from annotator.transfer.services.purge import purge_document
from tests.rigs.installation import sales


@pytest.fixture(autouse=True)
def _no_shortest_turn(settings):
    settings.JOB_SLICE_SECONDS = 0


@pytest.fixture
def queue(new_bench):
    """Queues "train" in one project, and "b:train" in another. One with a star is running."""
    benches = {}

    def queued(word):
        project, _, kind = word.removesuffix("*").rpartition(":")
        bench = benches[project] = benches.get(project) or new_bench()
        arguments = {"only_preview": True} if kind == "preview" else {}
        job = start_job(bench.actor, "import" if arguments else kind, word, **arguments)
        if word.endswith("*"):
            Job.objects.filter(pk=job.pk).update(state="running", started=timezone.now())
        return job

    return lambda words: [queued(word) for word in words.split()]


@pytest.mark.parametrize(
    ("workers", "jobs", "starts"),
    [
        (3, "expand* import train", "train"),
        (3, "import* tidy preview", "preview"),
        (3, "expand* b:expand", "b:expand"),
        (3, "train* train links", None),
        (3, "index* train", None),
        (3, "corpus* corpus expand", "expand"),
        (3, "corpus* expand* b:import b:corpus train", "train"),
        (3, "corpus* b:corpus", None),
        (4, "corpus* b:corpus", "b:corpus"),
        (2, "expand* b:expand b:train", "b:train"),
        (1, "expand* train", None),
        (3, "train* purge import", None),
        (3, "corpus* purge", None),
        (3, "purge* preview corpus b:train", "b:train"),
        (3, "b:train* purge", None),
        (3, "purge b:train*", "purge"),
        (3, "purge b:train* purge", None),
        (3, "b:corpus* purge", "purge"),
    ],
)
def test_what_starts_next(queue, workers, jobs, starts):
    queue(jobs)
    job = next_job(workers)
    assert (job and job.title) == starts


def test_a_job_passes_another_only_once_that_has_proved_long(queue, settings):
    settings.JOB_SLICE_SECONDS = 60
    running, training = queue("import* train")
    assert next_job(3) is None
    Job.objects.filter(pk=running.pk).update(started=timezone.now() - timedelta(minutes=2))
    assert next_job(3) == training


def test_a_worker_takes_no_job_that_is_not_due_or_not_free(queue, new_bench):
    later = start_job(new_bench().actor, "train", "Retraining", delay=timedelta(hours=1))
    taken, behind = queue("import* expand")
    assert [run_job(job.pk, WorkerSlot(1, 3)) for job in (later, taken, behind)] == [False] * 3


def test_only_the_jobs_of_dead_workers_are_queued_again(queue, settings):
    jobs = queue("a:expand* b:expand* c:train*")
    for number, job in enumerate(jobs):
        Job.objects.filter(pk=job.pk).update(worker=number)
    with FileLock(lock_file(settings.HOME, 0)), FileLock(lock_file(settings.HOME, 1)):
        resume_jobs(WorkerSlot(1, 3))
    assert [job.state for job in Job.objects.order_by("pk")] == ["running", "waiting", "waiting"]


def one_turn(actor, progress):
    actor.record("turn", str(should_yield()))
    yield_to_waiting_jobs()


@pytest.mark.parametrize(
    ("workers", "waiting", "steps_aside"),
    [(3, "expand", False), (2, "expand", True), (3, "purge", True), (3, "b:corpus", True)],
)
def test_a_job_in_turns_steps_aside_if_need_be(queue, settings, workers, waiting, steps_aside):
    settings.JOB_STEPS = {"corpus": f"{__name__}.one_turn"}
    corpus, other = queue(f"corpus {waiting}")
    run_job(corpus.pk, WorkerSlot(0, workers))
    corpus.refresh_from_db()
    assert corpus.state == ("waiting" if steps_aside else "done")
    assert corpus.project.events.get(kind="turn").summary == str(steps_aside)
    assert next_job(workers) == other


def dying_after_a_turn(actor, progress):
    yield_to_waiting_jobs()
    raise SystemExit


def test_interruptions_do_not_add_up_for_a_job_that_gets_on(queue, settings):
    settings.JOB_STEPS = {"corpus": f"{__name__}.dying_after_a_turn"}
    [job] = queue("corpus")
    for _ in range(MAX_ATTEMPTS + 1):
        with pytest.raises(SystemExit):
            run_job(job.pk)
        resume_jobs(WorkerSlot(0, 3))
    assert next_job(3) == job


def test_parsing_lets_an_import_in_and_misses_no_sentence(new_bench, monkeypatch):
    bench = new_bench()
    bench.upload("pool.jsonl", sales("pool", 10))
    sentences = sentences_of(bench.project)
    sentences.update(is_parsed=False)
    monkeypatch.setattr(parses, "_SLICE_SIZE", 4)
    monkeypatch.setattr(
        parses,
        "parse_sentences",
        lambda _, ids, __: sentences.filter(pk__in=ids).update(is_parsed=True),
    )
    parses.request_parsing(bench.actor)
    importer.request_import(bench.actor, "new.jsonl", [sales("new", 1)], confirmed=True)
    seen = []
    while job := next_job(3):
        run_job(job.pk, WorkerSlot(0, 3))
        seen.append((job.kind, sentences.filter(is_parsed=False).count()))
    assert seen == [("parse", 4), ("import", 4), ("parse", 0)]


def test_a_preview_never_imports_what_was_confirmed_meanwhile(new_bench):
    bench = new_bench()
    coming = importer.request_import(bench.actor, "new.jsonl", [sales("new", 1)])
    preview = coming.job_id
    importer.confirm_import(bench.actor, coming)
    run_job(preview)
    assert not bench.project.documents.exists()
    bench.work()
    assert bench.project.documents.exists()


@pytest.mark.parametrize("purges", [False, True])
def test_a_training_beside_an_import_sees_none_of_it(bench, monkeypatch, own_encodings, purges):
    bench.upload("other.jsonl", sales("other", 1))
    beside, write = [], storage._Storing._add_new_documents

    def write_and_train(*arguments):
        write(*arguments)
        if not beside:
            bench.decide(bench.cards()[0], "approved")
            if purges:
                purge_document(bench.actor, bench.project.documents.get(name="other 0"))
            run_job(request_training(bench.actor).pk)
            beside.append(latest_version(bench.project).instances)

    monkeypatch.setattr(storage._Storing, "_add_new_documents", write_and_train)
    data = [sales("new", 4, "approved", frame="Trade")]
    run_job(importer.request_import(bench.actor, "new.jsonl", data, confirmed=True).job_id)
    bench.work()
    assert beside == [2]
    assert latest_version(bench.project).instances == 6
    assert not bench.project.jobs.exclude(state="done").exists()
    assert bench.project.documents.filter(name="other 0").exists() != purges


def test_a_retraining_beside_its_projects_expansion_leaves_the_queue_to_it(bench, monkeypatch):
    expansions, publish = bench.project.runs.filter(origin="projection"), runs.publish
    before, version = expansions.count(), latest_version(bench.project).number

    def train_and_publish(run):
        bench.decide(bench.cards()[0], "approved")
        bench.actor.record("training", "This outdates the queue.")
        run_job(request_training(bench.actor).pk)
        publish(run)

    monkeypatch.setattr(runs, "publish", train_and_publish)
    run_job(request_expansion(bench.actor, 10).pk)
    assert latest_version(bench.project).number == version + 1
    assert expansions.count() == before + 1
    assert expansions.get(live=True).proposals.exists()
    assert next(iter(bench.project.jobs.exclude(state="done"))).kind == "train"


def test_a_job_that_waits_for_the_labeler_can_be_cancelled(new_bench):
    def cancelling(*_):
        raise Cancelled

    project = new_bench().project
    with try_job_lock(project, "labeler"), pytest.raises(Cancelled):
        wait_for_job_lock(project, "labeler", cancelling).__enter__()


def test_a_job_that_begins_again_renews_its_queue_and_leaves_history_alone(bench, monkeypatch):
    store_run, stored = runs.store_run, []

    def overtaken(*arguments, **facts):
        if not stored:
            bench.actor.record("correction", "Split a word.", is_upheaval=True)
        stored.append(store_run(*arguments, **facts))
        return stored[-1]

    monkeypatch.setattr(runs, "store_run", overtaken)
    first = bench.actor.record("lexicon", "Added a role.")
    run_job(request_training(bench.actor).pk)
    assert len(stored) == 2
    since = bench.project.events.filter(pk__gt=first.pk)
    assert [event.summary for event in since] == ["Split a word."]
