import pytest
from lxml import etree

from annotator.proposals.models import Proposal
from tests.writing import annotate, labelled_sale, parse, sale


def places(cards):
    return [card["place"] for card in cards]


@pytest.mark.both_databases
def test_the_queue_is_ranked_by_confidence_or_by_alignment_score(new_bench):
    bench = new_bench()
    odd = parse("Sold/VERB/0/root/sell quickly/ADV/0/advmod today/NOUN/0/obl")
    bench.add(labelled_sale("Mia", "bike"), odd, sale("Tom", "car"), sale("Mia", "van"))
    bench.post("expand/")
    *others, last = bench.cards()
    assert last["sentence"]["words"][0][0] == "Sold"
    assert last["confidence"] < min(card["confidence"] for card in others)
    scores = [card["score"] for card in bench.cards(sort="score")]
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize("status", ["approved", "rejected", "skipped", "no_target"])
def test_a_decided_item_does_not_come_back(bench, status):
    first, *others = bench.cards()
    bench.decide(first, status)
    bench.post("expand/")
    bench.post("train/")
    assert (
        set(places(bench.cards())) == set(places(bench.cards("suggested"))) == set(places(others))
    )


def test_undo_and_restoring_bring_cards_back(bench):
    first, second, _ = cards = bench.cards()
    bench.send(undo=bench.decide(first, "approved").token)
    bench.decide(second, "skipped")
    bench.post("expand/")
    bench.post("skipped/")
    assert places(bench.cards()) == places(cards)


def test_a_card_from_before_the_last_expansion_can_still_be_decided(bench):
    card = bench.cards()[0]
    bench.post("expand/")
    bench.decide(card, "approved")
    assert bench.exported()[1].frames[0].provenance["score"] == card["score"]


def test_the_proposals_of_a_removed_seed_leave_the_queue(bench):
    [seed] = bench.annotations("bike")
    bench.send(
        sentence=bench.sentence("bike").pk, base=seed["base"], status="withdrawn", annotation=seed
    )
    assert bench.cards() == []


def test_cards_that_the_browser_holds_are_not_sent_again(bench):
    first, *others = bench.cards()
    answer = bench.get("review/cards/", without=first["place"]).json()
    assert (places(answer["cards"]), answer["more"]) == (places(others), 0)


def test_the_labeler_retrains_by_itself_on_approved_work_alone(bench):
    first, second, _ = bench.cards()
    bench.decide(first, "approved")
    bench.decide(second, "rejected")
    bench.work()
    labeler = bench.project.versions.latest("number")
    assert (labeler.number, labeler.instances) == (2, 2)
    [suggestion] = bench.cards("suggested")
    assert len(suggestion["annotation"]["roles"]) == 2
    bench.decide(suggestion, "approved")
    assert {s.frames[0].provenance.get("labeler_version") for s in bench.exported()} == {None, 1, 2}


def test_the_drawing_shows_links_scores_and_matched_edges_with_text_as_text(new_bench):
    bench = new_bench()
    other = parse("<script>/PROPN/1/nsubj sold/VERB/1/root/sell bike/NOUN/1/obl")
    bench.add(labelled_sale("Mia", "bike"), other)
    bench.post("expand/")
    svg = etree.fromstring(bench.cards()[0]["drawing"])

    def texts(path):
        return svg.xpath(f"{path}/text()", namespaces={"s": "http://www.w3.org/2000/svg"})

    assert texts("//s:title") == ["Mia", "sold", "bike", "<script>", "sold", "bike"]
    assert texts("//s:text[@class='relation matched']") == ["subj", "subj"]
    assert texts("//s:text[@class='relation']") == ["obj", "obl"]
    assert sorted(texts("//s:g[@class='score']/s:text"))[1:] == ["1.00", "1.00"]


def test_a_seed_that_fits_no_parse_says_why_and_is_used_all_the_same(new_bench):
    bench = new_bench()
    bench.add(
        annotate(sale("Mia", "bike"), "sold", "Commerce_sell", Goods="bike"), sale("Bo", "car")
    )
    assert "the nearest is “the bike”" in bench.get("seeds/", misfit="").text
    bench.post("expand/")
    [card] = bench.cards()
    assert card["projected"][0]["runs"] == [[2, 3]]


def test_the_cost_of_a_batch_of_cards_does_not_grow_with_it(
    new_bench, django_assert_max_num_queries
):
    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"), *(sale("Tom", f"thing{n}") for n in range(30)))
    bench.post("expand/", per_seed="all")
    assert Proposal.objects.filter(seed__isnull=False).count() == 30
    with django_assert_max_num_queries(17):
        assert len(bench.cards()) == 10
