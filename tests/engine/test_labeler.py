import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion import diagnostics, formats
from expansion.errors import InputError
from expansion.labeling.fit import train
from expansion.labeling.labeler import DefaultLabeler
from expansion.labeling.training_data import mark_complete_documents, thinned
from expansion.lexicon import Frame, FrameRelation, LexicalUnit, Lexicon, RoleDefinition
from expansion.model_file import load_labeler, save_labeler
from expansion.sentences import Instance, Role, Sentence, Token, only_targets
from expansion.syntax.graph import Graph
from expansion.syntax.parser import parsed
from expansion.syntax.phrases import span_of_words
from tests.writing import NAMES, annotate, parse, roles_of, sale, sales, spans


def labeler(sentences, **options):
    return DefaultLabeler(train(sentences, **{"language": "und", **options}).model)


def roles(labeler, sentence):
    [result] = labeler.label([sentence])
    return roles_of(result, result.frames[0])


def frame(name, unit, *roles):
    return Frame(name, roles=tuple(map(RoleDefinition, roles)), units=(LexicalUnit(unit),))


def with_roles(sentence, *roles):
    (instance,) = sentence.frames
    return replace(sentence, frames=(replace(instance, roles=roles),))


@pytest.fixture(scope="module")
def seller():
    return labeler(sales(16) + sales(16, frame="Suasion", things=("idea", "plan")))


def test_it_finds_target_frame_and_roles(seller):
    sold, pitched = seller.label([sale("Kim", "car"), sale("Kim", "idea")])
    assert [s.frames[0].frame for s in (sold, pitched)] == ["Commerce_sell", "Suasion"]
    assert roles_of(sold, sold.frames[0]) == {"Seller": "Kim", "Goods": "the car"}
    assert sold.frames[0].status == "proposed"
    assert 0 < sold.frames[0].confidence < 1


def test_one_seed_is_enough():
    assert roles(labeler(sales(1)), sale("Zoe", "van")) == {"Seller": "Zoe", "Goods": "the van"}


def test_it_keeps_what_the_input_has(seller):
    sentence = sale("Zoe", "car")
    given = Instance(spans(sentence, "sold"), "Suasion", roles=(Role("Seller", null="CNI"),))
    [partly, whole] = seller.label([replace(sentence, frames=(given,)), *sales(1)])
    assert partly.frames[0].frame == "Suasion"
    assert partly.frames[0].roles == (Role("Goods", spans(sentence, "the car")), given.roles[0])
    assert [whole] == sales(1)


def test_a_role_need_not_be_a_subtree():
    def misparsed(name):
        return parse(
            f"{name}/PROPN/1/nsubj sold/VERB/1/root/sell cars/NOUN/1/obj "
            "for/ADP/4/case cash/NOUN/2/nmod"
        )

    seeds = [
        annotate(misparsed(n), "sold", "Commerce_sell", Goods="cars", Money="for cash")
        for n in NAMES[:3]
    ]
    assert roles(labeler(seeds), misparsed("Kim")) == {"Goods": "cars", "Money": "for cash"}


def test_a_sign_goes_with_its_number():
    sentence = parse(
        "lent/VERB/0/root Bo/PROPN/0/iobj $/SYM/3/nmod 32/NUM/0/obj 5/NUM/0/obl %/SYM/4/nmod"
    )
    graph = Graph(sentence.text, sentence.tokens)
    assert [sentence.words((span_of_words(graph, n, n),)) for n in (1, 3, 4)] == [
        "Bo",
        "$ 32",
        "5 %",
    ]


def test_a_frame_without_seeds_learns_from_the_one_that_it_inherits_from():
    frames = (
        frame("Commerce_sell", "sell.v", "Seller", "Goods"),
        frame("Export", "ship.v", "Cargo", "Shipper"),
    )
    pairs = ("Seller", "Shipper"), ("Goods", "Cargo")
    lexicon = Lexicon(frames, (FrameRelation("Inheritance", "Commerce_sell", "Export", pairs),))
    found = roles(labeler(sales(16), lexicon=lexicon), sale("Kim", "car", "ship"))
    assert found == {"Shipper": "Kim", "Cargo": "the car"}


def test_null_roles_are_learned_and_decided_on_request():
    seeds = [with_roles(s, *s.frames[0].roles, Role("Buyer", null="INI")) for s in sales(12)]
    asking = with_roles(seeds[0], *seeds[0].frames[0].overt_roles, Role("Buyer", null="unknown"))
    for result in labeler(seeds).label([sale("Kim", "van"), asking]):
        assert result.frames[0].roles[2:] == (Role("Buyer", null="INI"),)
    assert result.frames[0].status == "approved"


def test_only_decisions_teach_that_a_word_is_no_target():
    souls = [sale(name, "soul") for name in NAMES]
    refused = [replace(s, non_targets=(spans(s, "sold"),)) for s in souls]
    asked = [sale("Kim", "bike"), sale("Kim", "soul")]
    assert [len(s.frames) for s in labeler(sales(8) + souls).label(asked)] == [1, 1]
    assert [len(s.frames) for s in labeler(sales(8) + refused).label(asked)] == [1, 0]


