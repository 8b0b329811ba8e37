from hypothesis import given
from hypothesis import strategies as st

from expansion.formats.validation import check_heads
from expansion.sentences import Token
from expansion.syntax import token_edits


@st.composite
def trees(draw):
    order = draw(st.permutations(range(draw(st.integers(2, 8)))))
    heads = {node: draw(st.sampled_from(order[:n] or [node])) for n, node in enumerate(order)}
    return tuple(Token(3 * n, 3 * n + 2, "ab", "X", heads[n], "dep") for n in range(len(order)))


def assert_is_tree(parse):
    check_heads([token.head for token in parse])
    assert sum(token.head == node for node, token in enumerate(parse)) == 1


@given(trees(), st.integers(0, 6))
def test_cutting_and_joining_leave_a_tree_over_the_same_letters(parse, choice):
    node, text = choice % (len(parse) - 1), "ab " * len(parse)
    split = token_edits.split_token(text, parse, node, 3 * node + 1)
    halves = (
        token_edits.part_of(parse, 0, node + 1, 0),
        token_edits.part_of(parse, node + 1, len(parse), 3 * node + 3),
    )
    whole = token_edits.concatenated(*halves, 3 * node + 3)
    for changed in (split, token_edits.join_tokens(text, parse, node), *halves, whole):
        assert_is_tree(changed)
    assert token_edits.join_tokens(text, split, node) == parse
    assert [token[:2] for token in whole] == [token[:2] for token in parse]
