import io
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.annotations.models import Revision
from annotator.jobs.models import Job
from annotator.jobs.services.runner import run_job
from annotator.proposals.services import corpus_growth, jobs
from annotator.proposals.services.job_requests import request_training
from annotator.proposals.services.queues import waiting
from annotator.proposals.services.refresh import Scope, refresh
from annotator.proposals.services.runs import live_run
from annotator.transfer.services.restore import restore_archive
from expansion import formats
from expansion.corpus import folder
from expansion.corpus.parser import Checkpoint
from expansion.progress import silent
from tests.writing import NAMES, labelled_sale, long_sale, sale, sales

POOL = [
    sale(name, f"thing{n}", verb) for n in range(12) for name in NAMES for verb in ("sold", "vend")
]
POOL += [long_sale(name) for name in NAMES]


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    monkeypatch.setattr(folder, "SHARD_SENTENCES", 50)


def add_corpus(bench, data=None, name="big.jsonl"):
    if data is None:
        formats.write(POOL, bench.folder / name, format="jsonl")
        data = (bench.folder / name).read_bytes()
    bench.post("corpora/", corpora=SimpleUploadedFile(name, data), layout="auto")
    return bench.project.corpora.latest("pk")


@pytest.fixture
def drawing(new_bench):
    """One seed, a queue of three proposals a seed, and a corpus."""
    made = new_bench()
    made.add(labelled_sale("Mia", "bike"))
    made.post("expand/", per_seed="3")
    made.corpus = add_corpus(made)
    return made


def queue(bench):
    return list(
        waiting(bench.project, "review").values_list(
            "sentence__text", "seed", "roles", "confidence", "score", "rank"
        )
    )


@pytest.mark.both_databases
@pytest.mark.both_databases
def test_the_nearest_sentences_are_drawn_and_proposed_without_being_asked(drawing):
    cards = drawing.cards()
    assert len(cards) == 3
    assert drawing.project.sentence_set.filter(text__startswith="Mia sold the thing").count() == 12
    assert cards[0]["document"].startswith("big.jsonl, sentence ")
    page = drawing.get("texts/")
    assert "200 sentences, all parsed" in page.text
    assert [document.name for document, _ in page.context["documents"]] == ["text"]
    drawn = drawing.get("texts/", corpus=drawing.corpus.pk).context["page"].paginator.count
    assert 12 <= drawn <= 32  # four for each proposal, and twenty examples at the most
    assert add_corpus(drawing) == drawing.corpus


def test_decided_sentences_make_room_for_the_next_nearest(drawing, no_training):
    seen = set()
    for _ in range(7):
        for card in drawing.cards():
            seen.add(card["sentence"]["id"])
            assert drawing.decide(card, "rejected").status_code == 200
        drawing.post("expand/", per_seed="3")
    assert len(seen) == 21


def test_units_without_a_seed_get_sentences_to_label(drawing):
    drawing.post(f"lexicon/frames/{drawing.frame().pk}/units/", name="vend.v")
    assert len(drawing.hits(f"lexicon/units/{drawing.frame().units.get(name='vend.v').pk}/")) >= 20


