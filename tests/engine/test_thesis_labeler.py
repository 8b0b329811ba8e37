from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC

from expansion.errors import InputError
from expansion.evaluation.scores import score
from expansion.model_file import load_labeler, save_labeler
from expansion.sentences import Instance, Role
from expansion.thesis import svm
from expansion.thesis.labeler import ThesisLabeler as Labeler
from expansion.thesis.trainer import ThesisTrainer
from tests.writing import annotate, labelled_sale, roles_of, sale, spans

SALES = [labelled_sale("Mia", "bike"), labelled_sale("Tom", "car"), labelled_sale("Ann", "boat")]
PITCHES = [
    annotate(sale(name, "idea"), "sold", "Suasion", "sell.v", Speaker=name, Content="the idea")
    for name in ("Bob", "Eve")
]


@pytest.fixture(scope="module")
def model():
    return ThesisTrainer("und").train(SALES + PITCHES).model


def test_it_finds_target_frame_and_roles(model):
    sold, pitched = Labeler(model).label([sale("Zoe", "car"), sale("Zoe", "idea")])
    assert [s.frames[0].frame for s in (sold, pitched)] == ["Commerce_sell", "Suasion"]
    assert roles_of(sold, sold.frames[0]) == {"Seller": "Zoe", "Goods": "the car"}
    assert sold.frames[0].status == "proposed"
    assert 0 < sold.frames[0].confidence < 1


def test_one_seed_is_enough():
    [result] = Labeler(ThesisTrainer("und").train(SALES[:1]).model).label([sale("Zoe", "van")])
    assert roles_of(result, result.frames[0]) == {"Seller": "Zoe", "Goods": "the van"}


def test_it_keeps_what_the_input_has(model):
    sentence = sale("Zoe", "car")
    given = Instance(spans(sentence, "sold"), "Suasion", roles=(Role("Speaker", null="CNI"),))
    [partly, whole] = Labeler(model).label([replace(sentence, frames=(given,)), SALES[0]])
    assert partly.frames[0].frame == "Suasion"
    assert partly.frames[0].roles == (Role("Content", spans(sentence, "the car")), given.roles[0])
    assert whole == SALES[0]


def test_proposals_are_not_learned_from_unless_asked_for():
    proposals = [replace(s, frames=(replace(s.frames[0], status="proposed"),)) for s in PITCHES]
    assert set(ThesisTrainer("und").train(SALES + proposals).model.frame_counts) == {
        "Commerce_sell"
    }
    assert (
        "Suasion"
        in ThesisTrainer("und").train(SALES + proposals, with_proposals=True).model.frame_counts
    )
    with pytest.raises(InputError, match="nothing to learn"):
        ThesisTrainer("und").train(proposals)


def test_a_saved_model_labels_alike_and_a_damaged_one_is_refused(model, tmp_path):
    path = tmp_path / "model"
    save_labeler(Labeler(model), path)
    sentences = [sale("Zoe", "idea")]
    assert load_labeler(path).label(sentences) == Labeler(model).label(sentences)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        load_labeler(path)


def test_a_model_with_a_changed_byte_is_refused_or_is_the_same(model, tmp_path):
    path, random = tmp_path / "model", np.random.default_rng(0)
    save_labeler(Labeler(model), path)
    sound, sentences, refused = path.read_bytes(), [sale("Zoe", "idea")], 0
    for _ in range(100):
        data = bytearray(sound)
        data[random.integers(len(data))] ^= 1 << random.integers(8)
        path.write_bytes(data)
        try:
            loaded = load_labeler(path).model
        except InputError:
            refused += 1
        else:
            assert Labeler(loaded).label(sentences) == Labeler(model).label(sentences)
    assert refused > 50


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_pairwise_weights_give_scikit_learns_margins(classes):
    random = np.random.default_rng(classes)
    features = [[f"f{n}" for n in random.integers(0, 20, 4)] for _ in range(60)]
    labels = [f"c{n}" for n in random.integers(0, classes, 60)]
    examples = svm.encode(features, {svm.BIAS: 0}, grow=True)
    reference = SVC(kernel="linear", decision_function_shape="ovo").fit(examples, labels)
    expected = reference.decision_function(examples).reshape(60, -1) * (-1 if classes == 2 else 1)
    assert np.allclose((examples @ svm.fit_pairwise(examples, labels).T).toarray(), expected)


def test_the_measures_tell_the_three_stages_apart():
    predicted = [
        SALES[0],
        annotate(sale("Tom", "car"), "sold", "Commerce_sell", Buyer="Tom", Goods="car"),
        annotate(sale("Ann", "boat"), "sold", "Suasion", Seller="Ann"),
    ]
    figures = score(SALES, predicted)
    assert (figures["frame_accuracy"], figures["exact"]) == (66.7, 33.3)
    assert (figures["unlabeled_precision"], figures["unlabeled_recall"]) == (60.0, 50.0)
    assert figures["role_accuracy"] == 66.7
    assert (figures["role_precision"], figures["role_recall"], figures["role_f1"]) == (
        40.0,
        33.3,
        36.4,
    )
