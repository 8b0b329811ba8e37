from dataclasses import replace

import pytest

from expansion.alignment.seeds import prepare_seeds
from expansion.evaluation.scores import pairs
from expansion.evaluation.significance import mcnemar, stratified_shuffling
from expansion.labeling.fit import train
from expansion.labeling.labeler import DefaultLabeler
from expansion.lexicon import Lexicon
from expansion.proposing.active_learning import suggest_first_targets, suggest_targets
from expansion.proposing.confidence import calibrated, confidences
from expansion.proposing.proposer import DefaultProposer
from expansion.proposing.ranks import Entry, context_key, queue_order
from expansion.similarity.frames import FrameCandidates
from tests.writing import NAMES, annotate, parse, roles_of, sale, sales

TODAY = "{}/PROPN/1/nsubj sold/VERB/1/root/sell cars/NOUN/1/obj today/NOUN/1/obl"
LEXICON = Lexicon().covering(sales(1) + sales(1, "hawked"))


@pytest.fixture(scope="module")
def labeler():
    timed = [
        annotate(
            parse(TODAY.format(n)), "sold", "Commerce_sell", Seller=n, Goods="cars", Time="today"
        )
        for n in NAMES
    ]
    return DefaultLabeler(train(sales(16) + timed, language="und", lexicon=LEXICON).model)


def proposals(labeler, *pool, **options):
    return DefaultProposer(prepare_seeds(sales(1), "und"), labeler).propose(pool, **options).queue


def test_the_labeler_repairs_a_projection_and_says_so(labeler):
    sentence = parse(TODAY.format("Kim"))
    [proposal] = proposals(labeler, sentence)
    assert roles_of(sentence, proposal.instance)["Time"] == "today"
    assert [role.name for role in proposal.match.roles] == ["Seller", "Goods"]
    assert proposal.instance.provenance["changed"] == ["Time"]


def test_a_unit_without_a_seed_borrows_one_of_its_frame(labeler):
    same, other = proposals(labeler, sale("Kim", "car"), sale("Kim", "car", "hawked"))
    assert (other.instance.lu, other.match.is_same_unit) == ("hawked.v", False)
    assert other.instance.confidence < same.instance.confidence


def test_a_frame_that_the_labeler_does_not_know_gets_no_proposal(labeler):
    assert proposals(labeler, annotate(sale("Kim", "car"), "sold", "Unheard_of")) == []


def test_each_seed_keeps_its_best(labeler):
    pool = [sale("Kim", "x" * n) for n in range(1, 40)]
    assert len(proposals(labeler, *pool, per_seed=2)) == 2
    assert len(proposals(labeler, *pool)) == 39


def test_confidence_follows_what_reviewers_decide(labeler):
    [proposal] = proposals(labeler, sale("Kim", "car"))

    def after(right, wrong):
        decisions = [(proposal.features, True)] * right + [(proposal.features, False)] * wrong
        return confidences(calibrated(labeler.model, decisions), [proposal.features])[0]

    assert after(0, 0) == pytest.approx(proposal.instance.confidence, abs=1e-3)
    assert after(0, 5) < after(0, 0) < after(5, 0)
    assert after(30, 170) == pytest.approx(0.15, abs=0.03)


def test_the_queue_spreads_over_seeds_and_puts_near_duplicates_last():
    texts = ["He sold 3 cars.", "he sold 12 cars!", "He sold a", "He sold b", "He sold c"]
    entries = [
        Entry(confidence, seed, seed, context_key(text, ((3, 7),)))
        for confidence, seed, text in zip([0.9, 0.9, 0.89, 0.88, 0.5], "aaabb", texts, strict=True)
    ]
    assert list(queue_order(entries)) == [0, 3, 2, 4, 1]
    assert list(queue_order(entries, [entries[0].wording], per_seed=1)) == [2, 3]


def test_questions_cover_thin_units_and_doubts_and_say_why(labeler):
    odd = parse("Sold/VERB/0/root/sell quickly/ADV/0/advmod to/ADP/3/case Bo/PROPN/0/obl")
    found = suggest_targets(labeler, [sale("Mia", "bike"), odd, sale("Mia", "bike", "hawked")], 2)
    assert sorted(((q.sentence, q.reason) for q in found), reverse=True) == [
        (2, "No example of hawked.v yet"),
        (1, "Unsure of the roles"),
    ]


def test_the_first_questions_are_diverse():
    pool = [*[sale("Mia", "bike")] * 3, parse(TODAY.format("Bo")), sale("Mia", "bike", "hawked")]
    assert {q.sentence for q in suggest_first_targets(pool, LEXICON, "und", 3)} == {0, 3, 4}


def test_wordnet_candidates_count_as_in_equation_8_2():
    candidates = FrameCandidates(
        {"A": ["purchase.v"], "B": ["get.v", "sleep.v"], "C": ["borrow.v"]}
    )
    scores = candidates.by_wordnet(["buy.v"], lambda relative: relative.thesis_strength)
    assert scores.tolist() == [[1, 0.5, 0.25]]


def test_significance_is_that_of_the_sign_test_where_the_two_coincide():
    gold = sales(20)
    wrong = [replace(s, frames=(replace(s.frames[0], frame="Other"),)) for s in gold]
    first, second = pairs(gold, wrong[:1] + gold[1:]), pairs(gold, gold[:12] + wrong[12:])
    expected = 2 * (1 + 9) / 2**9  # one of nine differences favours the second
    assert mcnemar(first, second) == pytest.approx(expected)
    assert stratified_shuffling(first, second) == pytest.approx(expected, abs=0.015)
    assert mcnemar(first, first) == stratified_shuffling(first, first) == 1
