"""Any bytes give a result or a clear error. FUZZ_ROUNDS and FUZZ_SEED make a longer run."""

import gzip
import io
import json
import os
import random
import zipfile

import pytest

from expansion.errors import InputError
from expansion.formats import read, write
from expansion.formats.records import sentence_record
from tests.engine.formats.makers import docx, paragraph, pdf, tarred, xlsx, zipped
from tests.engine.formats.samples import CORPUS, LEXICON

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 60))
SEED = os.environ.get("FUZZ_SEED", "")
PROSE = "Mia sold the bike to Mr.\nSmith. „Zoë“ paid!\n\nThe end"
TABLE = [["id", "text", "note"], [1, PROSE, "a"], [2, "Tom left.", 0.5]]
LINES = [(700 - 14 * n, 11, line) for n, line in enumerate(["Mia sold a bi-", "cycle.", "7"])]
SAMPLES = {
    "a.txt": PROSE.encode(),
    "utf16.txt": PROSE.encode("utf-16"),
    "a.json": json.dumps([*map(sentence_record, CORPUS)], indent=1).encode(),
    "a.tsv": b'Title\nid\ttext\tdoc\n1\t"Mia\nsold."\ta\n2\tTom paid.\tb\n',
    "lexicon.csv": b"frame,role,core,lu,forms,definition\nA,B,yes,,,x\n,,,go.v,went ... off,y\n",
    "a.docx": docx(paragraph(PROSE), footnotes=paragraph("A note.")),
    "a.xlsx": xlsx(one=TABLE),
    "a.pdf": pdf(LINES, LINES),
    "a.zip": zipped({"a.txt": PROSE, "b.zip": zipped({"c.csv": "text\nHi."})}),
    "a.tar": tarred({"a.txt": PROSE, "b/" * 60 + "c.txt": PROSE})[:4608],
    "a.tgz": gzip.compress(tarred({"a.txt": PROSE}), mtime=0),
    "random": random.Random(0).randbytes(300),
}
EXPORTS = ("jsonl", "csv")
PIECES = [
    *(bytes([byte]) for byte in b"\0\xff\r\n\t \"',;<>[]{}&\\-0"),
    *(b"null", b"1e999", b"-1", b"9" * 30, b"\\ud800", b"[" * 2000, b"&#0;", b"\xef\xbb\xbf"),
]


def mutated(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.7:  # or the checksum would stop it
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice(list(members))
        return zipped(members | {name: mutated(members[name], chance)})
    for _ in range(chance.choice([1, 1, 2, 5])):
        at, other = chance.randint(0, len(data)), chance.randint(0, len(data))
        new = chance.choice([b"", chance.randbytes(1), chance.choice(PIECES), data[other:][:40]])
        data = data[:at] + new + data[at + chance.choice([0, 1, len(new), 8, 40]) :]
    return data[: chance.randint(0, len(data))] if chance.random() < 0.1 else data


@pytest.mark.parametrize("name", [*SAMPLES, *EXPORTS])
def test_any_input_gives_a_result_or_a_clear_error(tmp_path, name):
    path, chance = tmp_path / name, random.Random(SEED + name)
    if name in EXPORTS:
        write(CORPUS, path, format=name, lexicon=LEXICON)
    sample = SAMPLES.get(name) or path.read_bytes()
    messages = []
    for _ in range(ROUNDS):
        path.write_bytes(mutated(sample, chance))
        try:
            contents = read(path)
        except InputError as error:
            messages.append(str(error))
        else:
            # What was read can be stored: no half characters, no numbers that JSON lacks.
            records = [*map(sentence_record, contents.sentences), contents.defects]
            assert json.dumps(records, ensure_ascii=False, allow_nan=False).encode()
    assert [m for m in messages if not m.startswith(name) or "\n" in m] == []
