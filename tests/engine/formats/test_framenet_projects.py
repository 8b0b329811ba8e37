"""A release's details in a project's lexicon."""

from dataclasses import asdict

import pytest
from django.contrib.auth import get_user_model

from annotator.lexicon.models import unit_naming
from annotator.lexicon.services.entries import clone_frame
from annotator.lexicon.services.loader import load_lexicon
from annotator.lexicon.services.merge import merge_lexicon
from annotator.projects.models import Project, Rank
from annotator.projects.services.access import Actor
from expansion.formats import read_lexicon, write
from tests.engine.formats.test_framenet_releases import release_in


@pytest.fixture
def actor(db):
    user = get_user_model().objects.create(username="keeper")
    return Actor(user=user, project=Project.objects.create(name="Trade"), rank=max(Rank))


@pytest.mark.parametrize("unit_id", ["30", "9" * 30])
def test_the_lexicon_comes_back_with_its_details(actor, tmp_path, unit_id):
    lexicon = read_lexicon(release_in(tmp_path, lambda text: text.replace('"30"', f'"{unit_id}"')))
    for _ in range(2):
        merge_lexicon(actor, lexicon, "a release")
    assert asdict(load_lexicon(actor.project)) == asdict(lexicon)


def test_changes_do_not_bring_stale_details_back(actor, tmp_path):
    merge_lexicon(actor, read_lexicon(release_in(tmp_path / "release")), "a release")
    selling = actor.project.frames.get(name="Selling")

    def export(name):
        write([], tmp_path / "out", format="framenet", lexicon=load_lexicon(actor.project))
        return (tmp_path / f"out/frame/{name}.xml").read_text()

    clone_frame(actor, selling, "Vending")
    assert 'cBy="Al"' not in export("Vending")
    selling.roles.filter(name="Seller").update(name="Vendor")
    selling.roles.filter(name="Goods").update(name="Wares")
    selling.units.update(**unit_naming("dump.v"))
    xml = export("Selling")
    assert not any(stale in xml for stale in ("Seller", "Goods", '"off"', 'lemmaID="9"'))
    assert all(kept in xml for kept in ('fex name="Vendor"', 'incorporatedFE="Wares"', "Person"))
    actor.project.frames.update(definition="Barter.")
    assert "<definition>Barter.</definition>" in export("Selling")
