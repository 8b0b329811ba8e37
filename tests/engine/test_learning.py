import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from expansion.cores import watched
from expansion.encoding.words import rounded
from expansion.learning.evidence import refit
from expansion.learning.keys import ABSENT, Vocabulary, bags
from expansion.learning.scorer import Dataset, Schedule, Scorer, choice_loss, yes_or_no_loss

any_keys = st.lists(st.integers(-(2**63), 2**63 - 1), max_size=30)


@given(any_keys, any_keys)
def test_a_vocabulary_finds_its_keys_and_no_others(known, asked):
    vocabulary = Vocabulary.of(np.array(known, np.int64))
    places = {key: place for place, key in enumerate(sorted(set(known) - {ABSENT}))}
    found = vocabulary.numbers(np.array(known + asked, np.int64))
    assert found.tolist() == [places.get(key, -1) for key in known + asked]


def test_the_network_learns_what_no_linear_model_can():
    points = np.random.default_rng(0).normal(size=(2000, 2))
    is_right = points[:, 0] * points[:, 1] > 0
    dataset = Dataset.unlabelled(bags([["x"]] * 2000), [1] * 2000, rounded(32 * points))
    schedule = Schedule(width=64, epochs=30, batch=32)
    scorer = Scorer.fit(dataset, yes_or_no_loss(dataset, is_right), schedule)
    assert ((scorer.scores(dataset) > 0) == is_right).mean() > 0.9


def test_a_label_never_seen_is_chosen_by_what_it_shares():
    def dataset(frame):
        labels = [[(frame, "Agent"), (frame, "Theme")]] * 2
        features, dense = bags([["subject"], ["object"]]), np.zeros((2, 0), np.int8)
        return Dataset.of_labels(dense, features, [1, 1], labels, lambda k: [str(k), k[1]])

    seen, answers = dataset("Placing"), np.array([True, False, False, True])
    scorer = Scorer.fit(seen, choice_loss(seen, answers), Schedule(width=16, epochs=1, batch=2))
    assert scorer.scores(dataset("Removing")).reshape(2, 2).argmax(axis=1).tolist() == [0, 1]


def test_weights_are_scikit_learns_without_a_prior_and_the_priors_without_data():
    random = np.random.default_rng(0)
    table = random.normal(size=(200, 2))
    is_right = table @ [1, -2] + random.logistic(size=200) > 0
    evidence = {"a": table[:, 0], "b": table[:, 1]}
    expected = LogisticRegression(C=0.5, fit_intercept=False).fit(table, is_right).coef_[0]
    found = refit({}, evidence, is_right, l2=2)
    assert list(found.values()) == pytest.approx(expected, abs=0.01)
    nothing = {name: column[:0] for name, column in evidence.items()}
    assert refit({"a": 3}, nothing, is_right[:0], l2=2) == {"a": 3, "b": 0}


def test_a_report_that_raises_ends_the_tasks():
    def for_ever(_, check):
        while True:
            check()

    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        watched(for_ever, [1, 2, 3], cancel)
