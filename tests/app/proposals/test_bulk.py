"""Bulk review, and what the reasons for rejections do."""

from uuid import uuid4

import pytest

from annotator.labelers.services.examples import load_examples
from expansion.progress import silent
from expansion.sentences import Sentence
from tests.writing import annotate, labelled_sale, parse, sale


def groups(bench, **query):
    return bench.get("bulk/", **query).context["data"]["groups"]


def message(row, status="approved", **more):
    shown = {key: row[key] for key in ("proposal", "origin", "annotation")}
    return {
        "token": str(uuid4()),
        "sentence": row["sentence"]["id"],
        "status": status,
        **shown,
        **more,
    }


def test_proposals_are_grouped_and_filtered(bench):
    bench.add(parse("Al/PROPN/1/nsubj sold/VERB/1/root/sell"), name="more.jsonl")
    bench.post("expand/")
    [group] = groups(bench)
    assert (group["size"], group["seed"]["sentence"]["words"][0][0]) == (4, "Mia")
    assert [len(group["rows"]) for group in groups(bench, by="pattern")] == [3, 1]
    assert [way for _, way in groups(bench, by="pattern")[0]["slots"]] == ["NP.Ext", "NP.Obj"]
    for query in (
        {"frame": "commerce sell"},
        {"unit": "SELL"},
        {"least": "0"},
        {"origin": "projection"},
    ):
        assert len(groups(bench, **query)[0]["rows"]) == len(bench.cards(**query)) == 4
    for query in (
        {"frame": "x"},
        {"unit": "sell.n"},
        {"least": "100"},
        {"most": "0"},
        {"origin": "import"},
    ):
        assert groups(bench, **query) == []


@pytest.mark.both_databases
def test_a_bulk_decision_overwrites_nothing_is_stored_once_and_is_undone_in_one_step(bench):
    first, second, third = groups(bench)[0]["rows"]
    bench.decide(first, "approved", annotation=first["annotation"] | {"roles": []})
    before = bench.export()
    decisions = [message(first), message(second), message(third, "rejected", reason="parse")]
    sent = bench.send(decisions=decisions)
    assert sent.json()["remark"].startswith(
        "Accepted 1 proposal in bulk and rejected 1. Left out 1"
    )
    assert bench.send(decisions=decisions, token=sent.token).json() == sent.json()
    assert [len(sentence.frames[0].roles) for sentence in bench.exported()].count(2) == 2
    fates = dict(
        bench.get(f"seeds/{bench.sentence('bike').instance_set.get().pk}/").context["fates"]
    )
    assert fates == {"Approved": 1, "Corrected": 1, "Rejected: bad parse": 1}
    for _ in range(2):
        assert bench.send(undo=sent.token).status_code == 200
    assert (bench.export(), len(bench.cards())) == (before, 2)


def test_a_malformed_row_refuses_all_of_a_bulk_decision(bench):
    first, second, _ = groups(bench)[0]["rows"]
    assert bench.send(decisions=[message(first), message(second, "maybe")]).status_code == 400
    assert len(bench.cards()) == 3


def test_after_a_wrong_frame_the_word_comes_back_with_another_and_then_teaches_no_target(bench):
    pitch = annotate(sale("Bob", "idea"), "sold", "Suasion", "sell.v", Content="the idea")
    bench.add(pitch, name="more.jsonl")
    bench.post("expand/")
    first = bench.cards()[0]

    def again():
        bench.work()
        return [card for card in bench.cards() if card["place"] == first["place"]]

    bench.decide(first, "rejected", reason="frame")
    [second] = again()
    assert second["annotation"]["frame"] != first["annotation"]["frame"]
    assert second["reason"].startswith("A second try: not ")
    bench.send(undo=bench.decide(second, "approved").token)
    assert len(again()) == 1
    assert not any(s.non_targets for s in load_examples(bench.project, silent).training)
    bench.decide(second, "rejected", reason="frame")
    assert again() == []
    assert [
        s.non_targets for s in load_examples(bench.project, silent).training if not s.frames
    ] == [(((4, 8),),)]
    assert not any(sentence.non_targets for sentence in bench.exported())


def test_a_bad_parse_is_not_held_against_the_seed_and_a_correction_brings_the_word_back(bench):
    for card in bench.cards():
        bench.decide(card, "rejected", reason="parse")
    bench.work()
    assert bench.cards() == bench.get("seeds/", flagged="").context["rows"] == []
    correction = {"action": "tag", "edition": 0, "word": 3, "lemma": "hat", "pos": "PROPN"}
    bench.client.post(
        f"{bench.url}sentences/{bench.sentence('hat').pk}/tokens/", correction, "application/json"
    )
    bench.work()
    [card] = bench.cards()
    assert "has been corrected" in card["reason"]
    assert bench.decide(card, "approved").status_code == 200


def test_a_bad_parse_gets_one_try_from_another(new_bench):
    bench = new_bench("en")
    bench.add(labelled_sale("Mia", "bike"), Sentence("Tom sold the car with a roof rack in town."))
    bench.post("expand/")
    for reasons in (["A second try, from another parse"], []):
        bench.decide(bench.cards()[0], "rejected", reason="parse")
        bench.work()
        assert [card["reason"] for card in bench.cards()] == reasons
