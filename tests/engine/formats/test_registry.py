"""Every entry of the registry must keep this contract."""

import ast
import subprocess
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import pytest

from annotator.commands.files import output_format
from expansion import formats
from expansion.errors import InputError
from expansion.formats import FORMATS, WRITABLE, Format, read, read_lexicon, write
from expansion.formats.registry import load_function
from tests.engine.formats import makers
from tests.engine.formats.samples import CORPUS, LEXICON, PARSE, PLAIN, read_bytes, snapshot

every_format = pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
every_writable = pytest.mark.parametrize("format", WRITABLE.values(), ids=WRITABLE)

PARSED = replace(PLAIN, tokens=PARSE)
# A format that has no writer needs a file here, with the words of PLAIN.
SAMPLES = {
    "semeval": lambda: "".join(
        f"0\t{number}\t{word}\t{word}\tNN\t*\t*\t_\t_\n"
        for number, word in enumerate(PLAIN.text.split(), 1)
    ).encode(),
    "xlsx": lambda: makers.xlsx(one=[["text"], [PLAIN.text]]),
    "docx": lambda: makers.docx(makers.paragraph(PLAIN.text)),
    "pdf": lambda: makers.pdf([(700, 12, PLAIN.text)]),
    "text": PLAIN.text.encode,
}


def sample(format, folder):
    if not format.writer:
        return SAMPLES[format.name]()
    write([PARSED], path := folder / f"sample{format.suffix}", format=format.name)
    return path.read_bytes()


def letters(contents):
    return ["".join(sentence.text.split()) for sentence in contents.sentences]


@every_format
def test_a_file_is_recognised_by_its_content_alone_and_in_an_archive(tmp_path, format):
    data = sample(format, tmp_path)
    for upload in (data, makers.zipped(inner=data)):
        contents = read_bytes(tmp_path, upload)
        assert contents.format == format.name
        assert letters(contents) == ["Miasoldthebike."]


@every_format
def test_a_file_that_is_cut_short_is_read_or_refused_by_name(tmp_path, format):
    data = sample(format, tmp_path)
    name = f"cut{format.extensions[0] if format.extensions else format.suffix}"
    for length in range(1, len(data), len(data) // 7):
        try:
            outcome = read_bytes(tmp_path, data[:length], name).format
        except InputError as error:
            outcome = str(error)
        assert outcome in FORMATS or outcome.startswith(name)


@every_format
def test_an_entry_is_complete_and_documented(format):
    references = filter(None, (format.reader, format.detector, format.writer))
    assert all(callable(load_function(reference)) for reference in references)
    of_a_writer = format.writer, format.description, format.suffix, format.output_extensions
    assert all(of_a_writer) or not any(of_a_writer)
    assert format.uses_parses or not (format.needs_parses or format.holds_trees)
    assert [other.title for other in FORMATS.values()].count(format.title) == 1
    manual = (Path(__file__).parents[3] / "docs" / "formats.md").read_text()
    assert f"`{format.name}`" in manual


@every_format
def test_only_a_format_that_is_not_prose_holds_frames(tmp_path, format):
    frames = read_bytes(tmp_path, sample(format, tmp_path)).lexicon.frames
    assert not (format.is_prose and frames)
    assert [frame.name for frame in frames] == ["Selling"] * bool(format.writer)


@every_writable
def test_target_frame_and_overt_roles_survive_an_export(tmp_path, format):
    [sentence] = read_bytes(tmp_path, sample(format, tmp_path)).sentences
    [instance] = sentence.frames
    assert (instance.frame, sentence.words(instance.target)) == ("Selling", "sold")
    roles = {role.name: sentence.words(role.spans) for role in instance.overt_roles}
    assert roles == {"Seller": "Mia", "Goods": "the bike"}
    assert ((sentence.document, sentence.id) == ("diary", "s1")) == format.holds_offsets


@every_writable
def test_a_list_and_a_stream_give_the_same_output_and_losses(tmp_path, format):
    first, second = tmp_path / "first", tmp_path / "second"
    losses = write(CORPUS, first, format=format.name, lexicon=LEXICON)
    assert write(iter(CORPUS), second, format=format.name, lexicon=LEXICON) == losses
    assert snapshot(first) == snapshot(second)
    assert first.is_dir() == format.writes_folder
    assert ("transfer/gift" in [f.name for f in read_lexicon(first).frames]) == format.holds_lexicon


@every_writable
def test_the_commands_find_a_format_by_its_endings(tmp_path, format):
    for ending in (format.suffix, *format.output_extensions):
        try:
            outcome = output_format(Namespace(output=tmp_path / f"out{ending}", to=None))
        except InputError as error:
            outcome = str(error)
        assert outcome == format.name or f"--to {format.name}" in outcome


def test_one_entry_is_all_that_a_new_format_needs(tmp_path, monkeypatch):
    entry = Format("memo", "Memo", "prose:read_plain_text", magic=b"MEMO")
    entry = replace(entry, writer="jsonl:write_jsonl", suffix=".memo", output_extensions=(".memo",))
    monkeypatch.setitem(FORMATS, "memo", entry)
    monkeypatch.setitem(WRITABLE, "memo", entry)
    assert read_bytes(tmp_path, "MEMO for Mia").format == "memo"
    path = tmp_path / "out.memo"
    assert output_format(Namespace(output=path, to=None)) == "memo"
    write([PLAIN], path, format="memo")
    assert read(path).sentences == (PLAIN,)


def test_the_command_line_loads_only_the_registry_and_the_options():
    code = "import sys, annotator.cli; print(*sorted(m for m in sys.modules if '.formats.' in m))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert loaded == ["expansion.formats.options", "expansion.formats.registry"]


def test_the_package_exports_what_type_checkers_are_told():
    nodes = ast.walk(ast.parse(Path(formats.__file__).with_suffix(".pyi").read_text()))
    imports = (n for n in nodes if isinstance(n, ast.ImportFrom))
    homes = {
        alias.name: f"expansion.formats.{node.module}" for node in imports for alias in node.names
    }
    assert sorted(homes) == sorted(formats.__all__)
    for name, module in homes.items():
        assert getattr(formats, name) is getattr(__import__(module, fromlist=[name]), name)
