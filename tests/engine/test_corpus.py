import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expansion import formats
from expansion.alignment.aligner import Similarity
from expansion.alignment.seeds import prepare_seeds
from expansion.corpus import folder, parser
from expansion.corpus.folder import CorpusFolder, DamagedShard
from expansion.corpus.indexer import SourceMismatch, index_file
from expansion.corpus.parser import parse_corpus
from expansion.corpus.priority import prioritised
from expansion.corpus.shards import Rows, packed, text_table
from expansion.corpus.targets import Finder
from expansion.errors import InputError
from expansion.formats import Options
from expansion.sentences import Instance, Role, Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.parser import parsed
from expansion.syntax.units import UnitIndex, unit_key
from expansion.thesis.proposer import ThesisProposer
from tests.writing import labelled_sale, parse, sale

WORDS = (
    *("gave/VERB/give", "give/VERB/give", "gab/VERB/geben", "took/VERB/take", "take/NOUN/take"),
    *("up/ADP/up", "auf/ADP/auf", "place/NOUN/place", "broken/VERB/break", "is/AUX/be"),
    *("troops/NOUN/troop", "Mia/PROPN/Mia", "car/NOUN/car", "van/NOUN/van", "old/ADJ/old"),
    *("off/X/off", "to/ADP/to", "in/ADP/in"),
)
UNITS = (
    *("give.v", "give up.v", "aufgeben.v", "geben.v", "take.v", "take place.v", "take.n", "be.v"),
    *("place.n", "broken.a", "break.v", "troops.n", "auf.prep", "in place.adv", "take off.v"),
)
LABELS = ("nsubj", "obj", "obl", "case", "compound:prt", "aux", "amod", "xcomp", "conj")


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    monkeypatch.setattr(folder, "SHARD_SENTENCES", 40)


def any_sentence(chance):
    size = chance.randint(1, 8)
    order = chance.sample(range(size), size)
    heads = {node: chance.choice(order[:at] or [node]) for at, node in enumerate(order)}
    items = []
    for node in range(size):
        word, pos, lemma = chance.choice(WORDS).split("/")
        label = "root" if heads[node] == node else chance.choice(LABELS)
        items.append(f"{word}/{pos}/{heads[node]}/{label}/{lemma}")
    return parse(" ".join(items))


def corpus_of(place, sentences, language="und"):
    formats.write(sentences, place / "in.jsonl", format="jsonl")
    return indexed(place / "in.jsonl", language)[0]


def indexed(path, language="en", **choices):
    corpus = CorpusFolder.begin(path.parent / "corpus", language)
    with corpus.writing():
        return corpus, index_file(corpus, path, path.name, Options(language, **choices))


def contents(corpus):
    found = {}
    for rows in (shard.rows() for shard in corpus.parsed()):
        found |= zip(rows.numbers.tolist(), rows.sentences(np.arange(len(rows))), strict=True)
    return [found[number] for number in sorted(found)]


@settings(max_examples=60)
@given(st.randoms(use_true_random=True), st.sampled_from(["en", "de"]))
def test_a_shard_gives_back_its_sentences_and_the_targets_that_a_graph_shows(chance, language):
    sentences = [replace(any_sentence(chance), id=str(n)) for n in range(40)]
    rows = Rows(packed([text_table(sentences, np.zeros(40, np.int64), 0, language)]))
    assert rows.sentences(np.arange(40)) == sentences

    listed = chance.sample(UNITS, 10)
    index = UnitIndex(listed, language, {"take off.v": ["took|gave ... off"]})
    wanted = {unit_key(name): n for n, name in enumerate(listed[: chance.randint(0, 10)])}
    expected = [
        (row, target.node, wanted[unit_key(target.unit)])
        for row, sentence in enumerate(sentences)
        for target in index.find(Graph(sentence.text, sentence.tokens))
        if unit_key(target.unit) in wanted
    ]
    assert list(zip(*Finder(index, wanted).find(rows), strict=True)) == expected


def any_seed(chance):
    while True:
        sentence = any_sentence(chance)
        graph = Graph(sentence.text, sentence.tokens)
        found = UnitIndex(["give.v", "take.v"], "und").find(graph)
        leaves = [n for n in range(len(graph)) if not graph.children[n]]
        if found and (others := [n for n in leaves if n != found[0].node][: chance.randint(1, 2)]):
            roles = tuple(Role(f"R{n}", (sentence.tokens[n][:2],)) for n in others)
            instance = Instance(found[0].spans, "Giving", found[0].unit, roles)
            return replace(sentence, id=str(chance.random()), frames=(instance,))


@pytest.mark.parametrize("draw", range(6))
def test_bounds_and_shards_change_nothing_in_an_expansion(tmp_path, languages, draw):
    chance = random.Random(draw)
    lemmas = {word.split("/")[2] for word in WORDS}
    lines = (f"{w} {chance.random()} {chance.random()} {chance.random()}" for w in sorted(lemmas))
    (tmp_path / "vectors.txt").write_text("\n".join(lines))
    languages.write_text('[und]\nvectors = "vectors.txt"')
    corpus = corpus_of(tmp_path, [any_sentence(chance) for _ in range(1200)])
    seeds = prepare_seeds([any_seed(chance) for _ in range(10)], "und")
    per_seed, alpha = chance.choice([1, 3]), chance.choice([0, 0.55, 3])
    proposer = ThesisProposer(seeds, "und", similarity=Similarity(alpha=alpha))

    def projections(pool):
        found = proposer.propose(pool, per_seed=per_seed).queue
        return [(pool[each.sentence].text, each.instance) for each in found]

    pruned, whole = (
        proposer.search([corpus], per_seed=per_seed, prunes=on) for on in (True, False)
    )
    assert pruned.hits.tolist() == whole.hits.tolist()
    assert pruned.solved < whole.solved
    assert whole.solved == whole.pairs == pruned.pairs
    expected = projections(contents(corpus))
    assert expected
    assert projections([each.sentence for each in pruned.in_order()]) == expected


