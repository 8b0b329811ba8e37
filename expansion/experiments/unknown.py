"""Every fifth unit is taken out of seeds and lexicon. Can its frames be found? (chapter 8)"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from expansion.alignment.aligner import Similarity
from expansion.diagnostics import compare
from expansion.encoding.static import Floats, NamedVectors, learn_vectors
from expansion.engine import sentences_with_proposals
from expansion.errors import InputError
from expansion.evaluation.scores import Pair, pairs
from expansion.experiments.setting import Row, Setting, Table, by_unit, measured
from expansion.labeling.inventory import Inventory
from expansion.languages import settings_of
from expansion.lexicon import Lexicon
from expansion.sentences import Instance, Sentence, only_targets
from expansion.similarity.frames import FrameCandidates
from expansion.syntax.units import unit_key

_COUNTS = (2, 3)  # of candidates, among which the labeler chooses
_BORROWED = 20  # seeds of a frame that an unknown unit is aligned with


def unknown(setting: Setting) -> Table:
    units = by_unit([*setting.gold, *setting.test])
    hidden = sorted(units, key=lambda unit: (-len(units[unit]), unit))[4::5]
    if not hidden:
        raise InputError("This experiment needs five lexical units at the least.")
    seeds = [s for unit in sorted(units.keys() - hidden) for s in units[unit]]
    # Half of an unknown unit's sentences are its unlabelled text.
    test = [sentence for unit in hidden for sentence in units[unit][::2]]
    texts = {sentence.text for sentence in test}
    pool = [only_targets(sentence) for unit in hidden for sentence in units[unit][1::2]]
    pool = [sentence for sentence in (*pool, *setting.pool) if sentence.text not in texts]
    lexicon = setting.trainer.lexicon.covering(seeds)
    frames = tuple(
        replace(frame, units=tuple(u for u in frame.units if unit_key(u.name) not in hidden))
        for frame in lexicon.frames
    )
    trainer = replace(setting.trainer, lexicon=replace(lexicon, frames=frames))
    setting = replace(setting, trainer=trainer, gold=seeds, test=test, pool=pool)

    rankings = _rankings(setting, [str(unit) for unit in hidden])
    firsts = {name: _first_candidates(test, ranked) for name, ranked in rankings.items()}
    *_, (best, baseline) = firsts.items()
    rows: list[Row] = [
        {"system": f"first by {name}", "candidates": None, **measured(compared, baseline)}
        for name, compared in firsts.items()
    ]
    for count in _COUNTS:
        candidates = {unit: ranked[:count] for unit, ranked in rankings[best].items()}
        for name, compared in _choosing(setting, candidates).items():
            rows.append({"system": name, "candidates": count, **measured(compared, baseline)})
    if trainer.labels_unlisted_units:
        compared = compare(trainer.train(seeds, corpus=pool), test, with_frames=False)
        rows.append({"system": "all evidence", "candidates": None, **measured(compared, baseline)})
    return Table(rows, x="candidates", y="frame accuracy", series="system")


def _rankings(setting: Setting, units: list[str]) -> dict[str, dict[str, list[str]]]:
    """Rank each unit's frames by each measure of 8.1. The thesis's best comes last."""
    language, inventory = setting.trainer.language, Inventory.of(setting.trainer.lexicon)
    candidates = FrameCandidates({frame: inventory.units_of(frame) for frame in inventory.roles})
    text = [*setting.gold, *setting.pool]
    named = settings_of(language).vectors
    vectors = NamedVectors(named, language) if named else learn_vectors(text)
    lemmas = Counter(token.lemma.lower() for sentence in text for token in sentence.tokens)
    frequencies = {unit: lemmas[unit_key(unit).words[0]] for unit in candidates.units}
    scores: dict[str, Floats] = {
        "weighted centroids": candidates.by_centroids(units, vectors.of, frequencies),
        "unweighted centroids": candidates.by_centroids(units, vectors.of),
    }
    if language == "en":
        scores["WordNet"] = candidates.by_wordnet(units, lambda relative: relative.thesis_strength)
    return {
        name: {
            unit: [candidates.frames[n] for n in np.argsort(-row, kind="stable")[: max(_COUNTS)]]
            for unit, row in zip(units, table, strict=True)
        }
        for name, table in scores.items()
    }


def _first_candidates(test: Sequence[Sentence], ranked: Mapping[str, list[str]]) -> list[Pair]:
    def guessed(sentence: Sentence) -> Sentence:
        (instance,) = sentence.frames
        frame = ranked[str(unit_key(instance.lu or ""))][0]
        return replace(sentence, frames=(Instance(instance.target, frame),))

    return pairs(test, map(guessed, test))


def _choosing(setting: Setting, candidates: Mapping[str, list[str]]) -> dict[str, list[Pair]]:
    """Let the labeler choose among each unit's candidate frames, whose seeds the unit borrows."""
    entries = [Instance((), frame, unit) for unit, frames in candidates.items() for frame in frames]
    lexicon: Lexicon = setting.trainer.lexicon.covering([Sentence("", frames=tuple(entries))])
    trainer = replace(setting.trainer, lexicon=lexicon)
    labeler = trainer.train(setting.gold, corpus=setting.pool)
    of_frame = defaultdict(list)
    for seed in trainer.seeds(setting.gold):
        if not trainer.problem(seed):
            of_frame[seed.instance.frame].append(seed)
    borrowed = [
        replace(seed, instance=replace(seed.instance, lu=entry.lu))
        for entry in entries
        for seed in of_frame[entry.frame][:: len(of_frame[entry.frame]) // _BORROWED + 1]
    ]
    proposer = trainer.proposer(borrowed, labeler, Similarity())
    found = proposer.propose(setting.pool, per_seed=1, progress=trainer.progress).queue
    added = sentences_with_proposals(
        setting.pool, [p for p in found if str(unit_key(p.instance.lu or "")) in candidates]
    )
    expanded = trainer.train([*setting.gold, *added], corpus=setting.pool, with_proposals=True)
    return {
        "labeler": compare(labeler, setting.test, with_frames=False),
        "labeler after expansion": compare(expanded, setting.test, with_frames=False),
    }
