import json
import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.utils import timezone

from annotator.crowds.models import Answer, Lease, Worker
from annotator.crowds.services import leases
from annotator.crowds.views.workers import _WorkerThrottle
from tests.app.crowds.conftest import Campaign


def expire():
    Lease.objects.exclude(expires=None).update(expires=timezone.now() - timedelta(seconds=1))


def test_an_item_is_its_sentence_and_the_two_before_with_the_motion_template(walks):
    task = Campaign(walks()).join().step()["task"]
    text = "".join(word + after for word, after in task["words"])
    assert text == "😀 It rained Walker1 woke in the barn Walker1 walked to the mill"
    assert (task["sentences"], task["target"]) == ([3, 5, 5], [9])
    assert task["lines"][0] == ["Walker1", None, "from", 0, "to/into", 1, "through/along", 2]
    assert task["questions"][0]["text"] == "What is the starting point of “walked”?"


def test_an_item_goes_to_five_workers_once_each_and_an_expired_lease_to_another(walks):
    campaign = Campaign(walks())
    workers = [campaign.join() for _ in range(7)]
    tasks = [worker.step()["task"] for worker in workers]
    assert [bool(task) for task in tasks] == [True] * 5 + [False] * 2
    assert workers[0].step()["task"] == tasks[0]  # a reload
    for worker in workers[:3]:
        assert worker.answer()["task"] is None
    expire()
    workers[5].answer()
    workers[3].answer(task=tasks[3])  # overdue, but its place was still free
    assert workers[6].step() == {"done": 0, "of": 20, "task": None, "code": "", "stored": None}
    assert workers[4].answer(task=tasks[4])["code"]  # too late to count, but kept and paid
    judgments = campaign.all("judgments/")
    assert len(judgments) == 6
    assert [each["judgment"] for each in judgments if not each["counts"]] == [tasks[4]["lease"]]


def test_an_answer_that_is_under_way_at_closing_counts(walks):
    campaign = Campaign(api := walks())
    campaign.join().answer("the barn")
    task = (worker := campaign.join()).step()["task"]
    campaign.post("close/")
    assert worker.answer("barn", task=task)["code"]
    assert len(api.all("queues/review/")) == 1


def test_an_answer_that_is_sent_again_is_stored_once_even_after_closing(walks):
    campaign = Campaign(walks(items=2))
    worker = campaign.join()
    first = worker.step()["task"]
    step = worker.answer("the barn", task=first)
    assert worker.answer("the mill", task=first) == step
    assert step["stored"] == first["lease"]
    campaign.post("close/")
    assert worker.answer(task=first)["code"]
    Lease.objects.update(handed=F("handed") - timedelta(hours=1))
    worker.answer(task=step["task"], expect=410)
    worker.post("join/", 410, parameters={})
    [judgment] = campaign.all("judgments/")
    source = judgment["answers"][0]
    assert (source["role"], source["words"], source["status"]) == (
        "Source",
        "the barn",
        "Non-local",
    )
    assert (source["start"] % 64, source["end"] % 64) == (28, 36)  # a story has 64 code points


def test_a_platforms_id_names_the_worker_who_gets_a_code_after_their_share(walks):
    campaign = Campaign(walks(items=3), per_worker=2, code="C0DE")
    assert campaign.join(PROLIFIC_PID="p1", SESSION_ID="s1").answer()["task"]
    again = campaign.join(prolific_pid=" p1")
    last = again.answer_all()
    assert (last["done"], last["code"]) == (2, "C0DE")
    campaign.join(workerId="A2")
    refusal = again.post("join/", 400, parameters={"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"})
    assert "from Prolific" in refusal["error"]
    columns = "platform", "name", "assignment", "code"
    assert [tuple(row[c] for c in columns) for row in campaign.all("workers/")] == [
        ("Prolific", "p1", "s1", "C0DE"),
        ("", "A2", "", ""),
    ]


def test_a_worker_who_was_stored_with_another_platforms_name_comes_back(walks):
    campaign = Campaign(walks())
    first = campaign.join(workerId="A2")
    Worker.objects.update(platform="Closed down")
    assert campaign.join(workerId="A2").secret == first.secret


def test_a_campaign_that_requires_an_id_takes_nobody_without_one(walks):
    campaign = Campaign(walks(), requires_id=True)
    worker = campaign.join(PROLIFIC_PID="p1")
    for parameters in ({}, {"PROLIFIC_PID": " "}, {"SESSION_ID": "s1"}):
        assert "lacks your id" in worker.post("join/", 400, parameters=parameters)["error"]
    assert campaign.api.send("PATCH", campaign.path, per_worker=3)["requires_id"]
    campaign.join(workerId="A2")
    assert campaign.get()["counts"]["workers"] == 2


