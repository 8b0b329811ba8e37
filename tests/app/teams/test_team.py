from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotator.annotations.models import Hold
from annotator.api.tokens import create_token
from annotator.projects.models import Rank
from annotator.teams.models import Dispute, Item, Lease
from tests.app.conftest import Workbench
from tests.app.transfer.test_archives import archive_of, restored
from tests.writing import NAMES, labelled_sale, sale

pytestmark = pytest.mark.usefixtures("no_training")


def colleague(bench, name, rank=Rank.ANNOTATOR):
    other = object.__new__(Workbench)
    user = User.objects.create_user(name)
    bench.project.memberships.create(user=user, rank=rank)
    vars(other).update(vars(bench), client=Client(), user=user)
    other.client.force_login(user)
    return other


@pytest.fixture
def team(new_bench):
    """A manager, two annotators, a seed and four open sales."""
    ada = new_bench()
    ada.add(labelled_sale("Al", "bike"), name="seed.jsonl")
    ada.add(*(sale(name, f"car{name}") for name in NAMES[:4]), name="pool.jsonl")
    return ada, colleague(ada, "bea"), colleague(ada, "cem")


def hand_out(bench, **plan):
    bench.post("team/assign/", **{"kind": "units", "names": "sell.v", "twice": 0} | plan)
    return f"work/{bench.project.assignments.latest('pk').pk}/"


def take(person, work):
    person.post(work)
    return person.get(work).context["data"]


def mark(person, name, *roles, status="approved", **more):
    """Roles are given as (name, first word, last word)."""
    frame = person.frame()
    filled = [{"id": frame.roles.get(name=r).pk, "runs": [[a, b]], "null": ""} for r, a, b in roles]
    annotation = {"target": [[1, 1]], "frame": frame.pk, "unit": "sell.v", "roles": filled}
    assignment = person.project.assignments.latest("pk").pk
    return person.save(f"car{name}", annotation, status, assignment=assignment, seconds=2, **more)


SELLER, GOODS, SHORT_GOODS = ("Seller", 0, 0), ("Goods", 2, 3), ("Goods", 3, 3)


def corpus(bench):
    found = bench.exported(document="pool")
    return {
        s.text.split()[0]: [[s.words(r.spans) for r in i.roles] for i in s.frames] for s in found
    }


def test_what_all_agree_on_merges_and_the_rest_waits_for_a_curator(team):
    ada, bea, cem = team
    work = hand_out(ada, copies=2)
    for person, goods in ((bea, GOODS), (cem, SHORT_GOODS)):
        assert corpus(ada) == {}
        assert len(take(person, work)["hits"]) == 4
        mark(person, "Mia", SELLER, GOODS)
        mark(person, "Tom", SELLER, goods)
        mark(person, "Ann", status="no_target")
        assert len(take(person, work)["hits"]) == 1  # the unfinished one stays theirs
    assert corpus(ada) == {"Mia": [["Mia", "the carMia"]], "Ann": []}
    assert ada.exported(document="pool")[0].frames[0].provenance["agreed"] == ["bea", "cem"]

    [dispute] = ada.get("team/adjudication/").context["data"]["disputes"]
    assert [version["name"] for version in dispute["versions"]] == ["bea", "cem"]
    ruling = {"dispute": dispute["id"], "annotations": dispute["versions"][1]["annotations"]}
    assert bea.send(**ruling).status_code == 403
    token = ada.send(**ruling).token
    assert ada.send(**ruling, token=token).status_code == 200
    assert "ruled on this word already" in ada.send(**ruling).text
    assert corpus(ada)["Tom"] == [["Tom", "carTom"]]
    entries = ada.get(f"sentences/{dispute['sentence']['id']}/words/1/history/").json()["entries"]
    assert sorted(entry["who"] for entry in entries) == ["ada", "bea", "cem"]

    undo = ada.send(undo=token).token
    assert ada.send(undo=token, token=undo).status_code == 200
    assert "Tom" not in corpus(ada)
    ada.send(dispute=dispute["id"], annotations=[])
    assert corpus(ada)["Tom"] == []

    figures = ada.get("team/agreement/").context["agreement"]
    assert (figures.items, figures.roles.exact, figures.roles.overlap) == (3, 0.75, 0.875)
    people = {person.name: person for person in ada.get("team/").context["people"]}
    assert (people["bea"].handed_in, people["bea"].held, people["ada"].rulings) == (3, 1, 1)
    assert [person.name for person in bea.get("team/").context["people"]] == ["bea"]


