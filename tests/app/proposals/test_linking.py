import json
import random
from dataclasses import replace
from uuid import UUID, uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.annotations.models import CoreferenceChain, OpenRole
from annotator.annotations.services import chains
from annotator.labelers.models import model_path
from annotator.labelers.services.examples import link_examples, load_examples
from annotator.labelers.services.suggestions import _labeler, latest_labeler
from annotator.proposals.services import link_queue
from annotator.texts.models import DocumentText, Sentence
from expansion.progress import silent
from expansion.sentences import NOT_RECOVERABLE, Coreferent, Mention
from tests.app.annotations.test_corrections import correct
from tests.app.teams.test_team import colleague, hand_out, take
from tests.app.transfer.test_archives import archive_of, restored
from tests.writing import labelled_sale, market, proposed, sale, unsaid

BAKER = Mention("s3", ((0, 11),))


@pytest.fixture
def story(new_bench, no_training):
    bench = new_bench()
    bench.add(*market("Buyer", "Money"))
    return bench


def at(bench, words):
    """As the browser names words: by the code points of their document."""
    start = DocumentText.objects.get(document=document(bench)).text.index(words)
    return [[start, start + len(words)]]


def document(bench):
    return bench.project.documents.get(name="market").pk


def tell(bench, **message):
    message.setdefault("token", str(uuid4()))
    response = bench.client.post(f"{bench.url}links/decisions/", message, "application/json")
    response.token = message["token"]
    return response


def link(bench, card, words="", **more):
    said = {"link": at(bench, words) if words else [], "unrecoverable": False}
    return tell(bench, **{"base": card["base"], "role": card["role"]} | said | more)


def join(bench, *mentions, **more):
    return tell(bench, document=document(bench), join=[at(bench, m) for m in mentions], **more)


def links(bench, **options):
    """Each DNI of the export, with its antecedent's words or its flags."""
    sentences = {sentence.id: sentence for sentence in bench.exported(**options)}
    roles = (r for s in sentences.values() for i in s.frames for r in i.roles if r.null == "DNI")
    return {
        role.name: sentences[to.sentence].words(to.spans) if (to := role.antecedent) else role.flags
        for role in roles
    }


def chained(bench):
    found = {}
    for sentence in bench.exported():
        for mention in sentence.coreference:
            found.setdefault(mention.chain, []).append(sentence.words(mention.spans))
    return list(found.values())


def text_of(context):
    return "".join(part for word in context["passage"]["words"] for part in word)


def asked(person, annotation, role, **more):
    sentence = person.sentence("bike")
    query = {"sentence": sentence.pk, "edition": 0, "annotation": json.dumps(annotation)}
    return person.get("links/context/", role=role, **query, **more)


def test_a_card_shows_two_earlier_sentences_with_candidates_before_any_labeler(story):
    card, _ = story.cards("links")
    context = card["context"]
    assert text_of(context) == "The 🌞 baker waited\nHe had ten pounds\nMia sold the bike"
    text = DocumentText.objects.get().text
    offered = [text[slice(*each["link"][0])] for each in context["candidates"]]
    assert {"He", "The 🌞 baker"} & set(offered)
    assert not {"Mia", "the bike", "Tom"} & set(offered)
    wider = story.get("links/context/", base=card["base"], role=card["role"], before=99, after=1)
    assert text_of(wider.json()) == text
    assert (context["hasEarlier"], wider.json()["hasEarlier"]) == (True, False)


def test_the_view_reaches_as_far_as_the_present_link(story):
    card, _ = story.cards("links")
    for word, extent in (("Dawn", (4, 0)), ("Tom", (3, 0)), ("He", (2, 0)), ("Zoe", (2, 1))):
        [(reaching, _)] = at(story, word)
        query = {"base": card["base"], "role": card["role"], "reaching": reaching}
        context = story.get("links/context/", **query).json()
        assert (context["before"], context["after"]) == extent


