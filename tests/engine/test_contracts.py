"""Every encoder, labeler and proposer does what the docstrings of its protocol say."""

import doctest
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from expansion import engine, model_file
from expansion.alignment.aligner import Aligner, Similarity
from expansion.crowd import consensus
from expansion.encoding import words
from expansion.encoding.embedding import Embedding
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.encoding.static import NamedVectors, learn_vectors
from expansion.engine import TRAINERS
from expansion.evaluation import scores
from expansion.languages import PIPELINE_VECTORS, settings_of
from expansion.sentences import Instance
from expansion.splitting import parts
from expansion.syntax import units
from tests.writing import NAMES, annotate, parse, roles_of, sale, sales, spans

ENGLISH = settings_of("en")
ENCODERS = {
    "pretrained": lambda: PretrainedEncoder(ENGLISH.encoder, ENGLISH.layers),
    "named vectors": lambda: NamedVectors(PIPELINE_VECTORS, "en"),
    "learned vectors": lambda: learn_vectors(sales(8)),
    "embedding": lambda: Embedding.fit(sales(8), [], "und"),
}
PITCHES = [
    annotate(sale(name, "idea"), "sold", "Suasion", "sell.v", Speaker=name, Content="the idea")
    for name in NAMES[:4]
]
SEEDS = [replace(s, id=f"seed {n}") for n, s in enumerate(sales(8) + PITCHES)]
OPEN = sale("Mia", "bike")
GIVEN = replace(OPEN, frames=(Instance(spans(OPEN, "sold"), "Suasion"),))
SETTLED = [
    replace(OPEN, complete=True),
    replace(OPEN, non_targets=(spans(OPEN, "sold"),)),
    sale("Mia", "bike", "painted"),
    SEEDS[0],
]


@pytest.mark.parametrize("make", ENCODERS.values(), ids=ENCODERS)
def test_an_encoder_gives_each_token_a_vector(make):
    sentences = [OPEN, parse("it/PRON/0/dep " * (words.WINDOW + 4)), sale("Qzx", "vlorp")]
    encoder = make()
    encodings = encoder.encode(sentences)
    dimensions, heads = encodings[0].vectors.shape[1], encodings[0].attention.shape[2]
    for sentence, (vectors, attention) in zip(sentences, encodings, strict=True):
        count = len(sentence.tokens)
        assert (vectors.shape, vectors.dtype) == ((count, dimensions), np.int8)
        width = min(count, words.WINDOW) if heads else 1
        assert (attention.shape, attention.dtype) == ((count, width, heads), np.uint8)
    assert not np.array_equal(*encodings[0].vectors[:2])
    assert np.array_equal(encoder.encode([OPEN])[0].vectors, encodings[0].vectors)
    assert encoder.encode([]) == []


@pytest.fixture(scope="module", params=TRAINERS)
def trainer(request):
    return TRAINERS[request.param]("und")


@pytest.fixture(scope="module")
def labeler(trainer):
    return trainer.train(SEEDS)


@pytest.fixture(scope="module")
def proposer(trainer, labeler):
    needed = labeler if trainer.proposer_needs_labeler else None
    return trainer.proposer(trainer.seeds(SEEDS), needed, Similarity())


def check_instances(found, given):
    """They are for OPEN and GIVEN."""
    assert (found.frame, found.lu, given.frame) == ("Commerce_sell", "sell.v", "Suasion")
    assert roles_of(OPEN, found) == {"Seller": "Mia", "Goods": "the bike"}
    for instance in (found, given):
        assert (instance.target, instance.status) == (spans(OPEN, "sold"), "proposed")
        assert 0 <= instance.confidence <= 1


def test_a_labeler_fills_in_what_is_lacking_and_leaves_the_rest(labeler):
    found, given, *others = labeler.label([OPEN, GIVEN, *SETTLED])
    check_instances(*found.frames, *given.frames)
    assert replace(found, frames=()) == OPEN
    assert others == SETTLED
    assert labeler.label([]) == []


def test_a_labeler_is_the_same_after_saving_and_loading(labeler, tmp_path):
    model_file.save_labeler(labeler, tmp_path / "model")
    loaded = model_file.load_labeler(tmp_path / "model")
    assert (type(loaded), loaded.model.language) == (type(labeler), "und")
    assert loaded.label([OPEN, GIVEN]) == labeler.label([OPEN, GIVEN])


def test_a_proposer_proposes_once_for_each_open_target(proposer):
    result = proposer.propose([OPEN, GIVEN, *SETTLED])
    found, given = sorted(result.queue, key=lambda proposal: proposal.sentence)
    assert (found.sentence, given.sentence, result.targets) == (0, 1, 2)
    check_instances(found.instance, given.instance)
    for proposal in result.queue:
        assert proposal.match.seed.sentence.id == proposal.instance.provenance["seed"]
        assert proposal.match.seed.instance.frame == proposal.instance.frame
    assert proposer.propose([]).queue == []


def test_a_proposer_keeps_the_best_of_each_seed_in_the_order_of_review(proposer):
    pool = [sale("Kim", "x" * n) for n in range(1, 30)]
    whole, best = proposer.propose(pool).queue, proposer.propose(pool, per_seed=1).queue
    assert len(whole) == len(pool) > len(best) > 0
    assert len({id(proposal.match.seed) for proposal in best}) == len(best)
    assert [p.rank for p in whole] == sorted(p.rank for p in whole)
    assert proposer.propose(pool, per_seed=1).queue[0].instance == best[0].instance


def test_a_proposer_compares_a_target_with_each_seed_once(proposer, monkeypatch):
    nearest, pairs = Aligner.nearest, []

    def recording(self, targets, groups, *rest):
        pairs.extend((graph, seed) for graph, _, group in targets for seed in groups[group])
        return nearest(self, targets, groups, *rest)

    monkeypatch.setattr(Aligner, "nearest", recording)
    result = proposer.propose([OPEN, sale("Kim", "idea")], per_seed=1)
    assert result.pairs == len(pairs) == len(set(pairs)) == 2 * len(SEEDS)


def test_the_examples_in_the_docstrings_hold(tmp_path):
    names, runner = {"folder": tmp_path}, doctest.DocTestRunner()
    # The later examples go on from the first.
    for module in (engine, model_file, words, scores, units, parts, consensus):
        names |= vars(module)
        for example in doctest.DocTestFinder().find(module):
            example.globs = names
            runner.run(example, clear_globs=False)
    assert runner.tries > 15
    assert not runner.failures


def test_the_protocols_load_no_heavy_library():
    heavy = {"numba", "scipy", "spacy", "pyarrow", "onnxruntime"}
    code = f"import sys, expansion.protocols; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
