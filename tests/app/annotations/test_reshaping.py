"""Changes to the lexicon carry annotations along, and can be undone."""

import random
from dataclasses import replace

import pytest

from annotator.lexicon.services.loader import load_lexicon
from annotator.proposals.services.restarts import restarted_on_change
from expansion.sentences import Label
from tests.writing import annotate, labelled_sale, proposed, roles_of, sale

pytestmark = pytest.mark.usefixtures("no_training")


@pytest.fixture
def bench(new_bench):
    made = new_bench()
    ranked = labelled_sale("Mia", "bike")
    second_rank = (Label("FE", "Seller", ((9, 12),), 2),)
    made.add(
        replace(ranked, frames=(replace(ranked.frames[0], labels=second_rank),)),
        annotate(sale("Al", "car", "vend"), "vend", "Commerce_sell", "vend.v", Seller="Al"),
        annotate(
            sale("Bo", "pen", "give"), "give", "Giving", "give.v", Donor="Bo", Goods="the pen"
        ),
        proposed(labelled_sale("Zoe", "hat")),
    )
    return made


def reshape(bench, frame="Commerce_sell", *, preview=False, **fields):
    """Roles and units are given by name."""
    owner = bench.frame(frame)
    ids = {entry.name: entry.pk for entry in (*owner.roles.all(), *owner.units.all())}
    fields = {k: ids[v] if k in ("role", "unit", "units", "into") else v for k, v in fields.items()}
    path = f"lexicon/frames/{owner.pk}/reshape/"
    return bench.get(path, **fields) if preview else bench.post(path, **fields)


def corpus(bench):
    return [(i.frame, i.lu, roles_of(s, i)) for s in bench.exported() for i in s.frames]


def state(bench):
    cards = [card["annotation"] for card in bench.cards()]
    return bench.export(), load_lexicon(bench.project), cards, bench.hits(role="Seller")


def test_a_renamed_role_is_renamed_in_annotations_further_ranks_and_the_search(bench):
    before = state(bench)
    assert (
        reshape(bench, preview=True, action="rename", role="Seller", name="x").context["count"] == 2
    )
    assert state(bench) == before
    reshape(bench, action="rename", role="Seller", name="The vendor")
    [instance] = bench.exported()[0].frames
    assert instance.roles[0].name == instance.labels[0].name == "The_vendor"
    assert (bench.hits(role="the vendor"), bench.hits(role="Seller")) == (["sold", "vend"], [])
    bench.undo_latest()
    assert state(bench) == before


def test_a_unit_moves_with_its_annotations_and_imported_proposals_by_the_role_mapping(bench):
    before, seller = state(bench), bench.frame().roles.get(name="Seller").pk
    preview = reshape(bench, preview=True, action="move", units="sell.v", name="giving")
    goods, donor = (bench.frame("Giving").roles.get(name=name).pk for name in ("Goods", "Donor"))
    assert [row.choice for row in preview.context["mapping"]] == ["add", str(goods)]
    reshape(bench, action="move", units="sell.v", name="giving", **{f"role-{seller}": donor})
    assert corpus(bench)[:2] == [
        ("Giving", "sell.v", {"Donor": "Mia", "Goods": "the bike"}),
        ("Commerce_sell", "vend.v", {"Seller": "Al"}),
    ]
    assert [role["id"] for role in bench.cards()[0]["annotation"]["roles"]] == [donor, goods]
    bench.undo_latest()
    assert state(bench) == before


