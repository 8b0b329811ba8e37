"""A double click or a reload sends a form twice. The browser sees only the second answer."""

import copy
import re

import pytest
from django.contrib.auth.models import User
from django.core.cache import caches
from django.test import Client

from annotator.accounts.services.passwords import make_reset_link
from annotator.api.models import Token
from annotator.members.services.invitations import invite
from annotator.projects.models import Project, Rank
from annotator.projects.services.projects import create_project

PASSWORD = "loom-and-shuttle"
NEW = {"new_password1": "warp-and-weft", "new_password2": "warp-and-weft"}


@pytest.fixture
def ada():
    client = Client(enforce_csrf_checks=True)
    client.user = User.objects.create_superuser("ada", password=PASSWORD)
    client.force_login(client.user)
    return client


@pytest.fixture(params=["unseen", "seen"])
def twice(request):
    """The first answer's cookies may or may not have reached the browser."""

    def send(client, page, action=None, **form):
        form["csrfmiddlewaretoken"] = token_on(client.get(page))
        before = copy.deepcopy(client.cookies)
        client.post(action or page, form)
        if request.param == "unseen":
            client.cookies = before
        answer = client.post(action or page, form, follow=True)
        assert answer.status_code == 200
        answer.again = lambda: client.post(action or page, form, follow=True)
        return answer

    return send


def token_on(page):
    return re.search('name="csrfmiddlewaretoken" value="(\\w+)"', page.text)[1]


def test_a_project_and_the_demo_are_made_once_for_each_page(ada, twice):
    for number in (1, 2):
        answer = twice(ada, "/projects/new/", name="Sales", language="en", lexicon="empty")
        assert answer.context["project"] == Project.objects.latest("pk")
        assert Project.objects.count() == number
    twice(ada, "/", "/projects/demo/")
    assert Project.objects.filter(name="FrameNet demo").count() == 1


def test_joining_logs_the_newcomer_in_and_the_used_link_leads_to_the_project(ada, twice):
    actor, bea = create_project(ada.user, "Sales", "en"), Client(enforce_csrf_checks=True)
    _, link = invite(actor, Rank.ANNOTATOR)
    answer = twice(bea, link, username="bea", password1=PASSWORD, password2=PASSWORD)
    assert (answer.context["user"].username, answer.context["project"]) == ("bea", actor.project)
    assert bea.get(link, follow=True).context["project"] == actor.project
    assert Client().get(link).status_code == 404


def test_a_password_is_set_and_its_owner_is_logged_in(ada, twice):
    assert "Your password is changed" in twice(ada, "/account/", old_password=PASSWORD, **NEW).text
    link = make_reset_link(ada.user)[1]
    assert "Your password is set" in twice(Client(enforce_csrf_checks=True), link, **NEW).text


def test_the_link_that_is_shown_is_the_one_that_was_made(ada, twice):
    project = create_project(ada.user, "Sales", "en").project
    form = {"rank": Rank.ANNOTATOR, "places": 1, "days": 7}
    invited = twice(ada, f"/projects/{project.pk}/members/", **form)
    reset = twice(ada, "/accounts/", account=ada.user.pk, password=PASSWORD)
    assert project.invitations.count() == 1
    for answer, kind in ((invited, "invitation"), (reset, "reset")):
        assert Client().get(re.search(f"/{kind}/\\w+/", answer.text)[0]).status_code == 200


def test_a_token_is_made_once_lies_in_no_file_and_is_not_shown_after_a_logout(
    ada, twice, monkeypatch
):
    kept, store = [], caches["forms"].set
    monkeypatch.setattr(caches["forms"], "set", lambda *row: (kept.append(row[1]), store(*row)))
    answer = twice(ada, "/api/tokens/", name="script")
    secret = re.search("frameloom_[0-9a-f]{48}", answer.text)[0]
    assert Token.objects.count() == 1
    assert Client().get("/api/v1/user/", headers={"Authorization": f"Bearer {secret}"}).json()
    assert kept
    assert not any(secret.encode() in value for value in kept)
    ada.post("/logout/", {"csrfmiddlewaretoken": token_on(ada.get("/"))})
    assert secret not in answer.again().text


def test_a_refused_form_is_tried_anew(ada, twice):
    answer = twice(ada, "/account/", old_password="not yet", **NEW)
    assert "not your present password" in answer.text
    ada.user.set_password("not yet")
    ada.user.save()
    ada.force_login(ada.user)
    assert "Your password is changed" in answer.again().text


def test_logging_out_twice_leads_to_a_login_that_goes_on_to_a_page(ada):
    tokens = [token_on(ada.get("/")) for _ in range(2)]
    answers = [ada.post("/logout/", {"csrfmiddlewaretoken": token}) for token in tokens]
    assert [answer["Location"] for answer in answers] == ["/login/", "/login/?next=/"]
