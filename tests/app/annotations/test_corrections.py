import random
from dataclasses import replace

import pytest

from annotator.texts.models import UnitCount
from expansion.sentences import Mention, Role
from tests.writing import annotate, labelled_sale, parse, proposed, roles_of, sale

pytestmark = pytest.mark.usefixtures("no_training")

RUN_ON = parse(
    "Ann/PROPN/1/nsubj slept/VERB/1/root/sleep Tom/PROPN/3/nsubj sold/VERB/1/conj/sell "
    "catfood/NOUN/3/obj"
)


def correct(bench, words, action, word=0, **more):
    sentence = bench.sentence(words) if isinstance(words, str) else words
    body = {"action": action, "word": word, "edition": sentence.edition, **more}
    return bench.client.post(
        f"{bench.url}sentences/{sentence.pk}/tokens/", body, "application/json"
    )


def said(bench):
    """Each annotation in words, with those of its links."""
    sentences = bench.exported(with_unlabelled="on")
    by_id = {sentence.id: sentence for sentence in sentences}
    return [
        (s.words(i.target), roles_of(s, i), [by_id[m.sentence].words(m.spans) for m in links])
        for s in sentences
        for i in s.frames
        for links in [[role.antecedent for role in i.roles if role.antecedent]]
    ]


@pytest.fixture
def bench(new_bench):
    made, last = new_bench(), labelled_sale("Mia", "bike")
    link = Role("Buyer", null="DNI", antecedent=Mention("s1", ((10, 13),)))
    last = replace(last, frames=(replace(last.frames[0], roles=(*last.frames[0].roles, link)),))
    first = annotate(RUN_ON, "sold", "Commerce_sell", "sell.v", Seller="Tom", Goods="catfood")
    made.add(first, sale("Zoe", "hat"), last)
    return made


def test_a_split_sentence_keeps_its_annotations_and_its_place(bench):
    before = said(bench)
    assert correct(bench, "slept", "split sentence", 2).status_code == 200
    texts = [sentence.text for sentence in bench.exported(with_unlabelled="on")]
    assert texts == ["Ann slept", "Tom sold catfood", "Zoe sold the hat", "Mia sold the bike"]
    assert said(bench) == before
    assert bench.project.documents.get().sentence_count == 4
    assert bench.hits(word="ann", status="approved") == []
    assert bench.hits(word="tom", status="approved") == ["sold"]


def test_a_split_through_an_annotation_is_refused(bench):
    assert (
        "“sold” would lie in both" in correct(bench, "slept", "split sentence", 4).json()["error"]
    )
    assert bench.sentence("slept").edition == 0


def test_a_corrected_lemma_and_tag_find_the_unit_and_are_exported(bench):
    correct(bench, "slept", "tag", 1, lemma="sell", pos="VERB")
    unit = f"lexicon/units/{bench.frame().units.get().pk}/"
    assert bench.hits(unit) == ["slept", "sold", "sold", "sold"]
    assert bench.exported()[0].tokens[1].lemma == "sell"
    assert UnitCount.objects.get(key="sleep.v").sentences == 0
    assert correct(bench, "slept", "tag", 1, lemma="", pos="VERB").status_code == 400


def test_a_save_made_before_a_correction_lands_on_the_words_that_were_meant(bench):
    seen, seller = bench.sentence("hat"), bench.frame().roles.get(name="Seller").pk
    correct(bench, "hat", "split word", 0, at=1)
    correct(bench, "slept", "join sentences")
    assert correct(bench, seen, "join words").status_code == 404
    roles = [{"id": seller, "runs": [[0, 0]], "null": ""}]
    annotation = {"target": [[1, 1]], "frame": bench.frame().pk, "unit": "sell.v", "roles": roles}
    assert bench.send(sentence=seen.pk, status="approved", annotation=annotation).status_code == 200
    assert said(bench)[1] == ("sold", {"Seller": "Zoe"}, [])
    bench.send(sentence=seen.pk, complete=True)
    assert not bench.sentence("hat").complete  # only a part of it was said to be
    assert len(bench.get("label/", sentence=seen.pk).context["data"]["sentences"]) == 1


def test_a_correction_of_a_sentence_that_has_changed_is_refused(bench):
    seen = bench.sentence("hat")
    correct(bench, "hat", "join words", 2)
    assert "corrected meanwhile" in correct(bench, seen, "join words").json()["error"]


@pytest.mark.parametrize("seed", range(3))
def test_no_series_of_corrections_changes_an_annotation(bench, seed):
    draw, before = random.Random(seed), said(bench)
    outcomes = []
    for _ in range(30):
        sentence = draw.choice(list(bench.project.sentence_set.all()))
        action = draw.choice(["split word", "join words", "split sentence", "join sentences"])
        word = draw.randrange(len(sentence.parse))
        outcomes.append(correct(bench, sentence, action, word, at=draw.randrange(1, 4)).status_code)
    assert outcomes.count(200) > 10
    assert set(outcomes) <= {200, 400}
    assert said(bench) == before


def test_the_parser_runs_again_on_corrected_tokens_and_keeps_corrected_tags(new_bench):
    bench = new_bench("en")
    bench.post("texts/", text="Mia soldthe bike.")
    correct(bench, "bike", "tag", 0, lemma="Maria", pos="PROPN")
    correct(bench, "bike", "split word", 1, at=4)
    found = [(token.lemma, token.dep) for token in bench.sentence("bike").parse[:4]]
    assert found == [("Maria", "nsubj"), ("sell", "ROOT"), ("the", "det"), ("bike", "dobj")]


def test_the_opposite_correction_brings_words_and_marks_back(bench):
    bench.send(sentence=bench.sentence("hat").pk, complete=True)
    correct(bench, "hat", "join words", 2)
    correct(bench, "hat", "split word", 2, at=3)
    correct(bench, "hat", "join sentences")
    correct(bench, "hat", "split sentence", 4)
    assert bench.hits(word="hat") == ["hat"]
    assert (bench.sentence("hat").complete, bench.sentence("bike").complete) == (True, False)


def test_a_merge_cannot_change_the_test_set(bench):
    bench.project.sentence_set.filter(text__contains="hat").update(is_test=True)
    assert "test set" in correct(bench, "hat", "join sentences").json()["error"]


def test_an_imported_proposal_outlasts_a_split(new_bench):
    bench = new_bench()
    bench.add(proposed(labelled_sale("Zoe", "hat")))
    correct(bench, "hat", "split sentence", 2)
    assert [role["runs"] for role in bench.cards()[0]["annotation"]["roles"]] == [[[0, 0]]]
    assert "1 imported proposal lost" in bench.get("history/").text


def test_an_export_from_before_a_correction_doubles_nothing(bench):
    earlier, before = bench.export(), said(bench)
    correct(bench, "slept", "join sentences")
    assert bench.upload("earlier.jsonl", earlier).state == "done"
    assert said(bench) == before
