import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from io import BytesIO

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.jobs.services.runner import run_job
from annotator.labelers.models import model_path
from annotator.projects.models import Membership, Project, Rank
from annotator.transfer.models import Export
from annotator.transfer.services import exporter
from annotator.transfer.services import purge as purging
from annotator.transfer.services.fingerprints import SentenceMatcher
from annotator.transfer.services.project_data import ProjectData
from annotator.transfer.services.redaction import PurgedNames
from expansion import formats
from expansion.encoding.cache import EncodingCache
from tests.app.transfer.test_archives import archive_of
from tests.rigs.installation import sales
from tests.writing import labelled_sale, sale

pytestmark = pytest.mark.usefixtures("own_encodings")


def test_what_was_accepted_from_a_purged_seed_stays_and_borrowers_lose_their_labeler(new_bench):
    bench, borrower = new_bench(), new_bench()
    bench.add(
        replace(labelled_sale("Mia", "bike"), document="secret"),
        sale("Tom", "car"),
        sale("Al", "ox"),
    )
    bench.post("expand/")
    bench.decide(bench.cards()[0], "approved")
    borrower.add(labelled_sale("Zoe", "hat"))
    borrower.post("training/", lender=bench.project.pk)
    assert borrower.project.versions.latest("number").borrowed

    purge = f"texts/{bench.project.documents.get(name='secret').pk}/purge/"
    assert "Nothing was deleted" in bench.post(purge, word="").text
    bench.client.post(bench.url + purge, {"word": "purge"})
    assert bench.cards() == bench.hits(word="bike") == []  # before the job has run
    bench.post(f"jobs/{bench.project.jobs.get(kind='purge').pk}/cancel/")
    assert bench.project.jobs.get(kind="purge").state == "done"
    assert not model_path(borrower.project).exists()
    [sentence] = bench.exported()
    assert sentence.frames[0].provenance.keys() & {"origin", "seed"} == {"origin"}
    assert bench.project.versions.latest("number").instances == 1


def test_only_a_manager_purges_a_project_and_others_stay(bench, new_bench):
    other = new_bench()
    other.add(labelled_sale("Zoe", "hat"))
    bench.decide(bench.cards()[0], "approved")
    Membership.objects.update(rank=Rank.CURATOR)
    assert bench.post("purge/", word="purge").status_code == 403
    assert bench.post("archive/").status_code == 403
    Membership.objects.update(rank=Rank.MANAGER)
    bench.post("purge/", word="Purge")
    assert list(Project.objects.all()) == [other.project]
    assert other.hits(word="hat") == ["hat"]


@pytest.fixture
def secret(new_bench, no_training):
    """A project with the documents "Meyer" and "Meyer 2", from a file each."""
    made = new_bench()
    made.add(replace(labelled_sale("Mia", "quokkahutch"), document="Meyer"), name="talk.jsonl")
    made.add(replace(sale("Tom", "car"), document="Meyer 2"), name="other.jsonl")
    made.purge = f"texts/{made.project.documents.get(name='Meyer').pk}/purge/"
    return made


def history(bench):
    return list(bench.project.events.order_by("pk").values_list("summary", flat=True))


def test_history_says_purged_only_when_it_is_done(secret, monkeypatch):
    for _ in range(2):  # a double click
        assert secret.client.post(secret.url + secret.purge, {"word": "purge"}).status_code == 302
    job = secret.project.jobs.get(kind="purge")
    again = {"confirm": "purge"}, "application/json"
    address = f"/api/v1{secret.url}{secret.purge.replace('texts', 'documents')}"
    assert secret.client.post(address, *again).json()["id"] == job.pk
    with monkeypatch.context() as patch:
        patch.setattr(purging, "scrub", lambda _: 1 / 0)
        run_job(job.pk)
    assert history(secret)[-1] == "Began to purge a document of 1 sentence."
    run_job(job.pk)
    assert history(secret)[-1] == "Purged a document of 1 sentence."


