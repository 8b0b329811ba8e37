"""Links, the flag of a role without one, and coreference chains, in every format."""

import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion.errors import InputError
from expansion.formats import read, write
from expansion.implicit.chains import chains_of
from expansion.masks import mask_sentence
from expansion.sentences import NOT_RECOVERABLE, Coreferent, Instance, Mention, Role, Sentence
from tests.engine.formats.samples import read_bytes
from tests.engine.formats.test_round_trip import assert_round_trip, names, spans, texts

TOM, HE = Mention("s1", ((0, 3),)), Mention("s2", ((0, 2),))
ROLES = (
    Role("Buyer", null="DNI", antecedent=TOM, mentions=(TOM, HE)),
    Role("Money", null="DNI", flags=(NOT_RECOVERABLE,)),
    Role("Seller", null="DNI", candidates=(HE, TOM)),
)
STORY = (
    Sentence("Tom came.", "s1", "d", coreference=(Coreferent("Tom", TOM.spans),)),
    Sentence(
        "He saw it sold.",
        "s2",
        "d",
        frames=(Instance(((10, 14),), "Selling", "sell.v", ROLES),),
        coreference=(Coreferent("Tom", HE.spans),),
    ),
)
COLUMNS = """\
0 1 Old old JJ (S(NPB (S:3(NPB:2 _ _
0 2 Tom Tom NNP *) *) coreference.01{A0_OVE=(s0_1,s0_2);A1_OVE=(s1_1)};$ALONE coreference.01{}
0 3 came come VBD (VP)) (VP:3)) come.01{A1_OVE=(s0_1,s0_2);A4_DNI=()} come.01{A3_DNI=(s1_4)}

1 1 He he PRP (S (S:2 coreference.01{A0_OVE=(s1_1)} coreference.01{A1_OVE=(s1_3)}
1 2 sold sell VBD * * sell.01{A0_OVE=(s1_1);A2_INI=()};leave.02{} sell.01{};leave.02{}
1 3 his his PRP$ * * _ _
1 4 farm farm NN *) *) _ _
"""
COLUMNS = COLUMNS.replace("$ALONE", "coreference.01{A0_OVE=(s0_2)}").replace(" ", "\t")


@pytest.mark.parametrize("format", ["jsonl", "salsa", "framenet"])
def test_links_and_chains_survive(tmp_path, format):
    assert_round_trip(STORY, tmp_path, format)


@st.composite
def stories(draw):
    bare = [
        Sentence(text, f"s{n}", "d")
        for n, text in enumerate(draw(st.lists(texts, min_size=1, max_size=3)))
    ]
    links = st.one_of([st.builds(Mention, st.just(s.id), spans(s.text, 1)) for s in bare])
    several = st.lists(links, max_size=2).map(tuple)
    flags = st.sampled_from([(), (NOT_RECOVERABLE,)])
    roles = st.builds(
        Role, names, st.just(()), st.just("DNI"), st.none() | links, several, flags, several
    )
    return [
        replace(
            sentence,
            frames=(Instance(draw(spans(sentence.text, 1)), "F", "f.v", (draw(roles),)),),
            coreference=tuple(
                draw(st.lists(st.builds(Coreferent, names, spans(sentence.text, 1)), max_size=2))
            ),
        )
        for sentence in bare
    ]


@pytest.mark.parametrize("format", ["jsonl", "salsa"])
@settings(max_examples=25)
@given(story=stories())
def test_any_links_and_chains_survive(format, story):
    with tempfile.TemporaryDirectory() as folder:
        assert_round_trip(story, Path(folder), format)


def test_salsa_shows_the_link_and_the_flag_to_other_programs(tmp_path):
    write(STORY, path := tmp_path / "out.xml", format="salsa")
    path.write_bytes(path.read_bytes().replace(b"<?frameloom", b"<?another"))
    buyer, money, _ = read(path).sentences[1].frames[0].roles
    assert (buyer.antecedent, money.null, money.flags) == (TOM, "DNI", (NOT_RECOVERABLE,))


