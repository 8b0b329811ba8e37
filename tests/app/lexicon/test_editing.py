"""What the editor can say beyond roles, and the history that it restores from."""

import pytest

from expansion.sentences import Label
from tests.writing import annotate, labelled_sale, roles_of, sale

pytestmark = pytest.mark.usefixtures("no_training")


@pytest.fixture
def bench(new_bench):
    made = new_bench()
    made.add(labelled_sale("Mia", "bikeshed"), annotate(sale("Bo", "idea"), "sold", "Suasion"))
    return made


def test_a_role_can_be_part_of_a_word_and_whole_again(bench):
    [shown] = bench.annotations("bikeshed")
    shown["roles"][1]["runs"] = [[3, 3, 0, 4]]
    bench.save("bikeshed", shown)
    sentence = bench.exported()[0]
    assert roles_of(sentence, sentence.frames[0])["Goods"] == "bike"
    [shown] = bench.annotations("bikeshed")
    for bad in ([3, 3, 4, 4], [3, 3, -1, 0], [2, 3, 3, 0]):
        assert bench.save("bikeshed", shown | {"target": [bad]}).status_code == 400
    shown["roles"][1]["runs"] = [[3, 3]]
    bench.save("bikeshed", shown)
    assert bench.exported()[0].frames[0].roles[1].spans == ((13, 21),)


@pytest.mark.parametrize("format", ["jsonl", "framenet", "salsa"])
def test_notes_flags_and_supports_are_exported_and_come_back(bench, new_bench, format):
    bench.post("lexicon/flags/", flags="irony, ask Bo")
    [shown] = bench.annotations("bikeshed")
    assert bench.save("bikeshed", shown | {"flags": ["metaphor"]}).status_code == 400
    more = {"flags": ["ask Bo"], "note": "Is it <a> sale?", "supports": {"Supp": [[0, 0]]}}
    bench.save("bikeshed", shown | more)
    other = new_bench()
    other.upload("corpus", bench.export(format))
    [instance] = other.exported()[0].frames
    assert (instance.flags, instance.note) == (("ask Bo",), "Is it <a> sale?")
    assert instance.labels == (Label("Verb", "Supp", ((0, 3),)),)


def test_a_note_is_no_correction(bench):
    [shown] = bench.annotations("bikeshed")
    bench.save("bikeshed", shown | {"note": "Fine.", "flags": ["discuss"]})
    assert "corrected" not in bench.exported()[0].frames[0].provenance


def test_a_target_takes_a_further_frame_only_on_purpose_and_each_frame_once(bench):
    second = {"target": [[1, 1]], "frame": bench.frame("Suasion").pk, "unit": "sell.v", "roles": []}
    assert bench.save("bikeshed", second).status_code == 409
    assert bench.save("bikeshed", second, further=True).status_code == 200
    assert bench.save("bikeshed", second, further=True).status_code == 409
    first, added = bench.annotations("bikeshed")
    assert bench.save("bikeshed", added | {"frame": first["frame"]}).status_code == 400
    assert bench.save("bikeshed", added, "no_target").status_code == 400
    assert [i.frame for i in bench.exported()[0].frames] == ["Commerce_sell", "Suasion"]


def test_a_removed_annotation_is_restored_whole_from_its_history(bench):
    before, [shown] = bench.export(), bench.annotations("bikeshed")
    bench.save("bikeshed", shown | {"roles": []}, "withdrawn")
    history = bench.get(f"sentences/{bench.sentence('bikeshed').pk}/words/1/history/").json()
    removal, first = history["entries"]
    assert "annotation" not in removal
    assert (removal["what"], first["roles"][0]) == ("Removed · import", ["Seller", "Mia"])
    bench.save("bikeshed", first["annotation"], restores=first["token"])
    assert bench.export() == before


def test_two_saves_of_one_annotation_are_undone_in_turn(bench):
    before, [shown] = bench.export(), bench.annotations("bikeshed")
    first = bench.save("bikeshed", shown | {"note": "one"}).token
    second = bench.save("bikeshed", shown | {"note": "two", "base": first}).token
    back = bench.send(undo=second).token
    assert bench.send(undo=first).status_code == 409
    assert bench.send(undo=first, base=back).status_code == 200
    assert bench.export() == before


def test_framenets_frames_are_found_added_and_cloned(bench, framenet):
    assert bench.get("lexicon/search/", q="giving").json()["berkeley"][0] == "Giving"
    bench.post("lexicon/frames/", berkeley="Giving")
    bench.post("lexicon/frames/", berkeley="Giving", name="Handing over")
    giving, clone = bench.frame("Giving"), bench.frame("Handing_over")
    assert giving.relations_down.get().child == bench.frame()
    assert {r.name for r in clone.roles.all()} == {r.name for r in giving.roles.all()}
    [found] = bench.get("lexicon/search/", q="handing").json()["frames"]
    assert found["roles"][0]["example"][1]
    bench.post("lexicon/frames/", berkeley="../frameIndex")
    assert "has no frame called" in bench.get("lexicon/").text


def test_proto_frames_are_numbered_for_their_word(bench):
    for _ in range(2):
        bench.post("lexicon/frames/", proto="sell out.v")
    frame = bench.frame("sell_out2-salsa")
    assert (frame.is_proto, frame.units.get().name, frame.roles.count()) == (True, "sell out.v", 3)


def test_a_seed_that_became_no_target_still_has_its_page(bench):
    [shown] = bench.annotations("bikeshed")
    bench.save("bikeshed", shown | {"frame": None, "roles": []}, "no_target")
    assert (
        bench.get(f"seeds/{bench.sentence('bikeshed').instance_set.get().pk}/").status_code == 200
    )
