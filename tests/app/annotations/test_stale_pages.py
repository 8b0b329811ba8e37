"""What a page sends from an old view of the data is carried over, or refused with 409."""

import json
import logging
import re
from uuid import uuid4

import pytest

from annotator.annotations.models import Revision
from annotator.labelers.services.options import draw_test_set
from annotator.lexicon.models import LexicalUnit
from annotator.proposals.services.outside import withdraw_proposals
from annotator.texts.models import Sentence
from expansion.errors import InputError
from tests.writing import labelled_sale, proposed, sale


@pytest.fixture
def bench(new_bench, no_training):
    made = new_bench()
    made.add(labelled_sale("Mia", "bike"), sale("Tom", "car"), sale("Zoe", "hat"))
    return made


def as_of(bench):
    return re.search('data-as-of="([^"]+)"', bench.get("label/").text)[1]


def reshape(bench, frame="Commerce_sell", **form):
    response = bench.post(f"lexicon/frames/{bench.frame(frame).pk}/reshape/", **form)
    assert "?done=" in response["Location"]


def units(bench):
    listed = LexicalUnit.objects.filter(frame__project=bench.project)
    return sorted(listed.values_list("frame__name", "name"))


def unsaved_like(bench, words="bike"):
    [shown] = bench.annotations(words)
    return {key: shown[key] for key in ("target", "frame", "unit", "roles")}


def saved(bench, words):
    [instance] = next(s for s in bench.exported() if words in s.text).frames
    return instance.frame, instance.lu, [role.name for role in instance.roles]


def test_a_save_follows_a_renamed_unit_and_leaves_the_undo_possible(bench):
    opened, [shown], new = as_of(bench), bench.annotations("bike"), unsaved_like(bench)
    reshape(bench, action="rename", unit=bench.frame().units.get().pk, name="vend.v")
    assert "vend.v" in bench.save("bike", shown | {"note": "Sure."}, as_of=opened).json()["remark"]
    assert bench.save("car", new, as_of=opened).status_code == 200
    assert units(bench) == [("Commerce_sell", "vend.v")]
    assert saved(bench, "car")[1] == saved(bench, "bike")[1] == "vend.v"
    assert "Undid: Renamed" in bench.undo_latest()
    assert units(bench) == [("Commerce_sell", "sell.v")]


@pytest.mark.parametrize("action", ["split", "move", "merge"])
def test_a_save_follows_its_unit_into_another_frame(bench, action):
    opened, new = as_of(bench), unsaved_like(bench)
    if action != "split":
        bench.post("lexicon/frames/", name="Trade")
    reshape(bench, action=action, units=[bench.frame().units.get().pk], name="Trade")
    assert "Trade" in bench.save("car", new, as_of=opened).json()["remark"]
    assert saved(bench, "car") == ("Trade", "sell.v", ["Seller", "Goods"])
    assert units(bench) == [("Trade", "sell.v")]


def test_a_page_that_knows_of_the_move_may_give_the_old_frame_the_unit_again(bench):
    new = unsaved_like(bench)
    reshape(bench, action="split", units=[bench.frame().units.get().pk], name="Trade")
    assert bench.save("car", new).status_code == 409  # it does not say what it has seen
    assert bench.save("car", new, as_of=as_of(bench)).json() == {"remark": ""}
    assert units(bench) == [("Commerce_sell", "sell.v"), ("Trade", "sell.v")]


def test_what_cannot_follow_whole_is_refused(bench):
    opened, new = as_of(bench), unsaved_like(bench)
    unit, goods = bench.frame().units.get(), bench.frame().roles.get(name="Goods")
    reshape(bench, action="split", role=goods.pk, units=[unit.pk], name="Wares")
    answer = bench.save("car", new, as_of=opened)
    assert (answer.status_code, "lexicon has changed" in answer.json()["error"]) == (409, True)

    opened, new = as_of(bench), unsaved_like(bench)
    bench.post("lexicon/frames/", name="Trade")
    dropping = {f"role-{bench.frame().roles.get(name='Wares').pk}": "drop"}
    reshape(bench, action="move", units=[unit.pk], name="Trade", **dropping)
    assert bench.save("car", new, as_of=opened).status_code == 409
    assert not bench.annotations("car")


