import json
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotator.api.tokens import create_token
from annotator.api.views import openapi_schema
from annotator.jobs.models import Job, State
from annotator.proposals.models import ProposedUnit
from expansion import formats
from tests.app.conftest import run_waiting
from tests.writing import labelled_sale, sale

SALE = {
    "target": [[4, 8]],
    "frame": "Commerce_sell",
    "lu": "sell.v",
    "roles": [{"name": "Seller", "spans": [[0, 3]]}],
}


def operations():
    paths = openapi_schema()["paths"]
    return [(method, path, each) for path in paths for method, each in paths[path].items()]


class Api:
    """A user's script. A path without a leading slash is in the project."""

    def __init__(self, username, folder):
        self.user, self.folder = User.objects.create_user(username), folder
        self.headers = {"Authorization": f"Bearer {create_token(self.user, 'tests')[1]}"}
        self.client = Client(enforce_csrf_checks=True, headers=self.headers)
        self.project = self.post("/projects/", name="Sales", language="und")["id"]

    def url(self, path):
        return "/api/v1" + (path if path[:1] == "/" else f"/projects/{self.project}/{path}")

    def send(self, method, path, /, expect=None, **body):
        response = self.client.generic(method, self.url(path), json.dumps(body), "application/json")
        return self._answer(response, expect)

    def get(self, path, /, expect=None, **query):
        return self._answer(self.client.get(self.url(path), query), expect)

    def post(self, path, /, **body):
        return self.send("POST", path, **body)

    def upload(self, name, data, path="imports/", **fields):
        (self.folder / name).write_bytes(data)
        with (self.folder / name).open("rb") as file:
            return self._answer(self.client.post(self.url(path), {"file": file, **fields}), None)

    def all(self, path, /, **query):
        return self.get(path, **query)["results"]

    def add(self, *sentences, name="text.jsonl"):
        formats.write(sentences, self.folder / name, format="jsonl")
        self.upload(name, (self.folder / name).read_bytes(), confirmed=True)
        self.work()

    def work(self, *, trains=False):
        waiting = Job.objects.filter(state=State.WAITING).exclude(kind="" if trains else "train")
        run_waiting(waiting)

    def sentence(self, word):
        [found] = self.all("sentences/", q=word)
        return found

    def exported(self, **options):
        return list(map(json.loads, self.post("export/", alone=True, **options).splitlines()))

    def _answer(self, response, expect):
        if response.streaming:
            return b"".join(response.streaming_content)
        is_expected = response.status_code == expect if expect else response.status_code < 300
        assert is_expected, (response.status_code, response.text)
        return response.json() if response.content else None


@pytest.fixture
def new_api(db, settings, tmp_path):
    settings.HOME = tmp_path
    return lambda username: Api(username, tmp_path)


@pytest.fixture
def api(new_api):
    """One seed and three open sentences."""
    made = new_api("ada")
    made.add(
        labelled_sale("Mia", "bike"), sale("Tom", "car"), sale("Mia", "van"), sale("Zoe", "hat")
    )
    return made


def _teamwork(api):
    """A campaign with a worker, and an assignment with a dispute and a held item."""
    campaign = api.post("campaigns/", title="Sales", names=["sell.v"])["id"]
    api.work()
    link = urlsplit(api.post(f"campaigns/{campaign}/open/")["link"]).path
    Client().post(f"{link}join/", {"parameters": {}}, "application/json")
    assignment = api.post("assignments/", kind="documents", names=["more"], copies=2)["id"]
    api.work()
    other = Api("bea", api.folder)
    other.project = api.project
    other.post("/projects/join/", link=api.post("invitations/", rank="manager")["link"])
    for person, annotations in ((other, []), (api, [SALE])):
        first, second = person.post(f"assignments/{assignment}/leases/")["leases"]
        person.send("PUT", f"leases/{first['id']}/", annotations=annotations)
    other.send("PATCH", f"frames/{api.all('frames/')[0]['id']}/", definition="Selling.")
    return {
        "others_event_id": api.all("events/", kind="lexicon")[0]["id"],
        "campaign_id": campaign,
        "link": link.split("/")[2],
        "worker_id": api.all(f"campaigns/{campaign}/workers/")[0]["id"],
        "assignment_id": assignment,
        "lease_id": second["id"],
        "dispute_id": api.all("disputes/")[0]["id"],
        "user_id": other.user.pk,
    }


@pytest.fixture
def ids(api):
    """Something of each kind that an address can name."""
    api.add(sale("Ida", "boat"), sale("Max", "sofa"), name="more.jsonl")
    [frame], [seed] = api.all("frames/"), api.all("seeds/")
    sentence, other = api.sentence("car"), api.post("frames/", name="Trade")["id"]
    posted = SALE | {"sentence": sentence["id"], "confidence": 0.5}
    proposed = ProposedUnit.objects.create(
        frame_id=frame["id"],
        name="vend.v",
        probability=0.5,
        occurrences=1,
        reasons=["near sell.v"],
        examples=[[seed["sentence"]["id"], [[4, 8]], frame["id"], []]],
    )
    api.exported()
    return _teamwork(api) | {
        "project_id": api.project,
        "frame_id": frame["id"],
        "role_id": api.get(f"frames/{frame['id']}/")["roles"][0]["id"],
        "unit_id": api.all("units/")[0]["id"],
        "relation_id": api.post("relations/", kind="Using", parent=other, child=frame["id"])["id"],
        "document_id": sentence["document_id"],
        "sentence_id": sentence["id"],
        "word": 1,
        "annotation_id": seed["id"],
        "proposal_id": api.post("proposals/", model="m", proposals=[posted])["ids"][0],
        "proposed_id": proposed.pk,
        "import_id": api.upload("later.txt", b"Not yet.")["id"],
        "corpus_id": api.upload("empty.txt", b"", "corpora/")["id"],
        "job_id": api.post("train/")["id"],
        "event_id": api.all("events/", kind="export")[0]["id"],
        "thread_id": api.post(f"annotations/{seed['id']}/threads/", text="Why?")["id"],
        "invitation_id": api.post("invitations/", rank="viewer")["id"],
        "token_id": api.post("/tokens/", name="spare")["id"],
    }
