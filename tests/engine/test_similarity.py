import math

import pytest

from expansion.corpus.columns import Columns
from expansion.similarity.measures import MEASURES, build_table
from expansion.similarity.table import ONE, lexical_score
from expansion.syntax.graph import Graph
from tests.writing import parse


def measure_on(measure, *sentences):
    """Each sentence is "word/POS ..."."""
    parses = [parse(" ".join(f"{item}/0/dep" for item in text.split())) for text in sentences]
    columns = Columns.of([Graph(sentence.text, sentence.tokens) for sentence in parses])
    table = build_table(measure, columns, "en")
    numbers = {lemma: number for number, lemma in enumerate(columns.lemmas)}
    return lambda first, second: lexical_score(table, numbers[first], numbers[second]) / ONE


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_keeps_the_contract(measure):
    lex = measure_on(
        measure,
        "swim/VERB in/ADP the/DET lake/NOUN",
        "swim/VERB in/ADP the/DET pond/NOUN",
        "argue/VERB on/ADP justice/NOUN xqzzy/NOUN",
    )
    assert 1 >= lex("lake", "pond") == lex("pond", "lake") > lex("lake", "justice") >= 0
    assert lex("xqzzy", "xqzzy") == lex("in", "in") == 1
    assert lex("lake", "swim") == lex("in", "on") == lex("the", "the") == 0


def test_cooccurrence_weighs_contexts_by_their_rarity():
    lex = measure_on("cooccurrence", "a/NOUN x/X", "a/NOUN y/X", "b/NOUN x/X")
    # x occurs twice and y once, so a is (1/2, 1) and b is (1/2, 0).
    assert lex("a", "b") == pytest.approx(0.5 / math.hypot(0.5, 1), abs=1e-6)


def test_cooccurrence_looks_five_words_each_way():
    filler = " ".join(f"f{n}/X" for n in range(4))
    lex = measure_on(
        "cooccurrence", f"near/NOUN {filler} x/X", f"far/NOUN {filler} f/X x/X", "b/NOUN x/X"
    )
    assert lex("near", "b") > 0 == lex("far", "b")


def test_wordnet_synonyms_are_as_alike_as_can_be():
    lex = measure_on("wordnet", "car/NOUN automobile/NOUN bicycle/NOUN red/ADJ blue/ADJ")
    assert lex("car", "automobile") == 1 > lex("car", "bicycle") > 0 == lex("red", "blue")