@pytest.mark.parametrize("has_finished", [False, True])
def test_an_excluded_worker_gets_no_code_and_no_second_identity(walks, has_finished):
    campaign = Campaign(walks(items=2), code="C0DE")
    worker, honest = campaign.join(PROLIFIC_PID="p1"), campaign.join()
    task = worker.answer()["task"]
    if has_finished:
        worker.answer(task=task)
    [row] = (row for row in campaign.all("workers/") if row["name"])
    campaign.exclude(row["id"])
    for step in (worker.answer(task=task), campaign.join(PROLIFIC_PID="p1").step()):
        assert (step["task"], step["code"], step["is_excluded"]) == (None, "", True)
    for parameters in ({}, {"PROLIFIC_PID": "p2"}):
        worker.post("join/", 403, parameters=parameters, passes=[honest.secret, worker.secret])
    worker.post("join/", parameters={}, passes=[honest.secret, "damaged"])
    campaign.exclude(row["id"], False)
    assert worker.step()["code"] == "C0DE"


def test_gold_comes_once_a_round_and_looks_like_any_item(walks):
    campaign = Campaign(walks(items=6, gold=4), gold_every=3, per_worker=9)
    worker, seen = campaign.join(), set()
    step = worker.step()
    while task := step["task"]:
        seen.add(re.sub(r"Walker\d", "", json.dumps(task | {"lease": len(task["lease"])})))
        step = worker.answer(task=task)
    order = [j["gold"] for j in sorted(campaign.all("judgments/"), key=lambda j: j["answered"])]
    assert len(seen) == 1
    assert sum(order[:3]) == sum(order[3:6]) == 1


def test_bad_answers_are_refused_and_store_nothing(walks):
    campaign = Campaign(walks())
    worker, other = campaign.join(), campaign.join()
    lease = worker.step()["task"]["lease"]
    for first in ([2, 3], [4, 3], [-1, 0], [0, 13], [0.5, 1], [True, True], [1], "ab", {}, 7):
        worker.step(lease=lease, marks=[first, None, None, None], expect=400)
    worker.step(lease=lease, marks=[None], expect=400)
    other.step(lease=lease, marks=[None] * 4, expect=400)
    worker.step(lease=lease, marks=[None] * 4, padding="x" * 5000, expect=413)
    worker.post("work/", 403, worker=worker.secret[:-1])
    assert not Answer.objects.exists()


def test_a_request_of_the_wrong_shape_is_bad_input_and_no_fault_of_ours(walks):
    worker = Campaign(walks()).join()
    known = {"worker": worker.secret, "lease": worker.step()["task"]["lease"], "marks": [None] * 4}
    unreadable = [b"", b"\xff", b"[" * 3000, b"null", b"[]", b"7", b"{}", b'{"worker": "\\ud800"}']
    wrong = {
        "join/": [{"parameters": each} for each in (None, [], "a", {"workerId": ["a"]})]
        + [{"parameters": {}, "passes": each} for each in ("a", [None], [[]])],
        "work/": [known | {name: each} for name in known for each in (None, {}, [[]], "\0")]
        + [known | {"lease": "x"}, {name: known[name] for name in ("worker", "lease")}],
    }
    for path, bodies in wrong.items():
        for body in unreadable + [json.dumps(each) for each in bodies]:
            response = worker.client.generic("POST", worker.path + path, body, "application/json")
            assert response.status_code == 400, body


def test_the_link_opens_nothing_else_and_can_be_replaced(walks):
    api = walks()
    campaign = Campaign(api)
    worker = campaign.join()
    task = worker.step()["task"]
    page = worker.client.get(worker.path).text
    assert "Walks" in page
    assert "Sales" not in page
    assert "<a " not in page
    assert worker.client.get(campaign.page).status_code == 302
    bearer = Client(headers={"Authorization": f"Bearer {worker.secret}"})
    assert bearer.get(api.url("")).status_code == 401
    other = Campaign(api, title="Other").join()
    other.post("work/", 403, worker=worker.secret)
    new = campaign.post("link/")["link"]
    assert worker.client.get(worker.path).status_code == 404
    worker.answer(task=task, expect=404)
    worker.path = new
    assert worker.answer(task=task)["stored"]


@pytest.mark.parametrize(("settings_", "status"), [({"max_workers": 2}, 410), ({}, 429)])
def test_joining_and_asking_are_limited(walks, monkeypatch, settings_, status):
    monkeypatch.setattr(leases, "JOINS_A_MINUTE", 2)
    monkeypatch.setattr(_WorkerThrottle, "rate", "2/min")
    campaign = Campaign(walks(), **settings_)
    first, second = campaign.join(), campaign.join()
    first.post("join/", status, parameters={})
    assert first.step() == first.step()
    first.step(expect=429)
    assert second.step()["task"]