def test_roles_of_one_annotation_are_linked_and_reopened_independently(story):
    buyer, money = story.cards("links")
    first = link(story, buyer, "baker").token
    assert link(story, buyer, "baker", token=first).status_code == 200
    assert link(story, buyer, "Tom").status_code == 409
    link(story, money, unrecoverable=True)
    assert links(story) == {"Buyer": "baker", "Money": (NOT_RECOVERABLE,)}
    assert story.cards("links") == []

    link(story, buyer, base=first)
    assert links(story) == {"Buyer": (), "Money": (NOT_RECOVERABLE,)}
    overview = story.get("").context
    assert (overview["counts"]["links"], overview["activity"].reviewed) == (1, 0)
    assert link(story, buyer, "Zoe").status_code == 200


def test_a_bad_link_is_refused(story):
    [shown], card = story.annotations("sold"), story.cards("links")[0]
    for bad in ([[0, 12]], [[-4, 2]], [[3, 3]], [[10**30, 10**31]], "He"):
        shown["roles"][2]["link"] = bad
        assert link(story, card, link=bad).status_code == 400
        assert story.save("sold", shown, "rejected").status_code == 400
    assert link(story, card, "He", unrecoverable=True).status_code == 400
    assert link(story, card, "He", role=shown["roles"][0]["id"]).status_code == 400
    assert len(story.cards("links")) == 2


def test_a_link_outlasts_corrections_reshaping_undo_and_saves_that_say_nothing_of_it(story):
    [shown] = story.annotations("sold")
    shown["roles"][2]["link"] = at(story, "ten pounds")
    shown["roles"][3]["unrecoverable"] = True
    correct(story, "pounds", "join words", 2)
    correct(story, "baker", "join sentences")
    base = story.save("sold", shown).token
    wanted = {"Buyer": "ten pounds", "Money": (NOT_RECOVERABLE,)}
    assert links(story) == wanted

    bare = [{key: role[key] for key in ("id", "runs", "null")} for role in shown["roles"]]
    base = story.save("sold", shown | {"roles": bare, "base": base}).token
    assert links(story) == wanted
    indefinite = [role | {"null": role["null"] and "INI"} for role in bare]
    dropped = story.save("sold", shown | {"roles": indefinite, "base": base}).token
    assert not any(r.antecedent or r.flags for r in story.exported()[0].frames[0].roles)
    story.send(undo=dropped)
    history = story.get(f"sentences/{story.sentence('sold').pk}/words/1/history/").json()
    assert ["Buyer", "DNI → “ten pounds”"] in history["entries"][0]["roles"]

    api, frame = f"/api/v1{story.url}frames/", story.frame().pk
    story.client.post(api, {"name": "Trade"}, "application/json")
    merging = {"action": "merge", "name": "Trade"}
    story.client.post(f"{api}{frame}/reshape/", merging, "application/json")
    assert (story.exported()[-1].frames[0].frame, links(story)) == ("Trade", wanted)


def test_an_imported_proposals_link_shows_on_its_card_and_survives_bulk_review(
    new_bench, no_training
):
    bench = new_bench()
    bench.add(*map(proposed, market("Buyer", antecedent=BAKER)))
    correct(bench, "sold", "join words", 2)
    assert links(bench, status=["proposed"]) == {"Buyer": "The 🌞 baker"}
    [card] = bench.cards()
    buyer = card["annotation"]["roles"][-1]
    assert (buyer["antecedent"], buyer["around"]) == ("The 🌞 baker", ["", " waited"])
    decision = {key: card[key] for key in ("proposal", "origin", "annotation")}
    decision |= {"sentence": card["sentence"]["id"], "edition": 1, "token": str(uuid4())}
    bench.send(decisions=[decision | {"status": "approved"}])
    assert links(bench) == {"Buyer": "The 🌞 baker"}


def test_an_imported_proposal_keeps_that_a_role_is_not_recoverable(new_bench, no_training):
    bench = new_bench()
    bench.add(*map(proposed, market("Buyer", flags=(NOT_RECOVERABLE,))))
    assert links(bench, status=["proposed"]) == {"Buyer": (NOT_RECOVERABLE,)}
    bench.decide(bench.cards()[0], "approved")
    assert links(bench) == {"Buyer": (NOT_RECOVERABLE,)}


def test_a_split_through_an_antecedent_opens_a_proposals_link(new_bench, no_training):
    bench = new_bench()
    bench.add(*map(proposed, market("Buyer", antecedent=BAKER)))
    correct(bench, "baker", "split sentence", 1)
    assert links(bench, status=["proposed"]) == {"Buyer": ()}


