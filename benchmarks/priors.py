"""Fit the weights that the labeler and the confidence start from, and write priors.json.

Projects of many sizes are trained and asked about development data; no test set and no pool is
read. Later weights depend on earlier ones, so run it twice after a change of the evidence.
"""

import json
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import sets
from expansion.alignment.seeds import prepare_seeds
from expansion.evaluation.scores import is_exact
from expansion.labeling.labeler import DefaultLabeler, Prediction
from expansion.labeling.targets import sense_evidence
from expansion.labeling.training_data import thinned
from expansion.learning.evidence import PRIORS, Evidence, Weights, refit, rows_of
from expansion.lexicon import Lexicon
from expansion.proposing.confidence import as_evidence
from expansion.proposing.proposer import DefaultProposer
from expansion.proposing.trainer import DefaultTrainer
from expansion.sentences import Instance, Sentence, only_targets

_L2 = 3
_AT_MOST = 3000  # sentences that one project is asked about


@dataclass
class _Sample:
    evidence: list[Evidence] = field(default_factory=list)
    is_right: list[bool] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)

    def add(self, evidence: Evidence, is_right: Sequence[bool]) -> None:
        self.evidence.append(evidence)
        self.is_right += is_right

    def add_choices(
        self, evidence: Evidence, choices: Sequence[Sequence[str]], truths: Sequence[Instance]
    ) -> None:
        """Add those choices that offer the right frame."""
        pairs = list(zip(choices, truths, strict=True))
        kept: NDArray[np.bool_] = np.array([t.frame in some for some, t in pairs for _ in some])
        pairs = [(some, truth) for some, truth in pairs if truth.frame in some]
        self.add(
            rows_of(evidence, kept),
            [frame == truth.frame for some, truth in pairs for frame in some],
        )
        self.sizes += [len(some) for some, _ in pairs]

    def weights(self) -> Weights:
        sizes = np.array(self.sizes) if self.sizes else None
        parts = self.evidence
        evidence = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        found = refit({}, evidence, np.array(self.is_right), l2=_L2, sizes=sizes)
        return {name: round(weight, 3) for name, weight in found.items()}


Samples = dict[str, _Sample]


def main() -> None:
    priors = json.loads(PRIORS.read_bytes())
    for kind in sys.argv[1:] or priors:
        with tempfile.TemporaryDirectory() as folder:
            settings = Path(folder, "languages.toml")
            settings.write_text("" if kind == "encoder" else "[en]\nencoder = false")
            os.environ["FRAMELOOM_LANGUAGES"] = str(settings)
            samples: Samples = defaultdict(_Sample)
            _collect(samples, ("en",) if kind == "encoder" else ("en", "und"))
        priors[kind] = {task: sample.weights() for task, sample in sorted(samples.items())}
        PRIORS.write_text(json.dumps(priors, indent=1) + "\n")


