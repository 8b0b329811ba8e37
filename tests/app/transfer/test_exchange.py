import zipfile
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.lexicon.models import Frame
from annotator.lexicon.services.loader import load_lexicon
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from annotator.transfer.services import storage
from expansion import formats
from expansion.sentences import Mention, Role
from tests.writing import labelled_sale, sale

NAMES = {"jsonl": "corpus.jsonl", "framenet": "corpus.zip", "salsa": "corpus.xml"}


@pytest.mark.parametrize("format", NAMES)
def test_an_export_imports_again_unchanged(bench, new_bench, format):
    bench.decide(bench.cards()[0], "approved")
    first, other = bench.export(format), new_bench()
    other.upload(NAMES[format], first)
    assert other.export(format) == first
    assert [s.frames for s in other.exported()] == [s.frames for s in bench.exported()]


@pytest.mark.parametrize("format", NAMES)
def test_an_export_adds_nothing_to_the_project_that_it_came_from(bench, format):
    before = bench.export(with_unlabelled="on")
    assert bench.upload(NAMES[format], bench.export(format)).state == "done"
    assert bench.export(with_unlabelled="on") == before


def test_the_same_file_is_imported_once(new_bench):
    bench = new_bench()
    for name in ("a.jsonl", "b.jsonl"):
        bench.add(labelled_sale("Mia", "bike"), name=name)
    assert len(bench.exported()) == 1
    assert "in the project already" in bench.get("texts/").text


def test_machine_output_in_a_file_stays_a_proposal(new_bench):
    bench, sentence = new_bench(), labelled_sale("Mia", "bike")
    bench.add(
        replace(sentence, frames=(replace(sentence.frames[0], status="proposed", confidence=0.7),))
    )
    assert bench.exported() == ()
    [card] = bench.cards()
    bench.decide(card, "approved")
    assert bench.exported()[0].frames[0].roles == sentence.frames[0].roles


def test_a_bad_file_fails_with_its_name_and_place(new_bench):
    bench = new_bench()
    job = bench.upload("mine.jsonl", b'{"text": "Fine."}\n{"text": \n')
    assert job.state == "failed"
    assert "mine.jsonl" in job.failure
    assert "line 2" in job.failure
    assert "Universal Dependencies" in bench.upload("plain.txt", b"No parse here.").failure
    assert not Sentence.objects.exists()


def test_an_import_that_breaks_off_leaves_no_text_and_can_be_repeated(new_bench, monkeypatch):
    bench = new_bench()
    with monkeypatch.context() as patch:
        patch.setattr(storage, "retrain_soon", lambda actor: 1 / 0)  # its very last step
        with pytest.raises(AssertionError, match="ZeroDivisionError"):
            bench.add(labelled_sale("Mia", "bike"), sale("Tom", "car"))
    assert not Sentence.objects.exists()
    assert not Frame.with_removed.exists()
    bench.add(labelled_sale("Mia", "bike"), sale("Tom", "car"))
    assert len(bench.exported(with_unlabelled="on")) == 2


def test_pasted_text_is_split_parsed_and_searchable_by_lemma(new_bench):
    bench = new_bench("en")
    bench.post("texts/", text="Mia sold the\r\nbike. It rained.")
    [row] = bench.get("label/", q="sell").context["data"]["sentences"]
    assert "".join(word + gap for word, gap in row["words"]) == "Mia sold the bike."


def test_parsing_goes_on_after_the_import_and_after_being_cancelled(new_bench, monkeypatch):
    monkeypatch.setattr(storage, "PARSED_AT_ONCE", 1)
    bench = new_bench("en")
    with monkeypatch.context() as patch:
        patch.setattr(storage, "request_parsing", lambda actor: None)
        bench.post("texts/", text="It rained. Mia sold the bike. Tom sells cars.")
    assert "2 more sentences" in bench.get("label/").text
    bench.post("texts/parse/")
    bench.post("texts/", text="It snowed. Ida sold her skis.")
    assert len(bench.get("label/", q="sell").context["data"]["sentences"]) == 3


def test_chosen_frames_arrive_whole(bench, framenet):
    chosen = ["Commerce_goods-transfer", "Commerce_buy", "Similarity"]
    form = {"name": "Chosen", "language": "en", "lexicon": "chosen", "frames": chosen}
    bench.client.post("/projects/new/", form | {"with_units": "on"})
    bench.client.post("/projects/new/", form | {"name": "Bare"})
    bench.work()
    expected = formats.read_lexicon(framenet).only(chosen)
    assert load_lexicon(Project.objects.get(name="Chosen")) == expected
    assert load_lexicon(Project.objects.get(name="Bare")) == expected.without_units()


def test_an_uploaded_lexicon_fills_in_what_seeds_only_named(bench, framenet, tmp_path):
    with zipfile.ZipFile(tmp_path / "lexicon.zip", "w") as archive:
        archive.write(framenet / "frame/Commerce_sell.xml", "frame/Commerce_sell.xml")
    before = bench.export()
    file = SimpleUploadedFile("lexicon.zip", (tmp_path / "lexicon.zip").read_bytes())
    bench.post("lexicon/add/", lexicon="upload", lexicon_file=file)
    bench.post("imports/")
    frame = bench.project.frames.get()
    assert frame.roles.get(name="Seller").definition
    assert frame.roles.filter(name="Buyer").exists()
    assert bench.export() == before


def test_real_salsa_annotations_come_back_as_they_went_in(new_bench, shared_data):
    path = shared_data / "salsa-xml/semeval1010-en-sample.xml"
    bench = new_bench("en")
    bench.upload(path.name, path.read_bytes())
    given, returned = formats.read(path).sentences, bench.exported(with_unlabelled="on")
    assert any(sentence.frames for sentence in given)
    for before, after in zip(given, returned, strict=True):
        assert (before.text, before.tree) == (after.text, after.tree)
        assert sorted(map(repr, before.frames)) == sorted(map(repr, after.frames))


def test_a_file_adds_its_decisions_to_sentences_that_the_project_has(new_bench):
    bench = new_bench()
    bench.add(sale("Mia", "bike"))
    bench.add(replace(labelled_sale("Mia", "bike"), complete=True))
    [sentence] = bench.exported(with_unlabelled="on")
    assert (sentence.complete, len(sentence.frames)) == (True, 1)


def test_a_link_exports_its_own_sentence_and_no_namesake_in_another_document(new_bench):
    bench, linking = new_bench(), labelled_sale("Mia", "bike")
    link = Role("Buyer", null="DNI", antecedent=Mention("s1", ((0, 3),)))
    linking = replace(linking, frames=(replace(linking.frames[0], roles=(link,)),))
    bench.add(sale("Tom", "car"), linking, name="linked.jsonl")
    bench.add(sale("Zoe", "hat"), name="other.jsonl")
    assert [(s.document, s.id) for s in bench.exported()] == [("linked", "s1"), ("linked", "s2")]


def test_a_blank_sentence_does_not_wait_for_a_parser_that_the_language_lacks(
    new_bench, monkeypatch
):
    monkeypatch.setattr(storage, "PARSED_AT_ONCE", 1)
    bench = new_bench()
    bench.add(
        labelled_sale("Mia", "bike"),
        replace(sale("Al", "hat"), text=" ", tokens=()),
        sale("Tom", "car"),
    )
    bench.post("expand/")
    assert len(bench.cards()) == 1