def test_chains_are_joined_taken_apart_and_undone(story):
    join(story, "Tom", "The 🌞 baker")
    join(story, "He", "Zoe")
    merging = join(story, "He", "Tom").token
    assert join(story, "He", "Tom", token=merging).status_code == 200
    assert chained(story) == [["Tom", "The 🌞 baker", "He", "Zoe"]]
    assert "would lie in both" in correct(story, "baker", "split sentence", 1).text

    detaching = tell(story, document=document(story), detach=at(story, "Zoe")).token
    assert "changed since" in tell(story, document=document(story), undo=merging).text
    for token in (detaching, merging):
        tell(story, document=document(story), undo=token)
    assert chained(story) == [["Tom", "The 🌞 baker"], ["He", "Zoe"]]
    assert [m["chain"] for m in story.cards("links")[0]["context"]["mentions"]] == ["1", "2"]
    assert join(story, "Mia", "Mia").status_code == 400


def test_any_changes_leave_each_mention_in_one_chain_and_undo_in_reverse(story):
    pk, rng, states = document(story), random.Random(7), []
    mentions = [((n, n + 1),) for n in range(8)]
    for number in range(20):
        before, token = chains.chains_in([pk])[pk], UUID(int=number)
        members = [mention for chain in before for mention in chain]
        assert len(members) == len(set(members))
        assert all(len(chain) > 1 for chain in before)
        if members and rng.random() < 0.5:
            chains.detach_mention(story.actor, pk, rng.choice(members), token)
        else:
            chains.join_mentions(story.actor, pk, rng.sample(mentions, 2), token)
        states.append((token, before))
    for token, before in reversed(states):
        chains.undo_chaining(story.actor, pk, token, uuid4())
        assert chains.chains_in([pk])[pk] == before


def test_chains_are_imported_archived_and_purged_with_the_project(story, own_encodings):
    given = market("Buyer", "Money")
    given[2] = replace(given[2], coreference=(Coreferent("baker", BAKER.spans),))
    given[3] = replace(given[3], coreference=(Coreferent("baker", ((0, 2),)),))
    story.add(*given, name="chained.jsonl")
    story.undo_latest()
    assert chained(story) == []
    story.add(*given, name="again.jsonl")
    story.add(*given, name="thrice.jsonl")
    assert chained(story) == [["The 🌞 baker", "He"]]

    join(story, "He", "Tom")
    twin = restored(story, archive_of(story))
    assert chained(twin) == [["Tom", "The 🌞 baker", "He"]]
    assert len(twin.cards("links")) == 2
    story.post(f"texts/{document(story)}/purge/", word="purge")
    twin.post("purge/", word="purge")
    assert not CoreferenceChain.objects.exists()
    assert not OpenRole.objects.exists()


def test_undoing_an_import_spares_a_document_in_which_somebody_made_a_chain(story):
    join(story, "He", "Tom")
    story.undo_latest()
    assert chained(story) == [["Tom", "He"]]


def test_the_linker_retrains_with_the_labeler_on_links_in_their_context(new_bench):
    bench = new_bench()
    bench.add(*market("Buyer", "Money"))
    assert latest_labeler(bench.project)[0].model.linker.links == 0
    link(bench, bench.cards("links")[0], "The 🌞 baker")
    join(bench, "He", "The 🌞 baker")
    bench.work()
    assert latest_labeler(bench.project)[0].model.linker.links == 1
    assert OpenRole.objects.get().ranked_by == 2
    lessons = link_examples(load_examples(bench.project, silent))
    assert [len(sentence.coreference) for sentence in lessons] == [0, 0, 1, 1, 0, 0]

    _labeler.cache_clear()
    model_path(bench.project).write_bytes(b"damaged")
    assert bench.cards("links")[0]["context"]["candidates"]