def _collect(samples: Samples, languages: Sequence[str]) -> None:
    dev, running = sets.sentences("dev.gold"), sets.sentences("fulltext/train")
    for number, (seeds, lexicon) in enumerate(_projects()):
        print(f"{len(seeds)} seeds, {len(lexicon.frames)} frames", file=sys.stderr)
        language = languages[number % len(languages)]
        labeler = DefaultTrainer(language, lexicon).train(seeds)
        inventory = labeler.model.inventory
        gold = [s for s in dev if (i := s.frames[0]).frame in inventory.frames_of(i.lu or "")]
        _marked(samples, labeler, seeds, gold[number % 2 :: len(gold) // _AT_MOST + 1])
        # With all of FrameNet, a sentence has a hundred times as many targets.
        _raw(samples, labeler, seeds, running[:: 1 if len(inventory.roles) < 100 else 30])

    seeds, lexicon = thinned(sets.sentences("unknown/seeds"), 9000), sets.lexicon("unknown/lexicon")
    gold = sets.sentences("unknown/dev.gold")
    _unknown(samples, DefaultTrainer("en", lexicon).train(seeds), gold)
    for draw in range(3):
        some, small = sets.small_project(seeds, 30, draw)
        lexicon_of_some = lexicon.only(frame.name for frame in small.frames)
        _unknown(samples, DefaultTrainer("en", lexicon_of_some).train(some), gold[::2])


def _projects() -> Iterator[tuple[list[Sentence], Lexicon]]:
    one, five = sets.sentences("seeds-1"), sets.sentences("seeds-5")
    yield one, sets.lexicon()
    yield five, sets.lexicon()
    yield five[::2], Lexicon()
    yield one, sets.lexicon().without_examples()
    for draw, size in enumerate((30, 30, 30, 30, 60, 60, 10, 10, 10, 10, 3, 3, 3, 3, 3, 3)):
        yield sets.small_project(five if draw % 4 < 2 else one, size, draw)


def _predict(labeler: DefaultLabeler, pool: Sequence[Sentence]) -> list[Prediction]:
    batches = labeler.predict(pool, [labeler.targets_to_label(sentence) for sentence in pool])
    return [each for batch in batches for each in batch]


def _truth(gold: Sequence[Sentence], sentence: int, instance: Instance) -> Instance:
    found = (truth for truth in gold[sentence].frames if truth.target == instance.target)
    return next(found, Instance(instance.target))


def _marked(
    samples: Samples, labeler: DefaultLabeler, seeds: Sequence[Sentence], gold: Sequence[Sentence]
) -> None:
    model = labeler.model
    predictions = _predict(labeler, [only_targets(sentence, with_frames=True) for sentence in gold])
    if not predictions:
        return
    truths = [_truth(gold, each.sentence, each.given) for each in predictions]
    candidates = [each.candidate for each in predictions]
    choices = [model.inventory.frames_of(each.unit) for each in candidates]
    evidence = model.frames.evidence(candidates, choices, model.memory, model.inventory)
    samples["frame"].add_choices(evidence, choices, truths)
    _exactness(samples, labeler, predictions, gold)
    _proposals(samples, labeler, seeds, [only_targets(sentence) for sentence in gold], gold)


def _raw(
    samples: Samples, labeler: DefaultLabeler, seeds: Sequence[Sentence], gold: Sequence[Sentence]
) -> None:
    model, pool = labeler.model, [replace(sentence, frames=()) for sentence in gold]
    predictions = _predict(labeler, pool)
    if not predictions:
        return
    frames = [_truth(gold, each.sentence, each.given).frame for each in predictions]
    candidates = [each.candidate for each in predictions]
    is_listed = [
        f in model.inventory.frames_of(s.unit) for f, s in zip(frames, candidates, strict=True)
    ]
    samples["sense"].add(sense_evidence(candidates, model.memory, model.inventory), is_listed)
    _exactness(
        samples,
        labeler,
        [r for r, f in zip(predictions, frames, strict=True) if r.frame == f],
        gold,
    )
    _proposals(samples, labeler, seeds, pool, gold)


def _exactness(
    samples: Samples,
    labeler: DefaultLabeler,
    predictions: Sequence[Prediction],
    gold: Sequence[Sentence],
) -> None:
    if predictions:
        labeler.find_roles(predictions)
        is_right = [_is_right(gold, each.sentence, each.instance()) for each in predictions]
        samples["exactness"].add(labeler.exactness_evidence(predictions), is_right)


def _proposals(
    samples: Samples,
    labeler: DefaultLabeler,
    seeds: Sequence[Sentence],
    pool: Sequence[Sentence],
    gold: Sequence[Sentence],
) -> None:
    proposer = DefaultProposer(prepare_seeds(seeds, labeler.model.language), labeler)
    if queue := proposer.propose(pool).queue:
        evidence = as_evidence([proposal.features for proposal in queue], queue[0].features)
        samples["proposal"].add(evidence, [_is_right(gold, p.sentence, p.instance) for p in queue])


def _is_right(gold: Sequence[Sentence], sentence: int, guess: Instance) -> bool:
    return is_exact(gold[sentence].text, _truth(gold, sentence, guess), guess)


def _unknown(samples: Samples, labeler: DefaultLabeler, gold: Sequence[Sentence]) -> None:
    predictions = _predict(labeler, [only_targets(sentence, with_frames=True) for sentence in gold])
    truths = [_truth(gold, each.sentence, each.given) for each in predictions]
    choices, evidence = labeler.unknown.evidence([each.candidate for each in predictions])
    samples["unknown frame"].add_choices(evidence, choices, truths)
    pairs = zip(choices, truths, strict=True)
    samples["new unit"].add(evidence, [frame == t.frame for some, t in pairs for frame in some])


if __name__ == "__main__":
    main()