@pytest.mark.parametrize(
    ("fields", "first"),
    [
        ({"action": "merge", "name": "Giving"}, ("Giving", "sell.v", "Seller Goods")),
        (
            {"action": "split", "units": "sell.v", "name": "Retail"},
            ("Retail", "sell.v", "Seller Goods"),
        ),
        ({"action": "rename", "name": "Sale"}, ("Sale", "sell.v", "Seller Goods")),
        (
            {"action": "rename", "unit": "sell.v", "name": "sell off.v"},
            ("Commerce_sell", "sell off.v", "Seller Goods"),
        ),
        (
            {"action": "merge", "unit": "sell.v", "into": "vend.v"},
            ("Commerce_sell", "vend.v", "Seller Goods"),
        ),
        (
            {"action": "merge", "role": "Goods", "into": "Seller"},
            ("Commerce_sell", "sell.v", "Seller"),
        ),
        (
            {"action": "split", "role": "Seller", "units": "sell.v", "name": "Shop"},
            ("Commerce_sell", "sell.v", "Shop Goods"),
        ),
    ],
)
def test_each_reshaping_keeps_the_words_and_is_undone_whole(bench, fields, first):
    before = state(bench)
    assert reshape(bench, preview=True, **fields).context["count"] >= 1
    reshape(bench, **fields)
    frame, unit, roles = corpus(bench)[0]
    assert (frame, unit, " ".join(roles)) == first
    assert " ".join(roles.values()) == "Mia the bike"
    assert bench.decide(bench.cards()[0], "skipped").status_code == 200
    bench.post("skipped/")
    assert "Undid" in bench.undo_latest()
    assert state(bench) == before


@pytest.mark.parametrize("seed", range(4))
def test_any_series_of_reshapings_is_undone_from_last_to_first(bench, seed):
    draw, states = random.Random(seed), []
    for number in range(8):
        frames = [frame for frame in bench.project.frames.all() if frame.units.exists()]
        frame, other = draw.choice(frames), draw.choice(frames).name
        unit = draw.choice(list(frame.units.all())).name
        roles = [role.name for role in frame.roles.all()]
        role, new = draw.choice(roles), f"New{number}"
        fields = draw.choice(
            [
                {"action": "merge", "name": other},
                {"action": "move", "units": unit, "name": other},
                {"action": "split", "units": unit, "name": new},
                {"action": "rename", "role": role, "name": new},
                {"action": "merge", "role": role, "into": draw.choice(roles)},
                {"action": "split", "role": role, "units": unit, "name": new},
            ]
        )
        before = state(bench)
        if "done=" in reshape(bench, frame.name, **fields).url:
            states.append(before)
        assert len(corpus(bench)) == 3
    assert len(states) > 3
    for before in reversed(states):
        assert "Undid" in bench.undo_latest()
        assert state(bench) == before


def test_an_undo_leaves_later_work_and_the_frame_that_it_needs(bench):
    reshape(bench, action="split", units="sell.v", name="Retail")
    [moved] = bench.annotations("bike")
    bench.save("bike", moved | {"roles": moved["roles"][:1]})
    assert "Left 1 annotation" in bench.undo_latest()
    assert corpus(bench)[0] == ("Retail", "sell.v", {"Seller": "Mia"})
    assert bench.frame().units.count() == 2


def test_an_undo_that_a_later_change_blocks_changes_nothing(bench):
    reshape(bench, action="merge", name="Giving")
    merge = bench.project.events.latest("pk")
    bench.post("lexicon/frames/", name="Commerce_sell")
    before = state(bench)
    assert (
        "in the way" in bench.client.post(f"{bench.url}history/{merge.pk}/undo/", follow=True).text
    )
    assert state(bench) == before


def test_a_save_for_a_frame_that_was_merged_away_is_refused_with_the_reason(bench):
    card = bench.cards()[0]
    reshape(bench, action="merge", name="Giving")
    assert "no longer" in bench.decide(card, "approved").json()["error"]


def test_merging_two_frames_of_one_target_leaves_one_annotation(bench):
    second = {"target": [[1, 1]], "frame": bench.frame("Giving").pk, "unit": "", "roles": []}
    bench.save("bike", second, further=True)
    assert "both frames" in reshape(bench, preview=True, action="merge", name="Giving").text
    reshape(bench, action="merge", name="Giving")
    assert len(bench.annotations("bike")) == 1
    bench.undo_latest()
    assert len(bench.annotations("bike")) == 2


