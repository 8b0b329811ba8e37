from dataclasses import replace

import pytest

from annotator.annotations.models import Instance, Revision
from annotator.jobs.services.queue import cancel_job
from annotator.lexicon.services.entries import add_frame
from annotator.lexicon.services.loader import load_lexicon
from annotator.texts.models import Sentence
from annotator.transfer.services import storage
from expansion import formats
from expansion.lexicon import Frame, FrameRelation, Lexicon, RoleDefinition
from expansion.sentences import Sentence as Plain
from tests.writing import annotate, labelled_sale, sale

pytestmark = pytest.mark.usefixtures("no_training")

LEXICON = Lexicon(
    (
        Frame("Commerce_sell", "Goods go.", (RoleDefinition("Seller"), RoleDefinition("Buyer"))),
        Frame("Giving", "A theme goes.", (RoleDefinition("Donor"),)),
    ),
    (FrameRelation("Inheritance", "Giving", "Commerce_sell", (("Donor", "Seller"),)),),
)


def file_of(bench, *sentences, format="jsonl", lexicon=None):
    formats.write(sentences, bench.folder / "file.zip", format=format, lexicon=lexicon)
    return (bench.folder / "file.zip").read_bytes()


def test_a_preview_says_what_would_come_and_adds_nothing(new_bench):
    bench = new_bench()
    twice = [replace(s, id="a") for s in (labelled_sale("Mia", "bike"), sale("<b>", "car"))]
    coming = bench.preview("sales.jsonl", file_of(bench, *twice))
    counts, page = coming.preview["counts"], bench.get("texts/").text
    assert (counts["sentences"], counts["approved"], counts["new_frames"]) == (2, 1, 1)
    for shown in ("JSON Lines", "Seller", "&lt;b&gt; sold the car", "sentence a: the id is taken"):
        assert shown in page
    assert not Sentence.objects.exists()
    assert not bench.project.frames.exists()

    bench.post(f"imports/{coming.pk}/", discard="")
    assert not list(bench.folder.glob("sources/*/*"))
    assert "sales.jsonl" not in bench.get("texts/").text


def test_a_table_asks_for_its_column_and_another_column_is_another_text(new_bench):
    bench = new_bench("en")
    table = b"question,answer\nWho sold the old bike?,Mia sold the old bike.\n"
    coming = bench.preview("talk.csv", table)
    assert (coming.state, coming.preview["columns"]) == ("failed", ["question", "answer"])
    for column in ("answer", "question", "answer"):
        coming = bench.preview("talk.csv", table)
        bench.post(f"imports/{coming.pk}/", reread="", text_column=column)
        bench.post(f"imports/{coming.pk}/")
    assert [(s.text, s.metadata) for s in bench.exported(with_unlabelled="on")] == [
        ("Mia sold the old bike.", {"question": "Who sold the old bike?"}),
        ("Who sold the old bike?", {"answer": "Mia sold the old bike."}),
    ]


def test_nothing_shows_until_the_end_and_a_cancelled_import_leaves_nothing(new_bench, monkeypatch):
    bench, seen = new_bench(), []
    coming = bench.preview(
        "a.zip", file_of(bench, labelled_sale("Mia", "bike"), format="framenet", lexicon=LEXICON)
    )

    def look_and_cancel(self, writer):
        seen.append((Revision.objects.count(), bench.exported(), load_lexicon(bench.project)))
        cancel_job(bench.actor, bench.project.jobs.get(state="running").pk)

    with monkeypatch.context() as patch:
        patch.setattr(storage._Storing, "_unpublished_run", look_and_cancel)
        bench.post(f"imports/{coming.pk}/")
    assert seen == [(1, (), Lexicon())]
    assert not Sentence.objects.exists()
    bench.post(f"imports/{coming.pk}/")
    assert len(bench.exported()) == 1
    assert load_lexicon(bench.project).relations == LEXICON.relations


def test_a_frame_that_somebody_adds_meanwhile_is_shared(new_bench, monkeypatch):
    bench = new_bench()
    monkeypatch.setattr(
        storage._Storing,
        "_unpublished_run",
        lambda *_: add_frame(bench.actor, "Commerce_sell") and None,
    )
    bench.add(labelled_sale("Mia", "bike"))
    assert Instance.objects.get().frame == bench.project.frames.get()