@pytest.mark.parametrize("format", ["xmi", "conll", "conll2009", "sesame", "csv"])
def test_other_formats_keep_links_and_chains_or_say_that_they_do_not(tmp_path, format):
    path = tmp_path / f"out.{format}"
    lost = [line for line in write(STORY, path, format=format) if line.startswith("Left out")]
    back = read(path).sentences
    roles = [instance.roles for sentence in back for instance in sentence.frames]
    assert (roles == [ROLES]) != any("links" in line for line in lost)
    assert (chains_of(back) == [[TOM, HE]]) != any("coreference" in line for line in lost)


def test_a_mention_that_the_document_lacks_is_dropped(tmp_path):
    write(STORY[1:], tmp_path / "out.jsonl", format="jsonl")
    assert read(tmp_path / "out.jsonl").sentences[0].frames[0].roles[0].mentions == (HE,)


def test_masking_keeps_a_chain_but_not_its_name():
    hidden = list(map(mask_sentence, STORY))
    assert chains_of(hidden) == [[TOM, HE]]
    assert "Tom" not in repr(hidden)


def test_semeval_columns_give_roles_links_and_chains(tmp_path):
    contents = read_bytes(tmp_path, COLUMNS)
    first, second = contents.sentences
    assert (contents.format, first.text, second.id) == ("semeval", "Old Tom came", "s1")
    roles = (
        Role("A1", ((0, 7),)),
        Role("A4", null="DNI", flags=(NOT_RECOVERABLE,)),
        Role("A3", null="DNI", antecedent=Mention("s1", ((12, 16),))),
    )
    assert first.frames == (Instance(((8, 12),), "come.01", "come.v", roles),)
    assert [(i.frame, len(i.roles)) for i in second.frames] == [("sell.01", 2), ("leave.02", 0)]
    [chain] = chains_of(contents.sentences)
    assert [mention.spans for mention in chain] == [((0, 7),), ((0, 2),), ((8, 11),)]


@pytest.mark.parametrize("text", [f"# Chapter 1\n{COLUMNS}", COLUMNS.replace("\n", "\r")])
def test_semeval_columns_as_people_save_them(tmp_path, text):
    assert read_bytes(tmp_path, text).sentences == read_bytes(tmp_path, COLUMNS).sentences


def test_a_semeval_role_that_points_nowhere_is_reported(tmp_path):
    contents = read_bytes(tmp_path, COLUMNS.replace("s1_4", "s7_4"))
    assert "line 3: skipped a role: no word s7_4" in contents.defects[0]
    assert len(contents.sentences[0].frames[0].roles) == 2


@pytest.mark.parametrize(
    ("line", "cause"), [("1\t5\tnow", "nine columns"), (COLUMNS.splitlines()[-1], "word 4 twice")]
)
def test_a_broken_semeval_line_is_named(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"line 9: .*{cause}"):
        read_bytes(tmp_path, COLUMNS + line)


def test_the_tasks_own_file_is_read_whole(shared_data):
    path = shared_data / "implicit-roles" / "hound13.semeval.txt"
    contents, raw = read(path), path.read_text(encoding="utf-8")
    he = re.search(r"\bhe\b", contents.sentences[0].text).span()
    roles = [role for s in contents.sentences for i in s.frames for role in i.roles]
    assert sum(len(sentence.text.split()) for sentence in contents.sentences) == 4165
    assert sum(role.null == "INI" for role in roles) == raw.count("_INI=")
    assert sum(bool(role.antecedent) for role in roles) >= raw.count("_DNI=(s")
    assert [Mention("s0", ((0, 9),)), Mention("s0", (he,))] in chains_of(contents.sentences)
    assert [line for line in contents.defects if "constituent trees" not in line] == []
