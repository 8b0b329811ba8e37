import csv
import datetime
import io
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion.errors import InputError
from expansion.formats import read, read_lexicon, write
from expansion.formats.source import AmbiguousColumn
from expansion.formats.tables import workbook
from expansion.sentences import Instance, Role, Sentence
from tests.engine.formats.makers import xlsx, zipped
from tests.engine.formats.samples import CORPUS, PLAIN, read_bytes

ROWS = [
    ["ID", "Document", "Sentence", "Speaker"],
    ["7", "diary", "Well, Mia sold the bike; „Zoë“ paid.", "A"],
    ["8", "diary", '"Stop!" she\nsaid.', ""],
]
EXPECTED = (
    Sentence(ROWS[1][2], "7", "diary", metadata={"Speaker": "A"}),
    Sentence('"Stop!" she said.', "8", "diary"),
)


def saved(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def table(tmp_path, data, name="a.csv", **options):
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read(tmp_path / name, **options)


def texts(contents):
    return [sentence.text for sentence in contents.sentences]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", ["", "sep={}\r\n", "Our sentences, 2024\r\n{}\r\n"])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, separator, encoding, above):
    data = above.format(separator) + saved([*ROWS[:2], [], ["", ""], ROWS[2]], delimiter=separator)
    for name in ("a.csv", "upload"):
        contents = read_bytes(tmp_path, data.encode(encoding), name)
        assert contents.sentences == EXPECTED
        assert (contents.columns, contents.text_column) == (tuple(ROWS[0]), "Sentence")
        assert len(contents.defects) == above.startswith("Our")


@pytest.mark.parametrize(
    "data",
    [
        "text\nWell, Mia sold it.\nYes, Tom paid.",
        "Well, Mia sold it.\nYes, Tom paid.",
        'tweet\n"Well, Mia sold it."\n"Yes, Tom paid."',
        "tweet\nWell, Mia sold it.\nYes, Tom paid.",
        '1,"Well, Mia sold it.",text\n2,"Yes, Tom paid.",text',
        "nr;body\n1;Well, Mia sold it.\n2;Yes, Tom paid.",
        "Well, Mia sold it.\tpos\nYes, Tom paid.\tneg",
        'id, text\n1, "Well, Mia sold it."\n2, "Yes, Tom paid."',
        "sentence;content\ns1;Well, Mia sold it.\ns2;Yes, Tom paid.",
        "id\ttext\n1\tWell, Mia sold it. Yes, Tom paid.\n2\t\nid\ttext",
    ],
)
def test_the_text_is_found_where_that_is_safe(tmp_path, data):
    assert texts(table(tmp_path, data)) == ["Well, Mia sold it.", "Yes, Tom paid."]


@pytest.mark.parametrize("cells", [['"Go," he said.', "Fine."], ['"Go away.', 'Now."']])
def test_quotation_marks_in_unquoted_tsv_are_text(tmp_path, cells):
    assert texts(table(tmp_path, "id\ttext\n1\t{}\n2\t{}\n".format(*cells))) == cells


def test_the_user_chooses_between_two_columns_of_prose(tmp_path):
    data = "English,German\nMia sold it. Tom paid.,Mia hat es verkauft."
    for wanted in ("", "French"):
        with pytest.raises(AmbiguousColumn, match="English, German") as refusal:
            table(tmp_path, data, text_column=wanted)
        assert refusal.value.columns == ["English", "German"]
    (sentence,) = table(tmp_path, data, text_column="german").sentences
    assert sentence.metadata == {"English": "Mia sold it. Tom paid."}
    assert len(table(tmp_path, data, text_column="English").sentences) == 2
    assert len(table(tmp_path, data, text_column="English", layout="lines").sentences) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("id,text\n1,Fine.\n2,Well, no.", "line 3: 3 cells in a table of 2"),
        ('id,text\n1,"Open.\n2,Fine.', "line 2: a quotation mark"),
        ("frame,role,core\nA,B,maybe", "line 2: the core type “maybe”"),
        ("frame,role\n,B", "line 2: the first row needs a frame"),
        ("frame,lu,forms\nA,go.v,went ...", "line 2: .*needs a word on both sides"),
        ('text,target_offsets\nHi,"[[0,9]]"', "line 2: .*outside the text"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, data, cause):
    with pytest.raises(InputError, match=rf"^a\.csv, {cause}"):
        table(tmp_path, data)


def test_every_visible_sheet_with_text_is_read(tmp_path):
    dated = [[], ["when", "n", "text"], [datetime.date(2024, 2, 1), 3.0, "It rained."]]
    data = xlsx(one=ROWS, two=dated, sums=[["a", "b"], [1, 2]], hidden=ROWS)
    contents = table(tmp_path, data, "a.xlsx")
    rained = Sentence("It rained.", "s1", "a (two)", metadata={"when": "2024-02-01", "n": "3"})
    assert contents.sentences == (*EXPECTED, rained)
    assert [("hidden" in line, "sums" in line) for line in contents.defects] == [(1, 0), (0, 1)]


def test_a_workbook_with_swollen_styles_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_SETTINGS_BYTES", 500)
    with pytest.raises(InputError, match=r"^a\.xlsx/.* beyond the limit"):
        table(tmp_path, xlsx(one=ROWS), "a.xlsx")


def test_a_cover_sheet_is_listed_and_not_read(tmp_path):
    data = xlsx(cover=[["Exported on a Monday."]], data=[["text"], ["It rained."]])
    contents = table(tmp_path, data, "a.xlsx")
    assert contents.sentences == (Sentence("It rained.", "s1", "a"),)
    assert contents.defects == ("a.xlsx, sheet cover: skipped, as it has no column of text",)


def test_tables_in_an_archive_need_not_all_have_the_chosen_column(tmp_path):
    files = {"a.csv": "en,de\nIt is so.,So ist es.", "b.csv": "text\nAuch das."}
    contents = table(tmp_path, zipped(files), "all.zip", text_column="de")
    assert (texts(contents), contents.text_column) == (["So ist es.", "Auch das."], "de")


@pytest.mark.parametrize(
    "data",
    [
        "Frame,FE,Core type,Lexical unit,Definition\nSelling,,,,A sale.\n,Seller,core,,\n"
        ",Time,peripheral,,\n,,,sell.v,\n,,,sell off.v,",
        "frame;definition;core roles;non-core roles;LUs\nSelling;A sale.;Seller;Time;"
        "sell.v, sell off.v",
        'Frame name,Description,Roles,Words\nSelling,A sale.,"Seller (core)\nTime (non-core)",'
        "sell (v); sell off (verb)",
        "frame,definition,role,core,lemma,POS\nSelling,A sale.,Seller,x,sell,V\n"
        "Selling,A sale.,Time,,sell off,verb",
        "frame,type,name,definition\nSelling,frame,Selling,A sale.\n,core,Seller,\n"
        ",peripheral,Time,\n,LU,sell.v,\n,LU,sell off.v,",
        xlsx(
            roles=[["frame", "role", "core"], ["Selling", "Seller", True], [None, "Time", False]],
            units=[["frame", "unit"], ["Selling", "sell.v"], ["Selling", "sell off.v"]],
            frames=[["frame", "definition"], ["Selling", "A sale."]],
        ),
    ],
    ids=["long", "wide", "qualified", "side by side", "kinds", "sheets"],
)
def test_a_lexicon_may_be_typed_in_many_layouts(tmp_path, data):
    contents = table(tmp_path, data)
    (frame,) = contents.lexicon.frames
    assert (frame.name, frame.definition) == ("Selling", "A sale.")
    roles = [(role.name, role.core_type) for role in frame.roles]
    assert roles == [("Seller", "Core"), ("Time", "Peripheral")]
    assert [unit.name for unit in frame.units] == ["sell.v", "sell off.v"]
    assert (contents.sentences, contents.defects) == ((), ())
    assert read_lexicon(tmp_path / "a.csv") == contents.lexicon


def test_units_have_definitions_and_forms(tmp_path):
    data = 'frame,lu,definition,word forms,by\nGo,take off.v,Leave.,"took|taken ... off, takeoff",X'
    contents = table(tmp_path, data)
    (unit,) = contents.lexicon.frames[0].units
    assert (unit.definition, unit.patterns) == ("Leave.", ("took|taken ... off", "takeoff"))
    assert contents.defects == ("a.csv: skipped the cells of the column by (1)",)


def test_an_export_is_legible_and_comes_back(tmp_path):
    losses = write(CORPUS, tmp_path / "out.csv", format="csv")
    row = next(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert (row["target"], row["target_offsets"], row["status"]) == ("sold", "[[4,8]]", "approved")
    assert row["roles"] == "Seller: Mia | Goods: the bike | Buyer: INI"
    assert len(losses) == 3
    assert read(tmp_path / "out.csv").sentences == tuple(
        replace(s, tokens=(), metadata={}, frames=tuple(replace(i, labels=()) for i in s.frames))
        for s in CORPUS
    )


def test_an_edited_text_makes_its_annotation_unfinished(tmp_path):
    write([PLAIN], tmp_path / "out.csv", format="csv")
    contents = table(tmp_path, (tmp_path / "out.csv").read_bytes().replace(b"Mia s", b"Maria s"))
    assert contents.sentences[0].frames[0].status == "unfinished"
    assert "line 2: the offsets give" in contents.defects[0]


TYPED = st.text("=+-@'\" ,;|\t\r\n[aé🚲", min_size=1, max_size=6)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(text=TYPED, name=TYPED, note=TYPED)
def test_any_text_stays_text_and_comes_back(tmp_path_factory, text, name, note):
    path, spans = tmp_path_factory.getbasetemp() / "any.csv", ((0, len(text)),)
    instance = Instance(spans, name, name, (Role(name, spans),), flags=(note,), note=note)
    sentences = (Sentence(text, name, note, frames=(instance,), metadata={"=x": note}),)
    write(sentences, path, format="csv")
    with path.open(newline="", encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert read(path).sentences == sentences
