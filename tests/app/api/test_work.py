from uuid import uuid4

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.app.api.conftest import SALE
from tests.writing import sale, sales


def test_a_save_is_whole_idempotent_and_checked(api):
    api.add(sale("😀😀😀", "owl"), sale("Ann", "fox"), name="more.jsonl")
    owl, fox = api.sentence("owl"), api.sentence("fox")
    link = {"sentence": owl["key"], "spans": [[13, 16]]}
    roles = [*SALE["roles"], {"name": "Goods", "null": "DNI", "antecedent": link}]
    body = SALE | {"sentence": fox["id"], "roles": roles, "token": str(uuid4()), "note": "Odd."}
    saved = api.post("annotations/", **body)
    assert (saved["roles"], saved["revision"]) == (roles, body["token"])
    assert api.post("annotations/", **body) == saved
    api.post("annotations/", expect=409, **body | {"token": str(uuid4())})

    path = f"annotations/{saved['id']}/"
    changed = api.send("PUT", path, **SALE, base=saved["revision"])
    assert (changed["roles"], changed["note"]) == (SALE["roles"], "")
    stale = api.send("PUT", path, expect=409, **saved, base=saved["revision"])
    assert stale["current"] == changed["revision"]
    gone = api.post(f"{path}withdraw/", base=changed["revision"])
    assert api.sentence("fox")["annotations"] == []
    back = api.post(f"{path}undo/", base=gone["revision"])
    api.post(f"{path}restore/", base=back["revision"], revision=saved["revision"])
    assert [len(each["roles"]) for each in api.all(f"{path}history/")] == [2, 1, 1, 1, 2]
    assert api.exported()[-1]["frames"][0]["roles"] == roles
    for wrong in ({"target": [[4, 99]]}, {"frame": "Nope"}, {"roles": [{"name": "Nope"}]}):
        api.post("annotations/", expect=422, sentence=owl["id"], **SALE | wrong)


def test_an_outside_models_proposal_keeps_its_provenance(api):
    car, van, bike = map(api.sentence, ("car", "van", "bike"))
    items = [
        SALE | {"sentence": car["id"], "confidence": 0.4},
        SALE | {"document": van["document"], "key": van["key"], "confidence": 0.9},
        SALE | {"sentence": bike["id"], "confidence": 1},
    ]
    wrong = [*items, items[0] | {"frame": "Nope"}]
    assert "proposals.3" in api.post("proposals/", expect=422, model="m", proposals=wrong)["error"]
    posted = api.post("proposals/", model="m", proposals=items)
    assert (posted["added"], posted["waiting"]) == (3, 2)
    again = api.post("proposals/", model="m", proposals=items)
    assert (again["ids"], again["unchanged"]) == (posted["ids"], 3)
    first, second = api.all("queues/review/", model="m")
    assert (first["confidence"], len(api.exported())) == (0.9, 1)
    api.post(f"proposals/{first['id']}/decision/", status="approved")
    provenance = api.exported()[-1]["frames"][0]["provenance"]
    assert (provenance["origin"], provenance["score"]) == ("labeler", 0.9)
    assert (provenance["model"], "corrected" in provenance) == ("m", False)
    api.post(f"proposals/{second['id']}/decision/", status="skipped")
    assert api.post("queues/restore-skipped/") == {"restored": 1}
    assert api.post("proposals/withdraw/", model="m") == {"withdrawn": 3}
    assert (api.all("queues/review/"), len(api.exported())) == ([], 2)


def test_the_loop_from_expansion_to_recheck(api):
    job = api.post("expand/", per_seed=None)
    api.work(trains=True)
    assert api.get(f"jobs/{job['id']}/")["state"] == "done"
    [seed], [group] = api.all("seeds/"), api.all("queues/groups/")
    first, second, third = api.all("queues/review/", frame="commerce sell")
    assert (group["seed"], len(group["proposals"])) == (seed["id"], 3)
    decisions = [
        {"proposal": first["id"], "status": "approved"},
        {"proposal": second["id"], "status": "rejected", "reason": "parse"},
        {"proposal": first["id"], "status": "approved"},
    ]
    body = {"decisions": decisions, "token": str(uuid4())}
    event = api.post("proposals/decisions/", **body)
    assert (len(event["details"]), api.post("proposals/decisions/", **body)) == (1, event)
    fates = {each["fate"] for each in api.all(f"seeds/{seed['id']}/neighbours/")}
    assert fates == {"Approved", "Rejected: bad parse", "Waiting"}
    api.post(f"events/{event['id']}/undo/")
    assert api.get("overview/")["counts"]["review"] == 3

    place = third["sentence"]["id"]
    assert api.get(f"sentences/{place}/suggestions/")["proposals"] == [third]
    guess = api.get(f"sentences/{place}/words/1/")["suggestion"]
    taken = api.post("annotations/", **guess | {"sentence": place})["provenance"]
    assert (taken["origin"], taken["corrected"]) == ("labeler", False)
    edited = api.post(f"proposals/{first['id']}/decision/", status="approved", annotation=SALE)
    assert edited["provenance"]["corrected"]
    api.send("PUT", f"annotations/{seed['id']}/", **SALE, base=seed["revision"])
    assert [each["annotation"] for each in api.all("queues/recheck/")] == [edited]
    api.post(f"queues/recheck/{edited['id']}/", base=edited["revision"], keep=True)
    assert api.all("queues/recheck/") == []
    assert api.get("quality/")["version"]["number"] == api.all("quality/versions/")[0]["number"]
    assert api.get("model/")