@pytest.mark.both_databases
def test_a_new_seed_gets_the_proposals_of_a_full_run_with_the_same_labeler(
    drawing, languages, monkeypatch
):
    bench = drawing
    words = (*NAMES, "Kim", "bike", "bikeshed", "thing1", "thing2")
    (bench.folder / "vectors").write_text("".join(f"{w} 1 {n}\n" for n, w in enumerate(words)))
    languages.write_text('[und]\nvectors = "vectors"')
    bench.add(*sales(2, "bought", "Commerce_buy"), sale("Zoe", "cap", "bought"), long_sale("Kim"))
    bench.post(f"lexicon/frames/{bench.frame().pk}/units/", name="vend.v")
    trained, before, stale = (
        jobs.labeler_of(bench.project, silent),
        queue(bench),
        bench.cards(),
    )
    roles = {role.name: role.pk for role in bench.frame().roles.all()}
    annotation = {
        "target": [[1, 1]],
        "frame": bench.frame().pk,
        "unit": "sell.v",
        "roles": [
            {"id": roles["Seller"], "runs": [[0, 0]], "null": ""},
            {"id": roles["Goods"], "runs": [[2, 4]], "null": ""},
        ],
    }
    assert bench.save("Kim sold", annotation).status_code == 200
    seed, stages = Revision.objects.latest("pk").pk, []
    run = live_run(bench.project)
    monkeypatch.setattr(jobs, "labeler_of", lambda *_: trained)
    for kind in ("seed", "train"):
        run_job(Job.objects.get(kind=kind, state="waiting").pk)
        extended = queue(bench)
        stages.append(sorted(r[:-1] for r in extended if r[1] == seed and "sold" in r[0]))
    assert live_run(bench.project) == run
    assert len(stages[0]) == 3
    assert stages[0] == stages[1]
    assert [row for row in before if "bought" in row[0]] == [
        r for r in extended if "bought" in r[0]
    ]

    [card, *_] = [card for card in stale if card["annotation"]["unit"] == "sell.v"]
    refresh(bench.actor, trained, Scope(3), silent)
    assert queue(bench) == extended
    bench.decide(card, "approved")
    assert Revision.objects.latest("pk").seed_id  # a card from before keeps its provenance


def test_the_retraining_after_a_new_seed_renews_its_part_of_the_queue_once(drawing):
    drawing.add(long_sale("Kim"), labelled_sale("Ann", "boat"))
    drawing.post("expand/", per_seed="3")
    [annotation] = drawing.annotations("Ann sold the boat")
    annotation = {name: annotation[name] for name in ("target", "frame", "unit", "roles")}
    run = live_run(drawing.project)
    assert drawing.save("Kim sold", annotation).status_code == 200
    drawing.work()
    assert live_run(drawing.project) == run
    version = drawing.project.versions.latest("pk").number
    assert {card["version"] for card in drawing.cards()} == {version} != {run.labeler}
    cards = set(run.proposals.values_list("pk"))
    run_job(request_training(drawing.actor).pk)
    assert set(run.proposals.values_list("pk")) == cards


def test_a_corrected_seed_gets_its_proposals_from_the_retrained_labeler(drawing):
    [annotation] = drawing.annotations("the bike")
    seller, goods = annotation["roles"]
    seller["id"], goods["id"] = goods["id"], seller["id"]
    assert drawing.save("the bike", annotation).status_code == 200
    drawing.work()
    cards = drawing.cards()
    assert {card["version"] for card in cards} == {drawing.project.versions.latest("pk").number}
    assert all(card["annotation"]["roles"][0]["id"] == seller["id"] for card in cards)


@pytest.mark.parametrize("fault", ["damage", "header", "loss"])
def test_shards_are_made_again_and_no_work_is_touched(drawing, fault):
    drawing.decide(drawing.cards()[0], "approved")
    drawing.work()
    work, shard = drawing.export(), sorted(drawing.corpus.folder.glob("given-*"))[0]
    whole = shard.read_bytes()
    if fault == "loss":
        shutil.rmtree(drawing.corpus.folder)
    else:
        (shard if fault == "damage" else shard.with_name(folder.HEADER)).write_bytes(whole[::-1])

    drawing.post("expand/", per_seed="3")
    assert not Job.objects.filter(state="failed").exists()
    assert shard.read_bytes() == whole
    assert (fault != "loss") == ("1 damaged shard" in drawing.get("history/").text)
    assert drawing.export() == work
    assert len(drawing.cards()) == 6


def test_a_passing_failure_deletes_no_shard(drawing):
    shards = sorted(drawing.corpus.folder.glob("given-*"))
    shards.pop().unlink()
    upload = drawing.corpus.source.path
    upload.rename(aside := drawing.folder / "aside")
    drawing.post("corpora/resume/")
    assert "No such file" in Job.objects.get(state="failed").failure
    assert all(shard.exists() for shard in shards)
    aside.rename(upload)
    drawing.post("corpora/resume/")
    assert folder.CorpusFolder(drawing.corpus.folder).is_read


