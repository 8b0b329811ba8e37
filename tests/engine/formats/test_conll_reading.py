import random
import tarfile
from contextlib import suppress

import pytest

from expansion.errors import InputError
from expansion.formats import read, write
from expansion.formats.conll.blocks import looks_like_conll
from expansion.sentences import Token
from expansion.syntax.graph import Graph
from tests.engine.formats.conll_samples import (
    CONLL2009,
    EVERY_DIALECT,
    JSON_ROLES,
    MIXTURES,
    SESAME,
    TREEBANK,
    frames,
    read_columns,
    tabbed,
)


def row(number, form, head="_", misc="_"):
    return f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t{misc}\n"


def words(sentence):
    return [(sentence.text[token.start : token.end], token.head) for token in sentence.tokens]


def test_comments_and_columns_are_read():
    (sentence,), findings = read_columns(TREEBANK)
    assert (sentence.document, sentence.id, sentence.text) == ("diary", "a", "Im Haus # 3!")
    assert sentence.tokens[2] == Token(3, 7, "Haus", "NOUN", 2, "root", "NN")
    assert words(sentence)[:4] == [("I", 2), ("m", 2), ("Haus", 2), ("#", 4)]
    assert (findings.formats, findings.lines()) == (["conll"], [])


def test_a_contraction_of_one_letter_keeps_its_first_word():
    data = row("1-2", "à") + row(1, "a", 2) + row(2, "a", 3) + row(3, "casa", 0)
    (sentence,), findings = read_columns(data)
    assert words(sentence) == [("à", 1), ("casa", 1)]
    assert "too short" in findings.lines()[0]


def test_an_unparsed_sentence_is_left_to_the_parser_and_listed():
    (sentence,), findings = read_columns("# text = Other\n" + row(1, "Go") + row(2, "home"))
    assert (sentence.text, sentence.tokens) == ("Go home", ())
    assert "line 1: the text lacks 'Go'" in findings.lines()[0]
    assert "no full parse" in findings.lines()[1]


def test_heads_become_phrases():
    (sentence,), findings = read_columns(CONLL2009)
    assert frames(sentence) == [
        ("left", "leave.01", {"A0": "The girl who"}),
        (
            "sell",
            "sell.01",
            {"A0": "The girl who left", "AM-MOD": "will", "A1": "her bike", "A2": "to Tom"},
        ),
    ]
    assert [instance.lu for instance in sentence.frames] == ["leave.v", "sell.v"]
    assert (findings.formats, findings.lines()) == (["conll2009"], [])


def test_the_labels_and_tags_of_conll2009_are_understood():
    (sentence,), _ = read_columns(CONLL2009)
    graph = Graph(sentence.text, sentence.tokens)
    below = {graph.word(node): graph.relations[node] for node in graph.children[5]}
    assert below == {"girl": "subj", "will": "aux", "bike": "obj", "to": "prep", ".": "punct"}
    assert [token.pos for token in sentence.tokens[7:10]] == ["NOUN", "ADP", "PROPN"]


def test_function_words_and_passives_of_conll2009_get_the_common_shape():
    (sentence,), _ = read_columns(
        tabbed("""
        1 It it _ PRP _ _ _ 2 _ SBJ _ _ _ _
        2 was be _ VBD _ _ _ 0 _ ROOT _ _ _ _
        3 made make _ VBN _ _ _ 2 _ VC _ Y make.01 _
        4 to to _ TO _ _ _ 3 _ PRP _ _ _ AM-PNC
        5 roll roll _ VB _ _ _ 4 _ IM _ _ _ _
        6 and and _ CC _ _ _ 5 _ COORD _ _ _ _
        7 fly fly _ VB _ _ _ 6 _ CONJ _ _ _ _
        """)
    )
    relations = Graph(sentence.text, sentence.tokens).relations
    assert relations == ["subj_pass", "aux_pass", "root", "aux", "advcl", "cc", "conj"]
    assert frames(sentence) == [("made", "make.01", {"AM-PNC": "to roll and fly"})]


