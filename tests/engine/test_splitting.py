from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion.errors import InputError
from expansion.splitting.duplicates import duplicate_key, near_duplicates
from expansion.splitting.parts import SentenceToSplit, SplitConstraint, stratified_split

SHARES = {"train": 80, "dev": 10, "test": 10}
LONG = "The old baker sold his red bike to a neighbour on Monday."
quickly = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def members(frames):
    """Each item is a sentence, and each of its letters a frame."""
    return {n: SentenceToSplit(duplicate_key(str(n)), letters) for n, letters in enumerate(frames)}


def documents(count, size):
    pairs = [(n, f"d{n // size}") for n in range(count * size)]
    return SplitConstraint("each document stays in one part", pairs, "Part them")


def sizes(parts, keys):
    found = Counter(parts[key] for key in keys)
    return [found[part] for part in SHARES]


def test_copies_are_alike_whatever_their_spacing_and_case():
    assert (
        duplicate_key("Mia sold it .")
        == duplicate_key("mia  sold it.")
        != duplicate_key("Mia sold.")
    )
    assert duplicate_key("caf\u00e9") == duplicate_key("cafe\u0301")


@pytest.mark.parametrize(
    ("first", "second", "are_near"),
    [
        (LONG, LONG.replace("red", "blue"), True),
        (LONG, LONG.replace("red ", ""), True),
        (LONG, f"12. {LONG.upper()} (2019)", True),
        (LONG, LONG.replace("red bike", "blue car"), False),
        ("Mia sold the bike.", "Tom sold the bike.", False),
        ("他昨天把自行车卖给了邻居。", "她昨天把自行车卖给了邻居。", True),
    ],
)
def test_near_duplicates_are_long_and_differ_in_one_word(first, second, are_near):
    pairs = {frozenset(pair) for pair in near_duplicates([(1, first), (2, second)])}
    assert pairs == ({frozenset((1, 2))} if are_near else set())


@pytest.mark.parametrize("frames", [[""] * 200, [chr(256 + n) for n in range(200)]])
def test_sentences_without_common_frames_meet_the_shares(frames):
    assert sizes(stratified_split(members(frames), (), SHARES), range(200)) == pytest.approx(
        [160, 20, 20], abs=2
    )


@quickly
@given(st.lists(st.integers(10, 60), min_size=1, max_size=5))
def test_each_frame_is_shared_out(counts):
    sentences = members(
        [frame for frame, n in zip("ABCDE", counts, strict=False) for _ in range(n)]
    )
    parts = stratified_split(sentences, (), SHARES)
    for frame, count in zip("ABCDE", counts, strict=False):
        found = sizes(parts, (key for key in sentences if sentences[key].frames == frame))
        assert all(found)
        assert found == pytest.approx([0.8 * count, 0.1 * count, 0.1 * count], abs=2)


def test_a_small_project_has_its_frames_in_every_part():
    parts = stratified_split(members("ABC" * 5), (), SHARES)
    assert [sizes(parts, range(frame, 15, 3)) for frame in range(3)] == [[3, 1, 1]] * 3


@quickly
@given(
    frames=st.lists(st.text("ABC", max_size=2), min_size=12, max_size=40),
    pairs=st.lists(st.tuples(st.integers(0, 45), st.integers(0, 45)), max_size=25),
    for_test=st.sets(st.integers(0, 45), max_size=3),
)
def test_a_split_is_sound_or_refused_and_ids_and_order_do_not_matter(frames, pairs, for_test):
    def outcome(sentences, pairs, for_test):
        try:
            return stratified_split(
                sentences, [SplitConstraint("they are tied", pairs)], SHARES, for_test
            )
        except InputError as error:
            return str(error)

    sentences = members(frames)
    parts = outcome(sentences, pairs, for_test)
    mirrored = outcome(
        {-key: member for key, member in reversed(sentences.items())},
        [(-b, -a) for a, b in reversed(pairs)],
        [-key for key in for_test],
    )
    if isinstance(parts, str):
        assert "80/10/10 cannot be made" in parts
        assert mirrored == parts
        return
    assert mirrored == {-key: part for key, part in parts.items()}
    assert all(sizes(parts, sentences))
    assert all(parts[a] == parts[b] for a, b in pairs if max(a, b) < len(frames))
    assert all(parts[key] == "test" for key in for_test if key < len(frames))
    assert sizes(parts, sentences)[1] <= len(frames) / 4.5 + 1


def test_documents_are_shared_out_by_their_frames():
    parts = stratified_split(members("A" * 40 + "B" * 40), [documents(20, 4)], SHARES)
    assert sizes(parts, range(40)) == sizes(parts, range(40, 80)) == [32, 4, 4]


def test_a_test_set_beyond_its_share_is_the_whole_test_part():
    parts = stratified_split(members("AB" * 75), (), SHARES, range(60))
    assert (sizes(parts, range(60)), sizes(parts, range(60, 150))) == ([0, 0, 60], [80, 10, 0])


@pytest.mark.parametrize(
    ("frames", "ties", "for_test", "message"),
    [
        ("", [], (), "train would be empty. There are too few sentences"),
        ("ABC" * 2, [], (), "would lack the frame .* too few sentences"),
        ("ABC" * 20, [documents(2, 30)], (), "be empty.* because each document.* Part them"),
        ("ABC" * 20, [documents(3, 20)], (), "would have 20 of the 60 sentences.* each document"),
        ("A" * 36 + "B" * 24, [documents(5, 12)], (), "only 12 of the 36 .* each document"),
        ("A" * 60, [documents(10, 6)], range(0, 48, 6), "take 48 of the 60.* each document"),
        ("A" * 60, [], range(60), "train would be empty.* test set"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused_with_its_cause(frames, ties, for_test, message):
    harmless = SplitConstraint("copies stay together", [(0, "wording")])
    with pytest.raises(InputError, match=message):
        stratified_split(members(frames), [harmless, *ties], SHARES, for_test)


def test_train_is_not_left_with_the_crumbs_of_a_frame():
    frames = ["A"] * 47 + ["B"] * 84 + ["C"] * 62
    groups = [0] * 42 + [1] * 5 + [2] * 73 + [3] * 11 + [4] * 52 + [5] * 10
    ties = SplitConstraint(
        "proposals stay with their seeds", [(n, f"g{g}") for n, g in enumerate(groups)]
    )
    parts = stratified_split(members(frames), [ties], {"train": 80, "test": 20})
    assert Counter(parts[n] for n in range(47)) == {"train": 42, "test": 5}
