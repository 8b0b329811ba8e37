import tempfile
from dataclasses import replace
from pathlib import Path

import conllu
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from expansion.formats import write
from expansion.sentences import Instance, Role, Sentence, Token
from tests.engine.formats.conll_samples import (
    CONLL2009,
    EVERY_DIALECT,
    SESAME,
    TREEBANK,
    frames,
    read_columns,
    tabbed,
)
from tests.engine.formats.samples import CORPUS, PARSE, PLAIN, SALE, read_bytes
from tests.engine.formats.test_round_trip import corpora

DIALECTS = ["conll", "conll2009", "sesame"]
PARSED = replace(PLAIN, tokens=PARSE)
quickly = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)


def written(sentences, format="conll"):
    with tempfile.TemporaryDirectory() as folder:
        losses = write(sentences, Path(folder) / "out", format=format)
        return (Path(folder) / "out").read_bytes().decode(), losses


def with_small_root(tokens):
    return tuple(token._replace(dep="root") if token.dep == "ROOT" else token for token in tokens)


def assert_comes_back(sentences):
    data, _ = written(sentences)
    found, findings = read_columns(data)
    expected = tuple(replace(s, tree=None, tokens=with_small_root(s.tokens)) for s in sentences)
    assert (found, findings.lines()) == (expected, [])
    assert written(found)[0] == data
    theirs = conllu.parse(data)
    assert len({rows.metadata["sent_id"] for rows in theirs}) == len(sentences)
    for rows in theirs:
        spelled = "".join(row["form"] for row in rows)
        assert "".join(spelled.split()) == "".join(rows.metadata["text"].split())
    for line in data.splitlines():
        assert line[:1] in ("", "#") or list(map(bool, line.split("\t"))) == [True] * 10


def test_frames_are_attributes_of_their_target():
    data, losses = written([PARSED])
    assert conllu.parse(data)[0][1]["misc"] == {
        "Frame": "Selling",
        "FrameUnit": "sell.v",
        "FrameRoles": "Seller:1,Goods:3-4,Buyer:INI",
    }
    assert (losses, "frameloom" in data) == ((), False)


def test_only_conllu_spells_the_root_in_small_letters():
    assert conllu.parse(written([PARSED])[0])[0][1]["deprel"] == "root"
    assert "\tROOT\tROOT\t" in written([PARSED], "conll2009")[0]


@pytest.mark.parametrize("root", ["root", "ROOT"])  # the second is in exports up to 0.3.0
def test_tokens_in_a_note_fit_either_spelling_of_the_root(root):
    odd = replace(PARSED, tokens=(PARSE[0]._replace(pos="name"), *PARSE[1:]))
    data, _ = written([odd])
    assert "\troot\t" in data
    (found,), findings = read_columns(data.replace("\troot\t", f"\t{root}\t"))
    assert (found.tokens, findings.lines()) == (odd.tokens, [])


def test_conllu_loses_nothing():
    assert_comes_back(CORPUS)


def test_tokens_of_white_space_are_not_taken_for_missing_words():
    tokens = Token(0, 1, "a", "X", 0, "root"), Token(1, 2, "b", "X", 0, "dep")
    assert_comes_back([Sentence("  x", "0", "upload", tokens=tokens)])


def test_a_file_without_words_says_so():
    _, findings = read_columns("1\t_\t_\tX\t_\t_\t0\troot\t_\t_\n2\t_\t_\tX\t_\t_\t1\tdep\t_\t_\n")
    assert "no words in their FORM column" in " ".join(findings.defects)


@quickly
@given(sentences=corpora())
def test_any_corpus_comes_back_from_conllu_and_is_readable_in_the_others(sentences):
    sentences = [replace(s, text=s.text + "x") for s in sentences]  # no block can be without words
    assert_comes_back(sentences)
    for format in DIALECTS[1:]:
        found, _ = read_columns(written(sentences, format)[0])
        assert {i.status for s in found for i in s.frames} == {
            i.status for s in sentences for i in s.frames
        }


@quickly
@given(st.lists(st.booleans(), min_size=12, max_size=12), st.permutations(range(12)))
def test_roles_of_whole_words_come_back_from_open_sesame(chosen, order):
    spans = [(3 * word, 3 * word + 2) for word in order]
    roles = (Role(f"R{n}", (span,)) for n, span in enumerate(sorted(spans[2:])) if chosen[n])
    frame = Instance((spans[0],), "F", "a b.v", tuple(roles))
    sentence = Sentence(
        " ".join(["ab"] * 12), "0", "upload", frames=(frame, replace(frame, frame="G"))
    )
    (found,), _ = read_columns(written([sentence], "sesame")[0])
    assert replace(found, metadata={}) == sentence


@pytest.mark.parametrize(("data", "format"), [(TREEBANK, "conll"), (CONLL2009, "conll2009")])
def test_a_file_comes_back_line_for_line(data, format):
    assert written(read_columns(data)[0], format)[0] == data