def test_a_document_counts_as_complete_only_if_it_is_densely_annotated():
    dense = [annotate(annotate(s, "the", "Definite"), s.text.split()[0], "Name") for s in sales(12)]
    given = [*(replace(s, document="novel") for s in dense), *sales(40)]
    found = mark_complete_documents(given, Lexicon(), "und")
    assert [s.complete for s in found] == [True] * 12 + [False] * 40


def test_another_corpus_teaches_but_the_project_has_the_last_word():
    def swapped(sentence):
        seller, goods = sentence.frames[0].roles
        return with_roles(sentence, replace(seller, name="Goods"), replace(goods, name="Seller"))

    others = {"theirs": sales(40) + sales(8, "ate", "Ingestion")}
    lexicon = Lexicon((frame("Commerce_sell", "sell.v", "Seller", "Goods"),))
    borrowed = labeler([], lexicon=lexicon, others=others)
    assert roles(borrowed, sale("Kim", "van"))["Seller"] == "Kim"
    assert borrowed.label([sale("Kim", "soup", "ate")])[0].frames == ()
    own = labeler(list(map(swapped, sales(6))), lexicon=lexicon, others=others)
    assert roles(own, sale("Kim", "van"))["Goods"] == "Kim"


def test_an_unknown_verb_gets_the_frame_of_its_kin_and_the_definitions_teach_roles(framenet):
    lexicon = formats.read_lexicon(framenet).only(["Commerce_sell", "Self_motion", "Ingestion"])
    seeds = [
        annotate("Mia sold the bike.", "sold", "Commerce_sell", Seller="Mia", Goods="the bike")
    ]
    asked = only_targets(annotate("The boy pedalled along the river.", "pedalled", None))
    model = labeler(parsed(seeds, "en"), language="en", lexicon=lexicon)
    assert not model.model.inventory.frames_of("pedal.v")
    [result] = model.label(parsed([asked], "en"))
    assert result.frames[0].frame == "Self_motion"
    assert roles_of(result, result.frames[0])["Path"] == "along the river"


def test_it_is_validated_on_examples_that_it_has_not_seen_and_disputes_a_slip():
    *good, last = sales(64)
    slip = with_roles(last, replace(last.frames[0].roles[0], name="Goods"))
    training = train([*good, slip], language="und")
    report = diagnostics.held_out_report(training)
    assert (report["instances"], report["frame_accuracy"]) == (64, 100)
    assert report["role_confusions"] == [["Commerce_sell", "Goods", "Seller", 1]]
    [dispute] = diagnostics.disputed_annotations(training)
    assert (dispute.annotated, dispute.preferred.roles) == (slip.frames[0], last.frames[0].roles)


def test_thinning_keeps_every_sense():
    kept = thinned(sales(30) + sales(2, "ate", "Ingestion"), 6)
    assert [s.frames[0].frame for s in kept] == ["Commerce_sell"] * 4 + ["Ingestion"] * 2


def test_a_model_file_labels_alike_holds_no_pickle_and_is_refused_if_damaged(seller, tmp_path):
    path, asked = tmp_path / "model", [sale("Zoe", "idea")]
    save_labeler(seller, path)
    assert load_labeler(path).label(asked) == seller.label(asked)
    with zipfile.ZipFile(path) as archive, np.load(path, allow_pickle=False) as arrays:
        assert len([arrays[name] for name in arrays]) == len(archive.namelist())
        cut = {name: a[:1] if a.ndim == 2 else a for name, a in arrays.items()}
    with path.open("wb") as file:
        np.savez(file, **cut)
    with pytest.raises(InputError, match="damaged"):
        load_labeler(path)


@st.composite
def odd_sentences(draw):
    words = draw(st.lists(st.sampled_from(["sold", "the", ",", "$", "5", "…", "é"]), min_size=1))
    tokens, start = [], 0
    for number, word in enumerate(words):
        head, dep = draw(st.integers(0, number)), draw(st.sampled_from(["obj", "case", "punct"]))
        tokens.append(Token(start, start + len(word), word, "VERB", head, dep))
        start += len(word) + 1
    target, role = (draw(st.sampled_from(tokens))[:2] for _ in range(2))
    instance = Instance((target,), "Odd", roles=(Role("Part", (role,)),) * draw(st.booleans()))
    return Sentence(" ".join(words), tokens=tuple(tokens), frames=(instance,))


@settings(max_examples=25)
@given(odd_sentences(), odd_sentences())
def test_any_sentence_can_be_learned_from_and_labelled(seed, other):
    [result] = labeler([seed]).label([only_targets(other)])
    [instance] = result.frames
    assert instance.frame == "Odd"
    assert 0 <= instance.confidence <= 1
    assert all(0 <= a < b <= len(other.text) for r in instance.roles for a, b in r.spans)
