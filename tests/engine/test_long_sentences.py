"""The work on a sentence grows no faster than its length. It is counted, and never timed."""

import cProfile
import pstats
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion.labeling.fit import train
from expansion.labeling.labeler import DefaultLabeler
from expansion.sentences import Instance, Role
from expansion.syntax.graph import Graph
from expansion.syntax.phrases import all_phrases, likely_roles, phrase
from tests.writing import NAMES, THINGS, parse, roles_of, sales


def clauses(count, head):
    """Sales of four words each. `head` gives the clause that each one hangs from."""
    return parse(
        " ".join(
            f"{NAMES[n % 8]}/PROPN/{4 * n + 1}/nsubj "
            f"sold/VERB/{4 * head(n) + 1}/{'conj' if n else 'root'}/sell "
            f"the/DET/{4 * n + 3}/det {THINGS[n % 7]}/NOUN/{4 * n + 1}/obj"
            for n in range(count)
        )
    )


def chain(count):
    return clauses(count, lambda n: max(n - 1, 0))


def fan(count):
    return clauses(count, lambda n: 0)


def calls(function, *arguments):
    profile = cProfile.Profile()
    profile.runcall(function, *arguments)
    return pstats.Stats(profile).total_calls


@pytest.fixture(scope="module")
def labeler():
    made = DefaultLabeler(train(sales(24), language="und").model)
    made.label([chain(1)])  # which loads the compiled code
    return made


@pytest.mark.parametrize("shape", [chain, fan])
def test_arrays_do_not_grow_with_the_sentence(labeler, shape):
    def most_words(sentence):
        [predictions] = labeler.predict([sentence], [labeler.targets_to_label(sentence)])
        groups = labeler.model.roles.sieve.prune(
            [prediction.candidate for prediction in predictions]
        )
        return max(words.starts[-1] for _, words, _ in groups)

    assert most_words(shape(150)) < 1.2 * most_words(shape(50))


@pytest.mark.parametrize("shape", [chain, fan])
def test_labelling_takes_calls_in_proportion(labeler, shape):
    def work(count):
        sentence = shape(count)
        refused = tuple(((t.start, t.end),) for t in sentence.tokens if t.pos != "VERB")
        return calls(labeler.label, [replace(sentence, non_targets=refused)])

    assert work(150) < 4 * work(50)  # more than thrice, since fewer windows end early


@pytest.mark.parametrize("shape", [chain, fan])
@pytest.mark.parametrize("find", [all_phrases, likely_roles])
def test_phrases_take_calls_in_proportion(shape, find):
    def work(count):
        sentence = shape(count)
        return calls(find, Graph(sentence.text, sentence.tokens), 2 * count + 1)

    assert work(200) < 4.4 * work(50)


def test_units_are_found_with_calls_in_proportion(labeler):
    def find(graph):
        for target in labeler.index.find(graph):
            labeler.index.of_instance(graph, Instance(target.spans))

    few, many = (calls(find, Graph(s.text, s.tokens)) for s in (chain(50), chain(200)))
    assert many < 4.4 * few


def test_roles_are_learned_and_found_all_along_a_long_sentence():
    sentence = chain(60)
    at = [(token.start, token.end) for token in sentence.tokens]
    marked = (
        Instance(
            (at[n + 1],),
            "Commerce_sell",
            "sell.v",
            (Role("Seller", (at[n],)), Role("Goods", ((at[n + 2][0], at[n + 3][1]),))),
        )
        for n in range(0, len(at), 4)
    )
    gold = replace(sentence, frames=tuple(marked))
    [found] = DefaultLabeler(train([gold], language="und").model).label([sentence])
    assert [i.overt_roles for i in found.frames] == [i.roles for i in gold.frames]
    assert roles_of(found, found.frames[-1]) == {"Seller": "Bo", "Goods": "the van"}


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.permutations(range(7)), st.data())
def test_all_phrases_are_each_words_phrase_in_any_tree(order, data):
    heads = {n: data.draw(st.sampled_from(order[: at + 1])) for at, n in enumerate(order)}
    words = data.draw(st.lists(st.sampled_from('ab5$,()"'), min_size=7, max_size=7))
    sentence = parse(" ".join(f"{word}/X/{heads[n]}/dep" for n, word in enumerate(words)))
    graph, target = Graph(sentence.text, sentence.tokens), data.draw(st.sampled_from(order))
    assert set(all_phrases(graph, target)) == {s for n in order for s in phrase(graph, n, target)}
