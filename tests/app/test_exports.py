import hashlib
import io
import json
import zipfile
from dataclasses import replace

import pytest
from django.contrib.auth.models import User

from annotator.annotations.models import Instance
from annotator.texts.models import Sentence
from expansion import formats
from expansion.sentences import Label, Mention, Role
from tests.writing import NAMES, THINGS, annotate, labelled_sale, sale


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parts_of(bench, **options):
    files = unzipped(bench.export(alone="", **options))
    lines = {name: data.splitlines() for name, data in files.items() if name.endswith(".jsonl")}
    return {name[:-6]: [json.loads(line)["text"] for line in some] for name, some in lines.items()}


@pytest.fixture
def mixed(new_bench, no_training):
    """Two documents, two frames, and an annotation of each status."""
    bench = new_bench()

    def as_(sentence, document, **changes):
        return replace(
            sentence, document=document, frames=(replace(sentence.frames[0], **changes),)
        )

    bench.add(
        replace(
            as_(
                labelled_sale("Mia", "bike"),
                "Diary",
                note="Her bike.",
                labels=(Label("Gloss", "bike", ((13, 17),)),),
            ),
            complete=True,
        ),
        as_(annotate(sale("Tom", "car", "hid"), "hid", "Hiding", "hide.v"), "Diary"),
        as_(labelled_sale("Ann", "van"), "News", status="unfinished"),
        as_(labelled_sale("Bo", "hat"), "News", status="proposed", confidence=0.9),
        as_(labelled_sale("Eve", "lamp"), "News", status="proposed", confidence=0.3),
    )
    return bench


@pytest.mark.parametrize(
    ("options", "sellers"),
    [
        ({}, "Mia Tom"),
        ({"status": ["approved", "unfinished"]}, "Mia Tom Ann"),
        ({"status": "proposed"}, "Bo Eve"),
        ({"status": ["approved", "proposed"], "least_confidence": 50}, "Mia Tom Bo"),
        ({"frame": "hiding\r\n"}, "Tom"),
        ({"status": ["approved", "proposed"], "document": "news"}, "Bo Eve"),
        ({"document": "News", "with_unlabelled": "on"}, "Ann Bo Eve"),
    ],
)
def test_an_export_is_narrowed(mixed, options, sellers):
    assert [s.text.split()[0] for s in mixed.exported(**options)] == sellers.split()


def test_narrowed_to_an_annotator_no_sentence_claims_to_be_complete(mixed):
    Instance.objects.filter(frame__name="Hiding").update(author=User.objects.create_user("bea"))
    assert [s.complete for s in mixed.exported()] == [True, False]
    assert [(s.text[:3], s.complete) for s in mixed.exported(annotator="ada")] == [("Mia", False)]


def test_a_name_or_a_split_that_makes_no_sense_is_refused(mixed):
    assert "no frame called Hidng" in mixed.post("export/", format="csv", frame="Hidng").text
    assert "such as 80/10/10" in mixed.post("export/", format="csv", split="80/30").text


@pytest.mark.parametrize("format", formats.WRITABLE)
def test_every_format_marks_machine_output_and_gives_the_same_bytes(mixed, format):
    options = {"status": ["approved", "proposed"], "alone": ""}
    data = mixed.export(format, **options)
    assert mixed.export(format, **options) == data
    (mixed.folder / "out.zip").write_bytes(data)
    statuses = [
        i.status for s in formats.read(mixed.folder / "out.zip").sentences for i in s.frames
    ]
    assert sorted(statuses) == ["approved", "approved", "proposed", "proposed"]
    assert json.loads(unzipped(data)["manifest.json"])["counts"]["statuses"]["proposed"] == 2


@pytest.mark.parametrize("format", formats.WRITABLE)
def test_offsets_only_leaves_no_word_of_the_text(mixed, format):
    data = mixed.export(format, offsets_only="on", alone="")
    assert not any(word in part for part in unzipped(data).values() for word in (b"Mia", b"bike"))
    (mixed.folder / "out.zip").write_bytes(data)
    masked = formats.read(mixed.folder / "out.zip")
    assert any("without its text" in defect for defect in masked.defects)
    first = masked.sentences[0].frames[0]
    assert (first.target, first.roles) == (((4, 8),), labelled_sale("Mia", "bike").frames[0].roles)


def test_the_manifest_has_counts_origins_credits_and_losses(bench, new_bench):
    bench.decide(bench.cards()[0], "approved")
    formats.write([labelled_sale("Ida", "ski")], bench.folder / "b.jsonl", format="jsonl")
    coming = bench.preview("b.jsonl", (bench.folder / "b.jsonl").read_bytes())
    bench.post(f"imports/{coming.pk}/", credit="The village paper, CC BY 4.0")
    data = bench.export("conll2009", alone="")
    files = unzipped(data)
    manifest = json.loads(files["manifest.json"])
    assert manifest["counts"]["origins"] == {"import": 2, "projection": 1}
    assert manifest["credits"] == ["The village paper, CC BY 4.0"]
    [entry] = manifest["files"]
    assert entry["sha256"] == hashlib.sha256(files["sales.conll"]).hexdigest()
    assert any("provenance" in line for line in entry["not_held"])
    event = bench.project.events.filter(kind="export").latest("pk")
    assert bench.get(f"export/{event.pk}/manifest/").content == files["manifest.json"]

    other = new_bench()
    other.upload("theirs.zip", data)
    assert (
        json.loads(unzipped(other.export(alone=""))["manifest.json"])["credits"]
        == manifest["credits"]
    )


@pytest.mark.both_databases
def test_a_projection_stays_with_its_seed_also_in_the_next_project(bench, new_bench):
    bench.decide(bench.cards()[0], "approved")
    bench.add(*(labelled_sale(name, "boat") for name in NAMES[2:]), name="more.jsonl")
    family = {s.text for s in bench.exported(status=["approved", "proposed"], document="text")}
    assert len(family) == 4
    other = new_bench()
    other.upload("all.jsonl", bench.export(status=["approved", "proposed"]))
    other.decide(other.cards()[0], "approved")
    for project in (bench, other):
        parts = parts_of(project, split="34/33/33", status=["approved", "proposed"])
        assert all(parts.values())
        assert sum(not family.isdisjoint(texts) for texts in parts.values()) == 1


def test_a_split_keeps_copies_and_links_together_and_the_test_set_in_test(new_bench, no_training):
    bench = new_bench()
    sales = [labelled_sale(name, thing) for name in NAMES for thing in THINGS[:5]]
    link = Role("Buyer", null="DNI", antecedent=Mention("s1", ((0, 3),)))
    sales[9] = replace(sales[9], frames=(replace(sales[9].frames[0], roles=(link,)),))
    bench.add(*sales)
    bench.add(*(replace(s, text=s.text.upper()) for s in sales[20:]), name="copies.jsonl")
    Sentence.objects.filter(text=sales[30].text).update(is_test=True)
    parts = parts_of(bench, split="60/20/20")
    assert {part: len(texts) for part, texts in parts.items()} == {
        "train": 36,
        "dev": 12,
        "test": 12,
    }
    homes = {(text.lower(), part) for part, texts in parts.items() for text in texts}
    assert len(homes) == len(sales)
    assert dict(homes)[sales[0].text.lower()] == dict(homes)[sales[9].text.lower()]
    assert sales[30].text in parts["test"]