def test_versions_follow_a_merge_in_the_lexicon_and_its_undo(team):
    ada, bea, cem = team
    work, old = hand_out(ada, copies=2), ada.frame()
    take(bea, work), take(cem, work)
    mark(bea, "Mia", SELLER, GOODS)
    mark(bea, "Tom", SELLER, GOODS)
    mark(cem, "Tom", SELLER, SHORT_GOODS)
    take(bea, work), take(cem, work)
    reshape, goods = f"lexicon/frames/{old.pk}/reshape/", old.roles.get(name="Goods")

    def disputed():
        [dispute] = ada.get("team/adjudication/").context["data"]["disputes"]
        return dispute["versions"][0]["annotations"][0]

    before = disputed()
    ada.post(reshape, action="merge", role=goods.pk, into=old.roles.get(name="Seller").pk)
    assert [role["runs"] for role in disputed()["roles"]] == [[(0, 0), (2, 3)]]
    ada.undo_latest()
    assert disputed() == before

    ada.post("lexicon/frames/", name="Trade")
    ada.post(reshape, action="merge", name="Trade")
    ada.post(f"lexicon/frames/{ada.frame('Trade').pk}/reshape/", action="rename", name=old.name)
    assert disputed()["frame"] == ada.frame().pk != old.pk
    mark(cem, "Mia", SELLER, GOODS)
    take(cem, work)
    assert corpus(ada) == {"Mia": [["Mia", "the carMia"]]}
    assert ada.get("team/agreement/").context["agreement"].frames.observed == 1


def test_an_assignment_without_items_is_refused(team):
    ada = team[0]
    hand_out(ada)
    ada.post("team/assign/", kind="units", names="sell.v")
    assert ada.project.assignments.count() == 1
    assert "nothing that is undecided" in ada.project.jobs.get(state="failed").failure


def test_nobody_sees_a_version_before_all_are_in(team):
    ada, bea, cem = team
    work = hand_out(ada, copies=2)
    take(bea, work)
    annotation = {"target": [[1, 1]], "frame": bea.frame().pk, "unit": "xyzzy.v", "roles": []}
    bea.save("carMia", annotation | {"note": "xyzzy", "flags": ["discuss"]})
    bea.post(work)
    sentence = cem.sentence("carMia")
    pages = ["", "history/", "seeds/", "team/", work, f"texts/{sentence.document_id}/", "lexicon/"]
    pages += [f"sentences/{sentence.pk}/words/1/{part}" for part in ("", "history/", "suggestion/")]
    pages += ["label/", "search/?status=any", "search/?word=sold", "team/adjudication/"]
    api = ["annotations/?status=any", f"sentences/{sentence.pk}/", "disputes/", "events/", "units/"]
    take(cem, work)
    for person in (cem, ada):
        texts = [person.client.get(person.url + page).text for page in pages]
        texts += [person.client.get(f"/api/v1{person.url}{page}").text for page in api]
        assert not any("xyzzy" in text for text in texts)
        assert person.hits(annotator="bea", status="any") == person.hits(flag="discuss") == []
    assert b"xyzzy" not in cem.export(status=["approved", "unfinished", "proposed"])
    assert ada.get("team/agreement/").context["agreement"].items == 0
    assert "handed out" in ada.save("carMia", annotation).text


def test_an_item_is_seen_as_often_as_set_and_a_lease_expires(team):
    ada, bea, cem = team
    work = hand_out(ada, twice=25)
    assert [len(take(person, work).get("hits", ())) for person in (bea, cem, ada)] == [4, 1, 0]
    single = Item.objects.filter(wanted=1).values_list("text", flat=True)
    done, late = (text.split()[0] for text in single[:2])
    mark(bea, done, SELLER)
    Lease.objects.filter(user=bea.user).update(until=timezone.now() - timedelta(seconds=1))
    assert len(take(ada, work)["hits"]) == 3  # what was finished has been handed in
    assert list(corpus(ada)) == [done]
    assert "kept, but not counted" in mark(bea, late, SELLER).json()["remark"]
    assert "ran out, and your finished version was handed in" in mark(bea, done, GOODS).text
    assert list(corpus(ada)) == [done]
    assert not Item.objects.exclude(free=0).exists()


def test_own_saves_are_idempotent_undoable_and_safe_from_a_second_tab(team):
    ada, bea, _ = team
    work = hand_out(ada)
    take(bea, work)
    first = mark(bea, "Mia", SELLER).token
    assert mark(bea, "Mia", GOODS, token=first).status_code == 200
    assert mark(bea, "Mia", GOODS).json()["current"] == first
    second = mark(bea, "Mia", GOODS, base=first).token
    assert mark(bea, "Mia", SHORT_GOODS, base=first).status_code == 409
    bea.send(undo=second)
    bea.post(work, stop="")
    assert corpus(ada) == {"Mia": [["Mia"]]}
    assert Item.objects.filter(free=1).count() == 3


