"""The search of six million parsed sentences, and the labeler's work on what it selects."""

import pickle
import random
import time
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks import scale_corpora, sets
from benchmarks.figures import Figure, apart, peak_megabytes
from expansion.alignment.seeds import prepare_seeds
from expansion.corpus.folder import CorpusFolder
from expansion.corpus.targets import Finder
from expansion.labeling.labeler import DefaultLabeler
from expansion.model_file import load_labeler, save_labeler
from expansion.proposing.proposer import DefaultProposer
from expansion.proposing.trainer import DefaultTrainer
from expansion.sentences import Sentence
from expansion.syntax.units import UnitIndex, unit_key

PAIRS, PER_SEED = 70_000_000, 5


def measure() -> dict[str, Figure]:
    corpus = scale_corpora.parsed()
    with scale_corpora.scratch_folder() as scratch:
        common, any_ = (Path(scratch, name) for name in ("common", "any"))
        prepare(corpus, common, are_common=True)
        prepare(corpus, any_, are_common=False)
        tenth = scale_corpora.parsed(scale_corpora.ALL_PARSED // 10, Path(scratch, "tenth"))
        first = apart(search, common, corpus.folder, True, True)
        wide, whole = (apart(search, any_, corpus.folder, on, False) for on in (True, False))
        small = apart(search, any_, tenth.folder, True, False)
    figures = {
        "real sentences": Figure(scale_corpora.real().header.sentences or 0),
        "without bounds: seconds": Figure(whole["seconds"]),
        "without bounds: results differ": Figure(whole["result"] != wide["result"], at_most=0),
        "corpus search at ten times the size: time": Figure(
            wide["seconds"] / small["seconds"], at_most=10
        ),
        "corpus search at ten times the size: memory": Figure(
            wide["megabytes"] / small["megabytes"], at_most=10
        ),
        "common verbs: labeler's seconds": Figure(first["labeler"]),
        "common verbs: proposals": Figure(first["proposals"]),
    }
    for name, found in (("common verbs", first), ("any verbs", wide)):
        figures |= {
            f"{name}: pairs": Figure(found["pairs"], at_least=PAIRS),
            f"{name}: seconds": Figure(found["seconds"], at_most=120),
            f"{name}: megabytes": Figure(found["megabytes"], at_most=2000),
            **{f"{name}: {key}": Figure(found[key]) for key in ("verbs", "seeds", "targets")},
            **{f"{name}: {key}": Figure(found[key]) for key in ("solved", "given up", "selected")},
        }
    return figures


def prepare(corpus: CorpusFolder, folder: Path, *, are_common: bool) -> None:
    """Train on verbs with up to ten seeds, the commonest or any, until there are enough pairs."""
    by_verb: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in sets.sentences("seeds-10"):
        by_verb[sentence.frames[0].lu or ""].append(sentence)
    verbs, shards = sorted(by_verb), corpus.parsed()[:: len(corpus.parsed()) // 6]
    finder = Finder(UnitIndex(verbs, "en"), {unit_key(verb): n for n, verb in enumerate(verbs)})
    uses = Counter(verbs[n] for shard in shards for n in finder.find(shard.rows()).units.tolist())
    random.Random(0).shuffle(verbs)
    sentences, pairs = [], 0.0
    for verb in sorted(verbs, key=lambda verb: -uses[verb]) if are_common else verbs:
        if pairs < 1.02 * PAIRS:
            sentences += by_verb[verb]
            pairs += len(by_verb[verb]) * uses[verb] * len(corpus.parsed()) / len(shards)
    folder.mkdir()
    (folder / "seeds").write_bytes(pickle.dumps(sentences))
    save_labeler(DefaultTrainer("en").train(sentences), folder / "model")


def search(folder: Path, shards: Path, prunes: bool, labels: bool) -> dict[str, float]:
    """Time a search, with loading the model and the word vectors and checking the shards."""
    began = time.perf_counter()
    labeler = load_labeler(folder / "model")
    assert isinstance(labeler, DefaultLabeler)
    seeds = prepare_seeds(pickle.loads((folder / "seeds").read_bytes()), "en")
    proposer = DefaultProposer(seeds, labeler)
    found = proposer.search([CorpusFolder(shards)], per_seed=PER_SEED, prunes=prunes)
    selected = sum(1 for _ in found.read())
    figures = {
        "seconds": time.perf_counter() - began,
        "megabytes": peak_megabytes(),
        "verbs": len({seed.instance.lu for seed in seeds}),
        "seeds": len(seeds),
        "targets": found.targets,
        "pairs": found.pairs,
        "solved": found.solved,
        "given up": found.given_up,
        "selected": selected,
        "result": zlib.crc32(np.ascontiguousarray(found.hits).tobytes()),
    }
    if labels:
        began, pool = time.perf_counter(), [each.sentence for each in found.in_order()]
        figures["proposals"] = len(proposer.propose(pool, per_seed=PER_SEED).queue)
        figures["labeler"] = time.perf_counter() - began
    return figures
