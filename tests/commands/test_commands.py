import csv
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from annotator.cli import main
from expansion import formats
from tests.writing import annotate, labelled_sale, roles_of, sales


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


def test_by_default_every_seed_is_used_and_the_proposal_says_where_it_came_from(tmp_path, capsys):
    frameloom("expand seeds.jsonl pool.txt -o out.jsonl")
    [sentence] = formats.read(tmp_path / "out.jsonl").sentences
    [proposal] = sentence.frames
    assert "bread" in roles_of(sentence, proposal)["Goods"]
    assert proposal.provenance.keys() == {"origin", "seed", "score", "changed"}
    assert "from 2 of 2 seeds" in capsys.readouterr().err


@pytest.mark.parametrize(("frame", "is_used"), [("Commerce_sell", False), ("Giving", True)])
def test_proposals_are_trained_on_only_if_the_test_set_gains(frame, is_used, tmp_path, capsys):
    def gift(sentence, status="approved"):
        roles = seller, goods = sentence.frames[0].roles
        if is_used:  # the seeds would never suggest this
            roles = replace(goods, name="Seller"), replace(seller, name="Goods")
        return replace(sentence, frames=(replace(sentence.frames[0], roles=roles, status=status),))

    others = sales(40, "gave", frame)
    given = [*sales(20), *(gift(sentence, "proposed") for sentence in others[:20])]
    formats.write(given, tmp_path / "given.jsonl", format="jsonl")
    formats.write(map(gift, others[20:]), tmp_path / "test.jsonl", format="jsonl")
    frameloom("train given.jsonl --test test.jsonl -o model --language und")
    assert f"Trained on {40 if is_used else 20} instances" in capsys.readouterr().err


def test_the_test_file_is_not_learned_from_as_another_corpus(tmp_path, capsys):
    formats.write(sales(4), tmp_path / "given.jsonl", format="jsonl")
    formats.write(sales(8)[4:], tmp_path / "test.jsonl", format="jsonl")
    frameloom("train given.jsonl --with test.jsonl --test test.jsonl -o model --language und")
    assert "Trained on 4 instances of 1 frame.\nRole F1" in capsys.readouterr().err


@pytest.mark.parametrize("study", ["size", "similarity", "self-training", "unknown"])
@pytest.mark.parametrize("method", ["thesis", "frameloom"])
def test_an_experiment_writes_a_table_and_a_plot(study, method, tmp_path, capsys):
    verbs = ("sold", "hawked", "peddled", "vended", "auctioned")
    gold = [sentence for verb in verbs for sentence in sales(16, verb)]
    formats.write(gold, tmp_path / "gold.jsonl", format="jsonl")
    options = "--language und --seeds 2 --k 1 --alphas 0.5"
    frameloom(f"experiment {study} gold.jsonl -o results --method {method} {options}")
    rows = list(csv.DictReader((tmp_path / "results" / f"{study}.csv").read_text().splitlines()))
    assert len(rows) == len(capsys.readouterr().out.splitlines()) - 2 > 1
    assert float(rows[-1]["F1"]) > 90
    assert 0 < float(rows[-1]["p (shuffling)"]) <= 1
    assert (tmp_path / "results" / f"{study}.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("method", ["thesis", "frameloom"])
def test_train_label_and_evaluate_work_together(method, tmp_path, capsys):
    gold = [
        replace(labelled_sale(*words), id=words[0]) for words in (("Ann", "van"), ("Bo", "hat"))
    ]
    formats.write(gold, tmp_path / "gold.jsonl", format="jsonl")
    formats.write([replace(s, frames=()) for s in gold], tmp_path / "text.jsonl", format="jsonl")
    frameloom(f"train gold.jsonl -o model --language nl --method {method}")
    frameloom("label model text.jsonl -o labelled.jsonl")
    frameloom("evaluate gold.jsonl labelled.jsonl")
    assert json.loads(capsys.readouterr().out)["role_f1"] == 100


def test_the_name_of_the_output_chooses_its_format(tmp_path, capsys):
    formats.write(sales(2), tmp_path / "gold.jsonl", format="jsonl")
    frameloom("train gold.jsonl -o model --method thesis")
    for line, format in (
        ("label model pool.txt -o x.CSV", "csv"),
        ("label model pool.txt -o x.sesame.conll", "sesame"),
        ("label model pool.txt -o x.xml --to salsa", "salsa"),
        ("label model pool.txt -o x.out", "jsonl"),
        ("expand seeds.jsonl pool.txt --method thesis -o x.conllu", "conll"),
        ("convert x.conllu -o x.framenet.zip", "framenet"),
        ("convert x.conllu -o x.tsv --to conll", "conll"),
    ):
        frameloom(line)
        contents = formats.read(tmp_path / line.partition("-o ")[2].split()[0])
        assert (contents.format, contents.sentences[0].frames[0].status) == (format, "proposed")
        assert bool(contents.sentences[0].tokens) == (format not in ("csv", "jsonl"))
    assert "Left out: sentences without a frame (1)" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("label model pool.txt -o x.xlsx", r"\.xlsx files cannot be written; .*\.csv"),
        ("find pool.txt --preset motion -o x.jsonl.gz", "cannot be written"),
        ("expand seeds.jsonl pool.txt -o x.zip", "add --to framenet or --to xmi"),
        ("convert seeds.jsonl -o x.conll", "--to conll or --to conll2009"),
    ],
)
def test_a_name_that_promises_something_else_is_refused(line, cause, tmp_path):
    with pytest.raises(SystemExit, match=cause):
        frameloom(line)
    assert not list(tmp_path.glob("x*"))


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
        ("train seeds.jsonl -o out --with framenet --method thesis", "only links"),
        ("train seeds.jsonl -o out --with pool.txt", "pool.txt: no approved annotation"),
        ("experiment size seeds.jsonl -o out", "needs 10 approved instances"),
        ("experiment size seeds.jsonl -o out --k 1,x", "'x' is not a number"),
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


def test_expand_parses_what_it_needs_of_a_corpus_and_finds_what_the_file_gives(tmp_path, capsys):
    frameloom("corpus pool.txt -o pool --index-only")
    assert "2 sentences, 0 of them parsed" in capsys.readouterr().err
    for pool in ("pool", "pool.txt"):
        frameloom(f"expand seeds.jsonl {pool} -o {pool}.jsonl")
    assert (tmp_path / "pool.jsonl").read_text() == (tmp_path / "pool.txt.jsonl").read_text()
    assert "not parsed: 1" in capsys.readouterr().err

    for line, cause in (
        ("expand seeds.jsonl pool -o out --per-seed all", "give a number"),
        ("expand seeds.jsonl pool -o out --language de", "in 'en', not in 'de'"),
        ("corpus seeds.jsonl -o pool", "holds another text"),
        ("corpus . -o pool", "within the input"),
        ("corpus missing.txt -o out", "No such file"),
        ("convert pool --to csv -o out", "this is a corpus"),
    ):
        with pytest.raises(SystemExit, match=cause):
            frameloom(line)
    assert not (tmp_path / "out").exists()
    next(tmp_path.glob("pool/text-*")).write_bytes(b"scrambled")
    with pytest.raises(SystemExit, match=r"damaged.* Run `frameloom corpus`"):
        frameloom("expand seeds.jsonl pool -o out")
    frameloom("corpus pool.txt -o pool")
    assert "2 sentences, 2 of them parsed" in capsys.readouterr().err
