from dataclasses import replace

from expansion.sentences import Instance, Role, Sentence, Token
from expansion.syntax import parser
from expansion.syntax.constituents import Constituents
from expansion.syntax.parser import fittest, select_parses

TEXT = "Mia saw men with hats"
SPANS = ((0, 3), (4, 7), (8, 11), (12, 16), (17, 21))


def parse(*heads):
    words = zip(SPANS, ("PROPN", "VERB", "NOUN", "ADP", "NOUN"), heads, strict=True)
    labels = ("nsubj", "ROOT", "dobj", "prep", "pobj")
    return tuple(
        Token(*span, TEXT[slice(*span)], pos, head, label)
        for (span, pos, head), label in zip(words, labels, strict=True)
    )


def sentence(tokens, **phrases):
    tree = {
        "root": "S",
        "terminals": [{"id": word, "features": {"word": word}} for word in TEXT.split()],
        "nonterminals": [
            {"id": key, "edges": [["--", child] for child in children.split()]}
            for key, children in phrases.items()
        ],
    }
    return Sentence(TEXT, tokens=tokens, tree=tree)


ON_VERB, ON_NOUN = parse(1, 1, 1, 1, 3), parse(1, 1, 1, 2, 3)
WEARING = sentence(ON_VERB, S="Mia saw NP", NP="men PP", PP="with hats")
USING = sentence(ON_NOUN, S="Mia saw men PP", PP="with hats")
SEEING = Instance(((4, 7),), "Seeing", roles=(Role("Seer", ((0, 3),)),))
SEEN = replace(SEEING, roles=(Role("Seen", ((8, 11),)),))


def test_the_tree_decides_between_parses_that_fit_equally_well(monkeypatch):
    assert Constituents(WEARING).agreement(ON_NOUN) == 1 > Constituents(WEARING).agreement(ON_VERB)
    monkeypatch.setattr(parser, "fetch_pipeline", lambda *_: None)
    monkeypatch.setattr(parser, "further_parses", lambda texts, *_: [[ON_NOUN]] * len(texts))
    pairs = [(WEARING, SEEING), (replace(WEARING, tree=None), SEEING), (WEARING, SEEING)]
    chosen = select_parses(pairs, [False, False, True], "en")
    assert [mapping.graph.tokens for mapping in chosen] == [ON_NOUN, ON_VERB, ON_VERB]


def test_the_annotation_counts_for_more_than_the_tree():
    assert fittest([ON_NOUN, ON_VERB], WEARING, SEEN) == ON_VERB


def test_a_role_on_a_node_of_the_tree_is_carried_over_to_its_head():
    assert fittest([ON_NOUN], USING, SEEN) == ON_VERB
    no_node = replace(SEEING, roles=(Role("Seen", ((8, 16),)),))
    assert fittest([ON_NOUN], USING, no_node) == ON_NOUN


def test_a_tree_of_another_text_or_junk_guides_nothing():
    for odd in (replace(USING, text="Mia saw men with cats"), replace(USING, tree={"root": 1})):
        assert fittest([ON_NOUN], odd, SEEN) == ON_NOUN