def test_rules_core_sets_and_relations_are_edited_and_reach_the_lexicon(bench):
    before, frame = state(bench), bench.frame()
    seller, goods = frame.roles.all()
    at = f"lexicon/frames/{frame.pk}/"
    bench.post(f"{at}roles/{seller.pk}/", core_type="Peripheral", requires=goods.pk, set=goods.pk)
    bench.post(f"{at}relations/", relation="child Inheritance", name="giving")
    bench.post(f"{at}relations/", relation="parent Inheritance", name="giving")
    assert "inherits from Giving already" in bench.get(at).text
    relation, donor = frame.relations_up.get(), bench.frame("Giving").roles.get(name="Donor")
    bench.post(f"{at}relations/{relation.pk}/", **{f"role-{seller.pk}": donor.pk})
    lexicon = load_lexicon(bench.project)
    assert (lexicon.frames[0].roles[0].core_type, lexicon.frames[0].roles[0].requires) == (
        "Peripheral",
        ("Goods",),
    )
    assert lexicon.frames[0].core_sets == (("Seller", "Goods"),)
    assert [r.roles for r in lexicon.relations] == [(("Donor", "Seller"),)]
    assert [box["label"] for box in bench.get(at).context["graph"]["boxes"]] == [
        "Commerce_sell",
        "Giving",
    ]
    for _ in range(3):
        bench.undo_latest()
    assert state(bench) == before


def test_a_job_runs_again_if_a_name_changes_under_it(bench):
    runs = []

    @restarted_on_change
    def step(actor):
        runs.append(bench.project.frames.order_by("pk")[0].name)
        if len(runs) == 1:
            reshape(bench, action="rename", name="Sale")
            raise KeyError("Commerce_sell")

    step(bench.actor)
    assert runs == ["Commerce_sell", "Sale"]


def test_an_undo_out_of_order_is_refused_and_not_used_up(bench):
    before = state(bench)
    reshape(bench, action="merge", role="Goods", into="Seller")
    first = bench.project.events.latest("pk")
    reshape(bench, action="merge", unit="sell.v", into="vend.v")
    assert (
        "in the way" in bench.client.post(f"{bench.url}history/{first.pk}/undo/", follow=True).text
    )
    for _ in range(2):
        bench.undo_latest()
    assert state(bench) == before


def test_an_undo_gives_no_target_a_frame_twice(bench):
    reshape(bench, action="move", units="sell.v", name="Giving")
    move = bench.project.events.latest("pk")
    bench.save(
        "bike",
        {"target": [[1, 1]], "frame": bench.frame().pk, "unit": "", "roles": []},
        further=True,
    )
    bench.post(f"history/{move.pk}/undo/")
    assert [instance.frame for instance in bench.exported()[0].frames] == [
        "Giving",
        "Commerce_sell",
    ]


def test_a_role_that_only_a_further_rank_uses_is_kept(bench):
    [shown] = bench.annotations("bike")
    bench.save("bike", shown | {"roles": []})
    bench.project.runs.all().delete()
    reshape(bench, action="move", units="sell.v", name="Giving")
    assert bench.exported()[0].frames[0].labels[0].name == "Seller"
    bench.post(f"lexicon/frames/{bench.frame('Giving').pk}/remove/", role="Seller")
    assert bench.frame("Giving").roles.filter(name="Seller").exists()


def test_a_rejection_follows_its_unit_and_a_stale_card_does_not_put_it_back(bench):
    card = bench.cards()[0]
    bench.decide(card, "rejected", reason="frame")
    reshape(bench, action="move", units="sell.v", name="Giving")
    assert bench.hits(status="rejected", frame="Giving", unit="sell") == ["sold"]
    assert bench.decide(card, "approved").status_code == 409
    assert not bench.frame().units.filter(name="sell.v").exists()


def test_a_merge_makes_no_circle_of_inheritance(bench):
    bench.post("lexicon/frames/", name="Middle")
    for child, parent in (("Commerce_sell", "Middle"), ("Middle", "Giving")):
        bench.post(
            f"lexicon/frames/{bench.frame(child).pk}/relations/",
            relation="child Inheritance",
            name=parent,
        )
    reshape(bench, action="merge", name="Giving")
    assert [(r.parent, r.child) for r in load_lexicon(bench.project).relations] == [
        ("Giving", "Middle")
    ]
