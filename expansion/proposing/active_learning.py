"""Active learning: the targets whose annotation would help the labeler most, and why."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from expansion.encoding.embedding import Embedding
from expansion.labeling.candidates import Candidate, Text
from expansion.labeling.inventory import Inventory
from expansion.labeling.labeler import DefaultLabeler, Prediction
from expansion.labeling.memory import dense_inputs, unit_length
from expansion.labeling.model import DefaultModel
from expansion.learning.network import Floats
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


def units_of_interest(model: DefaultModel) -> set[str]:
    """Return all units or, if the lexicon is far larger than the project, those of its frames."""
    inventory, memory = model.inventory, model.memory
    in_use = {memory.frames[row] for row in np.flatnonzero(memory.is_own).tolist()}
    frames = in_use if in_use and len(inventory.roles) > _CHOSEN_FRAMES else inventory.roles
    return {unit for frame in frames for unit in inventory.units_of(frame)}


def suggest_targets(
    labeler: DefaultLabeler, pool: Sequence[Sentence], count: int, progress: Progress = silent
) -> list[Suggestion]:
    """Choose the targets of a parsed pool whose annotation would help the labeler most."""
    memory = labeler.model.memory
    options: list[_Option] = []
    wanted = units_of_interest(labeler.model)
    targets = [
        [o for o in labeler.targets_to_label(s) if o[1] or str(unit_key(o[0].unit)) in wanted]
        for s in pool
    ]
    for batch in labeler.predict(pool, targets, progress):
        predictions = [each for each in batch if each.frame]
        labeler.find_roles(predictions)
        options += _options(predictions, trusts_doubt=len(memory.frames) >= WORTH_ASKING)
    examples = defaultdict(list)
    for row in np.flatnonzero(memory.is_own).tolist():
        examples[memory.units[row]].append(unit_length(memory.vectors[row].ravel()))
    return _choose(options, examples, count)


def suggest_first_targets(
    pool: Sequence[Sentence],
    lexicon: Lexicon,
    language: str,
    count: int,
    progress: Progress = silent,
) -> list[Suggestion]:
    """Choose typical uses of as many units as possible, without roles and without a labeler."""
    inventory = Inventory.of(lexicon)
    index = inventory.index(language)
    found = {}
    for n, sentence in enumerate(pool):
        targets = index.open_targets(sentence, Graph(sentence.text, sentence.tokens))
        if listed := [target for target, _ in targets if inventory.frames_of(target.unit)]:
            found[n] = listed
    if not found:
        return []
    sentences = [pool[n] for n in found]
    encodings = Embedding.fit(sentences, [], language, progress).encode(sentences, progress)
    options = []
    for n, encoding in zip(found, encodings, strict=True):
        text = Text.of(pool[n], encoding)
        candidates = [Candidate(text, target) for target in found[n]]
        for each, view in zip(candidates, _views(candidates), strict=True):
            frame = inventory.frames_of(each.unit)[0]
            guess = Instance(each.target.spans, frame, each.target.unit, status="proposed")
            options.append(_Option(n, guess, each.unit, view))
    return _choose(options, defaultdict(list), count)


def _views(candidates: Sequence[Candidate]) -> Iterable[Floats]:
    return unit_length(dense_inputs(candidates)) if candidates else ()


def _options(predictions: Sequence[Prediction], *, trusts_doubt: bool) -> Iterator[_Option]:
    for each, view in zip(predictions, _views([p.candidate for p in predictions]), strict=True):
        option = _Option(each.sentence, each.instance(), each.candidate.unit, view)
        if trusts_doubt:
            share, part = min((each.frame_probability, "frame"), (each.exactness, "roles"))
            doubt = 1 - each.frame_probability * each.exactness
            option = option._replace(doubt=doubt, doubted=part if share < 0.6 else "")
        # A word that is probably no target says little about roles.
        yield option._replace(is_target=each.target_probability)


def _choose(
    options: Sequence[_Option], examples: dict[str, list[Floats]], count: int
) -> list[Suggestion]:
    by_unit = defaultdict(list)
    for option in options:
        by_unit[option.unit].append(option)
    offers = (_offers(some, examples[unit]) for unit, some in by_unit.items())
    best = heapq.merge(*offers, key=lambda offer: -offer[0])
    return [suggestion for _, suggestion in islice(best, max(count, 0))]


def _offers(
    options: Sequence[_Option], examples: Sequence[Floats]
) -> Iterator[tuple[float, Suggestion]]:
    """Yield one unit's suggestions with their worth. Each lessens the worth of those like it."""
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