def test_a_name_that_an_undo_or_a_removal_took_away_does_not_come_back(bench):
    reshape(bench, action="rename", unit=bench.frame().units.get().pk, name="vend.v")
    bench.post(f"lexicon/frames/{bench.frame().pk}/units/", name="peddle.v")
    opened, new = as_of(bench), unsaved_like(bench)
    renaming = bench.project.events.get(summary__startswith="Renamed")
    bench.post(f"history/{renaming.pk}/undo/")
    bench.post(f"lexicon/frames/{bench.frame().pk}/remove/", unit="peddle.v")
    for name in ("vend.v", "peddle.v"):
        answer = bench.save("car", new | {"unit": name}, as_of=opened)
        assert (answer.status_code, name in answer.json()["error"]) == (409, True)
    assert units(bench) == [("Commerce_sell", "sell.v")]


def test_a_save_that_added_a_unit_can_be_undone_and_made_again(bench):
    opened, new = as_of(bench), unsaved_like(bench) | {"unit": "flog.v"}
    bench.send(undo=bench.save("car", new, as_of=opened).token)
    assert bench.save("car", new, as_of=opened).status_code == 200


def test_a_conflict_with_a_reshaping_says_so(bench):
    opened, [shown] = as_of(bench), bench.annotations("bike")
    reshape(bench, action="split", units=[bench.frame().units.get().pk], name="Trade")
    answer = bench.save("bike", shown | {"note": "Sure."}, as_of=opened).json()
    assert "Split sell.v off Commerce_sell" in answer["error"]
    mine = shown | {"note": "Sure.", "base": answer["current"]}
    assert bench.save("bike", mine, as_of=opened).status_code == 200
    assert (saved(bench, "bike")[0], units(bench)) == ("Trade", [("Trade", "sell.v")])


def test_no_proposal_enters_a_test_set_that_was_drawn_meanwhile(bench):
    bench.add(proposed(labelled_sale("Ida", "boat")), name="machine.jsonl")
    [card] = bench.cards()
    draw_test_set(bench.actor, 3)
    place = {"sentence": card["sentence"]["id"], "edition": 0, "status": "approved"}
    shown = {key: card[key] for key in ("proposal", "origin", "annotation")} | place
    for answer in (
        bench.send(decisions=[shown | {"token": str(uuid4())}]),
        bench.decide(card, "approved"),
        bench.decide(card, "approved", proposal=10**6),
        bench.decide(card, "approved", proposal=None, receipt="of a suggestion"),
    ):
        assert (answer.status_code, "test set" in answer.json()["error"]) == (409, True)
    assert not Revision.objects.filter(instance__sentence__is_test=True).exists()
    assert not bench.project.events.filter(kind="bulk").exists()
    assert bench.save("boat", card["annotation"]).status_code == 200


def test_a_sentence_that_is_decided_on_during_the_draw_stays_out(bench, monkeypatch):
    new, find = unsaved_like(bench), Sentence.objects.get

    def deciding(**wanted):
        monkeypatch.undo()
        bench.save("car", new)
        return find(**wanted)

    monkeypatch.setattr(Sentence.objects, "get", deciding)
    with pytest.raises(InputError):
        draw_test_set(bench.actor, 2)
    assert not Sentence.objects.filter(is_test=True).exists()


def test_a_card_keeps_its_source_when_its_proposal_has_been_withdrawn(bench):
    given = {"sentence": bench.sentence("car").pk, "target": [[4, 8]], "frame": "Commerce_sell"}
    body = {"model": "parser 2", "proposals": [given | {"confidence": 1}]}
    bench.client.post(f"/api/v1{bench.url}proposals/", body, "application/json")
    [card] = bench.cards()
    withdraw_proposals(bench.actor, "parser 2")
    bench.decide(card, "approved", model=card["model"])
    [instance] = next(s for s in bench.exported() if "car" in s.text).frames
    assert (instance.provenance["origin"], instance.provenance["model"]) == (
        "labeler",
        "parser 2",
    )


def test_a_bug_is_a_logged_500_and_no_refusal(bench, monkeypatch, caplog):
    monkeypatch.setattr("annotator.annotations.services.decisions.anchor_of", lambda *_: {}["bug"])
    bench.client.raise_request_exception = False
    with caplog.at_level(logging.ERROR):
        assert bench.save("car", unsaved_like(bench)).status_code == 500
    assert "KeyError: 'bug'" in caplog.text


