import textwrap
from itertools import cycle, islice

import pytest

from expansion.errors import InputError
from expansion.formats import Options, prose, read
from tests.engine.formats.samples import read_pasted


def split(text, language="en"):
    sentences, _ = read_pasted(text, language=language)
    return [s.text for s in sentences]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mia  sold\tit. Tom paid.", ["Mia sold it.", "Tom paid."]),
        ("A title\n\nIt begins.", ["A title", "It begins."]),
        ("Mia sold it\nTom paid\n", ["Mia sold it", "Tom paid"]),
        ("mia sold it\ntom paid", ["mia sold it", "tom paid"]),
        ("He left the U.S.\nShe stayed.", ["He left the U.S.", "She stayed."]),
        (
            "Mia sold the old bike to Mr.\nSmith, who rode it home to\n"
            "London and was very glad of\nit. Tom was not.",
            [
                "Mia sold the old bike to Mr. Smith, who rode it home to London and was very"
                " glad of it.",
                "Tom was not.",
            ],
        ),
        ('He left. "Stop!" she said.', ["He left.", '"Stop!" she said.']),
        ("She met Mr.\nSmith in\nLondon.", ["She met Mr. Smith in London."]),
        ("", []),
    ],
)
def test_layouts_are_split_into_sentences(text, expected, line_end):
    assert split(text.replace("\n", line_end)) == expected


@pytest.mark.parametrize("language", ["de", "de-AT"])
def test_the_language_supplies_its_abbreviations(language):
    text = "Sie kauft z.B. Äpfel bzw. Birnen. „Gut.“ Er nicht."
    assert split(text, language) == ["Sie kauft z.B. Äpfel bzw. Birnen.", "„Gut.“", "Er nicht."]


def test_an_unknown_language_is_still_split():
    assert split("Eka lause. Toka lause.", "no such") == ["Eka lause.", "Toka lause."]


def test_a_paragraph_may_have_any_length():
    assert split("Mia sold the bike to Tom. " * 5000) == ["Mia sold the bike to Tom."] * 5000


@pytest.mark.parametrize("unit", ["word ", "!", "x"])
def test_an_endless_sentence_is_refused(unit):
    with pytest.raises(InputError, match=r"pasted, line 3: .*the limit is 10,000"):
        split("Fine.\n\n" + unit * 150_000)


def test_a_wrapped_novel_is_split_at_sentences_not_lines(shared_data):
    sentences = read(shared_data / "text/eighty-days.txt").sentences
    assert 3000 < len(sentences) < 4500
    assert sum(s.text[0].islower() for s in sentences) < 15


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("lines", ["Mia sold it to", "Tom. He paid."]),
        ("prose", ["Mia sold it to Tom.", "He paid."]),
    ],
)
def test_the_layout_can_be_forced(tmp_path, layout, expected):
    (tmp_path / "a.txt").write_text("Mia sold it to\nTom. He paid.\n")
    assert [s.text for s in read(tmp_path / "a.txt", layout=layout).sentences] == expected


def test_sentences_come_before_the_text_has_ended():
    endless = enumerate(cycle(["Mia sold the old bike to", "her friend. Tom was", "glad of it."]))
    texts = islice(prose.texts_of(endless, Options(), "line"), 2)
    assert list(texts) == ["Mia sold the old bike to her friend.", "Tom was glad of it."]


def test_the_size_of_blocks_and_pieces_changes_nothing(monkeypatch):
    text = "\n".join(textwrap.wrap("Mia sold the bike to Mr. Smith, who rode it home. " * 99, 40))
    monkeypatch.setattr(prose, "_BLOCK_LENGTH", 500)
    monkeypatch.setattr(prose, "_PIECE_LENGTH", 333)
    assert split(text) == ["Mia sold the bike to Mr. Smith, who rode it home."] * 99


@pytest.mark.parametrize(("layout", "notes"), [("auto", 1), ("lines", 0), ("prose", 0)])
def test_a_file_of_nearly_one_sentence_a_line_gets_a_note(tmp_path, layout, notes):
    (path := tmp_path / "a.txt").write_text("Mia sold it.\n" * 10 + "It rained. It poured.\n")
    causes = [line.partition(";")[0] for line in read(path, layout=layout).defects]
    assert causes == ["a.txt: 11 lines became 12 sentences"] * notes
