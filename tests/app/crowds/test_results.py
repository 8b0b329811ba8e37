import csv
import io
from uuid import uuid4

from django.apps import apps

from annotator.crowds.models import Answer
from annotator.crowds.views import forms
from annotator.projects.models import Membership, Project, Rank
from expansion import domains
from expansion.sentences import Instance
from tests.app.crowds.conftest import Campaign


def cards(api):
    return api.pages.get(f"/projects/{api.project}/review/cards/").json()["cards"]


def judge(campaign, *answers):
    for each in answers:
        campaign.join().answer_all(*each)


def test_two_of_five_make_a_proposal_whose_antecedent_survives_acceptance(walks):
    api = walks()
    campaign = Campaign(api)
    judge(campaign, ["the barn", "the mill"], ["barn", "the mill"], [None, "mill", "It"], [])
    assert cards(api) == []
    judge(campaign, [])
    [card] = cards(api)
    shown = [(r["runs"], r["null"], r.get("antecedent")) for r in card["annotation"]["roles"]]
    assert shown == [([], "DNI", "the barn"), ([[2, 4]], "", None)]
    assert card["confidence"] == (2 + 3 + 4 + 5) / 20
    *_, woke, proposed = api.exported(status=["proposed"], with_unlabelled=True)
    link = {"sentence": woke["id"], "spans": [[16, 24]]}
    assert proposed["frames"][0]["roles"][0]["antecedent"] == link

    decision = {key: card[key] for key in ("proposal", "origin", "annotation")}
    decision |= {"sentence": card["sentence"]["id"], "status": "approved", "token": "1" * 32}
    url = f"/projects/{api.project}/decisions/"
    assert api.pages.post(url, decision, "application/json").status_code == 200
    [accepted] = api.exported()[-1]["frames"]
    assert accepted["roles"] == [
        {"name": "Source", "null": "DNI", "antecedent": link},
        {"name": "Goal", "spans": [[15, 26]]},
    ]
    assert accepted["provenance"]["model"] == "crowd: Walks"
    assert "corrected" not in accepted["provenance"]
    statuses = [
        (row["name"], row["cases"]) for row in campaign.get("report/")["reviewed_by_status"]
    ]
    assert statuses == [("Local", 1), ("Non-local", 1), ("Unrealised", 2), ("All", 4)]


def test_excluding_a_worker_frees_their_place_and_letting_them_in_restores_the_result(walks):
    api = walks()
    campaign = Campaign(api, judgments=2)
    judge(campaign, ["barn"], ["barn"])
    before = cards(api)[0]["annotation"]
    first = campaign.all("workers/")[0]["id"]
    campaign.exclude(first)
    assert cards(api) == []
    judge(campaign, [])
    assert cards(api)[0]["annotation"]["roles"] == []
    campaign.exclude(first, False)
    assert [card["annotation"] for card in cards(api)] == [before]
    assert campaign.join().step()["task"] is None


def test_closing_proposes_what_two_have_judged(walks):
    api = walks(items=2)
    campaign = Campaign(api)
    campaign.join().answer_all("barn")
    campaign.join().answer("barn")
    assert campaign.post("close/")["counts"]["proposals"] == len(cards(api)) == 1
    assert campaign.post("open/")["counts"]["proposals"] == 0


def test_gold_exposes_the_careless_and_gives_the_tables(walks):
    api = walks(items=4, gold=3)
    campaign = Campaign(api, gold_every=2)
    judge(campaign, [None, "the mill"], [None, "the mill"], [None, "rained"])
    careless, careful, _ = campaign.all("workers/")[::-1]
    assert (careless["gold_right"], careless["warnings"]) == (0, ["fails gold", "too fast"])
    assert (careful["gold_right"], careful["warnings"]) == (3, ["too fast"])
    report = campaign.get("report/")
    assert [row["exact"] for row in report["agreement"]][:4] == [1, 1 / 3, 1, 1]
    assert report["gold_by_role"][1] == {"name": "Goal", "cases": 3, "exact": 1, "overlap": 1}
    campaign.exclude(careless["id"])
    assert campaign.get("report/")["agreement"][-1]["exact"] == 1
    for page in ("", "workers/", "report/", "preview/"):
        assert api.pages.get(campaign.page + page).status_code == 200


def test_the_downloads_hold_no_formulas(walks):
    campaign = Campaign(walks())
    code = campaign.join(workerId="@SUM").answer("😀")["code"]

    def rows(path):
        text = campaign.api.client.get(campaign.api.url(campaign.path + path)).text
        return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))

    assert [(row["name"], row["code"]) for row in rows("workers/csv/")] == [("'@SUM", code)]
    first, *others = rows("judgments/csv/")
    assert (first["document"], first["words"], len(others)) == ("'=diary", "😀", 3)


def test_a_drafted_template_is_edited_until_the_campaign_opens(walks):
    api = walks()
    campaign = Campaign(api, is_open=False, template="drafted", design="marking")
    [template] = campaign.all("templates/")
    assert template["gaps"].startswith("[Walker] {word} to [Goal].")
    template["questions"] = [template["questions"][1] | {"text": "Where to, in {word}?"}]
    address = f"{campaign.path}templates/{template['frame']}/"
    api.send("PUT", address, expect=422, questions=template["questions"] * 2)
    api.send("PUT", address, **template)
    task = campaign.get("preview/")["tasks"][0]
    assert [q["text"] for q in task["questions"]] == ["Where to, in walked?"]
    assert not task["lines"]
    campaign.post("open/")
    api.send("PUT", address, **template)  # sent again
    template["questions"][0]["text"] = "Whither?"
    api.send("PUT", address, expect=422, **template)
    api.send("PATCH", campaign.path, expect=422, judgments=3)
    assert api.send("PATCH", campaign.path, per_worker=3)["per_worker"] == 3


