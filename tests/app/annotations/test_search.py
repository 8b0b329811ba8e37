import csv
import io
from dataclasses import replace

import pytest

from annotator.texts.models import Document
from expansion.sentences import NOT_RECOVERABLE, Mention, Sentence
from tests.writing import annotate, labelled_sale, market, parse, sale, sales

pytestmark = pytest.mark.usefixtures("no_training")

PHRASAL = parse("Bo/PROPN/1/nsubj gave/VERB/1/root/give it/PRON/1/obj up/ADP/1/compound:prt")


@pytest.fixture
def bench(new_bench):
    made = new_bench()
    made.add(
        labelled_sale("Mia", "bike"),
        annotate(
            sale("Cafe\u0301", "Mia", "vend"), "vend", "Commerce_sell", "vend.v", Goods="the Mia"
        ),
        annotate(PHRASAL, ["gave", "up"], "Giving_up", "give up.v", Goods="it"),
        sale("=1+1", 'c"at*'),
    )
    return made


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ({"word": "SOLD"}, ["sold", "sold"]),
        ({"word": "sell"}, []),
        ({"word": "sold the bike"}, ["sold the bike"]),
        ({"word": "café"}, ["Cafe\u0301"]),
        ({"word": 'c"at*'}, ['c"at*']),
        ({"word": "c* OR mia"}, []),
        ({"lemma": "sell"}, ["sold", "sold"]),
        ({"lemma": "sell.n"}, []),
        ({"lemma": "give up"}, ["gave up"]),
        ({"lemma": "sell", "word": "bike"}, []),
        ({"frame": "commerce sell"}, ["sold", "vend"]),
        ({"unit": "vend"}, ["vend"]),
        ({"role": "goods"}, ["sold", "vend", "gave up"]),
        ({"filler": "mia"}, ["sold", "vend"]),
        ({"filler": "mia", "role": "Seller"}, ["sold"]),
        ({"filler": "the bike"}, ["sold"]),
        ({"word": "bike", "role": "Goods"}, ["sold"]),
        ({"annotator": "ADA", "origin": "import", "frame": "Giving_up"}, ["gave up"]),
        ({"annotator": "eve"}, []),
        ({"origin": "hand"}, []),
    ],
)
def test_each_field_finds_what_it_says(bench, query, hits):
    assert bench.hits(**query) == hits


def test_results_and_counts_follow_every_save(bench):
    assert bench.hits(status="no_target") == []
    bench.save("=1+1", {"target": [[1, 1]], "frame": None, "unit": "", "roles": []}, "no_target")
    [shown] = bench.annotations("bike")
    edit = bench.save("bike", shown | {"roles": shown["roles"][:1], "flags": ["discuss"]})
    assert bench.hits(status="no_target") == bench.hits(flag="discuss") == ["sold"]
    assert bench.hits(filler="bike") == []
    facets = {
        facet.parameter: facet.values
        for facet in bench.get("search/", status="any").context["facets"]
    }
    assert [count for _, _, count in facets["frame"]] == [2, 1]
    assert facets["status"] == [("approved", "Approved", 3), ("no_target", "No Target", 1)]
    bench.send(undo=edit.token)
    assert bench.hits(filler="bike") == ["sold"]


def test_an_import_under_way_is_found_nowhere(bench):
    bench.add(labelled_sale("Eve", "lamp"), name="more.jsonl")
    Document.objects.filter(name="more").update(ready=False)
    assert bench.hits(word="lamp") == bench.hits(filler="lamp") == []


def test_pages_of_a_concordance_miss_nothing(new_bench):
    bench = new_bench()
    bench.add(*sales(64))
    first = bench.get("search/", lemma="sell").context
    rest = bench.hits(lemma="sell", **{"from": first["stretch"].after})
    assert (first["sentences"], len(first["data"]["hits"]), len(rest)) == (64, 40, 24)
    assert len(bench.hits(role="Goods", page=2)) == 24


def test_an_export_holds_all_hits_and_no_formula(bench):
    def download(query, format="csv"):
        return b"".join(bench.post(f"search/export/?{query}", format=format).streaming_content)

    _, first, second = csv.reader(io.StringIO(download("word=sold").decode("utf-8-sig")))
    assert (first[4:], second[4]) == (["Mia ", "sold", " the bike"], "'=1+1 ")
    assert b"Seller: Mia | Goods: the bike" in download("role=Seller")
    assert download("unit=vend.v", "jsonl").count(b"\n") == 1


@pytest.mark.parametrize(
    ("facts", "said"),
    [
        ({"antecedent": Mention("s3", ((0, 3), (6, 11)))}, "DNI → “The … baker”"),
        ({"antecedent": Mention("s6", ((0, 3),))}, "DNI → “Zoe”"),
        ({"flags": (NOT_RECOVERABLE,)}, "DNI, not recoverable"),
        ({}, "DNI"),
    ],
)
def test_an_export_says_what_a_missing_role_refers_to(new_bench, facts, said):
    bench = new_bench()
    bench.add(*market("Buyer", **facts))
    page = bench.post("search/export/?role=Buyer")
    api = bench.client.get(f"/api/v1{bench.url}search/csv/", {"role": "Buyer"})
    for response in (page, api):
        text = b"".join(response.streaming_content).decode("utf-8-sig")
        [row] = csv.DictReader(io.StringIO(text))
        assert row["roles"] == f"Seller: Mia | Goods: the bike | Buyer: {said}"


def test_a_word_is_found_however_the_tokenizer_has_cut_it(new_bench):
    bench = new_bench("en")
    bench.add(replace(Sentence("I can't read Mia's e-mail."), id="1"))
    assert [bench.hits(word=word) for word in ("can't", "mia's", "e-mail")] == [
        ["ca n't"],
        ["Mia 's"],
        ["e - mail"],
    ]


def test_names_and_words_of_any_script_are_found_as_people_type_them(new_bench):
    bench = new_bench()
    frames = ["Große Änderung", *(f"Frame{number}" for number in range(9))]
    words = "我/X/1/nsubj 喜欢/X/1/root Straße/X/1/obj don’t/X/1/obj İstanbul/X/1/obj"
    marked = (annotate(parse(words), "喜欢", name, "x.v", **{"Time span": "我"}) for name in frames)
    bench.add(*marked)
    assert bench.hits(frame="grosse änderung", role="time span") == ["喜欢"]
    for word in ("我喜欢", "STRASSE", "don't", "istanbul"):
        assert len(bench.hits(word=word)) == 10
    assert bench.get("search/", role="Time_span").context["facets"][1].values == [
        ("x.v", "x.v", 10)
    ]
