"""Pages say what is so: in their counts, on an empty queue, and after a change to the lexicon."""

from dataclasses import replace
from uuid import uuid4

import pytest

from annotator.annotations.models import Revision
from annotator.labelers.services.options import draw_test_set
from annotator.proposals.models import Proposal, Recheck
from expansion.sentences import Mention, Role
from tests.writing import labelled_sale, market, parse, proposed, sale


@pytest.fixture
def bench(new_bench, no_training):
    made = new_bench()
    made.add(labelled_sale("Mia", "bike"), proposed(labelled_sale("Tom", "car")))
    return made


def reshaping(bench):
    return f"lexicon/frames/{bench.frame().pk}/reshape/"


def test_overview_and_quality_count_a_rechecked_proposal_once(bench):
    bench.add(proposed(labelled_sale("Zoe", "hat")), name="more.jsonl")
    accepted, rejected = bench.cards()
    saved = Revision.objects.get(token=bench.decide(accepted, "approved").token)
    bench.decide(rejected, "rejected")
    Recheck.objects.create(revision=saved, caused_by=Revision.objects.earliest("pk"))
    assert "Only what you skipped is left" in bench.get("recheck/").text
    [card] = bench.cards("recheck")
    kept = bench.decide(card | {"proposal": None}, "approved", base=card["base"], origin=None)
    assert (kept.status_code, "Nothing to recheck" in bench.get("recheck/").text) == (200, True)
    activity, [band] = bench.get("").context["activity"], bench.get("quality/").context["bands"]
    assert (activity.reviewed, activity.accepted, activity.unchanged) == (2, 1, 1)
    assert (band["count"], band["accepted"], band["right"]) == (2, 50, 50)


def test_a_test_sentence_is_done_once_each_of_its_listed_words_is(bench):
    words = "Al/PROPN/1/nsubj sold/VERB/1/root/sell and/CCONJ/3/cc sold/VERB/1/conj/sell"
    bench.decide(bench.cards()[0], "approved")
    bench.add(parse(words), name="twice.jsonl")
    draw_test_set(bench.actor, 1)
    for word, done in ((1, 0), (3, 1)):
        bench.save("and", {"target": [[word, word]], "frame": None}, "no_target")
        assert bench.get("quality/").context["test_done"] == done


@pytest.mark.parametrize("query", [{"frame": "Giving"}, {"least": "99"}])
def test_a_filtered_queue_does_not_say_that_all_is_reviewed(bench, query):
    page = bench.get("review/", **query).text
    assert "No proposal is waiting here" in page
    assert "All reviewed" not in page


def test_the_choice_of_proposals_a_seed_outlasts_a_reload(bench):
    bench.client.post(f"{bench.url}expand/", {"per_seed": "all"})
    for page in ("review/", "seeds/"):
        assert '<option value="all" selected>' in bench.get(page).text
        assert '<option value="10">' in bench.get(page).text


def test_picked_sentences_are_not_accepted_in_bulk(new_bench):
    bench = new_bench()
    bench.post("lexicon/frames/", name="Commerce_sell")
    bench.post(f"lexicon/frames/{bench.frame().pk}/units/", name="sell.v")
    assert "Nothing to suggest yet" in bench.get("suggested/").text
    bench.add(sale("Tom", "car"))
    bench.post("train/")
    assert "No suggestions left" in bench.get("suggested/").text  # once its cards are through
    [row] = bench.get("bulk/", origin="labeler").context["data"]["groups"][0]["rows"]
    assert row["isBlank"]
    shown = {key: row[key] for key in ("proposal", "origin", "annotation")}
    part = shown | {"sentence": row["sentence"]["id"], "status": "approved", "token": str(uuid4())}
    assert "no roles to accept" in bench.send(decisions=[part]).json()["remark"]
    path = f"/api/v1{bench.url}proposals/{row['proposal']}/decision/"
    assert bench.client.post(path, {"status": "approved"}, "application/json").status_code == 422
    assert not Revision.objects.exists()


def test_bulk_review_marks_a_second_try(bench):
    Proposal.objects.update(answers=1, reason="A second try: not Giving")
    [row] = bench.get("bulk/").context["data"]["groups"][0]["rows"]
    assert row["retry"] == "A second try: not Giving"