def test_removal_keeps_what_people_have_worked_on(drawing):
    drawing.decide(drawing.cards()[0], "approved")
    work, upload = drawing.export(), drawing.corpus.source.path
    drawing.post(f"corpora/{drawing.corpus.pk}/remove/")
    assert "Kept 1 sentence" in drawing.get("history/").text
    assert drawing.export() == work
    assert drawing.project.documents.count() == 2
    assert not upload.exists()
    assert not drawing.corpus.folder.exists()
    assert add_corpus(drawing).name == "big.jsonl (2)"


def test_purging_a_drawn_sentence_leaves_no_copy_of_it(drawing, own_encodings, settings):
    document = drawing.corpus.source.documents.first()
    assert "The whole corpus" in drawing.get(f"texts/{document.pk}/purge/").text
    drawing.post(f"texts/{document.pk}/purge/", word="purge")
    assert not drawing.project.corpora.exists()
    files = (path for name in ("sources", "corpora") for path in (settings.HOME / name).rglob("*"))
    assert not [path for path in files if path.is_file() and b"thing" in path.read_bytes()]


def test_purging_another_document_spares_a_corpus_without_drawn_sentences(new_bench, own_encodings):
    bench = new_bench()
    bench.add(sale("Tom", "car"))
    corpus = add_corpus(bench)
    bench.post(f"texts/{bench.project.documents.get().pk}/purge/", word="purge")
    assert corpus.source.path.exists()


def test_an_archive_brings_the_corpus_along(drawing):
    archive = io.BytesIO(b"".join(drawing.post("archive/").streaming_content))
    restored = restore_archive(drawing.actor.user, archive, "a.zip")
    drawing.work()
    assert restored.corpora.get().is_complete


def test_a_bad_file_is_named_and_stops_no_other(new_bench):
    bench = new_bench()
    add_corpus(bench, b'{"text": "Fine."}\n{"text": 7}\n', "bad.jsonl")
    good = add_corpus(bench)
    assert "bad.jsonl, line 2" in bench.get("texts/").text
    assert good.is_complete
    assert good.source.documents.count() == 50  # there is no lexicon, so the first ones


def test_raw_text_is_parsed_after_a_pause_and_a_preview_can_become_a_corpus(new_bench):
    bench = new_bench("en")
    text = "\n".join(f"The farmer sold {n} cows." for n in range(2, 70))
    coming = bench.preview("farm.txt", text.encode())
    bench.client.post(f"{bench.url}imports/{coming.pk}/", {"corpus": "", "credit": "A farm"})
    bench.post(f"jobs/{Job.objects.get(kind='corpus').pk}/cancel/")
    assert "Go on parsing" in bench.get("texts/").text
    bench.post("corpora/resume/")
    assert "68 sentences, all parsed" in bench.get("texts/").text
    assert not bench.project.imports.exists()
    assert bench.project.corpora.get().source.credits == ["A farm"]
    assert bench.sentence("sold 2 cows").parse[2].lemma == "sell"


def test_a_job_that_steps_aside_after_each_turn_expands_no_more_often(
    new_bench, no_training, monkeypatch
):
    def in_turns_of_ten(shards, wishes, progress, only_wanted):
        last = 20 if only_wanted else len(POOL)  # the seed's word is in the first twenty
        while parsed[-1] < last:
            parsed.append(parsed[-1] + 10)
            yield Checkpoint(parsed[-1], max(0, 20 - parsed[-1]), wanted_changed=False)

    bench, parsed, expanded = new_bench(), [0], []
    bench.add(labelled_sale("Mia", "bike"))
    monkeypatch.setattr(corpus_growth, "parse_corpus", in_turns_of_ten)
    monkeypatch.setattr(folder.CorpusFolder, "unparsed", lambda _: range(parsed[-1], len(POOL)))
    monkeypatch.setattr(corpus_growth, "_FIRST_QUEUE_AT", 10)
    monkeypatch.setattr(corpus_growth, "request_expansion", lambda *_: expanded.append(parsed[-1]))
    monkeypatch.setattr("annotator.jobs.services.time_slices.should_yield", lambda: True)
    add_corpus(bench)
    assert expanded == [10, 20, 80, 200]
    bench.post("corpora/resume/")
    assert len(expanded) == 4
