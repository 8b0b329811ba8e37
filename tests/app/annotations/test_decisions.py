from dataclasses import replace

import pytest

from annotator.annotations.models import Completion, Revision
from annotator.proposals.models import Run
from annotator.texts.models import Sentence
from expansion.sentences import Instance, Label, Mention, Role
from tests.writing import parse, roles_of, sale


def test_an_accepted_proposal_keeps_where_it_came_from(bench):
    card = bench.cards()[0]
    bench.decide(card, "approved", seconds=1.5)
    seed, sentence = bench.exported()
    [instance] = sentence.frames
    assert roles_of(sentence, instance) == {"Seller": "Mia", "Goods": "the van"}
    wanted = {"origin": "projection", "annotator": "ada", "seed": seed.id, "seconds": 1.5}
    assert wanted.items() <= instance.provenance.items()
    assert instance.provenance["score"] == card["score"]
    assert "corrected" not in instance.provenance


def test_an_edited_proposal_is_marked_as_corrected(bench):
    card = bench.cards()[0]
    card["annotation"]["roles"].pop()
    bench.decide(card, "approved")
    assert bench.exported()[1].frames[0].provenance["corrected"]


def test_a_save_that_arrives_twice_is_stored_once(bench):
    card = bench.cards()[0]
    token = bench.decide(card, "approved").token
    count = Revision.objects.count()
    assert bench.decide(card, "approved", token=token).status_code == 200
    assert Revision.objects.count() == count


def test_a_second_tab_overwrites_nothing_unless_it_insists(bench):
    card = bench.cards()[0]
    first = bench.decide(card, "approved")
    second = bench.decide(card, "rejected")
    assert (second.status_code, second.json()["current"]) == (409, first.token)
    assert len(bench.exported()) == 2
    assert bench.decide(card, "rejected", base=first.token).status_code == 200
    assert len(bench.exported()) == 1
    assert bench.decide(card, "approved", base=first.token).status_code == 409


@pytest.mark.both_databases
def test_undo_appends_what_held_before(bench):
    [seed] = bench.annotations("bike")
    message = {"sentence": bench.sentence("bike").pk, "base": seed["base"], "status": "approved"}
    before = bench.export()
    edit = bench.send(annotation=seed | {"roles": []}, **message)
    assert bench.export() != before
    bench.send(undo=edit.token)
    assert bench.export() == before
    assert Revision.objects.count() == 3


def test_revisions_cannot_be_changed(bench):
    with pytest.raises(TypeError, match="never changed"):
        Revision.objects.get().save()


def test_a_decision_counts_even_if_its_proposal_is_gone(bench):
    card = bench.cards()[0]
    Run.objects.all().delete()
    assert bench.decide(card, "approved").status_code == 200
    assert bench.exported()[1].frames[0].provenance["origin"] == "projection"


def test_an_edit_keeps_what_the_editor_cannot_show(new_bench):
    bench = new_bench()
    roles = (
        Role("Goods", ((16, 19),), flags=("metaphor",)),  # a part of "bikeshed"
        Role("Buyer", null="DNI", antecedent=Mention("1", ((0, 3),))),
    )
    labels = (Label("Verb", "Supp", ((4, 8),)),)
    given = Instance(((4, 8),), "Commerce_sell", "sell.v", roles, flags=("discuss",), labels=labels)
    bench.add(
        replace(sale("Tom", "car"), id="1"),
        replace(sale("Mia", "bikeshed"), id="2", frames=(given,)),
    )
    [shown] = bench.annotations("bikeshed")

    shown["target"] = [[0, 1]]
    bench.send(
        sentence=bench.sentence("Mia").pk, base=shown["base"], status="approved", annotation=shown
    )

    _, sentence = bench.exported()
    assert replace(sentence.frames[0], provenance={}) == replace(given, target=((0, 8),))


def test_another_parse_leaves_annotations_intact(bench):
    before = bench.exported()[0].frames
    coarse = parse("Mia_sold/VERB/0/root the_bike/NOUN/0/obj").tokens
    Sentence.objects.filter(text__contains="bike").update(tokens=coarse)
    assert bench.exported()[0].frames == before
    assert bench.annotations("bike")[0]["target"] == [(0, 0, 4, 0)]


def test_offsets_count_code_points(new_bench):
    bench = new_bench()
    bench.add(sale("🚲🚲", "van"), sale("𝓜ia", "bike"))
    bench.post("lexicon/frames/", name="Selling")
    annotation = {
        "target": [[1, 1]],
        "frame": bench.project.frames.get().pk,
        "unit": "sell.v",
        "roles": [],
    }
    bench.send(sentence=bench.sentence("bike").pk, status="approved", annotation=annotation)
    assert bench.exported()[0].frames[0].target == ((4, 8),)
    assert bench.project.frames.get().units.get().name == "sell.v"


@pytest.mark.parametrize(
    "damage",
    [
        {"target": [[1, 99]]},
        {"target": []},
        {"target": "sold"},
        {"frame": None},
        {"frame": 10**6},
        {"roles": [{"id": 10**6, "runs": [[0, 0]], "null": ""}]},
        {"unit": "x" * 500},
    ],
)
def test_a_bad_save_is_refused_whole(bench, damage):
    card = bench.cards()[0]
    response = bench.decide(card, "approved", annotation=card["annotation"] | damage)
    is_outdated = "1000000" in str(damage)  # the lexicon may have had it
    assert (response.status_code, Revision.objects.count()) == (409 if is_outdated else 400, 1)
    assert response.json()["error"]


def test_negative_decisions_are_stored_and_exported(bench):
    first, second, _ = bench.cards()
    bench.decide(first, "no_target")
    bench.send(sentence=second["sentence"]["id"], complete=True)
    assert len(bench.cards()) == Completion.objects.count() == 1
    assert [(s.complete, s.non_targets) for s in bench.exported()[1:]] == [
        (True, ()),
        (False, (((4, 8),),)),
    ]


def test_a_rejection_stops_a_stale_card_but_not_labelling_by_hand(bench):
    card = bench.cards()[0]
    bench.decide(card, "rejected")
    assert bench.decide(card, "approved").status_code == 409
    assert bench.decide(card, "approved", proposal=None).status_code == 200


def test_a_target_that_gains_a_word_still_settles_its_card(bench):
    card = bench.cards()[0]
    card["annotation"]["target"] = [[0, 0], [1, 1]]
    bench.decide(card, "approved")
    assert len(bench.cards()) == 2


def test_a_target_cannot_be_moved_onto_another(bench):
    [seed] = bench.annotations("bike")
    message = {"sentence": bench.sentence("bike").pk, "status": "approved"}
    on_bike = seed | {"target": [[3, 3]]}
    assert bench.send(annotation=on_bike, **message).status_code == 200
    assert bench.send(annotation=on_bike, base=seed["base"], **message).status_code == 400
