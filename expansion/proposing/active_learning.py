"""Active learning: the targets whose annotation would teach the labeler most, and why."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from expansion.encoding.embedding import Embedding
from expansion.labeling.inventory import Inventory
from expansion.labeling.labeler import DefaultLabeler, Prediction
from expansion.labeling.memory import unit_length
from expansion.labeling.model import Model
from expansion.labeling.target_features import dense_inputs
from expansion.labeling.words import Candidate, Text
from expansion.learning.kernels import Floats
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.units import unit_key

WORTH_ASKING = 20
"""From so many examples on, the labeler's doubt says something. Until then, variety decides."""
_SURE_ONES = 0.2  # what an answer is worth where there is no doubt; the greatest doubt adds 1
_CHOSEN_FRAMES = 200  # a lexicon with more was taken over whole
_THIN = 3  # examples of a unit


class Suggestion(NamedTuple):
    sentence: int  # its position in the pool
    instance: Instance  # the labeler's guess
    reason: str


class _Option(NamedTuple):
    sentence: int
    instance: Instance
    unit: str
    view: Floats  # of length 1
    doubt: float = 0.5
    doubted: str = ""
    is_target: float = 1


def units_of_interest(model: Model) -> set[str]:
    """Return all units or, if the lexicon is far larger than the project, those of its frames."""
    inventory, memory = model.inventory, model.memory
    in_use = {memory.frames[row] for row in np.flatnonzero(memory.is_own).tolist()}
    frames = in_use if in_use and len(inventory.roles) > _CHOSEN_FRAMES else inventory.roles
    return {unit for frame in frames for unit in inventory.units_of(frame)}


def ask(
    labeler: DefaultLabeler, pool: Sequence[Sentence], count: int, progress: Progress = silent
) -> list[Suggestion]:
    """Choose the targets of a parsed pool whose annotation would teach the labeler most."""
    memory = labeler.model.memory
    options: list[_Option] = []
    wanted = units_of_interest(labeler.model)
    targets_to_label = [
        [o for o in labeler.targets_to_label(s) if o[1] or str(unit_key(o[0].unit)) in wanted]
        for s in pool
    ]
    for batch in labeler.predict(pool, targets_to_label, progress):
        predictions = [prediction for prediction in batch if prediction.frame]
        labeler.find_roles(predictions)
        options += _options(predictions, trusts_doubt=len(memory.frames) >= WORTH_ASKING)
    examples = defaultdict(list)
    for row in np.flatnonzero(memory.is_own).tolist():
        examples[memory.units[row]].append(unit_length(memory.vectors[row].ravel()))
    return _choose(options, examples, count)


def first_questions(
    pool: Sequence[Sentence],
    lexicon: Lexicon,
    language: str,
    count: int,
    progress: Progress = silent,
) -> list[Suggestion]:
    """Choose typical uses of as many units as possible, without roles and without a labeler."""
    inventory = Inventory.of(lexicon)
    index = inventory.index(language)
    graphs = [Graph(sentence.text, sentence.tokens) for sentence in pool]
    found = {
        n: targets
        for n, (sentence, graph) in enumerate(zip(pool, graphs, strict=True))
        if (
            targets := [
                t for t, _ in index.open_targets(sentence, graph) if inventory.frames_of(t.unit)
            ]
        )
    }
    if not found:
        return []
    sentences = [pool[n] for n in found]
    encodings = Embedding.fit(sentences, [], language, progress).encode(sentences, progress)
    candidates = [
        (n, Candidate(Text(graphs[n], *encoding), target))
        for (n, targets), encoding in zip(found.items(), encodings, strict=True)
        for target in targets
    ]
    options = [
        _Option(
            n,
            Instance(
                s.target.spans, inventory.frames_of(s.unit)[0], s.target.unit, status="proposed"
            ),
            s.unit,
            view,
        )
        for (n, s), view in zip(
            candidates, _views([candidate for _, candidate in candidates]), strict=True
        )
    ]
    return _choose(options, defaultdict(list), count)


def _views(candidates: Sequence[Candidate]) -> Iterable[Floats]:
    return unit_length(dense_inputs(candidates)) if candidates else ()


def _options(predictions: Sequence[Prediction], *, trusts_doubt: bool) -> Iterator[_Option]:
    for prediction, view in zip(
        predictions, _views([r.candidate for r in predictions]), strict=True
    ):
        option = _Option(
            prediction.sentence, prediction.instance(), prediction.candidate.unit, view
        )
        if trusts_doubt:
            share, part = min(
                (prediction.frame_probability, "frame"), (prediction.exactness, "roles")
            )
            doubt = 1 - prediction.frame_probability * prediction.exactness
            option = option._replace(doubt=doubt, doubted=part if share < 0.6 else "")
        # A word that is probably no target teaches little about roles.
        yield option._replace(is_target=prediction.target_probability)


def _choose(
    options: Sequence[_Option], examples: dict[str, list[Floats]], count: int
) -> list[Suggestion]:
    by_unit = defaultdict(list)
    for option in options:
        by_unit[option.unit].append(option)
    offers = (_offers(some, examples[unit]) for unit, some in by_unit.items())
    best = heapq.merge(*offers, key=lambda offer: -offer[0])
    return [suggestion for _, (_, suggestion) in zip(range(count), best, strict=False)]


def _offers(
    options: Sequence[_Option], examples: Sequence[Floats]
) -> Iterator[tuple[float, Suggestion]]:
    """Yield one unit's questions with their worth. Each lessens the worth of those like it."""
    vectors = np.array([option.view for option in options])
    nearest = (vectors @ np.array(examples).T).max(axis=1) if examples else np.zeros(len(options))
    typical = np.maximum(vectors @ unit_length(vectors.mean(axis=0)), 0.05)
    is_target = np.array([option.is_target for option in options])
    appeal = (
        (_SURE_ONES + np.array([option.doubt for option in options])) * typical * np.sqrt(is_target)
    )
    for asked in range(len(options)):
        # A unit that is frequent in the text and thin in the corpus comes first.
        need = np.sqrt(is_target.sum() / (1 + len(examples) + asked))
        worth = np.where(appeal > 0, need * appeal * (1.01 - np.clip(nearest, 0, 1)), -1)
        best = int(worth.argmax())
        option = options[best]
        reason = _reason(option, len(examples), asked)
        yield float(worth[best]), Suggestion(option.sentence, option.instance, reason)
        nearest, appeal[best] = np.maximum(nearest, vectors @ option.view), 0


def _reason(option: _Option, examples: int, asked: int) -> str:
    unit = option.instance.lu or option.unit
    if not examples and not asked:
        return f"No example of {unit} yet"
    if option.doubted:
        return f"Unsure of the {option.doubted}"
    if 0 < examples < _THIN:
        return f"Only {'one example' if examples == 1 else f'{examples} examples'} of {unit}"
    return f"A different use of {unit}"