def test_the_first_version_of_universal_dependencies_is_understood():
    (sentence,), _ = read_columns(
        tabbed("""
        # sent_id dev-1/en
        # sentence-text: Sell it to Tom!
        1 Sell sell VERB _ _ 0 root Y sell.01 _
        2 it it PRON _ _ 1 dobj _ _ A1
        3 to to ADP _ _ 4 case _ _ _
        4 Tom Tom PROPN _ _ 1 nmod _ _ A2
        5 ! ! PUNCT _ _ 1 punct _ _ _
        """)
    )
    assert (sentence.id, sentence.text) == ("dev-1/en", "Sell it to Tom!")
    assert frames(sentence) == [("Sell", "sell.01", {"A1": "it", "A2": "to Tom"})]
    assert Graph(sentence.text, sentence.tokens).relations[1:4] == ["obj", "prep", "pobj"]


def test_a_german_auxiliary_stands_for_its_clause():
    (sentence,), _ = read_columns(
        tabbed("""
        1 Er er _ PPER _ _ _ 2 _ SB _ _ _ A0
        2 sagt sagen _ VVFIN _ _ _ 0 _ -- _ Y sagen.1 _
        3 , , _ $, _ _ _ 2 _ PUNC _ _ _ _
        4 sie sie _ PPER _ _ _ 5 _ SB _ _ _ _
        5 habe haben _ VAFIN _ _ _ 2 _ OC _ _ _ A1
        6 gelacht lachen _ VVPP _ _ _ 5 _ OC _ _ _ _
        """)
    )
    assert frames(sentence) == [("sagt", "sagen.1", {"A0": "Er", "A1": "sie habe gelacht"})]


def test_a_head_above_the_predicate_leaves_out_the_other_roles():
    (sentence,), _ = read_columns(
        tabbed("""
        1 Is be AUX _ _ 4 cop _ _ be.01 V
        2 he he PRON _ _ 4 nsubj _ _ _ A1
        3 very very ADV _ _ 4 advmod _ _ _ _
        4 glad glad ADJ _ _ 0 root _ _ _ A2
        """)
    )
    assert frames(sentence) == [("Is", "be.01", {"A1": "he", "A2": "very glad"})]


@pytest.mark.parametrize("name", MIXTURES)
def test_every_mixture_gives_the_same_frame(name):
    (sentence,), findings = read_columns(MIXTURES[name])
    assert frames(sentence) == [("ran", "run.01", {"A0": "Mia", "A4": "to the shop"})]
    assert (sentence.frames[0].lu, len(sentence.tokens), findings.lines()) == ("run.v", 5, [])


def test_copies_of_a_sentence_become_one_however_far_apart():
    (first, second), findings = read_columns(SESAME)
    assert frames(first) == [
        ("gave up", "Quitting", {"Agent": "Mia", "Activity": "the race"}),
        ("race", "Competition", {"Participant": "Mia"}),
    ]
    assert (first.id, second.id, findings.formats) == ("7", "8", ["sesame"])


def test_a_sentence_that_recurs_with_the_same_frames_stays_two():
    one = MIXTURES["after MISC"]
    sentences, _ = read_columns(CONLL2009 * 2 + one + one + one.replace("run.01", "run.02"))
    assert [len(sentence.frames) for sentence in sentences] == [2, 2, 1, 2]


def test_predictions_of_open_sesame_are_proposals():
    sentences, _ = read_columns(SESAME, "predicted-args.conll")
    assert {instance.status for s in sentences for instance in s.frames} == {"proposed"}


def test_without_a_parse_a_role_is_its_head_word():
    (sentence,), findings = read_columns(JSON_ROLES)
    assert frames(sentence) == [("ran", "Motion", {"Theme": "Mia", "Goal": ""})]
    assert "kept the role Goal without words" in findings.lines()[0]
    assert "only their head words" in findings.lines()[1]


def test_roles_that_fit_no_predicate_are_dropped_and_listed():
    (sentence,), findings = read_columns(CONLL2009.replace("Y\tleave.01", "_\t_"))
    assert [(i.frame, i.roles, i.status) for i in sentence.frames] == [
        ("sell.01", (), "unfinished")
    ]
    assert findings.lines() == ["upload, line 1: dropped the roles: 2 columns for 1 predicates"]


def test_columns_that_are_not_read_are_listed():
    _, findings = read_columns("# global.columns = ID FORM HEAD NE\n1\tMia\t0\tB-PER\n")
    assert findings.lines() == ["upload: skipped sentences' NE column (1)"]