@pytest.mark.parametrize("left", ["document", "project", "project in use again"])
def test_a_purge_that_an_earlier_release_gave_up_is_taken_up(secret, left):
    documents, is_whole = secret.project.documents, left != "document"
    (documents.all() if left == "project" else documents.filter(name="Meyer")).update(ready=False)
    secret.project.sources.filter(name="talk.jsonl").update(digest="purged-1")
    secret.actor.record("assignment", "Handed out 1 item as “Meyer”.")
    failed = {"state": "failed", "attempts": 3, "arguments": {"whole": True} if is_whole else {}}
    secret.project.jobs.create(user=secret.actor.user, kind="purge", **failed)
    import_module("annotator.jobs.migrations.0003_take_up_failed_purges").take_up(apps, None)
    secret.work()
    assert Project.objects.exists() == (left != "project")
    if left != "project":
        assert [document.name for document in documents.all()] == ["Meyer 2"]
        assert history(secret)[-1] == "Handed out 1 item as “[purged]”."
        assert archive_of(secret)


def add_lexicon(bench, name, data):
    bench.post("lexicon/add/", lexicon="upload", lexicon_file=SimpleUploadedFile(name, data))
    coming = bench.project.imports.get(name=name)
    bench.post(f"imports/{coming.pk}/", credit=f"By the makers of a lexicon, {coming.pk}")
    return bench.project.sources.get(name=name)


def test_a_lexicons_upload_goes_only_if_it_holds_the_text_and_its_credit_never(secret):
    def corpus(goods):
        formats.write([labelled_sale("Mia", goods)], secret.folder / "a.xml", format="salsa")
        return (secret.folder / "a.xml").read_bytes()

    unrelated = [
        add_lexicon(secret, "frames.csv", b"frame,roles,units\nTheft,Thief,steal.v\n"),
        add_lexicon(secret, "salsa.xml", corpus("wheelbarrow")),
    ]
    holding = add_lexicon(secret, "annotated.xml", corpus("quokkahutch"))
    assert secret.get(secret.purge).context["uploads"] == ["talk.jsonl", "annotated.xml"]
    secret.post(secret.purge, word="purge")
    assert [source.path.exists() for source in (*unrelated, holding)] == [True, True, False]
    assert any("frames.csv" in line for line in history(secret))
    with zipfile.ZipFile(BytesIO(secret.export(alone="", with_unlabelled="on"))) as exported:
        credits = json.loads(exported.read("manifest.json"))["credits"]
    assert credits == [source.credits[0] for source in (*unrelated, holding)]


def test_nothing_goes_that_the_confirmation_has_not_named(secret):
    for title in ("", "Week 1"):
        secret.post("team/assign/", kind="documents", names="Meyer", title=title, twice=0)
        secret.post(f"team/assignments/{secret.project.assignments.latest('pk').pk}/close/")
    waiting = secret.preview("later.jsonl", sales("later", 1))
    shown = secret.get(secret.purge).context
    assert (shown["titles"], shown["unchecked_uploads"]) == (["Meyer"], ["later.jsonl"])

    broken = secret.upload("broken.jsonl", b'{"text": 7}')
    stale = secret.post(secret.purge, word="purge", uploads=" ".join(map(str, shown["source_ids"])))
    assert (stale.status_code, stale.context["failed_uploads"]) == (409, ["broken.jsonl"])
    assert broken.source.path.exists()
    secret.post(secret.purge, word="purge", uploads=" ".join(map(str, stale.context["source_ids"])))
    assert [each.source.path.exists() for each in (waiting, broken)] == [True, False]
    assert [each.title for each in secret.project.assignments.all()] == ["Assignment 1", "Week 1"]


def test_what_a_running_job_writes_after_the_confirmation_goes_too(secret):
    secret.client.post(secret.url + secret.purge, {"word": "purge"})
    secret.actor.record("assignment", "Handed out 1 item as “Meyer”.")
    secret.work()
    assert "Meyer" not in repr([history(secret), list(secret.project.jobs.values())])


