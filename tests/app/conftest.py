import json
from uuid import uuid4

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from annotator.jobs.models import Job, State
from annotator.jobs.services.runner import run_job
from annotator.projects.services.projects import create_project
from annotator.texts.models import sentences_of
from expansion import formats
from tests.writing import labelled_sale, sale


@pytest.fixture(autouse=True)
def _installation(db, settings, tmp_path):
    settings.HOME = tmp_path


@pytest.fixture
def own_encodings(monkeypatch, tmp_path):
    """For a test that purges, and would otherwise empty the cache that all tests share."""
    monkeypatch.setattr(
        "expansion.encoding.cache.EncodingCache.path", tmp_path / "encodings.sqlite3"
    )


@pytest.fixture
def no_training(settings):
    """For tests that never look at a labeler, and would spend their time making one."""
    settings.JOB_STEPS = settings.JOB_STEPS | {"train": f"{__name__}.do_nothing"}


def do_nothing(actor, progress):
    pass


def run_waiting(waiting):
    while job := waiting.order_by("pk").first():
        run_job(job.pk)
        # Some kinds try again for ever, and the test would hang.
        assert not (stuck := waiting.filter(pk=job.pk).exclude(failure="")), stuck[0].failure


class Workbench:
    """A project as its manager uses it: through HTTP, with jobs run on the spot."""

    def __init__(self, user, folder, language="und"):
        self.actor = create_project(user, "Sales", language)
        self.project, self.folder = self.actor.project, folder
        self.url = f"/projects/{self.project.pk}/"
        self.client = Client()
        self.client.force_login(user)

    def get(self, path, **query):
        return self.client.get(self.url + path, query)

    def post(self, path, **data):
        response = self.client.post(self.url + path, data)
        self.work()
        return response

    def work(self):
        run_waiting(Job.objects.filter(state=State.WAITING))

    def upload(self, name, data):
        """With its preview confirmed, unless it cannot be read."""
        coming = self.preview(name, data)
        if coming.state == "previewed":
            self.post(f"imports/{coming.pk}/")
        return self.project.imports.get(pk=coming.pk)

    def preview(self, name, data):
        self.post("texts/", files=SimpleUploadedFile(name, data))
        return self.project.imports.filter(outcome="", name=name).latest("pk")

    def add(self, *sentences, name="text.jsonl"):
        formats.write(sentences, self.folder / name, format="jsonl")
        done = self.upload(name, (self.folder / name).read_bytes())
        assert done.state == "done", done.failure
        return done

    def sentence(self, words):
        return sentences_of(self.project).get(text__contains=words)

    def cards(self, queue="review", **query):
        return self.get(f"{queue}/cards/", **query).json()["cards"]

    def send(self, **message):
        message.setdefault("token", str(uuid4()))
        body = json.dumps(message)
        response = self.client.post(self.url + "decisions/", body, "application/json")
        response.token = message["token"]
        return response

    def decide(self, card, status, **changes):
        shown = {key: card[key] for key in ("proposal", "origin", "annotation")}
        place = {"sentence": card["sentence"]["id"], "edition": card["sentence"]["edition"]}
        return self.send(status=status, **place | shown | changes)

    def save(self, words, annotation, status="approved", **more):
        sentence = self.sentence(words)
        message = {
            "sentence": sentence.pk,
            "edition": sentence.edition,
            "base": annotation.get("base"),
        }
        return self.send(status=status, annotation=annotation, **message | more)

    def frame(self, name="Commerce_sell"):
        return self.project.frames.get(name=name)

    def hits(self, path="search/", **query):
        """The words of each line of a concordance."""
        data = self.get(path, **query).context["data"]
        words = {sentence["id"]: sentence["words"] for sentence in data["sentences"]}
        return [
            " ".join(w for a, b, *_ in hit["target"] for w, _ in words[hit["sentence"]][a : b + 1])
            for hit in data["hits"]
        ]

    def undo_latest(self):
        event = self.project.events.filter(token__isnull=False, is_undone=False).latest("pk")
        return self.client.post(f"{self.url}history/{event.pk}/undo/", follow=True).text

    def annotations(self, words):
        [row] = self.get("label/", sentence=self.sentence(words).pk).context["data"]["sentences"]
        return row["annotations"]

    def export(self, format="jsonl", **options):
        options.setdefault("alone", "on")
        options.setdefault("status", "approved")
        return b"".join(self.post("export/", format=format, **options).streaming_content)

    def exported(self, **options):
        (self.folder / "export.jsonl").write_bytes(self.export(**options))
        return formats.read(self.folder / "export.jsonl").sentences


@pytest.fixture
def new_bench(tmp_path):
    user = User.objects.create_user("ada")
    return lambda language="und": Workbench(user, tmp_path, language)


@pytest.fixture
def bench(new_bench):
    """One seed and three open sentences, expanded."""
    made = new_bench()
    made.add(
        labelled_sale("Mia", "bike"), sale("Tom", "car"), sale("Mia", "van"), sale("Zoe", "hat")
    )
    made.post("expand/")
    return made
