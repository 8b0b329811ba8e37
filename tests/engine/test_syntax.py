import pytest

from expansion.errors import InputError
from expansion.sentences import Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import map_instance
from expansion.syntax.parser import parsed, select_parses
from expansion.syntax.phrases import phrase
from expansion.syntax.pipeline import further_parses
from expansion.syntax.units import UnitIndex, unit_key
from tests.writing import annotate, parse, sale

RELATIVE = parse(
    "the/DET/1/det man/NOUN/1/ROOT who/PRON/3/nsubj sold/VERB/1/relcl/sell it/PRON/3/dobj"
)


def graph_of(sentence, language="en"):
    [sentence] = parsed([Sentence(sentence) if isinstance(sentence, str) else sentence], language)
    return Graph(sentence.text, sentence.tokens)


def mapped(sentence):
    return map_instance(graph_of(sentence), sentence.frames[0])


def test_the_mismatch_counts_letters_on_one_side_only():
    assert mapped(annotate(sale("Mia", "bike"), "sold", "F", Goods="the bike")).mismatch == 0
    assert mapped(annotate(sale("Mia", "bike"), "sold", "F", Goods="bike")).mismatch == len("the")


def test_a_noun_above_the_target_and_its_pronoun_are_two_heads_of_one_role():
    mapping = mapped(annotate(RELATIVE, "sold", "F", Seller=["the man", "who"]))
    assert ([role.node for role in mapping.roles], mapping.mismatch) == ([1, 2], 0)


def test_a_phrase_keeps_a_bracket_whose_partner_is_inside_and_drops_a_comma():
    sentence = parse(
        "sold/VERB/0/ROOT it/PRON/0/dobj (/PUNCT/3/punct cheap/ADJ/1/amod "
        ")/PUNCT/0/punct ,/PUNCT/1/punct"
    )
    assert sentence.words(phrase(graph_of(sentence), 1, 0)) == "it ( cheap )"


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("Bikes were sold.", "en"),
        ("Räder wurden verkauft.", "de"),
        (parse("Bikes/NOUN/2/nsubj were/AUX/2/aux:pass sold/VERB/2/root"), "und"),
    ],
)
def test_passive_subjects_are_marked_in_every_scheme(sentence, language):
    graph = graph_of(sentence, language)
    assert (graph.heads[0], graph.relations[0], graph.is_passive(2)) == (2, "subj_pass", True)


def test_a_german_future_is_no_passive():
    graph = graph_of("Er wird das Rad verkaufen.", "de")
    assert (graph.heads[0], graph.relations[0], graph.is_passive(4)) == (4, "subj", False)


def test_parse_selection_finds_the_attachment_that_the_roles_imply():
    [sentence] = parsed([Sentence("She saw the man with the telescope.")], "en")
    readings = [
        annotate(sentence, "saw", "F", Seen="the man with the telescope"),
        annotate(sentence, "saw", "F", Seen="the man", Means="with the telescope"),
    ]
    pairs = [(reading, reading.frames[0]) for reading in readings]
    assert [m.mismatch for m in select_parses(pairs, [False, False], "en")] == [0, 0]
    assert any(m.mismatch for m in select_parses(pairs, [True, True], "en"))  # supplied parses stay


def test_further_parses_are_trees_with_plain_labels():
    [sentence] = parsed(
        [Sentence("Den Plan hat die Firma gestern verworfen, der teuer war.")], "de"
    )
    [parses] = further_parses([sentence.text], [sentence.tokens], "de", 8)
    assert len(parses) > 1
    for tokens in parses:
        graph = Graph(sentence.text, tokens)
        roots = [node for node, head in enumerate(graph.heads) if head == node]
        assert sum(len(graph.subtree(root)) for root in roots) == len(tokens)
        assert not any("|" in token.dep for token in tokens)


def test_token_offsets_survive_emoji_and_odd_white_space():
    graph = graph_of("  Mia 🚲\r\nsold\u00a0it. ")
    assert [graph.word(node) for node in range(len(graph))] == ["Mia", "🚲", "sold", "it", "."]


def test_a_language_without_a_pipeline_asks_for_parses():
    with pytest.raises(InputError, match="Universal Dependencies"):
        parsed([Sentence("Mia verkocht de fiets.")], "nl")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("She gave up smoking.", [("give up.v", "gave up")]),
        ("She gave the plan up.", [("give up.v", "gave up")]),
        ("She has given him a present.", [("give.v", "given"), ("present.n", "present")]),
        ("They found the troops.", [("troops.n", "troops")]),
        ("It depends on you.", [("depend (on).v", "depends")]),
    ],
)
def test_english_units_are_found(text, expected):
    names = [
        "give.v",
        "give up.v",
        "have.v",
        "present.n",
        "present.v",
        "found.v",
        "troops.n",
        "depend (on).v",
    ]
    found = UnitIndex(names, "en").find(graph_of(text))
    assert [(target.unit, Sentence(text).words(target.spans)) for target in found] == expected


def test_a_separable_verb_is_found_in_a_supplied_parse():
    sentence = parse("Er/PRON/1/nsubj rief/VERB/1/root/rufen sie/PRON/1/obj an/ADP/1/compound:prt")
    [target] = UnitIndex(["rufen.v", "anrufen.v"], "de").find(graph_of(sentence))
    assert (target.unit, sentence.words(target.spans)) == ("anrufen.v", "rief an")


def test_spellings_of_a_unit_share_a_key():
    assert unit_key("Give_up.V") == unit_key("give up.v") != unit_key("give up.n")


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("Sie hofft, in Rom anzukommen.", "ankommen.v"),
        ("Er hat das Versprechen eingelöst.", "einlösen.v"),
    ],
)
def test_a_separable_verb_is_found_around_its_infix(text, unit):
    assert [t.unit for t in UnitIndex([unit], "de").find(graph_of(text, "de"))] == [unit]


def test_a_multiword_target_without_a_unit_does_not_take_that_of_its_head():
    sentence = parse("In/ADP/2/case der/DET/2/det Tat/NOUN/3/obl regnet/VERB/3/root")
    [instance] = annotate(sentence, "In der Tat", "F").frames
    graph = graph_of(sentence)
    unit = UnitIndex(["in.prep"], "de").of_instance(graph, instance).unit
    assert unit == "in der tat.idio"
    assert [target.spans for target in UnitIndex([unit], "de").find(graph)] == [instance.target]