@pytest.mark.parametrize("data", [TREEBANK, CONLL2009, SESAME])
@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace("\t", "  "),
        lambda data: data.replace("\n", "\r\n"),
        lambda data: data.replace("\n", "\n\n"),
        lambda data: data.replace("\n", "\t\n"),
        lambda data: data.replace("\t_\t", "\t\t"),
        lambda data: "My corpus\n\n" + data.rstrip(),
        lambda data: data.encode("utf-16"),
    ],
)
def test_files_as_people_save_them_read_the_same(data, change):
    assert read_columns(change(data))[0] == read_columns(data)[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (row(1, "a", 0) + "2\tb\n", "line 2: this line has 2 columns"),
        (row(1, "a", 2) + row(2, "b", 1), "cycle"),
        (row(1, "a", 5), "outside the sentence"),
        (row(1, "a", "x"), "line 1: a head must be"),
        (row(1, "a", 0) + row(1, "b", 0), "line 2: .* blank line"),
        (row("1-3", "a") + row(1, "b", 0), "lacks its words"),
        (row(1, "a" * 10_001, 0), "the limit is"),
        ("# global.columns = ID UP:PRED\n1\t_\n", "no FORM column"),
        ("1\ta\tNN\n", "global.columns"),
        ("0\t1\tGo\tgo\tVB\t(S)\t(S:1)\t_\t_\n", "SemEval-2010"),
    ],
)
def test_broken_rows_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_columns(data)


def test_columns_are_told_from_tables_and_lists():
    assert all(map(looks_like_conll, EVERY_DIALECT))
    assert looks_like_conll(CONLL2009.replace("\t", " ")[:-20])
    for other in (
        "",
        "id\ttext\n1\tMia ran.\n2\tTom too.\n",
        "1\tMia ran.\ta\tb\tc\t_\t0\tf\tg\th\n",
        "1 Mia ran to the shop and back again today.\n2 Tom ran to the shop and back again too.\n",
    ):
        assert not looks_like_conll(other)


def test_damaged_files_give_sentences_or_a_clear_error(tmp_path):
    write(read_columns(TREEBANK + SESAME + CONLL2009)[0], tmp_path / "ours", format="conll")
    files = (*EVERY_DIALECT, (tmp_path / "ours").read_text())
    chance, survivors = random.Random(5), []
    junk = [*"\t\n _0129-.#|:=(*{Y²\0\x85", "\n\n", "1-2", "9" * 5000, "Frame=", "FrameRoles=:@"]
    for _ in range(1500):
        data = chance.choice(files)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data = data[:at] + chance.choice(["", *junk]) + data[at + chance.choice([0, 1, 1, 4]) :]
        looks_like_conll(data)
        with suppress(InputError):
            survivors += read_columns(data)[0]
    assert len(survivors) > 300
    for format in ("jsonl", "conll", "conll2009", "sesame"):
        write(survivors, tmp_path / format, format=format)
    assert len(read(tmp_path / "jsonl").sentences) == len(survivors)


def test_the_sample_of_open_sesame(shared_data):
    (sentence,) = read(shared_data / "conllu/open-sesame-sample.conll").sentences
    ((_, frame, roles),) = frames(sentence)
    assert (frame, list(roles)) == ("Temporal_collocation", ["Landmark_period", "Trajector_event"])


def test_frames_in_other_languages_are_read_whole(shared_data):
    count = 0
    with tarfile.open(shared_data / "multilingual-frames.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(".fn") or ("/de/" in member.name and member.isfile()):
                data = archive.extractfile(member).read()
                assert looks_like_conll(data.decode())
                count += sum(len(sentence.frames) for sentence in read_columns(data)[0])
    assert count == 7939


def test_only_the_columns_of_semeval_are_claimed_and_they_are_refused(shared_data):
    folder = shared_data / "implicit-roles"
    claimed = [path for path in folder.glob("*.txt") if looks_like_conll(path.read_text()[:65536])]
    assert claimed == [folder / "hound13.semeval.txt"]
    with pytest.raises(InputError, match="SemEval-2010"):
        read_columns(claimed[0].read_bytes())
