import hashlib
import io
import json
import re
import zipfile
from dataclasses import replace
from urllib.parse import quote

import pytest
from django.contrib.auth.models import User

from annotator.annotations.models import Instance, Revision
from annotator.texts.models import Sentence
from expansion import formats
from expansion.lexicon import Frame, LexicalUnit, Lexicon, RoleDefinition
from expansion.sentences import Label, Mention, Role
from tests.writing import NAMES, THINGS, annotate, labelled_sale, parse, proposed, sale, sales


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def parts_of(bench, **options):
    files = unzipped(bench.export(alone="", **options))
    lines = {name: data.splitlines() for name, data in files.items() if name.endswith(".jsonl")}
    return {name[:-6]: [json.loads(line)["text"] for line in some] for name, some in lines.items()}


def refusal(bench, **options):
    return bench.post("export/", **{"format": "jsonl", "status": "approved"} | options).text


def through_api(bench, **options):
    return bench.client.post(f"/api/v1{bench.url}export/", options, "application/json")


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
    assert "no frame called Hidng" in refusal(mixed, frame="Hidng")
    assert "such as 80/10/10" in refusal(mixed, split="80/30")


def test_an_export_without_a_status_is_refused_but_the_api_may_leave_it_out(mixed):
    page = mixed.post("export/", format="csv").text
    assert "Choose which annotations to export" in page
    assert 'value="approved" checked' not in page
    refused = through_api(mixed, status=[])
    assert refused.status_code == 422
    assert "Choose which annotations to export" in refused.text
    assert not mixed.project.events.filter(kind="export").exists()
    assert len(b"".join(through_api(mixed, alone=True).streaming_content).splitlines()) == 2


def test_a_download_and_the_file_in_it_keep_the_letters_of_the_project(mixed):
    mixed.project.name = 'Große "Straße"'
    mixed.project.save()
    response = through_api(mixed)
    assert response["Content-Disposition"].endswith(quote("große-straße.jsonl.zip"))
    assert "große-straße.jsonl" in unzipped(b"".join(response.streaming_content))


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


@pytest.mark.parametrize("format", ["jsonl", "framenet", "salsa", "conll", "xmi", "csv"])
def test_offsets_only_gives_away_neither_words_nor_their_lengths_nor_people(mixed, format):
    by_bea = {"cBy": "Beatrix"}
    role = RoleDefinition("Donor", definition="Like Mia.", extras=by_bea)
    frame = Frame(
        "Giving", "As of a bike.", (role,), (LexicalUnit("give.v", "A bike.", extras=by_bea),)
    )
    lexicon = mixed.folder / "lexicon.zip"
    formats.write([], lexicon, format="framenet", lexicon=Lexicon((replace(frame, extras=by_bea),)))
    mixed.upload("Beatrix.zip", lexicon.read_bytes())
    keys = "origin annotator agreed adjudicated model seed seed_document score time corrected"
    Revision.objects.update(imported_provenance=dict.fromkeys(keys.split(), "Beatrix on Mia"))
    Revision.objects.filter(frame__name="Hiding").update(origin="hand")
    Sentence.objects.update(metadata={"speaker": "Beatrix"}, tree={"word": "bike"})
    User.objects.update(username="Adalbert")

    data = mixed.export(format, offsets_only="on", annotator="Adalbert", alone="")
    everything = b"".join(name.encode() + part for name, part in unzipped(data).items())
    assert not re.findall(rb"Mia|bike|Beatrix|Adalbert|PROPN|nsubj|\bx+ x+\b", everything)
    (mixed.folder / "out.zip").write_bytes(data)
    masked = formats.read(mixed.folder / "out.zip")
    assert any("without its text" in defect for defect in masked.defects)
    first, second = masked.sentences
    assert (first.document, first.id, first.text, first.tokens) == ("Diary", "s1", "x" * 17, ())
    assert first.frames == labelled_sale("Mia", "bike").frames
    assert second.frames[0].provenance == {"origin": "hand"}


