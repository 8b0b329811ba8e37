from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from expansion.alignment.aligner import Aligner, Similarity
from expansion.alignment.seeds import prepare_seeds
from expansion.sentences import Instance, Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import Mapping, RoleNode
from expansion.syntax.parser import parsed
from expansion.thesis.proposer import ThesisProposer
from tests.writing import annotate, labelled_sale, parse, roles_of, sale, spans

COORDINATED = parse(
    "Ida/PROPN/1/nsubj smiled/VERB/1/ROOT and/CCONJ/1/cc has/AUX/4/aux waved/VERB/1/conj/wave "
    "at/ADP/4/prep the/DET/7/det bus/NOUN/5/pobj ./PUNCT/1/punct"
)


def run(seeds, pool, language="und", per_seed=None, **options):
    pool = parsed(pool, language)
    result = ThesisProposer(prepare_seeds(seeds, language), language, **options).propose(
        pool, per_seed=per_seed
    )
    return result, [roles_of(pool[p.sentence], p.instance) for p in result.queue]


def words(graph, nodes):
    return {graph.word(node) for node in nodes}


def test_the_domain_has_dependents_complex_paths_and_the_objects_of_prepositions():
    seed = annotate(COORDINATED, "waved", "Gesture", Communicator="Ida")
    result, roles = run([seed], [COORDINATED])
    [projection] = result.queue
    assert words(projection.match.graph, projection.match.alignment.domain) == {
        "waved",
        "at",
        "bus",
        "smiled",
        "Ida",
    }
    assert roles == [{"Communicator": "Ida"}]
    assert projection.instance.confidence == 1


def test_a_path_that_a_sentence_has_only_in_part_does_not_enlarge_its_range():
    seed = annotate(COORDINATED, "waved", "Gesture", Communicator="Ida")
    other = parse(
        "Smile/VERB/0/ROOT and/CCONJ/0/cc wave/VERB/0/conj now/ADV/2/advmod "
        "to/ADP/2/prep me/PRON/4/pobj"
    )
    [projection] = run([seed], [other])[0].queue
    assert words(projection.match.graph, projection.match.alignment.range) == {
        "wave",
        "now",
        "to",
        "me",
    }


def test_a_seed_is_dismissed_where_a_role_finds_no_partner():
    result, roles = run(
        [labelled_sale("Mia", "bike")], [parse("Tom/PROPN/1/nsubj sold/VERB/1/root/sell")]
    )
    assert (result.pairs, roles) == (1, [])


def test_each_target_goes_to_its_nearest_seed_before_each_seed_keeps_its_best():
    seeds = [
        replace(labelled_sale("Mia", "bike"), id="a"),
        replace(labelled_sale("Tom", "car"), id="b"),
    ]
    pool = [sale("Mia", "hat"), sale("Mia", "bike"), sale("Tom", "van"), sale("Al", "hat", "wore")]
    result, _ = run(seeds, pool, per_seed=1)
    found = [(p.sentence, p.instance.provenance["seed"]) for p in result.queue]
    assert found == [(1, "a"), (2, "b")]
    assert len(run(seeds, pool)[0].queue) == 3


def test_only_marked_targets_count_and_a_given_frame_is_kept():
    seeds = [
        labelled_sale("Mia", "bike"),
        annotate(sale("Tom", "idea"), "sold", "Suasion", Content="the idea"),
    ]
    sentence = sale("Mia", "bike")
    marked = replace(sentence, frames=(Instance(spans(sentence, "sold"), "Suasion"),))
    elsewhere = replace(sentence, frames=(Instance(spans(sentence, "bike")),))
    decided = replace(sentence, non_targets=(spans(sentence, "sold"),))
    result, roles = run(seeds, [marked, elsewhere, decided, replace(sentence, complete=True)])
    assert [p.instance.frame for p in result.queue] == ["Suasion"]
    assert roles == [{"Content": "the bike"}]


def test_pairs_past_the_limits_are_skipped_and_counted():
    seeds = [labelled_sale("Mia", "bike")]
    huge = parse("sold/VERB/0/root/sell " + "it/PRON/0/obj " * 80)
    assert run(seeds, [huge])[0].given_up == 1
    result, roles = run(seeds, [sale("Tom", "car")], limit=1)
    assert (result.given_up, roles) == (1, [])


@pytest.mark.parametrize(
    ("seed", "reason"),
    [
        (
            annotate(sale("Mia", "bike"), "sold", "F", Goods="sold the"),
            "Goods “sold the” is no phrase",
        ),
        (annotate(sale("Mia", "bike"), "sold", None), "no frame"),
        (
            replace(sale("Mia", "bike"), frames=(Instance(((4, 6),), "F"),)),
            "part of the word “sold”",
        ),
        (
            replace(sale("Mia", "bike"), frames=(Instance(((4, 8),), "F", status="proposed"),)),
            "not approved",
        ),
        (
            annotate(parse("Mia/PROPN/0/root sold/VERB/1/root"), "sold", "F", Seller="Mia"),
            "does not connect",
        ),
    ],
)
def test_a_seed_that_cannot_be_used_says_why(seed, reason):
    assert reason in prepare_seeds([seed], "und")[0].problem


@given(st.data())
def test_any_annotated_tree_aligns_perfectly_with_itself(data):
    size = data.draw(st.integers(1, 9))
    labels = st.sampled_from(["nsubj", "dobj", "prep", "pobj", "conj", "aux"])
    heads = [data.draw(st.integers(0, max(0, node - 1))) for node in range(size)]
    sentence = parse(" ".join(f"w{n}/NOUN/{h}/{data.draw(labels)}" for n, h in enumerate(heads)))
    graph, node = Graph(sentence.text, sentence.tokens), st.integers(0, size - 1)
    target, bearers = data.draw(node), data.draw(st.sets(node, max_size=3))
    seed = Mapping(graph, target, 0, tuple(RoleNode("R", n, (), 0) for n in bearers))

    alignment = Aligner([seed], [graph], "und", Similarity("cooccurrence")).align(0, 0, target)

    assert alignment.similarity == pytest.approx(1)
    assert alignment.covers_roles
    assert bearers <= set(alignment.domain)


def test_english_seeds_project_onto_a_pool_with_universal_dependencies():
    roles = {"Theme": "The guests", "Goal": "at the hotel"}
    seed = annotate("The guests arrived at the hotel.", "arrived", "Arriving", **roles)
    pool = parse(
        "Trains/NOUN/1/nsubj/train arrive/VERB/1/root at/ADP/3/case stations/NOUN/1/obl/station"
    )
    result, roles = run([seed], [pool], "en")
    assert roles == [{"Theme": "Trains", "Goal": "at stations"}]
    assert len(result.queue[0].match.alignment.edges) == 3


def test_german_separable_verbs_project_whether_joined_or_apart():
    roles = {"Agent": "Der Trainer", "Theme": "den Plan"}
    seed = annotate(
        "Der Trainer gab den Plan auf.", ["gab", "auf"], "Abandonment", "aufgeben.v", **roles
    )
    pool = [
        "Die Firma hat das Projekt aufgegeben.",
        "Sie gab ihm das Buch.",
        "Er gibt den Beruf auf.",
    ]
    result, roles = run([seed], [Sentence(text) for text in pool], "de")
    assert roles == [
        {"Agent": "Die Firma", "Theme": "das Projekt"},
        {"Agent": "Er", "Theme": "den Beruf"},
    ]
    assert result.queue[1].instance.target == ((3, 7), (18, 21))
