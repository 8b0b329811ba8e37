from argparse import Namespace
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client
from django.utils import timezone

from annotator import cli, installation
from annotator.accounts.models import Attempt, ResetLink
from annotator.api.tokens import create_token
from annotator.commands.accounts import reset_password
from annotator.commands.serve import _listeners
from expansion.errors import InputError

OLD, NEW = "loom-and-shuttle", "warp-and-weft"
REPEATED = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture(autouse=True)
def bea():
    User.objects.create_superuser("ada", password=OLD)
    return User.objects.create_user("bea", password=OLD)


def log_in(name="bea", password=OLD, client=None, address="192.0.2.1"):
    client = client or Client()
    return client.post("/login/", {"username": name, "password": password}, REMOTE_ADDR=address)


def is_in(client):
    return client.get("/").status_code == 200


def ask_for_link(name, user, password=OLD):
    return log_in(name).client.post("/accounts/", {"account": user.pk, "password": password})


def test_changing_a_password_takes_the_old_one_and_ends_other_logins():
    here, there = log_in().client, log_in().client
    assert "not your present" in here.post("/account/", REPEATED | {"old_password": "x"}).text
    here.post("/account/", REPEATED | {"old_password": OLD})
    assert (is_in(here), is_in(there), is_in(log_in(password=NEW).client)) == (True, False, True)
    guesses = [here.post("/account/", REPEATED | {"old_password": "x"}) for _ in range(6)]
    assert [guess.status_code for guess in guesses] == [200] * 5 + [429]


def test_a_reset_link_works_once_and_ends_sessions_and_tokens(bea):
    session = log_in().client
    script = Client(headers={"Authorization": f"Bearer {create_token(bea, 'x')[1]}"})
    replaced, link = (ask_for_link("ada", bea).context["link"] for _ in range(2))
    assert link.split("/")[-2] not in str(list(ResetLink.objects.values()))
    assert [Client().get(each).status_code for each in (replaced, link)] == [404, 200]
    assert "too common" in Client().post(link, dict.fromkeys(REPEATED, "password")).text
    assert (is_in(session), script.get("/api/v1/user/").status_code) == (True, 200)
    assert is_in(Client().post(link, REPEATED).client)
    assert (is_in(session), script.get("/api/v1/user/").status_code) == (False, 401)
    assert Client().post(link, REPEATED).status_code == 404
    assert (is_in(log_in().client), is_in(log_in(password=NEW).client)) == (False, True)


def test_only_the_first_account_resets_passwords_and_only_with_its_own(bea):
    User.objects.create_superuser("cy", password=OLD)
    assert ask_for_link("cy", bea).status_code == 403
    assert "not your present" in ask_for_link("ada", bea, "guess").text
    assert not ResetLink.objects.exists()


def test_the_command_prints_a_link_that_expires(capsys, monkeypatch):
    monkeypatch.setattr(installation, "use_settings", lambda: None)
    monkeypatch.setattr("django.setup", lambda: None)
    installation.origin_file().write_text("http://localhost:8400")
    with pytest.raises(InputError, match=r"no account called Ada\. It has ada and bea"):
        reset_password(Namespace(name="Ada"))
    cli.main(["reset-password", "ada"])
    origin, _, path = capsys.readouterr().out.split()[-1].partition("8400")
    assert (origin, Client().get(path).status_code) == ("http://localhost:", 200)
    ResetLink.objects.update(expires=timezone.now())
    assert Client().post(path, REPEATED).status_code == 404


def test_guessing_stops_for_five_minutes_at_most_and_only_at_that_address():
    assert [log_in(password="x").status_code for _ in range(30)] == [200] * 6 + [429] * 24
    refusal = log_in()
    assert "Try again in 5 minutes" in refusal.text
    assert 290 < int(refusal["Retry-After"]) <= 300
    assert not is_in(refusal.client)
    assert is_in(log_in(address="192.0.2.2").client)
    assert is_in(log_in("ada").client)
    Attempt.objects.update(expires=F("expires") - timedelta(minutes=5))
    assert is_in(log_in().client)
    assert not Attempt.objects.exists()


def test_guesses_from_many_addresses_do_not_shut_out_the_owners_browser():
    own, foreign = log_in().client, log_in("ada").client
    own.post("/logout/")
    answers = [log_in(password="x", address=f"192.0.2.{n}").status_code for n in range(22)]
    assert answers == [200] * 20 + [429] * 2
    assert log_in(client=foreign, address="192.0.2.99").status_code == 429
    assert log_in(client=own).status_code == 302
    assert [log_in(password="x", client=own).status_code for _ in range(7)][-2:] == [200, 429]


def test_one_address_cannot_try_many_names_or_links(client):
    assert [log_in(f"user{n}").status_code for n in range(41)] == [200] * 40 + [429]
    paths = [f"/{kind}/{n}/" for n in range(11) for kind in ("reset", "invitation")]
    assert [client.get(path).status_code for path in paths] == [404] * 20 + [429] * 2
    assert "user1" not in str(list(Attempt.objects.values()))


def test_the_server_listens_on_no_address_but_the_named_one(bea, settings):
    for host, addresses in [(None, []), ("localhost", []), ("127.0.0.2", ["127.0.0.2"])]:
        with _listeners(0, host) as found:
            assert [each.getsockname()[0] for each in found] == ["127.0.0.1", *addresses]
            assert len({each.getsockname()[1] for each in found}) == 1
    settings.NAMED_ORIGIN = "http://127.0.0.2:8400"
    assert ask_for_link("ada", bea).context["link"].startswith("http://127.0.0.2:8400/reset/")