@pytest.mark.parametrize("format", ["conll2009", "sesame"])
def test_offsets_only_is_refused_for_a_format_without_offsets(mixed, format):
    assert "neither offsets nor sentence ids" in refusal(mixed, format=format, offsets_only="on")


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
def test_a_proposal_stays_with_its_seed_also_in_the_next_project(no_training, bench, new_bench):
    both = ["approved", "proposed"]
    bench.add(*(labelled_sale(name, "boat") for name in NAMES), name="more.jsonl")
    family = {s.text for s in bench.exported(status=both, document="text")}
    assert len(family) == 4
    other = new_bench()
    other.upload("all.jsonl", bench.export(status=both))
    for project in (bench, other):
        parts = parts_of(project, split="34/33/33", status=both)
        assert family in map(set, parts.values())


def test_accepted_proposals_are_split_by_frame_and_unreviewed_ones_may_prevent_a_split(
    new_bench, no_training
):
    bench = new_bench()
    verbs = {"sold": "Commerce_sell", "hid": "Hiding", "gave": "Giving"}
    for verb, frame in verbs.items():
        seed, *others = (replace(s, document="all") for s in sales(10, verb, frame))
        # As `frameloom expand` writes them, they name their seed but not its document.
        named = ({"frames": (replace(s.frames[0], provenance={"seed": verb}),)} for s in others)
        others = [proposed(replace(s, **more)) for s, more in zip(others, named, strict=True)]
        bench.add(
            *(replace(s, document=verb) for s in (replace(seed, id=verb), *others)), name=verb
        )
    page = refusal(bench, split="80/10/10", status=["approved", "proposed"])
    assert "because unreviewed proposals stay with their seeds" in page

    while cards := bench.cards():
        for card in cards:
            bench.decide(card, "approved")
    for frame in verbs.values():
        revisions = Revision.objects.filter(frame__name=frame)
        revisions.update(seed=revisions.first())
    parts = parts_of(bench, split="80/10/10")
    for verb in verbs:
        assert [sum(verb in text for text in texts) for texts in parts.values()] == [8, 1, 1]
    refused = through_api(bench, split="80/10/10", by_document=True)
    assert refused.status_code == 422
    assert "because each document stays in one part" in refused.text


def test_a_split_keeps_near_duplicates_together(new_bench, no_training):
    bench = new_bench()
    texts = [
        f"{name} sold the {thing} {end}"
        for name, thing in zip(NAMES, THINGS, strict=True)
        for end in (f"and {name} was glad", f"and {name} was sad, or so I hear")
    ]
    texts += [
        f"{name} at last sold {name}s {thing} to {name} again" for name in NAMES for thing in "ab"
    ]
    parsed = (parse(" ".join(f"{word}/X/0/dep" for word in text.split())) for text in texts)
    bench.add(*(annotate(sentence, "sold", "Commerce_sell", "sell.v") for sentence in parsed))
    homes = {text: part for part, some in parts_of(bench, split="50/50").items() for text in some}
    assert [homes[text] for text in texts[::2]] == [homes[text] for text in texts[1::2]]


def test_a_split_keeps_copies_and_links_together_and_the_test_set_in_test(new_bench, no_training):
    bench = new_bench()
    sold = [labelled_sale(name, thing) for name in NAMES for thing in THINGS[:5]]
    link = Role("Buyer", null="DNI", antecedent=Mention("s1", ((0, 3),)))
    sold[9] = replace(sold[9], frames=(replace(sold[9].frames[0], roles=(link,)),))
    bench.add(*sold)
    bench.add(*(replace(s, text=s.text.upper()) for s in sold[20:]), name="copies.jsonl")
    Sentence.objects.filter(text=sold[30].text).update(is_test=True)
    parts = parts_of(bench, split="60/20/20")
    assert {part: len(texts) for part, texts in parts.items()} == {
        "train": 36,
        "dev": 12,
        "test": 12,
    }
    homes = {(text.lower(), part) for part, texts in parts.items() for text in texts}
    assert len(homes) == len(sold)
    assert dict(homes)[sold[0].text.lower()] == dict(homes)[sold[9].text.lower()]
    assert sold[30].text in parts["test"]


def test_an_archive_keeps_the_letters_of_the_project(mixed):
    mixed.project.name = "Straße"
    mixed.project.save()
    assert mixed.post("archive/")["Content-Disposition"].endswith(quote("straße.frameloom.zip"))