def test_only_managers_see_campaigns(walks):
    api = walks()
    campaign = Campaign(api)
    Membership.objects.update(rank=Rank.CURATOR)
    for path in ("", "workers/", "judgments/csv/", "preview/"):
        campaign.get(path, expect=403)
        assert api.pages.get(campaign.page + path).status_code == 403


def test_answers_outlast_an_undone_import_and_an_archive_but_not_a_purge(walks, monkeypatch):
    monkeypatch.setattr("expansion.encoding.cache.EncodingCache.clear", lambda _: None)
    api = walks()
    campaign = Campaign(api, judgments=2)
    judge(campaign, [None, "mill"], [None, "mill"])
    report, original = campaign.get("report/"), api.project
    archive = api.post("archive/")
    api.post(f"events/{api.all('events/', kind='import')[0]['id']}/undo/")
    api.work()
    assert campaign.get("report/") == report
    api.post(f"documents/{api.all('documents/')[0]['id']}/purge/", confirm="purge")
    api.work()
    assert not Answer.objects.exists()
    assert campaign.get()["counts"]["items"] == 0

    api.project = api.upload("copy.zip", archive, "/projects/restore/")["id"]
    [copy] = api.all("campaigns/")
    assert copy["link"] != campaign.link
    assert api.get(f"campaigns/{copy['id']}/report/") == report
    for project in (api.project, original):
        api.post(f"/projects/{project}/purge/", confirm="purge")
    api.work()
    assert not any(model.objects.exists() for model in apps.get_app_config("crowd").get_models())


def test_a_domain_chooses_the_items(walks, monkeypatch):
    assert forms.PRESETS.keys() == domains.PRESETS.keys()
    assert tuple(forms.STRATEGIES) == domains.STRATEGIES
    api, asked = walks(items=2), []

    def find(sentences, domain, strategy, lexicon, progress):
        asked.append((domain, strategy))
        found = sentences[2].text.index("walked")
        walk = Instance(((found, found + 6),), lu="walk.v")
        return [(at, walk) for at, sentence in enumerate(sentences) if "walked" in sentence.text]

    monkeypatch.setattr(domains, "find_predicates", find)
    settings = {"names": [], "preset": "motion", "strategy": "any", "other_frame": "walking"}
    api.post("campaigns/", expect=422, title="Too soon", **settings)  # it is not English
    Project.objects.update(language="en")
    counts = Campaign(api, **settings).get()["counts"]
    assert (counts["items"], counts["gold"]) == (2, 1)
    assert asked == [(domains.PRESETS["motion"], "any")]


def test_a_proposals_antecedent_outlasts_corrections_reshapings_and_undos(walks):
    api = walks()
    judge(Campaign(api, judgments=2), ["barn"], ["barn"])
    [card] = cards(api)
    assert (card["crowd"], card["reason"]) == ("Walks", "Of 2 workers, for Source 2")
    retagging = {"edition": 0, "action": "tag", "word": 4, "lemma": "mill", "pos": "PROPN"}
    api.post(f"sentences/{card['sentence']['id']}/corrections/", **retagging)
    other = api.post("frames/", name="Going")["id"]
    api.post(f"frames/{card['annotation']['frame']}/reshape/", action="merge", name="Going")
    api.post(f"events/{api.all('events/', kind='import')[0]['id']}/undo/")
    [after] = (card["annotation"] for card in cards(api))
    assert (after["frame"], after["roles"][0]["antecedent"]) == (other, "barn")


def test_answers_follow_merges_that_are_made_while_workers_are_busy(walks):
    api = walks()
    campaign, [frame] = Campaign(api, judgments=2), api.all("frames/")
    roles = {role["name"]: role["id"] for role in api.get(f"frames/{frame['id']}/")["roles"]}
    assert "open work" in api.send("DELETE", f"roles/{roles['Path']}/", expect=422)["error"]
    campaign.join().answer("barn", "mill")
    reshape = f"frames/{frame['id']}/reshape/"
    api.post(reshape, action="merge", role=roles["Goal"], into=roles["Place"])
    api.post("frames/", name="Going")
    api.post(reshape, action="merge", name="Going")
    campaign.join().answer("barn", "mill")
    [proposal] = api.all("queues/review/")
    assert (proposal["frame"], [role["name"] for role in proposal["roles"]]) == (
        "Going",
        ["Source", "Place"],
    )


def test_a_result_keeps_its_link_and_its_crowd_when_it_is_handed_out(walks):
    api = walks()
    judge(Campaign(api, judgments=2), ["barn"], ["barn"])
    assignment = api.post("assignments/", kind="review")["id"]
    [waiting] = api.all("queues/review/")
    api.work()
    api.get(f"proposals/{waiting['id']}/", expect=404)
    page = f"/projects/{api.project}/"
    data = api.pages.post(f"{page}work/{assignment}/", follow=True).context["data"]
    [sentence] = data["sentences"]
    save = {"token": str(uuid4()), "sentence": sentence["id"], "status": "approved"}
    save["annotation"] = sentence["suggestions"][0]["annotation"]
    assert api.pages.post(f"{page}decisions/", save, "application/json").status_code == 200
    api.pages.post(f"{page}work/{assignment}/")
    [saved] = api.exported()[-1]["frames"]
    assert saved["roles"][0]["antecedent"]["spans"] == [[20, 24]]
    assert (saved["provenance"]["model"], "corrected" in saved["provenance"]) == (
        "crowd: Walks",
        False,
    )
