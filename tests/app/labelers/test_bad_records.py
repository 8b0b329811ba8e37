"""One odd or damaged record does not stop a project's training."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.timezone import now

from annotator.annotations.models import Revision
from annotator.jobs.models import Job
from annotator.lexicon.models import LexicalUnit
from annotator.projects.models import Project
from annotator.texts.models import Sentence
from tests.writing import labelled_sale, sale


def with_unit(sentence, name):
    return replace(sentence, frames=(replace(sentence.frames[0], lu=name),))


def failures():
    return list(Job.objects.filter(state="failed").values_list("failure", flat=True))


@pytest.mark.parametrize("name", ["sell", "sell.01", "sell.verb"])
def test_a_unit_without_a_usual_suffix_gets_its_proposals(new_bench, name):
    bench = new_bench()
    bench.add(with_unit(labelled_sale("Mia", "bike"), name), sale("Tom", "car"))
    bench.post("expand/")
    [card] = bench.cards()
    assert (failures(), card["annotation"]["unit"]) == ([], name)
    assert bench.decide(card, "approved").status_code == 200
    assert bench.hits(unit="sell") == ["sold", "sold"]
    assert [unit.name for unit in bench.frame().units.all()] == [name]


def test_the_salsa_file_of_the_first_release_is_trained_on(new_bench):
    bench, path = new_bench("en"), Path(__file__).parents[2] / "releases/0.1.0.salsa.xml"
    assert bench.upload(path.name, path.read_bytes()).state == "done"
    assert (failures(), bench.project.versions.count()) == ([], 1)


@pytest.mark.parametrize("name", [" ", ".v", " .n"])
def test_a_unit_without_a_word_is_never_saved(new_bench, no_training, name):
    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"), with_unit(labelled_sale("Tom", "car"), name))
    table = SimpleUploadedFile("lexicon.csv", f"frame,unit\nCommerce_sell,{name}\n".encode())
    bench.post("lexicon/add/", lexicon="upload", lexicon_file=table)
    frame, [shown] = f"lexicon/frames/{bench.frame().pk}/", bench.annotations("bike")
    bench.post(f"{frame}units/", name=name)
    bench.post(f"{frame}reshape/", action="rename", unit=bench.frame().units.get().pk, name=name)
    for typed in (name, ""):
        assert bench.save("bike", shown | {"unit": typed}).status_code == 400
    assert [unit.name for unit in LexicalUnit.objects.all()] == ["sell.v"]
    assert [s.frames[0].lu for s in bench.exported()] == ["sell.v", None]


def test_a_damaged_record_is_left_out_and_named(new_bench):
    bench = new_bench()
    seeds = labelled_sale("Mia", "bike"), labelled_sale("Al", "van"), labelled_sale("Bo", "rug")
    bench.add(*seeds, sale("Tom", "car"), sale("Zoe", "hat"))
    Revision.objects.filter(instance__sentence=bench.sentence("van")).update(target=[[900, 904]])
    for word in ("rug", "hat"):
        tokens = [[*t[:4], 99, *t[5:]] for t in bench.sentence(word).tokens]
        Sentence.objects.filter(pk=bench.sentence(word).pk).update(tokens=tokens)
    bench.post("lexicon/frames/", name="Trade")  # so that it is trained again
    bench.post("expand/")
    assert failures() == []
    assert ["car" in str(card["sentence"]) for card in bench.cards()] == [True]
    page = bench.get("seeds/", misfit="").text
    assert "it lies outside its sentence" in page
    assert "the parse of its sentence is damaged" in page
    assert "2 seeds cannot be used" in bench.get("review/").text


def test_an_upgrade_indexes_such_units_anew_and_trains_again(new_bench, no_training):
    bench = new_bench()
    bench.add(with_unit(labelled_sale("Mia", "bike"), "sell.01"))
    for _ in range(2):
        bench.project.jobs.create(user=bench.actor.user, kind="train", state="failed", due=now())
    import_module("annotator.lexicon.migrations.0008_unit_suffixes").have_keys_rebuilt(apps, None)
    assert not Project.objects.get().is_indexed
    latest = Job.objects.order_by("-pk").values_list("state", "dismissed")[:2]
    assert list(latest) == [("waiting", False), ("failed", True)]
