import pytest

from expansion.errors import InputError
from expansion.formats import read
from expansion.sentences import Token
from tests.formats.samples import read_bytes


def row(number, form, head="_", misc="_"):
    return f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t{misc}\n"


def words(sentence):
    return [(sentence.text[token.start : token.end], token.head) for token in sentence.tokens]


def test_comments_and_columns_are_read(tmp_path):
    data = (
        "# newdoc id = diary\n# sent_id = a\n# text = Go!\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n"
    )
    (sentence,) = read_bytes(tmp_path, data + row(2, "!", 1)).sentences
    assert (sentence.document, sentence.id, sentence.text) == ("diary", "a", "Go!")
    assert sentence.tokens[0] == Token(0, 2, "go", "VERB", 0, "root", "VB")


def test_the_words_of_a_contraction_share_its_characters(tmp_path):
    data = (
        row("1-2", "Im") + row(1, "In", 3) + row(2, "dem", 3) + row(3, "Haus", 0, "SpaceAfter=No")
    )
    contents = read_bytes(tmp_path, data + row("3.1", "ist") + row(4, ".", 3))
    assert contents.sentences[0].text == "Im Haus."
    assert words(contents.sentences[0]) == [("I", 2), ("m", 2), ("Haus", 2), (".", 2)]
    assert contents.defects == ("upload: skipped empty nodes (1)",)


def test_a_contraction_of_one_letter_keeps_its_first_word(tmp_path):
    data = row("1-2", "à") + row(1, "a", 2) + row(2, "a", 3) + row(3, "casa", 0)
    contents = read_bytes(tmp_path, data)
    assert words(contents.sentences[0]) == [("à", 1), ("casa", 1)]
    assert "too short" in contents.defects[0]


def test_an_unparsed_sentence_keeps_its_text(tmp_path):
    contents = read_bytes(tmp_path, "# text = Other\n" + row(1, "Go") + row(2, "home"))
    assert (contents.sentences[0].text, contents.sentences[0].tokens) == ("Go home", ())
    assert len(contents.defects) == 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (row(1, "a", 0) + "2\tb\n", "line 2: CoNLL-U has 10 columns"),
        (row(1, "a", 2) + row(2, "b", 1), "cycle"),
        (row(1, "a", 5), "outside the sentence"),
        (row(1, "a", "x"), "line 1"),
        (row(1, "a", 0) + row(1, "b", 0), "blank line"),
    ],
)
def test_broken_rows_are_refused(tmp_path, data, cause):
    with pytest.raises(InputError, match=cause):
        read_bytes(tmp_path, data)


@pytest.mark.parametrize(("name", "count"), [("de_gsd", 799), ("en_ewt", 2001)])
def test_universal_dependencies_are_read_whole(shared_data, name, count):
    contents = read(shared_data / f"conllu/{name}-ud-dev.conllu")
    assert sum(bool(sentence.tokens) for sentence in contents.sentences) == count
    assert all("empty nodes" in defect for defect in contents.defects)
