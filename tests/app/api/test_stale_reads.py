"""A script that read before somebody's correction or reshaping gets it right, or gets 409."""

import pytest

from tests.app.api.conftest import SALE
from tests.writing import labelled_sale, market, proposed, sale


@pytest.fixture
def api(new_api):
    made = new_api("ada")
    made.add(
        sale("Ann", "coat", "wore"),
        labelled_sale("Mia", "bike"),
        sale("Bo", "desk", "took"),
        proposed(labelled_sale("Tom", "car")),
    )
    return made


def correct(api, word, action, /, **more):
    sentence = api.sentence(word)
    path = f"sentences/{sentence['id']}/corrections/"
    return api.post(path, action=action, edition=sentence["edition"], **more)


def words(record):
    text = record["sentence"]["text"]
    marked = [record["target"], *(role["spans"] for role in record["roles"])]
    return [text[start:end] for [[start, end]] in marked]


def put(api, read, expect=None, **changes):
    given = {key: read[key] for key in ("target", "frame", "lu", "roles")} | changes
    return api.send("PUT", f"annotations/{read['id']}/", expect, base=read["revision"], **given)


def test_an_annotation_that_is_sent_back_keeps_its_words_through_a_join_and_a_split(api):
    [read] = api.all("annotations/")
    correct(api, "coat", "join sentences")
    joined = put(api, read, note="Read before the join.")
    assert words(joined) == ["sold", "Mia", "the bike"]
    correct(api, "coat", "split sentence", word=4)
    assert words(put(api, joined)) == ["sold", "Mia", "the bike"]


def test_a_script_that_reads_after_the_correction_is_understood_too(api):
    correct(api, "coat", "join sentences")
    [read] = api.all("annotations/")
    seller = [{"name": "Seller", "spans": [[0, 3]]}]
    assert words(put(api, read, roles=seller)) == ["sold", "Ann"]


def test_a_moved_target_needs_the_edition_once_the_sentence_begins_elsewhere(api):
    [before] = api.all("annotations/")
    correct(api, "coat", "join sentences")
    assert "edition" in put(api, before, 409, target=[[13, 17]])["error"]
    put(api, before, 409, target=[[13, 17]], edition=0)
    [after], edition = api.all("annotations/"), api.sentence("coat")["edition"]
    assert after["sentence"]["edition"] == edition
    moved = put(api, after, target=[[4, 8]], edition=edition)
    assert words(moved)[0] == "wore"
    assert words(put(api, moved, target=[[13, 17]]))[0] == "coat"


def test_a_decision_on_a_proposal_keeps_its_words(api):
    [read] = api.all("queues/review/")
    correct(api, "desk", "join sentences")
    mine = {key: read[key] for key in ("target", "frame", "lu")} | {"roles": read["roles"][1:]}
    done = api.post(f"proposals/{read['id']}/decision/", status="approved", annotation=mine)
    assert words(done) == ["sold", "the car"]


def test_a_proposal_that_has_gone_is_a_conflict(api):
    given = SALE | {"sentence": api.sentence("desk")["id"], "confidence": 1}
    [pk] = api.post("proposals/", model="m", proposals=[given])["ids"]
    api.post("proposals/withdraw/", model="m")
    api.send("POST", f"proposals/{pk}/decision/", 409, status="approved")


def test_a_sentence_that_was_joined_or_cut_is_a_conflict_wherever_it_is_named(api):
    desk, coat = api.sentence("desk"), api.sentence("coat")
    correct(api, "bike", "join sentences")
    correct(api, "coat", "split sentence", word=2)
    goods = {"roles": [{"name": "Goods", "spans": [[9, 16]]}]}
    for sentence in (desk, coat):
        given = SALE | goods | {"sentence": sentence["id"]}
        api.send("POST", "annotations/", 409, **given)
        api.send("POST", "proposals/", 409, model="m", proposals=[given | {"confidence": 1}])
    api.send("PUT", f"sentences/{desk['id']}/complete/", 409, complete=True)
    api.send("PUT", f"sentences/{coat['id']}/complete/", 409, complete=True, edition=0)
    api.send("POST", "annotations/", 422, **SALE | {"sentence": coat["id"], "target": [[90, 94]]})


def test_the_key_of_a_sentence_never_comes_to_mean_other_words(new_api):
    api = new_api("ada")
    api.add(*market("Buyer"))
    [read] = api.all("annotations/")
    first, second = correct(api, "baker", "split sentence", word=2)["sentences"]
    api.post(f"sentences/{first['id']}/corrections/", action="join sentences", edition=1)
    correct(api, "baker", "split sentence", word=3)
    link = {"role": "Buyer", "antecedent": {"sentence": second["key"], "spans": [[0, 5]]}}
    api.send("POST", f"annotations/{read['id']}/link/", 409, base=read["revision"], **link)


def test_a_name_that_the_lexicon_no_longer_has_is_a_conflict(api):
    [read], [frame], [unit] = api.all("annotations/"), api.all("frames/"), api.all("units/")
    role, path = api.get(f"frames/{frame['id']}/")["roles"][0], f"frames/{frame['id']}/reshape/"
    api.post(path, action="rename", unit=unit["id"], name="vend.v")
    put(api, read, 409)
    assert [each["name"] for each in api.all("units/")] == ["vend.v"]
    api.post(path, action="rename", role=role["id"], name="Vendor")
    assert "Seller" in put(api, read, 409, lu="vend.v")["error"]
    api.post(path, action="rename", name="Sale")
    assert "Commerce_sell" in put(api, read, 409, lu="vend.v", roles=[])["error"]
    put(api, read, 422, frame="Never_was")
    api.post(f"frames/{frame['id']}/units/", name="sell.v")
    assert put(api, api.all("annotations/")[0], lu="sell.v")["lu"] == "sell.v"