ODD = [None, True, -1, 10**30, 0.5, "", "x", "\ud800", [], [[]], [[0, 10**30]], [None], {}, [{}]]


def variants(value):
    """The value with one part of it left out or made odd, in every way."""
    yield from ODD
    for key in value if isinstance(value, dict) else ():
        yield {other: value[other] for other in value if other != key}
        yield from (value | {key: each} for each in variants(value[key]))
    if isinstance(value, list) and value:
        yield from ([each, *value[1:]] for each in variants(value[0]))


def test_a_malformed_message_is_refused_and_never_taken_for_a_bug(bench):
    [shown], sentence = bench.annotations("bike"), bench.sentence("bike")
    base, document = shown["base"], sentence.document_id
    role = {"id": shown["roles"][0]["id"], "runs": [], "null": "DNI", "link": [[18, 21]]}
    annotation = shown | {"roles": [role], "supports": {"Supp": [[0, 0]]}, "flags": ["discuss"]}
    place = {"sentence": sentence.pk, "edition": 0, "seconds": 1, "as_of": as_of(bench)}
    decision = place | {"status": "rejected", "reason": "frame", "annotation": annotation}
    sources = {"proposal": 7, "origin": "import", "model": "m", "receipt": "r", "restores": base}
    skipped = {"token": str(uuid4()), "status": "skipped", "annotation": {"target": [], "frame": 1}}
    messages = [
        ("decisions/", decision | sources | {"base": base, "further": False, "assignment": None}),
        ("decisions/", {"decisions": [place | skipped]}),
        ("decisions/", {"undo": str(uuid4()), "base": base}),
        ("decisions/", place | {"complete": False}),
        ("decisions/", {"dispute": 1, "annotations": [], "seconds": 1}),
        ("links/decisions/", {"role": 1, "base": base, "link": [[0, 3]], "unrecoverable": False}),
        ("links/decisions/", {"document": document, "join": [[[0, 3]], [[18, 21]]]}),
        ("links/decisions/", {"document": document, "detach": [[0, 3]]}),
        ("comments/new/", {"on": base, "thread": None, "text": "Why?", "act": ""}),
        (f"sentences/{sentence.pk}/tokens/", {"edition": 0, "action": "tag", "word": 0}),
    ]
    for path, message in messages:
        for odd in variants(message | {"token": str(uuid4())}):
            answer = bench.client.post(bench.url + path, json.dumps(odd), "application/json")
            assert answer.status_code in (200, 400, 409), odd
    for body in (b"", b"{", b"\xff", b"[" * 100_000):
        assert bench.client.post(bench.url + "decisions/", body, "text/plain").status_code == 400
    for path in ("links/context/", "comments/threads/", "sentences/suggestions/"):
        for odd in ("", "x", "9" * 30):
            query = dict.fromkeys(("on", "sentences", "sentence", "role", "annotation"), odd)
            assert bench.get(path, **query).status_code == 400


def test_a_save_that_followed_a_move_does_not_block_its_undo(bench):
    bench.post("lexicon/frames/", name="Trade")
    bench.post(f"lexicon/frames/{bench.frame().pk}/units/", name="flog.v")
    opened, new = as_of(bench), unsaved_like(bench) | {"unit": "flog.v", "roles": []}
    reshape(bench, action="move", units=[bench.frame().units.get(name="flog.v").pk], name="Trade")
    bench.save("car", new, as_of=opened)
    assert "Kept flog.v in Trade, which work from since then uses." in bench.undo_latest()
    assert ("Commerce_sell", "flog.v") in units(bench)
    assert saved(bench, "car")[0] == "Trade"


def test_completing_a_sentence_that_has_been_joined_since_is_refused(bench):
    old = bench.sentence("car")
    joining = {"edition": 0, "action": "join sentences"}
    bench.client.post(f"{bench.url}sentences/{old.pk}/tokens/", joining, "application/json")
    answer = bench.send(sentence=old.pk, edition=0, complete=True)
    assert (answer.status_code, "joined" in answer.json()["error"]) == (409, True)