def lines(path, count):
    verbs = ("slept", "waited", "sells", "sold", "bought", "is buying")
    text = "".join(f"Ship {n} {verbs[n % 6]} the boat.\n" for n in range(count))
    path.write_text(text)
    return path


def test_repeated_and_endless_sentences_are_counted_and_left_out(tmp_path):
    path = lines(tmp_path / "a.txt", 100)
    path.write_text(f"{path.read_text()}\n{'word ' * 50_000}\n\n{path.read_text()}")
    corpus, summary = indexed(path)
    assert (summary.sentences, summary.repeated) == (100, 100)
    assert summary.overlong
    assert [shard.size for shard in corpus.texts()] == [40, 40, 20]


def test_reading_resumes_and_notices_another_text(tmp_path):
    corpus, _ = indexed(path := lines(tmp_path / "a.txt", 100))
    kept, lost, _ = before = corpus.texts()
    written = kept.path.stat().st_mtime_ns
    lost.path.unlink()
    assert not corpus.is_read

    assert indexed(path)[0].texts() == before
    assert kept.path.stat().st_mtime_ns == written
    for count in (80, 101):
        with pytest.raises(SourceMismatch, match="another text"):
            indexed(lines(path, count))
    with pytest.raises(InputError, match="in 'en', not in 'de'"):
        indexed(path, "de")
    with pytest.raises(InputError, match="holds something else"):
        CorpusFolder.begin(tmp_path, "en")


def test_wanted_words_are_parsed_first_each_in_turn_and_their_forms_are_learned(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(parser, "TASK", 8)
    monkeypatch.setattr(parser, "_FIRST_INTERVAL", 1000)
    corpus, _ = indexed(path := lines(tmp_path / "a.txt", 120))
    by_stem = prioritised(corpus, ["sell", "buy"], corpus.unparsed())
    assert by_stem.tolist()[:4] == [2, 5, 8, 11]
    assert len(by_stem) == 40

    checkpoints = parse_corpus(corpus, lambda: [["sell"]])
    assert next(checkpoints).parsed == 24  # the twenty with "sells", and the rest of a task
    checkpoints.close()  # as a crash would
    assert set(prioritised(corpus, ["sell"], corpus.unparsed()) % 6) == {3}  # "sold"

    assert [checkpoint.parsed for checkpoint in parse_corpus(corpus)][-1] == 120
    expected = parsed(formats.read(path).sentences, "en")
    assert contents(corpus) == expected
    assert sum(shard.size for shard in corpus.parsed()) == 120


def test_an_interruption_keeps_the_parses_of_its_turn(tmp_path, monkeypatch):
    monkeypatch.setattr(parser, "TASK", 8)
    corpus, _ = indexed(lines(tmp_path / "a.txt", 40))

    def interrupt(stage, done, total):
        if done == 16:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(parse_corpus(corpus, progress=interrupt))
    assert len(corpus.unparsed()) == 24


def test_lines_that_are_split_without_a_preview_are_noted(tmp_path):
    path = lines(tmp_path / "a.txt", 10)
    path.write_text(f"{path.read_text()}It rained. It poured.\n")
    assert "11 lines became 12 sentences" in indexed(path)[1].remarks()[0]


def test_parts_that_outlast_their_joining_count_once(tmp_path, monkeypatch):
    corpus, _ = indexed(lines(tmp_path / "a.txt", 60))
    table = parser.parse_shard(corpus.texts()[0].rows().table, "en")
    with monkeypatch.context() as killed:
        killed.setattr(CorpusFolder, "_delete_joined", lambda _: None)
        corpus.add_parses([table[:30]])
        corpus.add_parses([table[30:]])
    assert [shard.size for shard in corpus.parsed()] == [40]
    with corpus.writing():
        assert len(list(corpus.folder.glob("parsed-*"))) == 1


@pytest.mark.parametrize(
    "damage", [lambda b: b[:500] + b"\xff" + b[501:], lambda b: b[:-9], lambda b: b""]
)
def test_a_damaged_shard_is_noticed_and_made_again(tmp_path, damage):
    sales = [sale("Tom", f"car{n}") for n in range(90)]
    corpus = corpus_of(tmp_path, sales)
    shard = corpus.texts()[1]
    shard.path.write_bytes(damage(shard.path.read_bytes()))
    seeds = prepare_seeds([labelled_sale("Mia", "bike")], "und")
    with pytest.raises(DamagedShard, match=f"{shard.path.name}.* damaged"):
        ThesisProposer(seeds, "und").search([corpus], per_seed=1)
    assert len(contents(corpus_of(tmp_path, sales))) == 90


def test_text_that_needs_a_parser_is_refused_where_there_is_none(tmp_path):
    with pytest.raises(InputError, match="no parser for the language 'und'"):
        corpus_of(tmp_path, [Sentence("Raw words.")])