def test_in_a_document_a_target_that_one_misses_is_a_dispute(team):
    ada, bea, cem = team
    work = hand_out(ada, kind="documents", names="POOL", copies=2, people=["bea", "cem"], at_most=2)
    assert "was not handed to you" in ada.client.post(ada.url + work, follow=True).text
    for person, names in ((bea, ["Mia", "Tom"]), (cem, ["Mia"])):
        for row in take(person, work)["sentences"]:
            person.send(sentence=row["id"], complete=True)
        for name in names:
            mark(person, name, SELLER)
        person.post(work)
    assert [(s.text[:3], s.complete) for s in ada.exported(document="pool")] == [("Mia", True)]
    assert ada.get("team/agreement/").context["agreement"].frames.observed == 0.5
    tokens = f"{ada.url}sentences/{ada.sentence('carTom').pk}/tokens/"
    correction = {"edition": 0, "action": "split sentence", "word": 2}
    assert "handed out" in ada.client.post(tokens, correction, "application/json").text
    ada.send(dispute=Dispute.objects.get().pk, annotations=[])
    assert ada.sentence("carTom").complete
    assert not Hold.objects.exists()


def test_closing_keeps_every_answer_and_frees_the_rest(team):
    ada, bea, _ = team
    work = hand_out(ada, copies=2)
    take(bea, work)
    mark(bea, "Mia", SELLER)
    assert "Kept what people have worked on" in ada.undo_latest()
    ada.post(f"team/assignments/{work[5:]}close/")
    assert (corpus(ada), Dispute.objects.count(), Hold.objects.count()) == ({}, 1, 1)
    assert "has been closed" in mark(bea, "Tom", SELLER).json()["error"]

    copy = restored(ada, archive_of(ada))
    [dispute] = copy.get("team/adjudication/").context["data"]["disputes"]
    copy.send(dispute=dispute["id"], annotations=dispute["versions"][0]["annotations"])
    assert corpus(copy) == {"Mia": [["Mia"]]}


def test_suggestions_are_hidden_for_a_share_and_their_bias_is_measured(team):
    ada, bea, _ = team
    guesses = (labelled_sale(name, f"car{name}") for name in NAMES[:4])
    ada.add(
        *(replace(s, frames=(replace(s.frames[0], status="proposed"),)) for s in guesses),
        name="pool.jsonl",
    )
    assert len(ada.cards()) == 4
    work = hand_out(ada, kind="review", unaided=50)
    assert ada.cards() == []
    rows = take(bea, work)["sentences"]
    assert sorted(len(row["suggestions"]) for row in rows) == [0, 0, 1, 1]
    ids = ",".join(str(row["id"]) for row in rows)
    assert bea.get("sentences/suggestions/", sentences=ids).json()["suggestions"] == []
    for row in rows:
        mark(bea, row["words"][0][0], SELLER, GOODS if row["suggestions"] else SHORT_GOODS)
    bea.post(work)
    arms = ada.get("team/agreement/").context["arms"]
    assert [(a.is_aided, a.versions, a.like_the_guess, a.seconds) for a in arms] == [
        (True, 2, 2, 2),
        (False, 2, 0, 2),
    ]
    origins = sorted(s.frames[0].provenance["origin"] for s in ada.exported(document="pool"))
    assert origins == ["hand", "hand", "import", "import"]


def test_a_script_hands_out_annotates_and_rules(team):
    ada, bea, cem = team

    def call(user, method, path, **body):
        headers = {"Authorization": f"Bearer {create_token(user, 'script')[1]}"}
        answer = getattr(Client(), method)(
            f"/api/v1{ada.url}{path}", body, content_type="application/json", headers=headers
        )
        assert answer.status_code < 300, answer.text
        ada.work()
        return answer.json()

    manager = ada.actor.user
    pk = call(manager, "post", "assignments/", kind="units", names=["Commerce_sell"], copies=2)[
        "id"
    ]
    for person, roles in ((bea, []), (cem, [{"name": "Seller", "spans": [[0, 3]]}])):
        [lease] = call(person.user, "post", f"assignments/{pk}/leases/", count=1)["leases"]
        given = {
            "target": lease["target"],
            "frame": "Commerce_sell",
            "lu": "sell.v",
            "roles": roles,
        }
        assert (
            call(person.user, "put", f"leases/{lease['id']}/", annotations=[given])["standing"]
            == "handed_in"
        )
    [dispute] = call(manager, "get", "disputes/")["results"]
    call(
        manager,
        "post",
        f"disputes/{dispute['id']}/ruling/",
        annotations=dispute["versions"][1]["annotations"],
    )
    assert corpus(ada) == {"Mia": [["Mia"]]}
    assert call(manager, "get", "agreement/")["agreement"]["frames"]["observed"] == 1
    assert call(manager, "get", "assignments/")["results"][0]["counts"]["settled"] == 1


