import io
import json
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from annotator.annotations.models import Revision
from annotator.lexicon.services.loader import load_lexicon
from annotator.projects.models import Project
from annotator.transfer.services.tables import ARCHIVED
from tests.writing import labelled_sale


def archive_of(bench):
    return b"".join(bench.post("archive/").streaming_content)


def restored(bench, data, **answers):
    """A bench on the new project, or the page with the refusal or the question."""
    upload = SimpleUploadedFile("kept.zip", data)
    response = bench.client.post("/projects/restore/", {"archive": upload, **answers}, follow=True)
    if not response.redirect_chain or response.redirect_chain[-1][0] == "/":
        return response.text
    other = type(bench)(bench.actor.user, bench.folder)
    other.project.delete()
    other.url = response.redirect_chain[-1][0]
    other.project = Project.objects.get(pk=other.url.split("/")[2])
    other.work()
    return other


def changed(data, member, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if member in name else old.read(name))
    return file.getvalue()


# These tables belong to one installation, or are made anew from the rest.
LEFT_OUT = (
    *("projects.Membership", "members.Invitation", "jobs.Job"),
    *("texts.UnitCount", "annotations.OpenRole"),
)


def test_every_table_of_a_project_is_archived_or_knowingly_left_out():
    ours = (m for m in apps.get_models() if m.__module__.startswith("annotator."))
    of_no_project = {"projects.Project", "api.Token", "accounts.Attempt", "accounts.ResetLink"}
    assert {model._meta.label for model in ours} - of_no_project == {*ARCHIVED, *LEFT_OUT}


@pytest.mark.parametrize(
    "archive", sorted(Path(__file__).parents[2].glob("releases/*.zip")), ids=lambda path: path.stem
)
def test_the_archive_of_every_release_restores_whole(new_bench, no_training, archive):
    other = restored(new_bench(), archive.read_bytes(), asked=1, same_people="ada")
    everything = other.export(status=["approved", "proposed"], with_unlabelled="on")
    assert everything == archive.with_suffix(".jsonl").read_bytes()
    assert Revision.objects.filter(status="rejected").exists()


def test_a_restored_project_has_the_same_corpus_queue_and_history_and_can_undo(bench):
    accepted, rejected, _ = bench.cards(count=3)
    bench.decide(accepted, "approved")
    bench.decide(rejected, "rejected", reason="frame")
    bench.post(f"lexicon/frames/{bench.frame().pk}/reshape/", action="rename", name="Sale")
    bench.post("expand/")
    assert bench.frame("Sale")
    everything = {"status": ["approved", "proposed"], "with_unlabelled": "on"}
    data = archive_of(bench)
    for other in (restored(bench, data), restored(bench, data)):
        assert other.export(**everything) == bench.export(**everything)
        assert load_lexicon(other.project) == load_lexicon(bench.project)
        assert other.hits(filler="bike") == ["sold"]
        history = [
            list(
                Revision.objects.filter(instance__project=b.project)
                .order_by("pk")
                .values_list("status", "created", "author")
            )
            for b in (bench, other)
        ]
        assert history[0] == history[1]
    assert (
        other.project.sources.get().path.read_bytes() == (bench.folder / "text.jsonl").read_bytes()
    )
    [reason] = Revision.objects.get(current_of__project=other.project, status="rejected").reasons
    assert reason[1] == other.frame("Sale").pk
    [card] = other.cards(count=3)
    assert other.decide(card, "approved").status_code == 200
    other.undo_latest()
    assert {s.frames[0].frame for s in other.exported()} == {"Commerce_sell"}
    assert {s.frames[0].frame for s in bench.exported()} == {"Sale"}


def test_people_who_are_not_known_here_keep_their_names_and_get_no_access(new_bench, no_training):
    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"))
    other = restored(
        bench, changed(archive_of(bench), "project.json", lambda d: d.replace(b'"ada"', b'"bea"'))
    )
    author = Revision.objects.get(instance__project=other.project).author
    assert (author.username, author.is_active, author.has_usable_password()) == (
        "bea",
        False,
        False,
    )
    assert [m.user for m in other.project.memberships.all()] == [User.objects.get(username="ada")]


def test_work_is_credited_to_a_namesake_only_if_the_restorer_says_so(new_bench, no_training):
    def author(project_id):
        return Revision.objects.get(instance__project=project_id).author.username

    def by_api(**answers):
        upload = {"file": SimpleUploadedFile("kept.zip", data), **answers}
        return bench.client.post("/api/v1/projects/restore/", upload).json()

    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"))
    data = archive_of(bench)
    assert author(restored(bench, data).project) == author(by_api()["id"]) == "ada"  # her own

    User.objects.update(date_joined=timezone.now())  # now it is another installation's ada
    assert "Are these the same people?" in restored(bench, data)
    assert "bea: that is not" in by_api(same_people="bea")["error"]
    assert Project.objects.count() == 3
    assert author(restored(bench, data, asked=1, same_people="ada").project) == "ada"
    assert author(by_api(same_people="ada")["id"]) == "ada"
    User.objects.create_user("Ada.Restored")
    other = restored(bench, data, asked=1)
    assert author(other.project) == author(by_api()["id"]) == "ada.restored-2"
    assert "ada.restored-2" in other.get("members/").text


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("Revision", lambda data: data[:40], "damaged"),
        (
            "texts.Sentence",
            lambda data: b"",
            "damaged",
        ),  # its annotations would point to the original
        (
            "Source",
            lambda data: json.dumps([*json.loads(data)[:3], "../1", *json.loads(data)[4:]]),
            "damaged",
        ),
        ("project.json", lambda data: data.replace(b'"format":1', b'"format":99'), "later version"),
    ],
)
def test_a_bad_archive_leaves_nothing(new_bench, no_training, member, change, message):
    bench = new_bench()
    bench.add(labelled_sale("Mia", "bike"))
    assert message in restored(bench, changed(archive_of(bench), member, change))
    assert (Project.objects.count(), Revision.objects.count()) == (1, 1)
    assert "no project archive" in restored(bench, bench.export(alone=""))
