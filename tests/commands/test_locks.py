"""On PostgreSQL, writers of one project take turns, and those of different projects do not."""

from contextlib import contextmanager

import pytest
from django.contrib.auth.models import User
from django.db import OperationalError, connection, transaction

from annotator.annotations.models import Revision
from annotator.annotations.services.counts import annotation_table
from annotator.db.locks import project_lock
from annotator.db.rows import give_ids
from annotator.jobs.models import Job, State
from annotator.jobs.services.queue import retrain_soon
from annotator.jobs.services.runner import run_job
from annotator.members.services.roles import remove_member
from annotator.projects.models import Project
from tests.app.api.conftest import SALE
from tests.app.conftest import Workbench
from tests.commands.test_postgresql import committing, in_threads, on_postgresql
from tests.writing import labelled_sale, sale

pytestmark = [on_postgresql, committing]


@pytest.fixture
def benches(settings, tmp_path):
    settings.HOME = tmp_path
    settings.JOB_STEPS = settings.JOB_STEPS | {"train": "tests.app.conftest.do_nothing"}
    made = [Workbench(User.objects.create_user(name), tmp_path) for name in ("ada", "bea")]
    for bench in made:
        bench.add(labelled_sale("Mia", "bike"), sale("Tom", "car"))
    return made


def by_api(bench):
    body = SALE | {"sentence": bench.sentence("car").pk}
    saved = bench.client.post(f"/api/v1{bench.url}annotations/", body, "application/json")
    assert saved.status_code == 201, saved.text


def on_a_page(bench):
    [seed] = bench.annotations("bike")
    saved = bench.save("car", {key: seed[key] for key in ("target", "frame", "unit", "roles")})
    assert saved.status_code == 200, saved.text


SAVES = [by_api, on_a_page]


@pytest.fixture
def waits(caplog):
    """Tell whether a task would wait for a lock of the calling thread. If not, it is done."""

    def impatient(task):
        caplog.clear()
        connection.cursor().execute("SET lock_timeout = 50")
        try:
            task()
        except (OperationalError, AssertionError) as error:  # the API logs it, and answers 500
            if "lock timeout" in f"{error} {caplog.text}":
                return True
            raise
        return False

    return lambda task: in_threads(lambda: impatient(task))[0]


@contextmanager
def uncommitted(save, bench):
    with project_lock(bench.project.pk):
        save(bench)
        yield


@pytest.mark.parametrize("save", SAVES)
def test_a_save_waits_for_its_own_project_alone(benches, waits, save):
    first, second = benches
    with uncommitted(save, first):
        assert not waits(lambda: save(second))
        assert waits(lambda: save(first))
    assert Revision.objects.filter(origin="hand").count() == 2


def test_counts_miss_no_save_that_is_committed_after_a_later_one(benches, waits):
    first, second = benches
    count = lambda: len(annotation_table(first.project, "approved"))  # noqa: E731
    with uncommitted(by_api, first):
        assert not waits(lambda: by_api(second))
        assert in_threads(count) == [1]
    assert count() == 2


def test_a_job_does_not_start_before_a_save_that_counts_on_it_is_committed(benches, waits):
    for bench in benches:
        retrain_soon(bench.actor)
    ours, theirs = Job.objects.filter(state=State.WAITING).values_list("pk", flat=True)
    with uncommitted(by_api, benches[0]):
        assert waits(lambda: run_job(ours))
        assert not waits(lambda: run_job(theirs))
    assert list(Job.objects.filter(state=State.WAITING).values_list("pk", flat=True)) == [ours]


def test_a_write_that_names_no_project_excludes_all(benches, waits):
    first, second = benches
    with uncommitted(by_api, first):
        assert waits(lambda: Project.objects.filter(pk=second.project.pk).update(name="New"))
        assert waits(lambda: remove_member(second.actor, second.actor.user.pk))
    with transaction.atomic():
        Project.objects.exists()
        assert waits(lambda: by_api(second))


def test_no_update_is_lost_and_no_id_is_given_twice(benches):
    def count(project):
        rows = []
        for _ in range(25):
            with project_lock(project.pk):
                flags = Project.objects.get(pk=project.pk).flags
                give_ids(some := [Revision() for _ in range(20)])
                Project.objects.filter(pk=project.pk).update(flags=[*flags, "more"])
            rows += some
        return [row.pk for row in rows]

    given = in_threads(*(lambda bench=bench: count(bench.project) for bench in benches * 2))
    assert len({pk for ids in given for pk in ids}) == 4 * 25 * 20
    assert [project.flags.count("more") for project in Project.objects.all()] == [50, 50]
