import random
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotator.labelers.models import Version, model_path
from annotator.members.models import Invitation
from annotator.members.services import invitations, roles
from annotator.projects.models import Event, Membership, Rank
from annotator.projects.services.access import member
from annotator.projects.services.projects import create_project
from expansion.errors import InputError
from tests.app.transfer.test_archives import archive_of, changed, restored

PASSWORD = "loom-and-shuttle"
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


@pytest.fixture
def team(new_bench, no_training):
    return new_bench()


def link_for(bench, rank=Rank.ANNOTATOR, **more):
    page = bench.post("members/", **{"rank": rank.value, "places": 1, "days": 7} | more)
    return page.context.get("link") or page.text


def sign_up(link, name):
    client = Client()
    return client, client.post(
        link, {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    )


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def ranks(bench):
    return dict(bench.project.memberships.values_list("user__username", "rank"))


def test_a_link_is_shown_once_and_lets_one_person_in(team):
    link = link_for(team, Rank.CURATOR)
    secret = link.split("/")[-2]
    stored = [*Invitation.objects.values(), *Event.objects.values(), dict(team.client.session)]
    assert secret not in team.get("members/").text + str(stored)
    assert "as a curator" in Client().get(link).text  # looking uses nothing up
    assert team.client.post(link).url == team.url  # nor does a member, who keeps their role
    assert "already exists" in sign_up(link, "ADA")[1].text
    client, joined = sign_up(link, "bea")
    assert client.get(joined.url).status_code == 200
    assert sign_up(link, "eve")[1].status_code == 404
    assert ranks(team) == {"ada": Rank.MANAGER, "bea": Rank.CURATOR}
    assert User.objects.count() == 2


def test_somebody_with_an_account_logs_in_and_joins(team, client):
    link, bea = link_for(team, places=2), User.objects.create_user("bea", password=PASSWORD)
    login = re.search(r'href="(/login/\?next=[^"]+)"', client.get(link).text)[1]
    back = client.post(login, {"username": "bea", "password": PASSWORD}, follow=True)
    assert "Join as bea" in back.text
    assert "bea" not in ranks(team)
    client.post(link)
    assert member(bea, team.project.pk).rank == Rank.ANNOTATOR
    assert Invitation.objects.get().places == 1


def test_the_last_place_goes_to_one_of_two_who_have_opened_the_link(team):
    secret = link_for(team).split("/")[-2]
    first, second = (invitations.invitation_at(secret, "here") for _ in range(2))
    invitations.accept(first, User(username="bea"))
    with pytest.raises(InputError, match="has been used"):
        invitations.accept(second, User(username="eve"))
    assert not User.objects.filter(username="eve")


def test_links_expire_are_revoked_and_end_with_their_makers_rank(team):
    bea, _ = sign_up(link_for(team, Rank.MANAGER), "bea")
    expired = link_for(team)
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    revoked = link_for(team)
    team.post(f"invitations/{Invitation.objects.latest('pk').pk}/revoke/")
    assert [Client().get(link).status_code for link in (expired, revoked)] == [404, 404]
    way_back = link_for(team, Rank.MANAGER)
    bea.post(f"{team.url}members/{team.actor.user.pk}/remove/")
    assert team.client.post(way_back).status_code == team.get("").status_code == 404


def test_a_project_always_keeps_a_manager(team):
    chance, project = random.Random(6), team.project
    users = [team.actor.user, *(User.objects.create_user(name) for name in ("bea", "cy"))]
    refusals = 0
    for _ in range(80):
        for user in users:
            Membership.objects.get_or_create({"rank": Rank.VIEWER}, project=project, user=user)
        actor = member(
            chance.choice(project.memberships.filter(rank=Rank.MANAGER)).user, project.pk
        )
        other, rank = chance.choice(users).pk, chance.choice([*Rank, None])
        try:
            roles.set_rank(actor, other, rank) if rank else roles.remove_member(actor, other)
        except InputError:
            refusals += 1
        assert Rank.MANAGER in ranks(team).values()
    assert 0 < refusals < 80


def test_whoever_leaves_passes_their_jobs_on(team):
    bea, _ = sign_up(link_for(team), "bea")
    user = User.objects.get(username="bea")
    job = team.project.jobs.create(user=user, kind="train", title="Training")
    assert bea.post(f"{team.url}members/{user.pk}/remove/").url == "/"
    team.work()
    job.refresh_from_db()
    assert (job.state, list(ranks(team))) == ("done", ["ada"])


def test_a_newcomer_gets_no_labeler_that_has_learned_from_a_project_closed_to_them(team):
    lender = create_project(team.actor.user, "Secret", "und").project
    state = f"[{team.project.pk}, {lender.pk}]"
    Version.objects.create(project=team.project, number=1, state=state, instances=1, borrowed=1)
    model_path(team.project).parent.mkdir(exist_ok=True)
    model_path(team.project).touch()
    sign_up(link_for(team), "bea")
    assert not model_path(team.project).exists()
    assert team.project.jobs.get().kind == "train"


def with_placeholder(bench):
    renamed = changed(archive_of(bench), "project.json", lambda d: d.replace(b'"ada"', b'"bea"'))
    other = restored(bench, renamed)
    return other, renamed


def test_a_restored_name_goes_only_to_whom_a_manager_hands_it(team):
    other, _ = with_placeholder(team)
    for name in ("bea", "Bea"):
        assert "already exists" in sign_up(link_for(other), name)[1].text
    assert "no unclaimed name" in link_for(team, name="bea")
    assert "no unclaimed name" in link_for(other, name="ada")
    assert "for one person" in link_for(other, name="bea", places=2)
    first, second = link_for(other, name="bea"), link_for(other, name="bea")
    assert Client().post(first, NEW_PASSWORD).url == other.url
    Client().post(second, dict.fromkeys(NEW_PASSWORD, "somebody-elses"))
    assert Client().login(username="bea", password=PASSWORD)
    assert ranks(other) == {"ada": Rank.MANAGER, "bea": Rank.ANNOTATOR}


def test_restoring_an_archive_with_somebodys_name_does_not_win_it(team):
    other, archive = with_placeholder(team)
    earlier = link_for(other, name="bea")
    team.client = logged_in(eve := User.objects.create_user("eve"))
    hers = restored(team, archive)
    hers.client = logged_in(eve)
    assert "does not manage" in link_for(hers, name="bea")
    assert "does not manage" in Client().post(earlier, NEW_PASSWORD).text
    assert not User.objects.get(username="bea").is_active
    assert not hers.project.invitations.exists()
