from uuid import uuid4

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from annotator.accounts.services.links import first_account_token

ACCOUNT = {"username": "ada", "password1": "loom-and-shuttle", "password2": "loom-and-shuttle"}


def test_ids_of_another_project_lead_nowhere(bench, new_bench):
    other, [card, *_] = new_bench(), bench.cards()
    token = bench.decide(card, "approved").token
    assert other.get(f"sentences/{card['sentence']['id']}/words/0/").status_code == 404
    assert other.get(f"lexicon/frames/{card['annotation']['frame']}/").status_code == 404
    frame, seed = bench.frame(), card["seed"]["id"]
    unit, document = frame.units.get().pk, bench.project.documents.get().pk
    event = bench.actor.record("bulk", "", token=uuid4()).pk
    for path in (
        *(f"lexicon/units/{unit}/{page}" for page in ("", "annotated/", "valence/", "edit/")),
        *(f"sentences/{card['sentence']['id']}/{part}" for part in ("tokens/", "words/0/history/")),
        f"lexicon/frames/{frame.pk}/roles/{frame.roles.first().pk}/",
        f"texts/{document}/",
        f"seeds/{seed}/",
    ):
        assert (bench.get(path).status_code, other.get(path).status_code) == (200, 404), path
    assert other.post(f"history/{event}/undo/").status_code == 404
    assert (
        other.get("sentences/suggestions/", sentences=card["sentence"]["id"]).json()["editions"]
        == {}
    )
    for query in ({"word": "sold"}, {"role": "Goods"}, {"unit": "sell.v"}, {"annotator": "ada"}):
        assert bench.hits(**query)
        assert other.hits(**query) == []
    assert other.decide(card, "rejected").status_code == 409
    assert other.send(undo=token).status_code == 400


def test_the_link_creates_one_account_and_then_stops_working(client):
    link = reverse("first_account", args=[first_account_token()])
    assert client.post("/welcome/guess/", ACCOUNT).status_code == 404
    assert client.post(link, ACCOUNT, follow=True).context["user"].username == "ada"
    assert Client().post(link, ACCOUNT | {"username": "eve"}).status_code == 404
    assert User.objects.count() == 1


def test_other_host_names_are_refused(client):
    assert client.get("/login/", headers={"Host": "rebound.example"}).status_code == 400
