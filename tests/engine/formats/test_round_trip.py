import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from expansion.errors import InputError
from expansion.formats import WRITABLE, read, write
from expansion.lexicon import Lexicon
from expansion.sentences import Instance, Label, Mention, NullType, Role, Sentence, Status, Token
from tests.engine.formats.samples import CORPUS, LEXICON, PARSE, PLAIN, SALE, snapshot

every_format = pytest.mark.parametrize("format", ["jsonl", "framenet", "salsa"])

texts = st.text('ab ß.😀<&"\t\r\n\x00\x0b\x85\u2028\ufeff\uffff', min_size=1, max_size=14)
names = st.sampled_from(
    ["A", "a", "A_2", "s1", "s1_1", "7", "CON", "a/b", "..", "x.v", "No_frame", "DNI", "Ä", "\x00"]
) | st.text(min_size=1, max_size=3)
flags = st.lists(names | st.just("Machine_proposal"), max_size=1).map(tuple)
free_form = st.dictionaries(names, st.integers() | st.lists(names, max_size=1), max_size=1)


def spans(text: str, least: int = 0) -> st.SearchStrategy:
    bounds = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True)
    span = bounds.map(lambda pair: tuple(sorted(pair)))
    return st.lists(span, min_size=least, max_size=2).map(lambda found: tuple(sorted(found)))


def few(strategy: st.SearchStrategy) -> st.SearchStrategy:
    return st.lists(strategy, max_size=2).map(tuple)


@st.composite
def parses(draw, text):
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=6)))
    return tuple(
        Token(start, end, draw(names), "X", draw(st.integers(0, index)), "dep")
        for index, (start, end) in enumerate(zip(cuts[::2], cuts[1::2], strict=False))
    )


@st.composite
def corpora(draw):
    keys = st.tuples(st.sampled_from(["d", "D", "a\x01/b", "007"]), names)
    bare = [
        Sentence(draw(texts), id, doc) for doc, id in draw(st.lists(keys, unique=True, max_size=3))
    ]
    corpus = []
    for sentence in bare:
        text = sentence.text
        other = draw(st.sampled_from([s for s in bare if s.document == sentence.document]))
        links = st.builds(Mention, st.just(other.id), spans(other.text))
        nulls = st.sampled_from([None, *get_args(NullType)])
        roles = st.builds(Role, names, spans(text), nulls, st.none() | links, few(links), flags)
        layers = st.sampled_from(["FE", "GF", "Target", "Other"])
        instances = st.builds(
            Instance,
            spans(text, 1),
            st.none() | names,
            st.none() | names,
            few(roles),
            st.sampled_from(get_args(Status)),
            st.none() | st.floats(0, 1),
            flags,
            few(st.builds(Label, layers, names, spans(text), st.integers(0, 3))),
            free_form,
        )
        corpus.append(
            replace(
                sentence,
                tokens=draw(parses(text)),
                frames=draw(few(instances)),
                tree=draw(st.none() | free_form),
                metadata=draw(free_form),
            )
        )
    return tuple(corpus)


def assert_round_trip(
    sentences: Sequence[Sentence], folder: Path, format: str, lexicon: Lexicon | None = None
) -> None:
    first, second = folder / "first.jsonl", folder / "second.jsonl"  # the content decides
    write(sentences, first, format=format, lexicon=lexicon)
    contents = read(first)
    assert contents.format == format
    assert contents.sentences == tuple(sentences)
    assert contents.defects == ()
    write(contents.sentences, second, format=format, lexicon=contents.lexicon)
    assert snapshot(first) == snapshot(second)


@every_format
@pytest.mark.parametrize("sentences", [CORPUS, (), (Sentence("", "s1", "d"),)])
def test_an_export_imports_unchanged_and_exports_the_same_bytes(tmp_path, format, sentences):
    assert_round_trip(sentences, tmp_path, format, LEXICON)


@every_format
@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
@given(sentences=corpora())
def test_any_corpus_survives_a_round_trip(format, sentences):
    with tempfile.TemporaryDirectory() as folder:
        assert_round_trip(sentences, Path(folder), format)


@pytest.mark.parametrize("format", WRITABLE)
def test_a_unit_needs_no_known_part_of_speech(tmp_path, format):
    units = ["sow", "sow.x", "sell.01", "sell.verb", "give up", "sell.", ".v", "a|b=c"]
    sentences = [
        replace(PLAIN, id=f"s{number}", tokens=PARSE, frames=(replace(SALE, lu=unit),))
        for number, unit in enumerate(units)
    ]
    losses = write(sentences, tmp_path / "out", format=format)
    contents = read(tmp_path / "out")
    if format == "conll2009":  # it has no column for units
        assert "Left out: lexical units that the lemma does not tell (8)" in losses
    else:
        assert [i.lu for sentence in contents.sentences for i in sentence.frames] == units
        assert sorted(contents.lexicon.unit_names()) == sorted(units)


@every_format
def test_plain_annotation_needs_no_notes(tmp_path, format):
    assert write([PLAIN], tmp_path / "out", format=format) == ()
    assert not any(b"checksum" in data for data in snapshot(tmp_path / "out").values())


@pytest.mark.parametrize("format", ["framenet", "salsa"])
def test_what_only_notes_hold_is_counted(tmp_path, format):
    lines = write(CORPUS, tmp_path / "out", format=format)
    assert "Kept only in notes that other programs ignore: confidences (1)" in lines


def test_a_note_does_not_undo_an_edit_in_another_program(tmp_path):
    path = tmp_path / "out.xml"
    write(CORPUS, path, format="salsa")
    path.write_bytes(path.read_bytes().replace(b'<fe name="Seller"', b'<fe name="Vendor"'))
    contents = read(path)
    assert contents.sentences[2].frames[0].roles[0].name == "Vendor"
    assert "edited after the export" in contents.defects[0]


@every_format
def test_a_failed_export_leaves_the_destination_as_it_was(tmp_path, format):
    def failing():
        yield PLAIN
        raise InputError("cancelled")

    write(CORPUS, tmp_path / "out", format=format)
    before = snapshot(tmp_path)
    with pytest.raises(InputError):
        write(failing(), tmp_path / "out", format=format)
    assert snapshot(tmp_path) == before
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@every_format
def test_a_folder_of_other_files_is_never_replaced(tmp_path, format):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="folder"):
        write(CORPUS, tmp_path, format=format)
    assert snapshot(tmp_path) == {"thesis.txt": b"mine"}


def test_an_unknown_format_is_refused_with_the_choices(tmp_path):
    with pytest.raises(InputError, match="jsonl, framenet, salsa"):
        write(CORPUS, tmp_path / "out", format="docx")
