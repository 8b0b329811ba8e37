"""Guidelines and comments."""

import json
from uuid import uuid4

import pytest

from annotator.comments.models import Comment, Thread
from annotator.lexicon.services.guidelines import guideline_text, versions_of
from tests.app.transfer.test_archives import archive_of, restored
from tests.writing import labelled_sale


@pytest.fixture
def team(new_bench, no_training):
    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"))
    return bench


def write(bench, text, frame=None, **form):
    latest = versions_of(bench.project, frame).first()
    path = f"guidelines/{frame.pk}/" if frame else "guidelines/"
    return bench.post(path, **{"text": text, "base": latest.pk if latest else ""} | form)


def in_editor(bench):
    [frame] = bench.get(f"sentences/{bench.sentence('bike').pk}/words/1/").json()["frames"].values()
    return frame["name"], frame["guideline"]


def say(bench, text="", **message):
    body = json.dumps({"text": text, "token": str(uuid4())} | message)
    return bench.client.post(bench.url + "comments/new/", body, "application/json")


def test_guidelines_keep_their_history_and_nobody_overwrites_another(team):
    write(team, "Mark <b>whole</b>\r\nphrases.")
    first = versions_of(team.project, None).get()
    write(team, "Mark heads.")
    write(team, "Mark heads. ")
    page = write(team, "My long text", base=first.pk).text
    assert "ada has changed these guidelines" in page
    assert "My long text</textarea>" in page
    assert "<b>whole" not in page
    assert "up to 50,000" in write(team, "x" * 50_001).text
    texts = versions_of(team.project, None).values_list("text", flat=True)
    assert list(texts) == ["Mark heads.", "Mark <b>whole</b>\nphrases."]
    assert team.get("guidelines/text/").json() == {"text": "Mark heads."}


def test_a_frames_guideline_follows_a_rename_a_clone_a_merge_and_its_undo(team):
    frame = team.frame()
    assert in_editor(team) == ("Commerce_sell", "")
    write(team, "No gifts.", frame)
    address = f"lexicon/frames/{frame.pk}/"
    team.post(f"{address}reshape/", action="rename", name="Sale")
    assert in_editor(team) == ("Sale", "No gifts.")
    team.post(f"{address}clone/", name="Trade")
    trade = team.frame("Trade")
    assert "No gifts." in team.get(f"lexicon/frames/{trade.pk}/").text
    write(team, "Barter too.", trade)
    team.post(f"{address}reshape/", action="merge", name="Trade")
    assert in_editor(team) == ("Trade", "Barter too.\n\nFrom Sale:\nNo gifts.")
    team.undo_latest()
    assert in_editor(team) == ("Sale", "No gifts.")
    assert guideline_text(team.project, trade) == "Barter too."


def test_a_thread_follows_its_annotation_and_each_comment_is_stored_once(team):
    [annotation], token = team.annotations("bike"), str(uuid4())
    first = annotation["base"]
    for _ in range(2):
        assert say(team, "<i>Goods</i>?", on=first, token=token).status_code == 200
    team.save("bike", annotation | {"roles": []})
    [annotation], thread = team.annotations("bike"), Thread.objects.get().pk
    assert annotation["threads"] == 1
    assert "&lt;i&gt;Goods" in team.get("comments/", show="mine").text
    say(team, thread=thread, act="resolve", token=(resolving := str(uuid4())))
    assert not team.annotations("bike")[0]["threads"]
    assert [len(team.get("comments/", show=s).context["rows"]) for s in ("", "resolved")] == [0, 1]
    say(team, "Wait.", thread=thread)
    say(team, thread=thread, act="resolve", token=resolving)  # a late repeat changes nothing
    [found] = team.get("comments/threads/", on=annotation["base"]).json()["threads"]
    assert found["isOpen"]
    assert [each["did"] for each in found["comments"]] == ["", "resolved it", "reopened it"]


def test_what_cannot_be_a_comment_is_refused_with_its_cause(team, new_bench):
    base, other = team.annotations("bike")[0]["base"], new_bench()
    assert other.get("comments/threads/", on=base).json() == {"threads": None}
    for answer, cause in [
        (say(team, " ", on=base), "needs some text"),
        (say(team, "x" * 5001, on=base), "up to 5,000"),
        (say(team, "Hi.", on=str(uuid4())), "not in the corpus"),
        (say(other, "Hi.", on=base), "not in the corpus"),
        (say(team, "\ud800", on=base), "expected form"),
    ]:
        assert (answer.status_code, cause in answer.json()["error"]) == (400, True), cause
    assert not Thread.objects.exists()


def test_both_are_archived_spared_by_an_undo_and_purged(team, own_encodings):
    write(team, "No gifts.", team.frame())
    say(team, "Why?", on=team.annotations("bike")[0]["base"])
    other = restored(team, archive_of(team))
    assert in_editor(other) == ("Commerce_sell", "No gifts.")
    assert "Why?" in other.get("comments/").text
    team.post(f"history/{team.project.imports.get().event_id}/undo/")
    assert "Why?" in team.get("comments/").text
    team.post(f"texts/{team.project.documents.get().pk}/purge/", word="purge")
    other.post("purge/", word="purge")
    assert not Comment.objects.exists()