@pytest.mark.parametrize(
    "form",
    [
        {"action": "rename", "name": "Sale"},
        {"action": "merge", "name": "Trade"},
        {"action": "move", "name": "Trade", "units": "sell.v"},
        {"action": "split", "name": "Vending", "units": "sell.v"},
        {"action": "merge", "role": "Goods", "into": "Seller"},
    ],
)
def test_back_after_a_reshaping_leads_to_a_page_without_an_error(bench, form):
    bench.post("lexicon/frames/", name="Trade")
    frame, path = bench.frame(), reshaping(bench)
    ids = {entry.name: entry.pk for entry in (*frame.roles.all(), *frame.units.all())}
    form = {key: ids.get(value, value) for key, value in form.items()}
    own, unit = f"lexicon/frames/{frame.pk}/", f"lexicon/units/{ids['sell.v']}/"
    assert "?done=" in bench.post(path, **form)["Location"]
    earlier = own, f"{own}roles/{ids['Goods']}/", unit, f"{unit}edit/", f"guidelines/{frame.pk}/"
    for address, query in ((path, form), *((each, {}) for each in earlier)):
        page = bench.client.get(bench.url + address, query, follow=True)
        assert page.status_code == 200
        assert "notice error" not in page.text


def test_a_merged_frames_address_leads_members_alone_to_the_other_frame(bench, new_bench):
    bench.post("lexicon/frames/", name="Trade")
    old = f"lexicon/frames/{bench.frame().pk}/"
    bench.post(reshaping(bench), action="merge", name="Trade")
    assert bench.get(old)["Location"].endswith(f"/frames/{bench.frame('Trade').pk}/")
    assert new_bench().get(old).status_code == 404
    bench.project.memberships.all().delete()
    assert bench.get(old).status_code == 404


def test_merging_roles_says_how_many_links_it_drops(new_bench, no_training):
    bench = new_bench()
    bench.add(*market("Buyer", antecedent=Mention("s2", ((0, 3),))))
    roles = dict(bench.frame().roles.values_list("name", "pk"))
    page = bench.get(reshaping(bench), action="merge", role=roles["Buyer"], into=roles["Seller"])
    assert "are dropped, since a role has words or one link: 1." in page.text


def test_a_clone_of_a_berkeley_frame_can_be_undone(bench, framenet):
    answer = bench.post("lexicon/frames/", berkeley="Giving", name="Donating")
    assert "Undo" in bench.client.get(answer["Location"]).text
    assert "Undid" in bench.undo_latest()
    assert [frame.name for frame in bench.project.frames.all()] == ["Commerce_sell"]


def test_adding_a_role_that_is_there_says_so_and_gives_the_typed_text_back(bench):
    path = f"{bench.url}lexicon/frames/{bench.frame().pk}/roles/"
    page = bench.client.post(path, {"name": "seller", "definition": "Who sells."}, follow=True)
    assert "seller is there already" in page.text
    assert "Your definition was not saved: “Who sells.”" in page.text


def test_a_missing_role_cannot_be_linked_to_its_own_target(new_bench, no_training):
    bench, own = new_bench(), Role("Buyer", null="DNI", antecedent=Mention("s1", ((4, 8),)))
    seed = labelled_sale("Mia", "bike")
    bench.add(replace(seed, id="s1", frames=(replace(seed.frames[0], roles=(own,)),)))
    [shown] = bench.annotations("bike")
    kept = bench.save("bike", shown | {"note": "It came so."})
    unlinked = shown | {"roles": [shown["roles"][0] | {"link": []}], "base": kept.token}
    base = bench.save("bike", unlinked).token
    assert "its own target" in bench.save("bike", shown | {"base": base}).json()["error"]
    link = {"role": shown["roles"][0]["id"], "link": [[4, 8]], "unrecoverable": False}
    message = link | {"base": base, "token": str(uuid4())}
    answer = bench.client.post(f"{bench.url}links/decisions/", message, "application/json")
    assert "its own target" in answer.json()["error"]


def test_a_split_sentences_second_half_is_listed_in_its_place(new_bench, no_training):
    bench = new_bench()
    words = "Al/PROPN/1/nsubj sold/VERB/1/root/sell Bo/PROPN/3/nsubj sells/VERB/1/conj/sell"
    bench.add(parse(words), labelled_sale("Mia", "bike"))
    correction = {"edition": 0, "action": "split sentence", "word": 2}
    tokens = f"{bench.url}sentences/{bench.sentence('Bo').pk}/tokens/"
    bench.client.post(tokens, correction, "application/json")
    unit, second = f"lexicon/units/{bench.frame().units.get().pk}/", bench.sentence("Bo").pk
    assert bench.hits(lemma="sell") == bench.hits(unit) == ["sold", "sells", "sold"]
    assert bench.hits(unit, **{"from": second}) == ["sells", "sold"]
    listed = bench.get("label/", q="sell").context["data"]["sentences"]
    by_api = bench.client.get(f"/api/v1{bench.url}sentences/").json()["results"]
    assert listed[1]["id"] == by_api[1]["id"] == second
