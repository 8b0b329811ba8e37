"""Lexical units are found under whatever name people give them."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from expansion.syntax.graph import Graph
from expansion.syntax.units import UnitIndex, unit_key
from tests.writing import sale

PIECES = ["sell", "verb", "01", "..", *"Vvn2. _-()[]İ"]


@pytest.mark.parametrize(
    "name", ["sell", "sell.01", "sell.verb", "Sell.V", "sell.v.01", "sell..1", "sell (off).v"]
)
def test_a_unit_is_found_with_or_without_a_known_suffix(name):
    sentence = sale("Mia", "bike")
    [target] = UnitIndex([name], "und").find(Graph(sentence.text, sentence.tokens))
    assert (target.spans, target.unit) == (((4, 8),), name)


@pytest.mark.parametrize("name", ["etc.", "e.g.", "2.0", "amazon.com"])
def test_a_dot_that_begins_no_suffix_belongs_to_the_word(name):
    assert unit_key(name) == ((name,), "")


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=8))
@example("")
def test_a_key_written_as_a_name_has_that_key(name):
    key = unit_key(name)
    assert key.words
    assert unit_key(str(key)) == key