LONG = "The interview with " + "very " * 20 + "many words"


@pytest.mark.parametrize(
    ("name", "message", "redacted"),
    [
        ("1", "Imported 1: 1 sentence, 1 annotation.", "Imported []: 1 sentence, 1 annotation."),
        ("text", "Kept the text of a, text and b.", "Kept the text of a, [] and b."),
        ("corpus", "Cancelled: Preparing the corpus.", "Cancelled: Preparing the corpus."),
        ("Meyer", "Closed “meyer, again”, not “Meyer 2”.", "Closed “[]”, not “Meyer 2”."),
        ("a (b).txt", "Skipped a (b).txt since data (b).txt", "Skipped [] since data (b).txt"),
        ("访谈", "Opened “访谈第一批”.", "Opened “[]”."),
        (LONG, f"Handing out “{f'a and {LONG}'[:100]}”", "Handing out “[]”"),
    ],
    ids=range(7),
)
def test_a_name_goes_and_the_words_around_it_stay(new_bench, no_training, name, message, redacted):
    bench = new_bench()
    bench.add(replace(sale("Tom", "car"), document="Meyer 2"))
    names = PurgedNames(ProjectData(bench.project.pk), [name])
    assert names.redacted(message) == redacted.replace("[]", "[purged]")


def test_the_cache_of_encodings_is_cleared_even_beside_a_reader(no_training):
    with closing(sqlite3.connect(EncodingCache.path, isolation_level=None)) as reader:
        reader.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE encodings AS SELECT 'quokka';"
            "BEGIN; SELECT * FROM encodings"
        )
        EncodingCache().clear()
        assert not list(EncodingCache.path.parent.glob(f"{EncodingCache.path.name}*"))


def test_an_export_that_a_purge_overtakes_leaves_no_manifest(
    new_bench, no_training, own_encodings, monkeypatch
):
    bench, pack = new_bench(), exporter._pack
    bench.add(labelled_sale("Mia", "quokka"), name="quokka.jsonl")

    def purging_first(*arguments):
        document = bench.project.documents.get()
        bench.post(f"texts/{document.pk}/purge/", word="purge")
        assert not bench.project.documents.exists()
        return pack(*arguments)

    monkeypatch.setattr(exporter, "_pack", purging_first)
    answer = bench.client.post(f"/api/v1{bench.url}export/", {}, "application/json")
    assert (answer.status_code, Export.objects.count()) == (409, 0)


@pytest.mark.parametrize(
    ("sentence", "is_there"),
    [
        ("Nora sold the old boat to her neighbour , and left .", True),
        ("Nora sold the old boat to her", True),
        ("Then it rained. He paid for all of it in cash.", True),
        ("Nora sold the old boat to a stranger.", False),
        ("Yes.", False),
    ],
)
def test_a_lexicons_sentence_is_known_however_it_is_cut(sentence, is_there):
    text = "Nora sold the old boat to her neighbour, and left.\nYes.\n"
    text += "He paid for all of it in cash."
    assert SentenceMatcher(text).overlap(sentence) is is_there


def test_a_correction_hides_no_upload_and_no_manifest_keeps_the_digest(secret):
    formats.write([labelled_sale("Mia", "quokkahutch")], secret.folder / "a.xml", format="salsa")
    add_lexicon(secret, "annotated.xml", (secret.folder / "a.xml").read_bytes())
    secret.export(alone="", offsets_only="on")
    correction = {"edition": 0, "action": "split sentence", "word": 2}
    for sentence in secret.project.sentence_set.filter(text__contains="quokkahutch"):
        path = f"{secret.url}sentences/{sentence.pk}/tokens/"
        secret.client.post(path, correction, "application/json")
    assert "annotated.xml" in secret.get(secret.purge).context["uploads"]
    secret.post(secret.purge, word="purge")
    assert not Export.objects.exists()
