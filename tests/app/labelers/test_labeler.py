"""The labeler in a project: versions, test set, other corpora, suggestions, new units."""

from django.contrib.auth.models import User

from annotator.labelers.models import model_path
from annotator.lexicon.services.loader import load_lexicon
from annotator.lexicon.services.merge import merge_lexicon
from annotator.projects.models import Membership, Rank
from annotator.texts.models import sentences_of
from expansion import formats
from expansion.lexicon import Lexicon
from expansion.sentences import Sentence
from tests.writing import annotate, labelled_sale, sale, sales


def suggestion(bench, sentence):
    return bench.get(f"sentences/{sentence.pk}/words/1/suggestion/").json()["suggestion"]


def test_each_version_is_scored_and_a_slip_is_disputed(new_bench):
    bench = new_bench()
    bench.add(*sales(20))
    slip = annotate(sale("Kim", "kite"), "sold", "Commerce_sell", Goods="Kim", Seller="the kite")
    bench.add(*sales(64)[20:], slip, name="more.jsonl")
    page = bench.get("quality/")
    assert [(v.number, v.held_out["instances"]) for v in page.context["versions"]] == [
        (2, 65),
        (1, 20),
    ]
    assert len(page.context["curve"]["series"][0]["points"]) == 2
    assert [d["revision"].instance.sentence.text for d in page.context["disputes"]] == [slip.text]


def test_nothing_is_retrained_if_nothing_has_changed_unless_the_model_is_damaged(bench):
    bench.post("train/")
    assert bench.project.versions.count() == 1
    model_path(bench.project).write_text("damaged")
    bench.post("train/")
    assert bench.project.versions.count() == 2


def test_the_test_set_gets_no_suggestions_and_is_never_trained_on(new_bench):
    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"), *(sale("Tom", "x" * n) for n in range(1, 53)))
    bench.post("expand/", per_seed="all")
    annotation = bench.cards()[0]["annotation"]
    bench.post("quality/test-set/", size="100")
    assert "Only 52 untouched sentences" in bench.get("quality/").text
    bench.post("quality/test-set/", size="50")
    drawn = list(sentences_of(bench.project).filter(is_test=True))
    assert len(drawn) == 50
    assert len(bench.cards()) == len(bench.cards("suggested")) == 2
    assert suggestion(bench, drawn[0]) is None

    bench.send(sentence=drawn[0].pk, status="approved", annotation=annotation)
    bench.post("expand/")
    version = bench.project.versions.latest("number")
    assert (version.instances, version.test["instances"], version.test["f1"]) == (1, 1, 100)
    assert {card["seed"]["sentence"]["words"][0][0] for card in bench.cards()} == {"Mia"}
    bench.post("quality/test-set/", size="50")
    assert list(sentences_of(bench.project).filter(is_test=True)) == drawn


def test_copies_neither_enter_the_test_set_nor_give_it_away(new_bench):
    bench = new_bench()
    text = [sale("Tom", "x" * n) for n in range(1, 51)]
    bench.add(labelled_sale("Mia", "bike"), *text)
    bench.add(sale("Mia", "bike"), *text, name="copy.jsonl")
    bench.post("quality/test-set/", size="50")
    bench.post("expand/", per_seed="all")
    assert [card["sentence"]["words"][0][0] for card in bench.cards()] == ["Mia"]
    copy = sentences_of(bench.project).filter(is_test=False, text__startswith="Tom")[0]
    assert suggestion(bench, copy) is None


def test_proposals_that_do_not_help_the_test_set_are_not_trained_on(new_bench):
    bench = new_bench()
    bench.add(*sales(64), *(sale("Tom", "x" * n) for n in range(1, 5)))
    test_ids = sentences_of(bench.project).order_by("pk").values("pk")[:32]
    sentences_of(bench.project).filter(pk__in=test_ids).update(is_test=True)
    bench.post("expand/")
    bench.project.runs.get(origin="projection").proposals.update(confidence=0.9)
    bench.post("training/", proposals="on")
    assert "proposals are not trained on" in bench.get("quality/").text


def test_another_project_teaches_only_while_every_member_belongs_to_it(bench, new_bench):
    fresh = new_bench()
    merge_lexicon(fresh.actor, Lexicon().covering(sales(1)), "a test")
    fresh.add(sale("Kim", "kite"))
    fresh.post("train/")
    [blank] = fresh.cards("suggested")
    assert (blank["annotation"]["roles"], blank["reason"]) == ([], "No example of sell.v yet")

    fresh.post("training/", lender=bench.project.pk)
    assert len(fresh.cards("suggested")[0]["annotation"]["roles"]) == 2
    assert fresh.exported() == ()

    eve = User.objects.create_user("eve")
    Membership.objects.create(project=fresh.project, user=eve, rank=Rank.VIEWER)
    fresh.post("train/")
    assert fresh.get("model/").status_code == 404
    assert list(fresh.get("training/").context["possible"]) == []


def test_a_suggestion_that_is_taken_is_recorded_as_the_labelers(bench):
    sentence = bench.sentence("car")
    offer = suggestion(bench, sentence)
    taken = {key: offer[key] for key in ("annotation", "receipt")}
    bench.send(sentence=sentence.pk, status="approved", **taken)
    provenance = bench.exported()[1].frames[0].provenance
    assert (provenance["origin"], provenance["labeler_version"]) == ("labeler", 1)
    assert provenance["score"] == offer["confidence"]
    assert "corrected" not in provenance


def test_framenet_gives_suggestions_before_the_first_seed_and_new_units_can_be_added(
    new_bench, framenet
):
    bench = new_bench("en")
    lexicon = formats.read_lexicon(framenet).only(["Theft", "Commerce_buy"])
    merge_lexicon(bench.actor, lexicon, "FrameNet")
    assert (
        load_lexicon(bench.project).frames[1].examples[0].text
        == lexicon.only(["Theft"]).frames[0].examples[0].text
    )
    texts = "A boy stole my bicycle.", "The clerk burgled jewels from the shop.", "It rained."
    bench.add(*map(Sentence, texts))
    bench.post("training/", framenet="on")
    [card] = bench.cards("suggested")
    assert [role["runs"] for role in card["annotation"]["roles"] if role["runs"]] == [
        [[0, 1]],
        [[3, 4]],
    ]

    bench.post("units/find/")
    best = bench.get("units/").context["units"][0]
    assert (best.name, best.frame.name) == ("burgle.v", "Theft")
    assert "steal.v (broader)" in best.reasons[0]
    bench.post(f"units/{best.pk}/", decision="reject")
    bench.post("units/find/")
    assert best.name not in [unit.name for unit in bench.get("units/").context["units"]]
    bench.post(f"units/{best.pk}/", decision="restore")
    bench.post(f"units/{best.pk}/", decision="add")
    assert "burgle.v" in [card["annotation"]["unit"] for card in bench.cards("suggested")]
