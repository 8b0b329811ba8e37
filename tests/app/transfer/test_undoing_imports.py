"""Undoing an import says first what it will do, and spares what people have done since."""

import pytest

from annotator.annotations.models import Revision
from tests.writing import annotate, labelled_sale, sale

pytestmark = pytest.mark.usefixtures("no_training")


@pytest.fixture
def bench(new_bench):
    made = new_bench()
    made.add(labelled_sale("Mia", "bike"), sale("Tom", "car"), name="sales.jsonl")
    made.event = made.project.events.get(kind="import")
    made.undo = f"history/{made.event.pk}/undo/"
    return made


def documents(bench):
    return [document.name for document in bench.project.documents.filter(ready=True)]


def test_the_preview_names_what_goes_and_changes_nothing(bench):
    assert f'href="{bench.url}{bench.undo}"' in bench.get("history/").text
    before = bench.export(with_unlabelled="on"), bench.project.events.exclude(kind="export").count()
    going = ["1 document: sales", "1 frame: Commerce_sell", "2 sentences", "1 annotation"]
    going += ["1 lexical unit"]
    assert bench.get(bench.undo).context["plan"] == (going, [])
    by_api = bench.client.get(f"/api/v1{bench.url}events/{bench.event.pk}/undo/").json()
    assert by_api == {"going": going, "staying": []}
    after = bench.export(with_unlabelled="on"), bench.project.events.exclude(kind="export").count()
    assert after == before
    bench.post(bench.undo)
    assert (documents(bench), bench.project.frames.count()) == ([], 0)
    assert bench.get(bench.undo)["Location"].endswith("/history/")


def test_a_frame_with_a_guideline_stays(bench):
    bench.post(f"guidelines/{bench.frame().pk}/", text="Not for gifts.")
    assert "1 frame" in bench.get(bench.undo).context["plan"].staying[0]
    bench.post(bench.undo)
    assert "Not for gifts." in bench.get(f"lexicon/frames/{bench.frame().pk}/").text


def test_a_persons_removal_stays_with_its_history(bench):
    [shown] = bench.annotations("bike")
    removal = bench.save("bike", shown, "withdrawn")
    assert "the text of sales" in bench.get(bench.undo).context["plan"].staying[0]
    bench.post(bench.undo)
    assert documents(bench) == ["sales"]
    assert Revision.objects.get(token=removal.token).instance.status == "withdrawn"


def test_a_document_that_is_handed_out_stays(bench):
    bench.add(annotate(sale("Al", "hat", "wore"), "wore", "Wearing", "wore.v"), name="other.jsonl")
    bench.post("team/assign/", kind="documents", names="sales")
    bench.post(bench.undo)
    assert documents(bench) == ["sales", "other"]
    work = f"work/{bench.project.assignments.get().pk}/"
    bench.post(work)
    assert len(bench.get(work).context["data"]["sentences"]) == 2