def test_the_job_orders_the_queue_in_turns_and_examples_come_last(
    new_bench, no_training, monkeypatch
):
    bench = new_bench()
    example = unsaid(labelled_sale("Al", "ox"), "Buyer")
    bench.add(
        *(replace(s, document="sell.v (Commerce_sell)") for s in (sale("Bo", "hen"), example)),
        replace(example, document="nobody else"),
        *market("Buyer"),
    )
    monkeypatch.setattr(link_queue, "_HEAD", 0)
    monkeypatch.setattr(link_queue, "_PER_JOB", 1)
    link_queue.order_links(bench.actor, silent)
    bench.work()
    contexts = [card["context"] for card in bench.cards("links")]
    names = [context["document"]["name"] for context in contexts]
    assert names == ["market", "nobody else", "sell.v (Commerce_sell)"]
    assert text_of(contexts[2]) == "Al sold the ox"

    Sentence.objects.filter(text__contains="bike").update(is_test=True)
    assert bench.cards("links")[0]["context"]["candidates"] == []


def test_queries_do_not_grow_with_the_number_of_links(new_bench, no_training):
    def cost(count):
        bench = new_bench()
        linked = unsaid(labelled_sale("Al", "ox"), "Money", antecedent=BAKER)
        sales = (replace(unsaid(linked, "Buyer"), id=f"x{n}") for n in range(count))
        bench.add(*market(), *(replace(sentence, document="market") for sentence in sales))
        pages = ["links/cards/", f"texts/{document(bench)}/"]
        urls = [*(bench.url + page for page in pages), f"/api/v1{bench.url}queues/links/"]
        with CaptureQueriesContext(connection) as queries:
            assert {bench.client.get(url).status_code for url in urls} == {200}
        return len(queries)

    assert cost(12) <= cost(1)


@pytest.fixture
def handed_out(new_bench, no_training):
    """The sale of the market, unannotated, and a way to hand in a link for its Buyer."""
    ada, sentences = new_bench(), market()
    sentences[4] = replace(sentences[4], frames=())
    ada.add(unsaid(labelled_sale("Al", "ox"), "Buyer"), name="seed.jsonl")
    ada.add(*sentences)
    return ada, colleague(ada, "bea"), colleague(ada, "cem")


def buyer_annotation(bench, words):
    frame = bench.frame()
    buyer = {"id": frame.roles.get(name="Buyer").pk, "runs": [], "null": "DNI"}
    roles = [buyer | {"link": at(bench, words)}]
    return {"target": [[1, 1]], "frame": frame.pk, "unit": "sell.v", "roles": roles}


def hand_in(person, work, words):
    take(person, work)
    assert person.save("bike", buyer_annotation(person, words)).status_code == 200
    person.post(work)


@pytest.mark.parametrize("is_chained", [True, False])
def test_links_to_mentions_of_one_chain_agree(handed_out, is_chained):
    ada, bea, cem = handed_out
    if is_chained:
        join(ada, "He", "The 🌞 baker")
    work = hand_out(ada, copies=2)
    hand_in(bea, work, "baker")
    hand_in(cem, work, "He")
    assert ada.get("team/agreement/").context["agreement"].roles.exact == is_chained
    if not is_chained:
        join(ada, "He", "The 🌞 baker")
        [dispute] = ada.get("team/adjudication/").context["data"]["disputes"]
        first, second = (version["annotations"] for version in dispute["versions"])
        assert first[0]["roles"][0]["entity"] == second[0]["roles"][0]["entity"]
        ada.send(dispute=dispute["id"], annotations=first)
    assert links(ada, document="market") == {"Buyer": "baker"}


@pytest.mark.parametrize("unaided", [0, 100])
def test_handed_out_work_stays_blind_and_gets_candidates_only_if_it_is_aided(handed_out, unaided):
    ada, bea, cem = handed_out
    work = hand_out(ada, copies=2, unaided=unaided)
    take(cem, work)
    annotation = buyer_annotation(cem, "He")
    role = annotation["roles"][0]["id"]

    def seen(person):
        api = ["queues/links/", f"documents/{document(ada)}/chains/"]
        pages = [person.client.get(f"/api/v1{person.url}{path}").json() for path in api]
        return asked(person, annotation, role).json(), person.cards("links"), pages

    before = seen(cem), seen(ada)
    hand_in(bea, work, "ten pounds")
    assert (seen(cem), seen(ada)) == before
    assert [bool(context["candidates"]) for context, *_ in before] == [not unaided, False]
    token = bea.user.mark_set.get().token
    assert cem.get("links/context/", base=token, role=role).status_code == 400
    assert link(cem, {"base": token, "role": role}, "He").status_code == 400
    assert "handed-out" in join(cem, "He", "Tom", assignment=1).text
