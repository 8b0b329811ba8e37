import pytest
from django.core.management import call_command

from annotator.proposals.services.queues import waiting
from annotator.transfer.services import demo
from tests.writing import annotate, sale

PAGES = [
    "",
    "lexicon/",
    "lexicon/add/",
    "texts/",
    "label/",
    "seeds/",
    "review/",
    "suggested/",
    "export/",
    "history/",
    "bulk/",
]
MARKUP = "<img/src=x>"


@pytest.mark.parametrize(
    ("page", "advice"),
    [
        ("", "Add some text"),
        ("lexicon/", "No frames yet"),
        ("texts/", "No text yet"),
        ("label/", "Paste or upload some text first"),
        ("seeds/", "No seeds yet"),
        ("review/", "Label a seed"),
        ("suggested/", "Pick sentences"),
        ("units/", "Label a seed"),
        ("quality/", "Label a seed"),
        ("bulk/", "No proposal is waiting"),
        ("search/", "Find words and annotations"),
        ("export/", "No annotation to export yet"),
    ],
)
def test_an_empty_page_says_what_to_do_and_credits_framenet(new_bench, page, advice):
    text = new_bench().get(page).text
    assert advice in text
    assert "Berkeley FrameNet" in text


def test_users_text_stays_text_on_every_page(new_bench):
    bench = new_bench()
    sentence = annotate(sale("Mia", "bike"), "sold", MARKUP, MARKUP, **{MARKUP: "bike"})
    bench.add(sentence, name="<blink>.jsonl")
    frame = bench.frame(MARKUP)
    at, unit = f"lexicon/frames/{frame.pk}/", f"lexicon/units/{frame.units.get().pk}/"
    pages = [*PAGES, at, f"{at}roles/{frame.roles.get().pk}/", f"{at}reshape/", "search/"]
    pages += [unit + part for part in ("", "annotated/", "valence/", "edit/")]
    for page in [*pages, f"texts/{bench.project.documents.get().pk}/"]:
        response = bench.get(page, frame=MARKUP, action="rename", name=MARKUP + "2")
        assert response.status_code == 200
        assert MARKUP not in response.text
        assert "<blink>" not in response.text


def test_a_word_offers_its_frames_with_a_key_for_each_role(bench):
    found = bench.get(f"sentences/{bench.sentence('car').pk}/words/1/").json()
    [frame] = found["frames"].values()
    assert [choice["unit"] for choice in found["choices"]] == ["sell.v"]
    assert [(role["name"], role["key"]) for role in frame["roles"]] == [
        ("Seller", "s"),
        ("Goods", "g"),
    ]
    assert [2, 3] in found["phrases"]


def test_a_new_role_changes_no_key(bench):
    frame = bench.project.frames.get()
    bench.post(f"lexicon/frames/{frame.pk}/roles/", name="Sum paid")
    roles = bench.get(f"lexicon/frames/{frame.pk}/").context["roles"]
    assert [(role["name"], role["key"]) for role in roles] == [
        ("Seller", "s"),
        ("Goods", "g"),
        ("Sum_paid", "u"),
    ]


def test_the_demo_has_seeds_a_stripped_pool_and_a_queue(bench, framenet, monkeypatch):
    assert all((framenet / "frame" / f"{name}.xml").exists() for name in demo.FRAMES)
    monkeypatch.setattr(demo, "FRAMES", ("Commerce_buy",))
    project = demo.create_demo(bench.actor.user)
    bench.work()
    assert set(project.instance_set.values_list("document__name", flat=True)) == {"Seeds"}
    assert waiting(project, "review").count() > 10


def test_the_migrations_match_the_models():
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_only_unused_entries_can_be_removed(bench):
    used = bench.project.frames.get()
    bench.post("lexicon/frames/", name="Comerce")
    bench.post(f"lexicon/frames/{used.pk}/roles/", name="Byer")
    for frame in bench.project.frames.all():
        for entry in ({"role": "Byer"}, {"role": "Goods"}, {"unit": "sell.v"}, {}):
            bench.post(f"lexicon/frames/{frame.pk}/remove/", **entry)
    assert bench.project.frames.get() == used
    assert [role.name for role in used.roles.all()] == ["Seller", "Goods"]
    assert used.units.count() == 1


def test_the_unit_of_a_slip_goes_with_its_undo_and_can_be_added_again(bench):
    card, frame = bench.cards()[0], bench.project.frames.get()
    slip = card["annotation"] | {"unit": "sel.v"}
    bench.send(undo=bench.decide(card, "approved", annotation=slip).token)
    assert [unit.name for unit in frame.units.all()] == ["sell.v"]
    bench.decide(card, "approved", annotation=slip)
    assert frame.units.count() == 2


def test_the_frame_of_that_very_name_is_found_first(bench):
    bench.post("lexicon/frames/", name="Travel")
    bench.post("lexicon/frames/", name="Go")
    bench.post(f"lexicon/frames/{bench.project.frames.get(name='Go').pk}/units/", name="travel.v")
    found = bench.get("lexicon/search/", q="travel").json()["frames"]
    assert [frame["name"] for frame in found] == ["Travel", "Go"]
