"""The concordance of a unit, its reports, documents, and the overview."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.writing import annotate, labelled_sale, parse, sale, sales

MISTAGGED = parse("Zoe/PROPN/1/nmod flogged/NOUN/1/root it/PRON/1/obj off/ADP/1/obl")


def unit_page(bench, page=""):
    return f"lexicon/units/{bench.frame().units.get(name='sell.v').pk}/{page}"


def test_a_concordance_has_every_use_and_those_that_people_knew_better(bench):
    bench.add(annotate(MISTAGGED, "flogged", "Commerce_sell", "sell.v"), name="more.jsonl")
    assert bench.hits(unit_page(bench)) == ["sold"] * 4 + ["flogged"]
    assert bench.hits(unit_page(bench), open=1) == ["sold"] * 3


def test_a_pattern_reaches_the_concordance_the_editor_and_the_engine(bench):
    bench.add(MISTAGGED, name="more.jsonl")
    assert (
        "needs a word on both sides" in bench.post(unit_page(bench, "edit/"), patterns="a ...").text
    )
    bench.post(unit_page(bench, "edit/"), patterns="flog|flogged ... off")
    assert bench.hits(unit_page(bench))[-1] == "flogged off"
    [choice] = bench.get(f"sentences/{bench.sentence('flogged').pk}/words/3/").json()["choices"]
    assert choice["target"] == [[1, 1], [3, 3]]
    assert choice["target"] in [card["annotation"]["target"] for card in bench.cards()]


def test_the_valence_report_counts_patterns_and_leads_to_their_sentences(bench):
    passive = parse("It/PRON/2/nsubj:pass was/AUX/2/aux:pass sold/VERB/2/root/sell")
    bench.add(
        *sales(2), annotate(passive, "sold", "Commerce_sell", "sell.v", Goods="It"), name="b.jsonl"
    )
    report = bench.get(unit_page(bench, "valence/")).context
    assert [(role["name"], ways) for role, _, ways in report["roles"]] == [
        ("Seller", [("NP.Ext", 3)]),
        ("Goods", [("NP.Obj", 3), ("NP.Ext", 1)]),
    ]
    [(_, [rare])] = report["page"][1:]
    goods = {"role": rare.slots[0].role["id"], "as": "NP.Ext"}
    for query, count in (({}, 4), ({"pattern": rare.mark}, 1), (goods, 1)):
        assert len(bench.get(unit_page(bench, "annotated/"), **query).context["rows"]) == count


def test_a_document_opens_where_the_work_stopped(new_bench, no_training):
    bench = new_bench()
    bench.add(*sales(60))
    for sentence in bench.project.sentence_set.order_by("start")[:30]:
        bench.send(sentence=sentence.pk, complete=True)
    data = bench.get(f"texts/{bench.project.documents.get().pk}/").context["data"]
    assert (data["first"], data["done"], data["total"]) == (26, 30, 60)
    assert data["begin"] == data["sentences"][5]["id"]


def test_suggestions_leave_out_what_is_decided_and_the_test_set(bench):
    first, second, third = bench.cards()
    bench.decide(first, "rejected")
    bench.project.sentence_set.filter(pk=second["sentence"]["id"]).update(is_test=True)
    ids = ",".join(str(sentence.pk) for sentence in bench.project.sentence_set.all())

    def offered():
        return bench.get("sentences/suggestions/", sentences=ids).json()["suggestions"]

    assert [suggestion["proposal"] for suggestion in offered()] == [third["proposal"]]
    bench.project.runs.all().delete()
    assert [(s["sentence"], "receipt" in s) for s in offered()] == [(third["sentence"]["id"], True)]


def test_the_overview_counts_decisions_that_stand_and_names_the_thinnest_unit(bench):
    first, second, third = bench.cards()
    bench.decide(first, "approved", seconds=2)
    bench.decide(second, "rejected", seconds=4)
    bench.send(undo=bench.decide(third, "approved", seconds=50).token)
    bench.add(sale("Al", "pen", "vend"), name="more.jsonl")
    bench.post(f"lexicon/frames/{bench.frame().pk}/units/", name="vend.v")
    page = bench.get("").context
    activity = page["activity"]
    assert (activity.reviewed, activity.accepted, activity.seconds) == (2, 1, 3)
    assert activity.days[-1][1:3] == (1, 1)
    assert [(unit.name, seeds, uses) for unit, seeds, uses, _ in page["needs"]] == [
        ("vend.v", 0, 1),
        ("sell.v", 2, 2),
    ]
    assert (page["step"], page["counts"]["units_begun"]) == ("review", 1)


@pytest.mark.usefixtures("no_training")
def test_no_page_asks_more_of_the_database_for_more_data(bench):
    document, seed = bench.project.documents.get().pk, bench.cards()[0]["seed"]["id"]
    pages = ["", "lexicon/", f"lexicon/frames/{bench.frame().pk}/", "texts/", f"texts/{document}/"]
    pages += [
        "label/",
        "seeds/",
        f"seeds/{seed}/",
        "bulk/",
        "review/cards/",
        "history/",
        "quality/",
    ]
    pages += ["search/?word=sold", "search/?role=Goods"]
    pages += [unit_page(bench, page) for page in ("", "annotated/", "valence/")]

    def queries(page):
        bench.client.get(bench.url + page)
        with CaptureQueriesContext(connection) as asked:
            assert bench.client.get(bench.url + page).status_code == 200
        return len(asked)

    few = {page: queries(page) for page in pages}
    for number in range(3):
        more = [labelled_sale("Al", f"{'x' * n}y{number}") for n in range(12)]
        bench.add(
            *more,
            *sales(8, "vend", f"Frame{number}"),
            sale("Al", f"z{number}"),
            name=f"{number}.jsonl",
        )
    bench.post("expand/")
    assert {page: count for page in pages if (count := queries(page)) > few[page]} == {}
