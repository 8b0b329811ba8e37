import bz2
import gzip
import json
import lzma
import tarfile
import zipfile

import pytest

from expansion.errors import InputError
from expansion.formats import archives, limits, read, read_lexicon, write, zips
from tests.engine.formats.makers import docx, paragraph, tarred, xlsx, zipped
from tests.engine.formats.samples import LEXICON, PLAIN, read_bytes, snapshot
from tests.engine.formats.xml_samples import XMI

MIXTURE = {
    "part10.txt": "Ten.",
    "Part9.csv": "id,text\n1,Nine.",
    "sub/letter.docx": docx(paragraph("Dear Mia.")),
    "sub/more.jsonl.gz": gzip.compress(b'{"text": "Packed."}'),
    "sub/photo.png": b"\x89PNG\r\n",
    "sub/TypeSystem.xml": "<typeSystemDescription/>",
    "sub/empty.txt": "",
    "README.md": "About this corpus.",
    ".git/config": "[core]",
    "__MACOSX/._part10.txt": b"\0\5",
}
PACKINGS = {
    "zip": zipped,
    "tar": tarred,
    "tgz": lambda files: gzip.compress(tarred(files)),
    "tar.xz": lambda files: lzma.compress(tarred(files), preset=0),
    "tar.bz2": lambda files: bz2.compress(tarred(files)),
    "zip.gz": lambda files: gzip.compress(zipped(files)),
}


def placed(contents):
    return [(s.document, s.text) for s in contents.sentences]


@pytest.mark.parametrize("kind", [*PACKINGS, "folder"])
def test_a_mixture_is_read_in_natural_order_and_the_rest_is_listed(tmp_path, kind):
    if kind == "folder":
        for name, data in MIXTURE.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
        contents = read(tmp_path, name="all")
    else:
        contents = read_bytes(tmp_path, PACKINGS[kind](MIXTURE), "all")
    assert placed(contents) == [
        ("Part9", "Nine."),
        ("part10", "Ten."),
        ("letter", "Dear Mia."),
        ("more", "Packed."),
    ]
    assert contents.format == "csv+text+docx+jsonl"
    skipped = {line.partition(": skipped")[0].rpartition("/")[2] for line in contents.defects}
    assert skipped == {"README.md", "empty.txt", "photo.png"}


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_compressed_file_is_read_as_the_file_itself(tmp_path, ending, module):
    contents = read_bytes(tmp_path, module.compress(b"a;Mia sold it."), f"notes.csv.{ending}")
    assert placed(contents) == [("notes", "Mia sold it.")]


def test_files_with_one_stem_stay_apart(tmp_path):
    named = '{"text": "%s", "document": "d"}'
    files = {"a/n.txt": "A.", "b/n.txt": "B.", "b/n.md": "C."}
    files |= {"x/m.jsonl": named % "D.", "y/m.jsonl": named % "E.", "z.jsonl": named % "F."}
    documents = [s.document for s in read_bytes(tmp_path, zipped(files)).sentences]
    assert documents == ["a/n", "b/n.md", "b/n.txt", "d", "d (y/m.jsonl)", "d"]


def test_a_release_is_found_among_other_files(tmp_path):
    write([PLAIN], tmp_path / "fn", format="framenet", lexicon=LEXICON)
    files = {f"data/fn/{name}": data for name, data in snapshot(tmp_path / "fn").items()}
    files |= {"data/fn/README.txt": "No text.", "data/fn/docs/a.txt": "None.", "b.txt": "Text."}
    contents = read_bytes(tmp_path, zipped(files))
    assert placed(contents) == [("diary", PLAIN.text), ("b", "Text.")]
    assert contents.lexicon.relations == LEXICON.relations
    assert read_lexicon(tmp_path / "0a1b2c") == contents.lexicon


def test_our_own_export_gives_its_credits(tmp_path):
    write([PLAIN], tmp_path / "fn.zip", format="framenet")
    files = {
        "manifest.json": json.dumps({"frameloom": "1", "credits": ["A corpus", 7]}),
        "train.framenet.zip": (tmp_path / "fn.zip").read_bytes(),
        "dev.jsonl": '{"text": "More.", "document": "diary", "id": "s2"}',
    }
    contents = read_bytes(tmp_path, zipped(files))
    assert placed(contents) == [("diary", PLAIN.text), ("diary", "More.")]
    assert (contents.credits, contents.defects) == (("A corpus",), ())


