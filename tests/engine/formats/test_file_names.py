import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion.formats.file_names import download_name


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Sales 2024 - Q1_b", "sales-2024-q1_b"),
        ("Große Straße!", "große-straße"),
        ("Cafe\u0301", "café"),
        ("हिन्दी कोश", "हिन्दी-कोश"),
        ("日本語", "日本語"),
        ('../a"\r\nb\u202e', "a-b"),
        ("CON", "_con"),
        ("❤️", "corpus"),
    ],
)
def test_a_download_keeps_the_letters_of_any_script(title, name):
    assert download_name(title, ".csv") == f"{name}.csv"


@settings(derandomize=True, database=None)
@given(st.text(), st.sampled_from([1, 100]))
def test_any_title_gives_a_safe_name(title, times):
    name = download_name(title * times, ".frameloom.zip")
    assert re.fullmatch(
        r"""[^-\s<>:"/\\|?*;%.\x00-\x1f][^\s<>:"/\\|?*;%.]*\.frameloom\.zip""", name
    )
    assert len(name.encode()) < 255
