import io
import subprocess
import sys
import zipfile

import pytest

from expansion.errors import InputError
from expansion.formats import files, read
from expansion.formats.limits import MAX_FILE_BYTES
from tests.formats.samples import read_bytes


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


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
        ("a.zip", zipped(readme="hello"), "no FrameNet XML"),
        ("a.zip", zipped(readme="hello")[:30], "damaged"),
        ("a.txt", b"abc\x00\x01\x02", "binary"),
        ("a.csv", b"id,text\n1,Hello", "tables"),
        ("a.txt", b" \r\n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_refused_and_never_taken_for_prose(tmp_path, name, data, cause):
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        read_bytes(tmp_path, data, name)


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
    monkeypatch.setattr(files, "MAX_UNZIPPED_BYTES", 1000)
    with pytest.raises(InputError, match=r"unzipped.*beyond the limit"):
        read_bytes(tmp_path, zipped(**{"frame/A.xml": " " * 1001}))


def test_importing_the_package_loads_neither_spacy_nor_django():
    code = "import sys, expansion.formats; sys.exit(bool({'spacy', 'django'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
