import json
import subprocess
import sys
from dataclasses import replace

import pytest

from annotator.cli import main
from expansion import formats
from tests.writing import annotate, labelled_sale, roles_of


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seeds = [
        annotate("Mia sold the bike.", "sold", "Commerce_sell", Seller="Mia", Goods="the bike"),
        annotate("Tom sold his old car.", "sold", "Commerce_sell", Goods="old car"),
    ]
    formats.write(seeds, tmp_path / "seeds.jsonl", format="jsonl")
    (tmp_path / "pool.txt").write_text("The baker sells fresh bread.\nIt rained all day.\n")


def frameloom(line):
    main(line.split())


def test_expand_writes_proposals_and_says_which_seeds_it_cannot_use(tmp_path, capsys):
    frameloom("expand seeds.jsonl pool.txt -o out.jsonl --method thesis --per-seed all")
    [sentence] = formats.read(tmp_path / "out.jsonl").sentences
    [proposal] = sentence.frames
    assert roles_of(sentence, proposal) == {"Seller": "The baker", "Goods": "fresh bread"}
    assert (proposal.status, proposal.lu) == ("proposed", "sell.v")
    assert 0 < proposal.confidence < 1
    assert "Goods “old car” is no phrase" in capsys.readouterr().err


def test_train_label_and_evaluate_work_together(tmp_path, capsys):
    gold = [
        replace(labelled_sale(*words), id=words[0]) for words in (("Ann", "van"), ("Bo", "hat"))
    ]
    formats.write(gold, tmp_path / "gold.jsonl", format="jsonl")
    formats.write([replace(s, frames=()) for s in gold], tmp_path / "text.jsonl", format="jsonl")
    frameloom("train gold.jsonl -o model --language nl")
    frameloom("label model text.jsonl -o labelled.jsonl")
    frameloom("evaluate gold.jsonl labelled.jsonl")
    assert json.loads(capsys.readouterr().out)["role_f1"] == 100


@pytest.mark.parametrize("format", ["framenet", "salsa"])
def test_convert_there_and_back_changes_nothing(format, tmp_path):
    frameloom(f"convert seeds.jsonl --to {format} -o there")
    frameloom("convert there --to jsonl -o back.jsonl")
    before, after = (formats.read(tmp_path / n).sentences for n in ("seeds.jsonl", "back.jsonl"))
    assert before == after


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("expand nowhere.jsonl pool.txt -o out", "nowhere.jsonl"),
        ("expand pool.txt pool.txt -o out", "pool.txt: no sentence is annotated"),
        ("expand seeds.jsonl pool.txt -o out --per-seed 0", "--per-seed"),
        ("expand seeds.jsonl pool.txt -o out --language nl", "seeds.jsonl: sentence"),
        ("expand seeds.jsonl pool.txt -o out --language de --similarity wordnet", "no wordnet"),
        ("expand seeds.jsonl pool.txt -o seeds.jsonl", "also an input"),
        ("train broken.jsonl -o out", "line 2"),
        ("label seeds.jsonl pool.txt -o out", "not a Frameloom model"),
        ("evaluate seeds.jsonl pool.txt", "no sentence has the id and text"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_output(line, cause, tmp_path):
    (tmp_path / "broken.jsonl").write_text('{"text": "Fine."}\n{"text": 3}\n')
    command = [sys.executable, "-m", "annotator", *line.split()]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode in (1, 2)
    [message] = result.stderr.splitlines()
    assert cause in message
    assert not (tmp_path / "out").exists()
