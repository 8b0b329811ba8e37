import json
from dataclasses import replace

import pytest

from expansion.errors import InputError
from expansion.formats import read_lexicon, write
from expansion.sentences import Token
from tests.engine.formats.samples import LEXICON, PLAIN, read_bytes


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def with_frame(**fields):
    return lines({"text": "Mia sold it", "frames": [{"target": [[4, 8]], **fields}]})


def with_tokens(*triples):
    tokens = [dict(zip(("start", "end", "head"), triple, strict=True)) for triple in triples]
    return lines({"text": "Mia sold it", "tokens": tokens})


def test_ids_and_documents_are_kept_or_made_up(tmp_path):
    data = lines({"text": "a", "other": 1}, {"text": "b", "id": "s1"}, {"text": "c", "id": 7})
    sentences = read_bytes(tmp_path, data, "notes.jsonl").sentences
    assert [s.id for s in sentences] == ["s1b", "s1", "7"]
    assert {s.document for s in sentences} == {"notes"}


def test_a_repeated_id_is_renamed_and_listed(tmp_path):
    contents = read_bytes(tmp_path, lines({"text": "a", "id": "x"}, {"text": "b", "id": "x"}))
    assert [s.id for s in contents.sentences] == ["x", "x-2"]
    assert contents.defects == ("upload, sentence x: the id is taken; renamed to x-2",)


def test_a_link_to_nowhere_is_dropped_and_listed(tmp_path):
    role = {"name": "Buyer", "null": "DNI", "antecedent": {"sentence": 9, "spans": [[0, 1]]}}
    contents = read_bytes(tmp_path, with_frame(roles=[role]))
    assert contents.sentences[0].frames[0].roles[0].antecedent is None
    assert "dropped a link" in contents.defects[0]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({}, "approved"),
        ({"confidence": 0}, "proposed"),
        ({"unfinished": True}, "unfinished"),
        ({"confidence": 0.5, "status": "approved"}, "approved"),
    ],
)
def test_the_status_is_implied_unless_given(tmp_path, fields, status):
    assert read_bytes(tmp_path, with_frame(**fields)).sentences[0].frames[0].status == status


def test_tokens_get_defaults(tmp_path):
    tokens = read_bytes(tmp_path, with_tokens((0, 3, 1), (4, 8, 1))).sentences[0].tokens
    assert tokens == (Token(0, 3, "Mia", "X", 1, "dep"), Token(4, 8, "sold", "X", 1, "ROOT"))


def test_offsets_may_be_written_with_a_point(tmp_path):
    (sentence,) = read_bytes(tmp_path, with_frame(target=[[4.0, 8.0]])).sentences
    assert sentence.words(sentence.frames[0].target) == "sold"


def test_only_a_line_feed_ends_a_line(tmp_path):
    assert read_bytes(tmp_path, lines({"text": "a\u2028b\x85"})).sentences[0].text == "a\u2028b\x85"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "a"', "broken JSON"),
        ("[1]", "must be an object"),
        ("{}", '"text" must be a string, but is missing'),
        ('{"text": "a", "id": true}', '"id" must be a string'),
        ('{"text": "\\ud83d"}', "lone surrogate"),
        (lines({"text": "a" * 10_001}), "the limit is 10,000"),
        ('{"text": "a", "x": ' + "[" * 100_000, "nested"),
        ('{"text": "a", "metadata": {"x": ' + "[" * 60 + "]" * 60 + "}}", "nested"),
        ('{"text": "a", "metadata": {"x": 1e999}}', "too large"),
        ('{"text": "a", "id": ' + "9" * 5000 + "}", "too many digits"),
        (with_frame(target=[]), "at least one span"),
        (with_frame(target=[4, 8]), "needs spans such as"),
        (with_frame(target=[[4.5, 8]]), "whole number"),
        (with_frame(target=[[4, 4]]), "is empty"),
        (with_frame(target=[[4, 12]]), "outside the text"),
        (with_frame(confidence=float("nan")), "NaN"),
        (with_frame(confidence="high"), "must be a number"),
        (with_frame(roles=[{"spans": [[0, 3]]}]), 'needs a "name"'),
        (with_frame(roles=[{"name": "A", "null": ["x"]}]), "one of DNI, INI"),
        (with_tokens((0, 3, 2), (4, 8, 1)), "outside the sentence"),
        (with_tokens((0, 3, 1), (4, 8, 0)), "cycle"),
        (with_tokens((0, 5, 0), (4, 8, 0)), "overlaps"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_lines_are_refused_with_file_line_and_cause(tmp_path, line, cause):
    with pytest.raises(InputError, match=rf"^in\.jsonl, line 3: .*{cause}[^\n]*$"):
        read_bytes(tmp_path, '{"text": "fine"}\n\n' + line, "in.jsonl")


def test_the_lexicon_is_what_the_data_shows(tmp_path):
    losses = write([PLAIN], tmp_path / "out", format="jsonl", lexicon=LEXICON)
    (frame,) = read_lexicon(tmp_path / "out").frames
    assert [role.name for role in frame.roles] == ["Seller", "Goods", "Buyer"]
    assert "Left out of the lexicon: frame relations (1)" in losses


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_is_read_too(tmp_path, indent):
    records = [{"text": f"Sentence {n}]", "metadata": {"n": [n]}} for n in range(300)]
    sentences = read_bytes(tmp_path, json.dumps(records, indent=indent), "a.json").sentences
    assert [{"text": s.text, "metadata": s.metadata} for s in sentences] == records
    with pytest.raises(InputError, match="ends too early"):
        read_bytes(tmp_path, json.dumps(records, indent=indent)[:-1])


def test_a_bad_item_of_an_array_is_named_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r'item in line 5: "text" must be a string'):
        read_bytes(tmp_path, json.dumps([{"text": "a"}, {"text": 1}], indent=1))


def test_large_numbers_and_line_separators_survive(tmp_path):
    sentence = replace(PLAIN, metadata={"n": 2**70 + 1, "s": "a\u2028b"})
    write([sentence], tmp_path / "out", format="jsonl")
    assert len((tmp_path / "out").read_text("utf-8").splitlines()) == 1
    assert read_bytes(tmp_path, (tmp_path / "out").read_bytes()).sentences == (sentence,)
