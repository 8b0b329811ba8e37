from django.test import Client

from annotator.api.models import Token
from tests.app.api.conftest import SALE


def test_filters_and_bodies_reach_nothing_in_another_project(ids, new_api):
    stranger, sale = new_api("eve"), SALE | {"sentence": ids["sentence_id"]}
    assert [project["id"] for project in stranger.all("/projects/")] == [stranger.project]
    for path, query in [
        ("sentences/", {"document": ids["document_id"]}),
        ("annotations/", {"sentence": ids["sentence_id"] - 1}),
        ("units/", {"frame": ids["frame_id"]}),
        ("relations/", {"frame": ids["frame_id"]}),
        ("queues/review/", {"sentence": ids["sentence_id"]}),
    ]:
        assert stranger.all(path, **query) == []
    stranger.post("annotations/", expect=422, **sale)
    stranger.post("proposals/", expect=422, model="m", proposals=[sale | {"confidence": 0.5}])


def test_a_token_is_shown_once_and_can_be_revoked(api):
    page = Client()
    page.force_login(api.user)
    secret = page.post("/api/tokens/", {"name": "nightly"}).context["secret"]
    assert secret not in page.get("/api/tokens/").text + str(list(Token.objects.values()))
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert api.all("/tokens/")[0]["last_used"] is None
    assert script.get("/api/v1/user/").json()["username"] == "ada"
    token = api.all("/tokens/")[0]
    assert token["last_used"]
    assert script.get("/api/tokens/").url.startswith("/login/")
    page.post(f"/api/tokens/{token['id']}/revoke/")
    assert script.get("/api/v1/user/").json()["code"] == "unauthenticated"


def test_a_session_needs_its_csrf_token(api):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(api.user)
    headers = {"X-CSRFToken": str(browser.get("/api/docs/").context["csrf_token"])}
    assert browser.post(api.url("train/"), {}, "application/json").status_code == 403
    assert (
        browser.post(api.url("train/"), {}, "application/json", headers=headers).status_code == 202
    )


def test_bad_input_gets_a_named_error(api):
    for body, status in [
        (b'{"name": "a\\u0000"}', 422),
        (b'{"name": "\\ud800"}', 422),
        (b'{"\\ud800": 1}', 400),
        (b'{"name": ' + b"9" * 5000 + b"}", 400),
        (b"[" * 100_000, 400),
        (b'{"name": NaN}', 400),
        (b'{"name": 1}', 400),
        (b"\xff", 400),
        (b"null", 400),
        (b'{"name": "X", "defintion": ""}', 400),
        (b" " * 5_000_001, 413),
    ]:
        response = api.client.post(api.url("frames/"), body, "application/json")
        assert (response.status_code, "error" in response.json()) == (status, True), body[:30]
    assert api.client.post(api.url("frames/"), "X", "text/plain").status_code == 415
    api.get(f"frames/{10**30}/", expect=404)
    api.get(f"/projects/{10**30}/", expect=404)
    api.get("frames", expect=404)
    api.get("annotations/", expect=422, word="\0")
    assert api.get("sentences/", expect=400, offset=10**30)["problems"][0]["field"] == "offset"