def test_of_an_inception_project_the_most_finished_stage_is_read(tmp_path):
    def stage(text):
        return zipped({"user.xmi": json.dumps({"text": text})})

    files = {
        "exportedproject1.json": '{"name": "p", "text": 1}',
        "source/a.txt": "Raw a.",
        "source/b.txt": "Raw b.",
        "source/c.txt": "Raw c.",
        "annotation/a.txt/one.zip": stage("Annotated a."),
        "annotation/b.txt/one.zip": stage("Annotated b."),
        "annotation/b.txt/INITIAL_CAS.zip": stage("Initial b."),
        "curation/a.txt/CURATION_USER.zip": stage("Curated a."),
    }
    for work in ("annotation_ser/a.txt/one", "annotation_ser/b.txt/one", "curation_ser/a.txt/C"):
        files[f"{work}.ser"] = "Java"
    files["annotation_ser/c.txt/INITIAL_CAS.ser"] = "Java"  # nobody has opened this document
    texts = {s.text for s in read_bytes(tmp_path, zipped(files)).sentences}
    assert texts == {"Curated a.", "Annotated b.", "Raw c."}


@pytest.mark.parametrize("top", ["", "backup/"])
@pytest.mark.parametrize(
    "paths",
    [
        "exportedproject.json annotation_ser/a.xmi/bea.ser",
        "annotation_ser/a.xmi/bea.ser",
        "annotation_ser/a.xmi/bea.ser annotation/a.xmi/bea.tsv",
        "annotation_ser/a.xmi/bea.ser annotation/a.xmi/INITIAL_CAS.xmi",
        "annotation_ser/a.xmi/bea.ser annotation/b.xmi/bea.xmi",
        "curation_ser/a.xmi/CURATION_USER.ser annotation/a.xmi/bea.xmi",
    ],
)
def test_an_inception_backup_whose_latest_work_is_not_in_xmi_is_refused(tmp_path, top, paths):
    files = {top + path: XMI for path in ("source/a.xmi", *paths.split())}
    with pytest.raises(InputError, match=r"^upload: .*work on a\.xmi.*Secondary format.*CAS XMI"):
        read_bytes(tmp_path, zipped(files))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"frameloom-project.json": "{}"}), "project archive; restore it from the start"),
        (zipped({"frameloom-backup.json": "{}"}), "backup.*frameloom restore"),
        (zipped({"a.txt": "Fine.", "x/b.jsonl": "{"}), r"/x/b\.jsonl, line 1: broken JSON"),
        (zipped(a=zipped(b=zipped(c=zipped(d="Deep.")))), "/a/b/c: .*nested beyond the limit of 3"),
        (zipped({"a/" * 500 + "b": "Deep."}), "1,000 characters in a path"),
        (tarred({"a.txt": "A." * 600, "b.txt": "B."})[:2048], "cut short"),
        (gzip.compress(b"Mia sold it. " * 99)[:-9], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(tmp_path, data, message):
    with pytest.raises(InputError, match=f"^upload.*{message}"):
        read_bytes(tmp_path, data)


def test_paths_that_leave_and_links_do_nothing(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Hidden.")
    link, device = tarfile.TarInfo("link.txt"), tarfile.TarInfo("device.txt")
    link.type, link.linkname, device.type = tarfile.SYMTYPE, str(secret), tarfile.FIFOTYPE
    zip_link = zipfile.ZipInfo("link.txt")
    zip_link.external_attr = 0o120777 << 16
    files = {"../out.txt": "Out.", str(tmp_path / "absolute.txt"): "Out.", "./in.txt": "In."}
    for data, count in (
        (tarred(files | {link: "", device: ""}), 4),
        (zipped(files | {zip_link: str(secret)}), 3),
    ):
        contents = read_bytes(tmp_path, data)
        assert (placed(contents), len(contents.defects)) == ([("in", "In.")], count)
    assert set(snapshot(tmp_path)) == {"secret.txt", "0a1b2c"}
    (folder := tmp_path / "folder").mkdir()
    (folder / "in.txt").write_text("In.")
    (folder / "link.txt").symlink_to(secret)
    assert placed(read(folder)) == [("in", "In.")]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(b" " * 30_000),
        gzip.compress(tarred({"a": " " * 30_000})),
        zipped(a=zipped(a=" " * 15_000), b=zipped(a=" " * 15_000)),
        docx(" " * 30_000),
        zipped({"a.xlsx": xlsx(a=[["x" * 30_000]])}),
    ],
    ids=["gz", "tar", "inner zips", "docx", "xlsx in a zip"],
)
def test_all_that_is_unpacked_counts_towards_the_limit(tmp_path, monkeypatch, data):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 25_000)
    with pytest.raises(InputError, match=r"unpacked: .* beyond the limit"):
        read_bytes(tmp_path, data)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_too_many_members_are_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(zips if pack is zipped else limits, "MAX_MEMBERS", 5)
    with pytest.raises(InputError, match="limit of 5 files"):
        read_bytes(tmp_path, pack({f"{n}.txt": "Hi." for n in range(6)}))


def test_scratch_files_are_removed_after_a_failure(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(archives.tempfile, "tempdir", str(scratch))
    with pytest.raises(InputError):
        read_bytes(tmp_path, tarred({"a.jsonl": "{"}))
    assert not list(scratch.iterdir())
