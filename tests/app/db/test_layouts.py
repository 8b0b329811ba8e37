from annotator.db.layouts import codec_of
from annotator.projects.models import Event
from annotator.proposals.models import Proposal
from annotator.teams.models import Item

STEPS = {"lexicon.Frame": 100, "lexicon.FrameRole": 200, "annotations.Revision": 300}


def renumbered(field, value):
    return codec_of(field.field.layout)(value, lambda of, pk: pk + STEPS.get(of.label, 900))


def test_ids_are_replaced_and_all_else_stays():
    roles = [[1, [[1, 2]], ""], [2, [], "DNI", [[3, 4]], ["odd"]]]
    new_roles = [[201, *roles[0][1:]], [202, *roles[1][1:]]]
    assert renumbered(Proposal.roles, roles) == new_roles
    guess = [[[1, 2]], 3, roles, "sell.v", 0.5, "projection"]
    assert renumbered(Item.guesses, [guess, [*guess, 4, 1.0, 4]]) == [
        [[[1, 2]], 103, new_roles, "sell.v", 0.5, "projection", *rest]
        for rest in ([], [304, 1.0, 4])
    ]


def test_a_null_in_place_of_an_id_stays():
    nodes = [["Mia", 1, "nsubj", True, 1, False], ["sold", None, "root", True, None, True]]
    new = renumbered(Proposal.alignment, {"seed": nodes, "new": [], "links": [[1, 1, 0.5]]})
    assert [node[4] for node in new["seed"]] == [201, None]
    assert new["links"] == [[1, 1, 0.5]]


def test_a_journal_follows_the_layouts_of_the_fields_that_it_names():
    before = {"frame_id": 1, "roles": [[2, [], "INI"]], "rank": 3}
    assert renumbered(Event.journal, [["review.Proposal", 4, before, None]]) == [
        ["review.Proposal", 904, {"frame_id": 101, "roles": [[202, [], "INI"]], "rank": 3}, None]
    ]