def test_the_lexicon_is_reshaped_with_its_annotations(api):
    [frame], other = api.all("frames/"), api.post("frames/", name="Trade")["id"]
    roles = {role["name"]: role["id"] for role in api.get(f"frames/{frame['id']}/")["roles"]}
    seller, goods = roles["Seller"], roles["Goods"]
    assert api.send("PATCH", f"roles/{seller}/", requires=[goods])["requires"] == [goods]
    assert api.send("PATCH", f"roles/{seller}/", definition="Who.")["requires"] == [goods]
    api.send("DELETE", f"roles/{seller}/", expect=422)
    agent = api.post(f"frames/{other}/roles/", name="Agent")["id"]
    merge = {"action": "merge", "name": "Trade", "pairs": [[seller, agent]]}
    plan = api.post(f"frames/{frame['id']}/reshape/preview/", **merge)
    assert {r["name"]: r["fate"] for r in plan["roles"]} == {"Seller": "pair", "Goods": "add"}
    done = api.post(f"frames/{frame['id']}/reshape/", **merge)
    assert api.get("annotations/", frame="trade", role="agent", filler="mia")["count"] == 1
    api.post(f"events/{done['event']['id']}/undo/")
    assert api.all("annotations/")[0]["frame"] == "Commerce_sell"


def test_a_sentence_is_corrected_at_its_edition(api):
    path = f"sentences/{api.sentence('car')['id']}/"
    split = {"action": "split sentence", "word": 2, "edition": 0}
    halves = api.post(f"{path}corrections/", **split)["sentences"]
    assert [half["text"] for half in halves] == ["Tom sold", "the car"]
    api.post(f"{path}corrections/", expect=409, **split)
    api.send("PUT", f"{path}complete/", complete=True)
    assert [each["text"] for each in api.all("sentences/", complete=True)] == ["Tom sold"]


def test_a_proposed_unit_is_rejected_brought_back_and_added(api, ids):
    path = f"proposed-units/{ids['proposed_id']}/decision/"
    api.post(path, decision="reject")
    [unit] = api.all("proposed-units/", rejected=True)
    assert (unit["examples"][0]["target"], api.all("proposed-units/")) == ([[4, 8]], [])
    api.post(path, decision="restore")
    api.post(path, decision="add")
    assert api.all("units/", name="vend")[0]["frame_name"] == "Commerce_sell"


def test_files_come_and_go(api):
    line = b'{"text": "Hi", "tokens": [{"start": 0, "end": 2, "head": 0}]}\n'
    path = f"imports/{api.upload('hi.jsonl', line)['id']}/"
    api.work()
    assert api.get(path)["preview"]["counts"]["sentences"] == api.get("documents/")["count"] == 1
    api.post(f"{path}confirm/")
    api.work()
    archive = api.post("archive/")
    api.post(f"events/{api.get(path)['event']}/undo/")
    [document] = api.all("documents/")
    assert api.get(f"documents/{document['id']}/purge/")["uploads"] == ["text.jsonl"]
    api.post(f"documents/{document['id']}/purge/", confirm="purge")
    assert api.all("sentences/") == []
    api.project = api.upload("kept.zip", archive, "/projects/restore/")["id"]
    assert api.get("sentences/")["count"] == 5


def test_a_longer_page_takes_no_more_queries(api):
    api.add(*sales(16), name="many.jsonl")
    for path in ("annotations/", "sentences/", "seeds/", "events/", "imports/", "documents/"):
        api.get(path)
        counts = []
        for limit in (1, 20):
            with CaptureQueriesContext(connection) as queries:
                api.get(path, limit=limit)
            counts.append(len(queries))
        assert counts[0] == counts[1], path
    page = api.get("annotations/", limit=10)
    rest = api.client.get(page["next"]).json()
    assert len({each["id"] for each in page["results"] + rest["results"]}) == page["count"] == 17


def test_settings_entries_and_jobs_take_changes(api, ids, framenet):
    unit = api.send("PATCH", f"units/{ids['unit_id']}/", patterns=["flog"])
    assert unit["patterns"] == ["flog"]
    assert api.post("frames/adopt/", name="Theft")["roles"]
    assert api.post("frames/proto/", unit="zap.v")["name"] == "zap1-salsa"
    clone = api.post(f"frames/{ids['frame_id']}/clone/", name="Barter")
    pairs = [[clone["roles"][1]["id"], ids["role_id"]]]
    relation = api.post("relations/", kind="Using", parent=clone["id"], child=ids["frame_id"])
    assert api.send("PATCH", f"relations/{relation['id']}/", roles=pairs)["roles"] == pairs
    lender = api.post("/projects/", name="Other", language="und")["id"]
    api.send("PATCH", "training/", expect=422, lenders=[lender])  # a colleague is no member there
    api.send("DELETE", f"members/{ids['user_id']}/")
    assert api.send("PATCH", "training/", lenders=[lender])["lenders"] == [lender]
    assert api.send("PUT", "flags/", flags=["odd"])["flags"] == ["odd"]
    assert api.post(f"jobs/{ids['job_id']}/cancel/")["state"] == "cancelled"
    assert "untouched" in api.post("test-set/", expect=422, size=50)["error"]
    assert len(api.all("search/words/", lemma="sell.v")) == 6
    assert len(api.post("search/export/?filler=mia").splitlines()) == 1
