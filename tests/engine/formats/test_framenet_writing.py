import re
from dataclasses import replace

import nltk
import pytest
from lxml import etree
from nltk.corpus.reader import FramenetCorpusReader

from expansion.errors import InputError
from expansion.formats import read, read_lexicon, write
from expansion.lexicon import Frame, Lexicon
from tests.engine.formats.samples import CORPUS, LEXICON, PLAIN, SALE, snapshot

SCHEMAS = {"fullTextAnnotation": "fullText"}  # the others are named after their root element
AWKWARD = ["kaufen", "Kaufen", "KAUFEN", "../up", "NUL", "Ähnlich", "a\nb", "7", "ü" * 300]
AWKWARD_CORPUS = tuple(
    replace(PLAIN, document=name, frames=(replace(SALE, frame=name, lu=name),)) for name in AWKWARD
)


@pytest.mark.parametrize("sentences", [CORPUS, AWKWARD_CORPUS, ()])
@pytest.mark.parametrize("lexicon", [LEXICON, Lexicon((Frame("Big", source_id=2**40),))])
def test_every_file_is_valid(framenet, tmp_path, sentences, lexicon):
    write(sentences, tmp_path, format="framenet", lexicon=lexicon)
    for path in tmp_path.rglob("*.xml"):
        document = etree.parse(path)
        root = etree.QName(document.getroot()).localname
        schema = framenet / "schema" / f"{SCHEMAS.get(root, root)}.xsd"
        etree.XMLSchema(etree.parse(schema)).assertValid(document)


def open_in_nltk(folder, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [*nltk.data.path, str(folder)])
    return FramenetCorpusReader(str(folder), [])


def test_nltk_sees_the_same_annotations(tmp_path, monkeypatch):
    write(CORPUS, tmp_path, format="framenet", lexicon=LEXICON)
    reader = open_in_nltk(tmp_path, monkeypatch)
    assert {"Selling", "Beginnen", "Transfer_gift"} <= {frame.name for frame in reader.frames()}
    assert all(list(unit.exemplars) == [] for unit in reader.lus())
    assert reader.fe_relations()[0].subFE.name == "Seller"
    assert len(list(reader.ft_sents())) == len(CORPUS)
    seen = list(reader.annotations())
    assert sorted(a.Target for a in seen) == sorted(
        list(i.target) for s in CORPUS for i in s.frames
    )
    sale = next(a for a in seen if a.text == PLAIN.text)
    assert (sale.frame.name, sale.LU.name) == ("Selling", "sell.v")
    assert sale.FE == ([(0, 3, "Seller"), (9, 17, "Goods")], {"Buyer": "INI"})
    assert "Seller" in str(sale)
    assert [a.status for a in seen].count("PROPOSED") == 1


def test_awkward_names_are_made_safe_listed_and_restored(tmp_path, monkeypatch):
    lines = write(AWKWARD_CORPUS, tmp_path, format="framenet")
    assert any(line.startswith("Renamed frames to suit the schemas (8)") for line in lines)
    names = [path.name for path in tmp_path.glob("f*/*")]
    assert len({name.lower() for name in names}) == 2 * len(AWKWARD)
    assert all(re.fullmatch(r"(?!NUL)[\w .]+\.xml", name) for name in names)
    assert len(list(open_in_nltk(tmp_path, monkeypatch).annotations())) == len(AWKWARD)
    assert read(tmp_path).sentences == AWKWARD_CORPUS


def test_the_lexicon_comes_back_unchanged(tmp_path):
    write([PLAIN], tmp_path, format="framenet", lexicon=LEXICON)
    assert read_lexicon(tmp_path) == LEXICON


def test_a_zip_has_the_same_contents_and_stable_bytes(tmp_path):
    for name in ("a.zip", "b.ZIP"):
        write(CORPUS, tmp_path / name, format="framenet")
    assert snapshot(tmp_path / "a.zip") == snapshot(tmp_path / "b.ZIP")
    assert read(tmp_path / "a.zip").sentences == CORPUS


def test_an_earlier_export_is_replaced_unless_files_were_added(tmp_path):
    write(CORPUS, tmp_path, format="framenet")
    write([PLAIN], tmp_path, format="framenet")
    assert read(tmp_path).sentences == (PLAIN,)
    (tmp_path / "frame/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="more than an earlier export"):
        write(CORPUS, tmp_path, format="framenet")