def test_closing_asks_first_and_sends_unfinished_sentences_to_adjudication(team):
    ada, bea, cem = team
    work = hand_out(ada, kind="documents", names="pool", copies=2)
    first, *_ = take(bea, work)["sentences"]
    take(cem, work)
    mark(bea, "Mia", SELLER)
    bea.send(sentence=first["id"], complete=True)
    mark(cem, "Mia", SELLER)
    mark(cem, "Tom", SELLER, GOODS)
    close = f"team/assignments/{work[5:]}close/"
    assert ada.get(close).context["items"] == (2, 2, ["bea", "cem"])
    assert not ada.project.assignments.get().is_closed

    ada.post(close)
    disputes = ada.get("team/adjudication/").context["data"]["disputes"]
    assert [[v["name"] for v in each["versions"]] for each in disputes] == [["bea", "cem"], ["cem"]]
    assert ada.get("team/agreement/").context["agreement"].items == 0
    assert "What you had saved before was handed in" in mark(cem, "Tom", SELLER).json()["error"]
    for each in disputes:
        ada.send(dispute=each["id"], annotations=each["versions"][0]["annotations"])
    assert corpus(ada) == {"Mia": [["Mia"]], "Tom": [["Tom", "the carTom"]]}
    assert not any(sentence.complete for sentence in ada.exported())


def test_a_save_after_handing_in_is_told_so(team):
    ada, bea, _ = team
    take(bea, work := hand_out(ada))
    saved = mark(bea, "Mia", SELLER)
    bea.post(work)
    assert "You have handed this item in" in mark(bea, "Mia", GOODS, base=saved.token).text


@pytest.mark.parametrize("change", ["remove", "role"])
def test_who_may_no_longer_annotate_holds_nothing_and_hands_nothing_in(team, change):
    ada, bea, cem = team
    work = hand_out(ada, people=["bea"])
    take(bea, work)
    mark(bea, "Mia", SELLER)
    assert "1 labelled item is not handed in" in ada.get("members/").text
    ada.post(f"members/{bea.user.pk}/{change}/", rank=Rank.VIEWER)
    assert not Lease.objects.filter(standing="held").exists()
    assert "bea (no longer annotates here)" in ada.get("team/").text

    people = f"team/assignments/{work[5:]}people/"
    assert "No member called bea" in ada.post(people, people=["bea"]).text
    ada.post(people, people=["cem"])
    assert len(take(cem, work)["hits"]) == 4
    ada.post(f"team/assignments/{work[5:]}close/")
    assert (corpus(ada), Dispute.objects.count()) == ({}, 0)


def test_a_lease_that_outlasted_its_holders_removal_lapses(team):
    ada, bea, _ = team
    take(bea, hand_out(ada))
    mark(bea, "Mia", SELLER)
    ada.project.memberships.filter(user=bea.user).delete()  # as 0.3.0 left it
    Lease.objects.update(until=timezone.now() - timedelta(minutes=1))
    ada.get("team/")
    assert (corpus(ada), {*Lease.objects.values_list("standing", flat=True)}) == ({}, {"lapsed"})


def test_a_version_from_a_stale_page_follows_a_renamed_unit(team):
    ada, bea, _ = team
    work = hand_out(ada)
    take(bea, work)
    opened, frame = ada.project.lexicon_as_of.isoformat(), ada.frame()
    renaming = {"action": "rename", "unit": frame.units.get().pk, "name": "vend.v"}
    ada.post(f"lexicon/frames/{frame.pk}/reshape/", **renaming)
    mark(bea, "Mia", SELLER, as_of=opened)
    bea.post(work)
    assert (corpus(ada), [u.name for u in frame.units.all()]) == ({"Mia": [["Mia"]]}, ["vend.v"])


def test_a_removed_members_handed_in_version_counts_and_fails_no_job(team):
    ada, bea, cem = team
    work = hand_out(ada, copies=2)
    for person in (bea, cem):
        take(person, work)
        mark(person, "Mia", SELLER)
        person.post(work)
        ada.post(f"members/{bea.user.pk}/remove/")
    assert corpus(ada) == {"Mia": [["Mia"]]}
    assert not ada.project.jobs.filter(state="failed").exists()
