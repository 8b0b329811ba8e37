import pytest

from expansion.sentences import Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import target_node
from expansion.syntax.parser import parsed
from expansion.syntax.phrases import likely_roles
from expansion.syntax.valence import realisation
from tests.writing import spans


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        (
            "Mia quickly sold the bike to Tom.",
            "sold",
            {"Mia": "NP.Ext", "quickly": "AVP.Dep", "the bike": "NP.Obj", "to Tom": "PP[to].Dep"},
        ),
        ("The bike was sold by Mia.", "sold", {"The bike": "NP.Ext", "by Mia": "PP[by].Dep"}),
        ("Mia tried to sell it.", "sell", {"Mia": "NP.Ext"}),
        ("She wanted to leave.", "wanted", {"to leave": "VPto.Dep"}),
        ("He said that it rained.", "said", {"that it rained": "Sfin.Dep"}),
        ("Her sale of the car failed.", "sale", {"Her": "Poss.Gen", "sale": "INC."}),
        ("It was a cheap car.", "cheap", {"car": "N.Head"}),
    ],
)
def test_roles_get_framenets_phrase_types_and_functions(text, target, expected):
    [sentence] = parsed([Sentence(text)], "en")
    graph = Graph(text, sentence.tokens)
    node = target_node(graph, spans(sentence, target))
    found = {
        words: ".".join(realisation(graph, node, spans(sentence, words))) for words in expected
    }
    assert found == expected


def test_the_likely_roles_are_the_targets_phrases_and_then_those_above_it():
    [sentence] = parsed([Sentence("Mia tried to sell the old bike to a neighbour.")], "en")
    found = likely_roles(Graph(sentence.text, sentence.tokens), 3)
    assert [sentence.words((span,)) for span in found] == ["the old bike", "to a neighbour", "Mia"]
