"""A large lexicon is stored in parts, and appears in one step."""

import pytest

from annotator.lexicon.models import Frame, FrameRole, RoleRelation
from annotator.lexicon.services.loader import load_lexicon
from annotator.lexicon.services.merge import Merge, merge_lexicon
from annotator.transfer.services import lexicons
from expansion import lexicon as plain
from expansion.progress import silent

_ROLES = plain.RoleDefinition("Agent", requires=("Theme",)), plain.RoleDefinition("Theme")
WHOLE = plain.Lexicon(
    tuple(
        plain.Frame(name, "Defined.", _ROLES, (plain.LexicalUnit("do.v"),), (("Agent", "Theme"),))
        for name in ("Giving", "Lending", "Sending")
    ),
    tuple(
        plain.FrameRelation("Inheritance", parent, "Lending", (("Agent", "Agent"),))
        for parent in ("Giving", "Sending")
    ),
)


@pytest.fixture
def giving(new_bench):
    """A project that has the name of one of the frames."""
    bench = new_bench()
    merge_lexicon(bench.actor, plain.Lexicon((plain.Frame("Giving"),)), "a file")
    return bench


def test_nothing_shows_before_the_end_and_what_a_kill_left_is_deleted(giving):
    before = load_lexicon(giving.project)
    Merge(giving.actor, WHOLE).store_hidden()
    assert RoleRelation.objects.count() == 1
    assert load_lexicon(giving.project) == before
    assert giving.client.get(f"/api/v1{giving.url}relations/").json()["results"] == []
    lexicons._add(giving.actor, silent, WHOLE, "FrameNet")
    assert load_lexicon(giving.project) == WHOLE
    counts = Frame.with_removed.count(), FrameRole.with_removed.count()
    assert (*counts, RoleRelation.objects.count()) == (3, 6, 2)


@pytest.mark.parametrize("name", ["Lending", "Other"])
def test_a_frame_that_somebody_adds_meanwhile_is_kept(giving, name):
    def adding(*_):
        if not giving.project.frames.filter(name=name).exists():
            merge_lexicon(giving.actor, plain.Lexicon((plain.Frame(name),)), "a person")

    lexicons._add(giving.actor, adding, WHOLE, "FrameNet")
    found = load_lexicon(giving.project)
    assert found.only([frame.name for frame in WHOLE.frames]).frames == WHOLE.frames
    assert sorted(found.relations, key=lambda each: each.parent) == list(WHOLE.relations)
    assert Frame.with_removed.count() == len(found.frames) == 3 + (name == "Other")
