import subprocess
import sys

import pytest

from expansion.errors import InputError
from expansion.formats import limits, read
from expansion.formats.limits import MAX_FILE_BYTES
from tests.engine.formats.makers import zipped
from tests.engine.formats.samples import read_bytes, read_pasted


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Größe", "£5", "„Süß“ ist’s – für 5 €", "Hi", "½ ± § ©"])
@pytest.mark.parametrize("wrapping", ["{}", '{{"text": "{}"}}'])
def test_short_files_are_decoded_correctly(tmp_path, encoding, text, wrapping):
    contents = read_bytes(tmp_path, wrapping.format(text).encode(encoding))
    assert [sentence.text for sentence in contents.sentences] == [text]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", b"Mia sold it.", "line 1: broken JSON"),
        ("a.txt", b'Title\n{"text": "a"}', "line 1: broken JSON"),
        ("a.xml", b"Mia sold it.", "line 1: broken XML"),
        ("a.txt", b"<corpus>\n<body>", "line 2: broken XML"),
        ("a.xml", b"<TEI/>", "neither SALSA"),
        ("a.xml", b"<corpus><s>Hello</s></corpus>", "no graphs"),
        ("a.txt", b"%PDF-1.7", "PDF"),
        ("a.docx", zipped(**{"[Content_Types].xml": "<a/>"}), "office documents"),
        ("a.zip", zipped(**{"a.png": b"\x89PNG"}), "no file that can be read.*images"),
        ("a.odt", zipped(mimetype="text"), "save it as docx"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "old or password-protected"),
        ("a.rtf", b"{\\rtf1 Hello}", "RTF"),
        ("a.html", b"Hello <b>you</b>", "web pages"),
        ("a.docx", b"Mia sold it.", "damaged"),
        ("a.gz", b"\x1f\x8b\x08 and no more", "damaged"),
        ("a.zip", zipped(readme="hello")[:30], "damaged"),
        ("a.txt", b"abc\x00\x01\x02", "binary"),
        ("a.csv", b",,\n", "empty"),
        ("a.txt", b" \r\n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_refused_and_never_taken_for_prose(tmp_path, name, data, cause):
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        read_bytes(tmp_path, data, name)


@pytest.mark.parametrize(
    "prolog", ["<!-- <TEI> -->", "<?style <a> ?>", '<!DOCTYPE x [<!ATTLIST a b CDATA "c">]>']
)
def test_the_root_is_found_behind_any_prolog(tmp_path, prolog):
    for padding in ("", f"<!-- {'x' * 70_000} -->"):
        contents = read_bytes(tmp_path, f'{padding}{prolog}<frame name="A"/>')
        assert [frame.name for frame in contents.lexicon.frames] == ["A"]


@pytest.mark.parametrize(
    ("text", "format", "sentence"),
    [
        ('{"text": "Mia sold it."}', "jsonl", "Mia sold it."),
        ("<laughs> Mia sold it.", "text", "<laughs> Mia sold it."),
        ("{'tis so} Mia said", "text", "{'tis so} Mia said"),
        ("%PDF-1.7 is a version", "text", "%PDF-1.7 is a version"),
        ("1\tMia\tMia\tPROPN\t_\t_\t0\troot\t_\t_\n", "conll", "Mia"),
    ],
)
def test_pasted_text_is_prose_unless_it_plainly_is_not(text, format, sentence):
    sentences, report = read_pasted(text, document="v1.2/notes")
    assert report.format.startswith(format)
    assert [s.text for s in sentences] == [sentence]
    assert format == "conll" or sentences[0].document == "v1.2/notes"


def test_entities_are_not_resolved(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("hidden")
    xml = f"""<!DOCTYPE frame [<!ENTITY x SYSTEM "{secret.as_uri()}">]>
        <frame name="A"><definition>&x;</definition></frame>"""
    with pytest.raises(InputError, match="the entity &x; is not supported"):
        read_bytes(tmp_path, xml)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"^nothing\.txt: No such file"):
        read(tmp_path / "nothing.txt")


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 500 MB"):
        read(tmp_path / "huge.txt")


def test_a_zip_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match=r"unpacked.*beyond the limit"):
        read_bytes(tmp_path, zipped(**{"frame/A.xml": " " * 1001}))


def test_importing_the_package_loads_neither_spacy_nor_django():
    code = "import sys, expansion.formats; sys.exit(bool({'spacy', 'django'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
