import random
from collections import Counter
from dataclasses import replace

import pytest
from scipy.stats import binom

from expansion.crowd import figures
from expansion.crowd.consensus import canonical, with_lead
from expansion.crowd.drafts import draft_template, valence_slots
from expansion.crowd.templates import MOTION, Predicate, gap_lines, motion_template, predicate_of
from expansion.crowd.worker_checks import WorkerRecord, is_right
from expansion.lexicon import Frame, FrameRelation, RoleDefinition
from expansion.syntax.graph import Graph
from tests.writing import annotate, long_sale, parse, spans

TEXT = "The barge lay in the old harbour of Ghent. It sailed to the sea, for $5."


def at(words):
    return words and (TEXT.index(words), TEXT.index(words) + len(words))


@pytest.mark.parametrize(
    ("answers", "result", "support"),
    [
        (["the old harbour", None, None, None, None], None, 4),
        (["the old harbour", "the sea", "Ghent", None, None], None, 2),
        (["the old harbour", "old harbour", None, None, None], "the old harbour", 2),
        (["harbour", "harbour", "the old harbour of Ghent", None, None], "harbour", 3),
        (["the old harbour", "old", "harbour of Ghent"], "the old harbour of Ghent", 3),
        (["Ghent", "Ghent", "Ghent", "the sea", "the sea"], "Ghent", 3),
        (["Ghent", "Ghent", "The barge", "The barge"], "Ghent", 2),  # nearer to the target
        (["the sea,", "the sea", "to the sea"], "the sea", 3),
        (["$5.", "$5"], "$5", 2),
        (["barge", "barge", "barge", "Ghent", TEXT[:41]], "barge", 4),
    ],
)
def test_the_canonical_answer(answers, result, support):
    assert canonical(TEXT, [at(words) for words in answers], at("sailed")) == (at(result), support)


def test_an_answer_needs_two_that_overlap_and_does_not_depend_on_their_order():
    chance, text = random.Random(1), "a" * 30
    for _ in range(300):
        given = [tuple(sorted(chance.sample(range(31), 2))) for _ in range(chance.randrange(6))]
        answers = given + [None] * (5 - len(given))
        result = canonical(text, answers, (10, 12))
        covering = Counter(letter for span in given for letter in range(*span))
        assert bool(result.filler) == (max(covering.values(), default=0) >= 2)
        assert result.filler is None or set(range(*result.filler)) <= covering.keys()
        assert canonical(text, chance.sample(answers, 5), (10, 12)) == result


def test_a_filler_takes_in_the_preposition_that_the_gap_supplied():
    own = at("It sailed to the sea, for $5.")
    assert with_lead(TEXT, at("the sea"), "to/into", own) == at("to the sea")
    for lead in ("from", "", "o", "(/"):
        assert with_lead(TEXT, at("the sea"), lead, own) == at("the sea")


def test_the_figures_are_those_of_the_thesis():
    # Of six pairs, one is equal, and two share one word of three.
    answers = [at("the old harbour"), at("the old harbour"), at("harbour"), None]
    assert figures.pairwise(TEXT, answers) == pytest.approx((1 / 6, (1 + 2 / 3) / 6))
    assert figures.pairwise(TEXT, [None, None]) == (1, 1)
    cases = [("Goal", (1, 1)), ("Source", (0, 0.5)), ("Goal", (0, 0))]
    assert figures.table(cases, ["Source", "Goal", "Path"]) == [
        ("Source", 1, 0, 0.5),
        ("Goal", 2, 0.5, 0.5),
        ("All", 3, pytest.approx(1 / 3), 0.5),
    ]


def frame(name, *roles, **others):
    peripheral = (RoleDefinition(role, kind) for role, kind in others.items())
    return Frame(name, roles=(*map(RoleDefinition, roles), *peripheral))


def test_the_motion_template_finds_each_frames_roles():
    link = FrameRelation("Inheritance", "Motion", "Rowing", (("Source", "Jetty"),))
    rowing = frame("Rowing", "Rower", "Jetty", "GOAL", "Area")
    found = [(q.name, q.role) for q in motion_template(rowing, [link])]
    assert found == [("Source", "Jetty"), ("Goal", "GOAL"), ("Place", "Area")]


def test_a_gap_sentence_repeats_the_predicate_with_its_subject():
    sent = parse("the/DET/1/det map/NOUN/3/nsubj:pass was/AUX/3/aux:pass sent/VERB/3/root")
    predicate = predicate_of(Graph(sent.text, sent.tokens), spans(sent, "sent"))
    assert gap_lines(MOTION, predicate) == [
        ["The map was", None, "from", 0, "to/into", 1, "through/along", 2],
        ["The whole event takes place in/at", 3],
    ]


def test_a_gap_sentence_keeps_a_negation():
    went = parse("Did/AUX/3/aux he/PRON/3/nsubj not/PART/3/advmod go/VERB/3/root")
    assert predicate_of(Graph(went.text, went.tokens), spans(went, "go")).subject == "He did not"


def test_a_template_is_drafted_from_valence_patterns():
    roles = {"Seller": "Mia", "Goods": "the old bikeshed", "Buyer": "to a neighbour"}
    sold = annotate(long_sale(), "sold", "Selling", **roles)
    ways = Counter(valence_slots([sold] * 5)) + Counter({("Goods", "NP", "Ext"): 6})  # passives
    ways += Counter({("Time", "PP[on]", "Dep"): 4, ("Manner", "AVP", "Dep"): 1})
    selling = frame("Selling", "Buyer", "Goods", "Seller", "Price_tag", Time="Peripheral")
    selling = replace(selling, examples=(sold,))
    template = draft_template(selling, ways)
    assert [q.role for q in template] == ["Seller", "Goods", "Buyer", "Time", "Price_tag"]
    assert gap_lines(template, Predicate("sold", "Tom")) == [
        [0, None, 1, "to", 2],
        ["The time of the event is", 3],
        ["The price tag is", 4],
    ]
    noun = Predicate("sale", is_noun=True)
    assert gap_lines(template, noun)[0] == ["The", None, "of", 1, "to", 2, "by", 0]
    assert template[0].example == "[Mia] sold the old bikeshed to a neighbour"


def test_careless_workers_are_told_from_unlucky_ones():
    known = (at("in the old harbour"),)
    assert [is_right(at(w), known) for w in ("harbour", TEXT[:41], None)] == [True, False, False]
    for checked in range(15):
        for right in range(checked + 1):
            assert WorkerRecord(checked, right).fails_gold == (
                binom.cdf(right, checked, 0.7) < 0.05
            )
    assert WorkerRecord(seconds=[0.2, 0.3, 9]).is_hasty
    assert not WorkerRecord(seconds=[0.2, 0.3]).is_hasty
    assert WorkerRecord(seconds=[2] * 3, paces=[0.2] * 3).warnings == ["too fast"]