def test_an_undo_takes_back_text_annotations_proposals_and_lexicon(new_bench):
    bench = new_bench()
    bench.add(labelled_sale("Ann", "hat"), name="first.jsonl")
    before = bench.export(with_unlabelled="on"), load_lexicon(bench.project)
    sold = labelled_sale("Tom", "car")
    guess = replace(sold, frames=(replace(sold.frames[0], status="proposed"),))
    data = file_of(bench, labelled_sale("Mia", "bike"), guess, format="framenet", lexicon=LEXICON)
    bench.upload("a.zip", data)
    after = bench.export(with_unlabelled="on"), load_lexicon(bench.project)
    assert (len(bench.cards()), bench.frame().definition) == (1, "Goods go.")

    assert "Undid: Imported a.zip" in bench.undo_latest()
    assert (bench.export(with_unlabelled="on"), load_lexicon(bench.project)) == before
    assert bench.cards() == bench.hits(word="bike") == []
    assert Sentence.objects.count() == len(list(bench.folder.glob("sources/*/*"))) == 1

    bench.upload("a.zip", data)
    assert (bench.export(with_unlabelled="on"), load_lexicon(bench.project)) == after


def test_an_undo_keeps_what_people_have_worked_on(new_bench):
    bench = new_bench()
    sales = [("Mia", "bike", "worked"), ("Tom", "car", "worked"), ("Zoe", "hat", "idle")]
    bench.add(*(replace(labelled_sale(a, b), document=c, complete=True) for a, b, c in sales))
    [annotation] = bench.annotations("bike")
    bench.save("bike", annotation | {"roles": annotation["roles"][:1]})
    assert "the text of worked; 1 annotation; 1 frame" in bench.undo_latest()
    left = [(s.text, len(s.frames), s.complete) for s in bench.exported(with_unlabelled="on")]
    assert left == [("Mia sold the bike", 1, False), ("Tom sold the car", 0, False)]


def test_annotations_for_known_text_are_undone_and_then_the_text(new_bench):
    bench = new_bench()
    bench.add(sale("Mia", "bike"))
    bench.add(replace(labelled_sale("Mia", "bike"), complete=True))
    bench.undo_latest()
    [sentence] = bench.exported(with_unlabelled="on")
    assert (sentence.frames, sentence.complete) == ((), False)
    assert "Kept" not in bench.undo_latest()
    assert bench.exported(with_unlabelled="on") == ()


def test_the_same_proposals_and_a_renamed_document_are_not_added_twice(new_bench):
    bench, sold = new_bench(), labelled_sale("Tom", "car")
    bench.add(sale("Mia", "bike"))
    guess = replace(sold, frames=(replace(sold.frames[0], status="proposed"),))
    bench.add(guess)
    bench.add(replace(guess, id="s1"))  # other bytes, the same contents
    assert [d.name for d in bench.project.documents.order_by("pk")] == ["text", "text (2)"]
    assert bench.get("review/cards/", count=5).json()["more"] == 0
    assert bench.project.runs.get().proposals.count() == 1


def test_annotated_text_is_parsed_when_it_is_first_shown(new_bench, monkeypatch):
    bench = new_bench("en")
    monkeypatch.setattr(storage, "PARSED_AT_ONCE", 0)
    monkeypatch.setattr(storage, "request_parsing", lambda actor: None)
    parted = annotate("Off the bike he fell.", ["Off", "fell"], "Fall", "fall off.v", Theme="he")
    bench.add(parted, Plain("It rained."))
    before = bench.export()
    assert not Sentence.objects.filter(is_parsed=True).exists()
    assert bench.hits(frame="Fall") == bench.hits(filler="he") == ["Off fell"]
    assert Instance.objects.get().start == parted.text.index("fell")
    assert Sentence.objects.filter(is_parsed=True).count() == 1
    assert bench.export() == before


@pytest.mark.parametrize("at_once", [0, 100])
def test_words_that_come_without_a_parse_stay_as_they_were_cut(new_bench, monkeypatch, at_once):
    monkeypatch.setattr(storage, "PARSED_AT_ONCE", at_once)
    bench, words = new_bench("en"), ["Mia", "didn't", "sell", "the", "well-worn", "bike"]
    rows = "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1))
    bench.upload("cut.conllu", rows.encode())
    graph = Sentence.objects.get().graph
    assert [graph.word(node) for node in range(len(graph))] == words
    assert graph.heads[5] == 2


def test_a_document_stays_while_a_later_import_holds_it(new_bench):
    bench, shared = new_bench(), replace(labelled_sale("Mia", "bike"), document="d")
    first = bench.add(shared, name="v1.jsonl")
    both = shared, replace(sale("Tom", "car"), document="e")
    second = bench.add(*both, name="v2.jsonl")
    assert second.preview["counts"]["left_out"] == 1
    bench.post(f"history/{first.event_id}/undo/")
    assert [len(s.frames) for s in bench.exported(with_unlabelled="on")] == [0, 0]
    bench.add(*both, name="v2.jsonl")
    assert len(bench.exported()) == 1
    bench.undo_latest()
    bench.post(f"history/{second.event_id}/undo/")
    assert bench.exported(with_unlabelled="on") == ()


def test_an_older_export_does_not_bring_back_what_somebody_removed(new_bench):
    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"))
    older = bench.export()
    bench.save("bike", bench.annotations("bike")[0], "withdrawn")
    bench.upload("older.jsonl", older)
    assert bench.exported() == ()
