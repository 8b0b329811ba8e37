import csv
import json
import zlib

import numpy as np
import pytest

from annotator.cli import main
from expansion import formats
from expansion.model_file import load_labeler
from tests.engine.stories import asking, meetings
from tests.writing import annotate, sale

FILES = {
    "gold": meetings(12),
    "other": meetings(12, "person", "other"),
    "overt": [annotate(sale("Ann", "hat"), "sold", "Pay", First="the hat")],
    "test": meetings(3, name="test"),
    "open": asking(meetings(3, name="test"), "DNI"),
    "undecided": asking(meetings(3, name="test")),
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, sentences in FILES.items():
        formats.write(sentences, tmp_path / name, format="jsonl")


def frameloom(line):
    main(line.split())


def scores(given, capsys):
    frameloom(f"label model {given} -o out")
    frameloom("evaluate test out")
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("options", ["gold", "gold overt --method thesis --with test"])
def test_links_are_learned_found_and_scored(options, capsys):
    frameloom(f"train {options} -o model --language und")
    assert f"from {12 + 3 * ('--with' in options)} links" in capsys.readouterr().err
    assert scores("open", capsys)["top_1"] == 100
    assert scores("undecided", capsys)["link_f1"] == 100


def test_a_model_of_the_first_format_still_gives_candidates(tmp_path, capsys):
    frameloom("train overt -o model --language und")
    arrays = dict(np.load(tmp_path / "model"))
    header = json.loads(zlib.decompress(arrays["header"].tobytes())) | {"format": 1}
    parts = header["model"]["parts"]
    del parts["linker"], parts["nulls"]["parts"]["sees_gaps"]
    arrays["header"] = np.frombuffer(zlib.compress(json.dumps(header).encode()), np.uint8)
    with (tmp_path / "model").open("wb") as file:
        np.savez(file, **arrays)
    assert load_labeler(tmp_path / "model").model.linker is None
    assert scores("open", capsys)["top_5"] == 100


@pytest.mark.parametrize(
    ("study", "column", "values"),
    [
        ("corpora", "training", ["in-domain", "out-of-domain", "concatenation", "augmentation"]),
        ("roles", "role", ["first"]),
        ("targets", "target", ["verb"]),
        ("mixture", "% foreign", [str(percent) for percent in range(0, 101, 10)]),
        ("features --method thesis", "training", ["in-domain", "augmentation"]),
    ],
)
def test_a_study_of_links_writes_its_table(study, column, values, tmp_path, monkeypatch):
    monkeypatch.setattr("expansion.evaluation.links.RESAMPLES", 20)
    monkeypatch.setattr("expansion.experiments.links.FOLDS", 3)
    frameloom(f"experiment link-{study} gold --with other --language und -o out")
    [table] = (tmp_path / "out").glob("*.csv")
    rows = list(csv.DictReader(table.read_text(encoding="utf-8").splitlines()))
    assert list(dict.fromkeys(row[column] for row in rows)) == values
    assert {row["links"] for row in rows} == {"12"}
    if study in ("corpora", "mixture"):
        foreign = rows[1] if study == "corpora" else rows[-1]
        assert float(rows[0]["top 1"]) > float(foreign["top 1"])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("link-corpora test", "needs 10 approved links in each file; one has 3"),
        ("link-mixture gold", "--with FILE"),
        ("link-corpora gold --with gold", "different files"),
        ("link-corpora gold --pool test", "no --pool"),
        ("size gold --with other", "no --with"),
    ],
)
def test_a_study_that_cannot_run_says_why(line, cause):
    with pytest.raises(SystemExit, match=cause):
        frameloom(f"experiment {line} --language und -o out")