@pytest.mark.parametrize("data", EVERY_DIALECT)
def test_every_dialect_keeps_its_words_and_frames_in_conllu(tmp_path, data):
    before = read_bytes(tmp_path, data).sentences
    after = read_bytes(tmp_path, written(before)[0]).sentences
    assert [(s.text, s.tokens, frames(s)) for s in after] == [
        (s.text, with_small_root(s.tokens), frames(s)) for s in before
    ]


@pytest.mark.parametrize(("name", "count"), [("de_gsd", 799), ("en_ewt", 2001)])
def test_universal_dependencies_come_back_line_for_line(shared_data, name, count):
    data = (shared_data / f"conllu/{name}-ud-dev.conllu").read_bytes()
    sentences, findings = read_columns(data)
    assert (sum(bool(s.tokens) for s in sentences), findings.lines()) == (count, [])
    assert written(sentences)[0].splitlines() == data.decode().splitlines()


@pytest.mark.parametrize("format", DIALECTS)
def test_machine_output_and_further_frames_come_back(format):
    proposal = replace(SALE, frame="Giving", status="proposed", confidence=0.5)
    data, _ = written([replace(PARSED, frames=(SALE, proposal))], format)
    (found,), findings = read_columns(data)
    assert findings.formats == [format]
    assert [(i.status, i.confidence) for i in found.frames] == [
        ("approved", None),
        ("proposed", 0.5),
    ]
    assert frames(found)[1][2].items() >= {("Seller", "Mia"), ("Goods", "the bike")}


@pytest.mark.parametrize("format", DIALECTS[1:])
def test_losses_are_counted(format):
    _, losses = written(CORPUS, format)
    assert "Left out: null instantiations and other roles without words (3)" in losses
    assert "Left out: labels on further layers (2)" in losses


def test_overlapping_roles_are_counted_for_open_sesame():
    frame = replace(SALE, roles=(Role("A", ((9, 17),)), Role("B", ((13, 17),))))
    _, losses = written([replace(PLAIN, frames=(frame,))], "sesame")
    assert "Left out: spans of roles that overlap an earlier one (1)" in losses


def test_a_note_does_not_undo_an_edit():
    data, _ = written([replace(PARSED, frames=(replace(SALE, note="sure?"),))])
    (found,), findings = read_columns(data.replace("Seller:1", "Vendor:1"))
    assert (found.frames[0].roles[0].name, found.frames[0].note) == ("Vendor", "")
    assert "edited after the export" in findings.lines()[0]


def test_imported_columns_do_not_undo_a_correction():
    (sentence,), _ = read_columns(TREEBANK)
    tokens = (sentence.tokens[0]._replace(head=4), *sentence.tokens[1:])
    data, losses = written([replace(sentence, tokens=tokens)])
    assert read_columns(data)[0][0].tokens == tokens
    assert "Left out: imported columns of sentences that have changed since (1)" in losses


def test_words_without_a_parse_outlast_the_parser():
    (sentence,), _ = read_columns(tabbed("1 e-bikes _ _ _ N=Pl _ _ _ _\n2 sell _ _ _ _ _ _ _ _"))
    bounds = [(0, 1, 2), (1, 2, 2), (2, 7, 3), (8, 12, 3)]
    tokens = tuple(Token(start, end, "x", "NOUN", head, "dep") for start, end, head in bounds)
    (rows,) = conllu.parse(written([replace(sentence, tokens=tokens)])[0])
    assert [(r["form"], r["feats"], r["head"]) for r in rows] == [
        ("e-bikes", {"N": "Pl"}, 2),
        ("sell", None, 0),
    ]


@pytest.mark.parametrize("format", DIALECTS)
@pytest.mark.parametrize("junk", [7, "a\nb\tc", ["1-9", None, "# text = x"], {"0": []}, -1])
def test_junk_among_the_details_does_no_harm(format, junk):
    sentences = []
    for sentence in read_columns(TREEBANK + SESAME)[0]:
        frame = Instance(((0, 2),), "F", roles=(Role("R", ((0, 1),)),))
        marked = (replace(frame, provenance={"conll": {"labels": junk}}),)
        for key in ("FORM", "HEAD", "MISC", "rows", "words", "comments", "checksum"):
            details = {"conll": sentence.metadata["conll"] | {key: junk}}
            sentences.append(replace(sentence, id="", metadata=details, frames=marked))
    found, _ = read_columns(written(sentences, format)[0])
    assert sum(len(sentence.frames) for sentence in found) == len(sentences)


def test_a_token_keeps_its_place_after_the_same_letters_outside_all_tokens():
    tokens = (Token(0, 1, "a", "X", 0, "dep"), Token(2, 3, "a", "X", 0, "dep"))
    assert_comes_back([Sentence("aaa", "s1", "d", tokens)])
