"""What decisions do for the confidence, for seeds, and for what was accepted from them."""

from annotator.annotations.models import Revision
from annotator.proposals.models import Proposal
from tests.writing import labelled_sale, sale


def many(new_bench, count=30):
    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"), *(sale("Tom", "x" * n) for n in range(1, count + 1)))
    bench.post("expand/", per_seed="all")
    return bench


def revise(bench, words, status="approved", **changes):
    [annotation] = bench.annotations(words)
    message = {"base": annotation["base"], "annotation": annotation | changes}
    return bench.send(sentence=bench.sentence(words).pk, status=status, **message)


def accept(bench, word):
    [card] = [card for card in bench.cards() if card["sentence"]["words"][-1][0] == word]
    return bench.decide(card, "approved")


def test_rejections_lower_the_confidence_and_flag_the_seed(new_bench):
    bench = many(new_bench)
    before = bench.cards()
    for card in before:
        bench.decide(card, "rejected")
    bench.work()
    after = bench.cards()[0]
    assert after["confidence"] < before[0]["confidence"] / 2
    assert after["seed"]["flag"].startswith("10 of this seed’s 10")
    assert "keep being rejected" in bench.get("review/").text
    assert len(bench.get("seeds/", flagged="").context["rows"]) == 1


def test_accepted_proposals_become_seeds_without_another_click(new_bench):
    bench = many(new_bench)
    for card in bench.cards():
        bench.decide(card, "approved")
    bench.work()
    assert bench.cards()[0]["seed"]["sentence"]["words"][0][0] == "Tom"


def test_acceptance_is_counted_by_confidence_and_an_undo_takes_it_back(bench):
    first, second, third = bench.cards()
    bench.decide(first, "approved")
    bench.decide(second, "approved", annotation=second["annotation"] | {"roles": []})
    bench.send(undo=bench.decide(third, "rejected").token)
    bands = bench.get("quality/").context["bands"]
    assert sum(band["count"] for band in bands) == 2
    assert sum(band["count"] * band["right"] for band in bands) == 100


def test_correcting_a_seed_refreshes_its_proposals(bench):
    [seed] = bench.annotations("bike")
    revise(bench, "bike", roles=seed["roles"][:1])
    assert bench.cards() == []
    bench.work()
    assert [len(card["annotation"]["roles"]) for card in bench.cards()] == [1, 1, 1]


def test_descendants_are_offered_for_a_recheck_until_someone_has_looked(bench):
    accept(bench, "car")
    bench.post("expand/")
    child = bench.sentence("car").instance_set.get().current
    Proposal.objects.update(seed=child)
    accept(bench, "hat")

    revise(bench, "bike")
    assert bench.cards("recheck") == []
    withdrawal = revise(bench, "bike", "withdrawn")
    assert len(bench.cards("recheck")) == 2
    bench.send(undo=withdrawal.token)
    assert bench.cards("recheck") == []

    revise(bench, "bike", roles=[])
    assert "2 accepted annotations came from a seed" in bench.get("review/").text
    kept = revise(bench, "car")
    assert [card["sentence"]["words"][0][0] for card in bench.cards("recheck")] == ["Zoe"]
    bench.send(undo=kept.token)
    assert len(bench.cards("recheck")) == 2
    assert len(bench.exported()) == 3


def test_what_came_from_a_state_of_the_seed_that_no_longer_holds_is_offered_too(bench):
    held, [seed] = bench.cards()[0], bench.annotations("bike")
    correction = revise(bench, "bike", roles=seed["roles"][:1])
    bench.decide(held, "approved")
    assert [card["place"] for card in bench.cards("recheck")] == [held["place"]]

    bench.work()
    later = bench.cards()[0]
    Proposal.objects.update(seed=Revision.objects.get(token=correction.token))
    bench.decide(later, "approved")
    bench.send(undo=correction.token)
    assert [card["place"] for card in bench.cards("recheck")] == [later["place"]]
