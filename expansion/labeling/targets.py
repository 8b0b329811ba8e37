"""Whether a word that the lexicon lists is a target here.

Unlabelled is not negative: only "no target" decisions and complete sentences show that one is
not. Until there are some, every listed word is taken, and its likeness to the examples says how
probably it has one of the lexicon's senses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from expansion.labeling.candidates import Candidate, Text
from expansion.labeling.inventory import Inventory
from expansion.labeling.memory import Memory, dense_inputs, target_features
from expansion.learning.evidence import Evidence, Weights, weigh
from expansion.learning.keys import bags
from expansion.learning.network import Floats
from expansion.learning.scorer import (
    Dataset,
    Indices,
    Schedule,
    Scorer,
    sigmoid,
    starts_of,
    yes_or_no_loss,
)
from expansion.sentences import Sentence, characters
from expansion.syntax.graph import Graph
from expansion.syntax.units import Target, UnitIndex, unit_key

_SCHEDULE = Schedule(width=64, epochs=4, batch=64, min_steps=40, feature_width=32)
_ENOUGH_SENTENCES = 50  # complete ones, from which on the model judges units that it has not seen
_UNLIKELY = 0.35


def listed_targets(index: UnitIndex, graph: Graph, *, any_tag: bool) -> list[Target]:
    """Find the lexicon's units or, with `any_tag`, all overlapping ones for a model to judge."""
    if not any_tag:
        return index.find(graph)
    return [t for node in range(len(graph)) for t in index.starting_at(graph, node, any_tag=True)]


@dataclass(frozen=True)
class TargetModel:
    weights: Weights
    scorer: Scorer | None
    judged_units: list[str]  # those with a negative example
    judges_all: bool

    @classmethod
    def fit(
        cls, decided: Sequence[tuple[Sentence, Text, str]], index: UnitIndex, weights: Weights
    ) -> "TargetModel":
        """Learn from `decided`, which holds each sentence with its encoding and its corpus."""
        judges_all = sum(sentence.complete for sentence, _, _ in decided) >= _ENOUGH_SENTENCES
        answers = [
            (Candidate(text, target, corpus), answer, sentence.complete)
            for sentence, text, corpus in decided
            for target, answer in _answers(sentence, text.graph, index, judges_all)
        ]
        judged = {candidate.unit for candidate, answer, _ in answers if not answer}
        if not judged:
            return cls(weights, None, [], False)
        # Chosen examples are all positive: many of them would drown what running text says.
        refused = {
            candidate.unit for candidate, answer, complete in answers if not answer and not complete
        }
        answers = [a for a in answers if a[2] or a[0].unit in (refused if judges_all else judged)]
        dataset = _dataset([candidate for candidate, _, _ in answers])
        loss = yes_or_no_loss(dataset, np.array([answer for _, answer, _ in answers]))
        return cls(weights, Scorer.fit(dataset, loss, _SCHEDULE), sorted(judged), judges_all)

    def probabilities(
        self, candidates: Sequence[Candidate], memory: Memory, inventory: Inventory
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """Return each candidate's probability, and whether it is likely enough to be labelled."""
        if self.scorer and self.judges_all:
            shares = sigmoid(self.scorer.scores(_dataset(candidates)))
            return shares, shares >= _UNLIKELY
        logits = weigh(self.weights, sense_evidence(candidates, memory, inventory))
        judged = set(self.judged_units)
        is_judged = np.array([each.unit in judged for each in candidates])
        learned = np.zeros_like(logits)
        if self.scorer and is_judged.any():
            learned[is_judged] = self.scorer.scores(
                _dataset([each for each in candidates if each.unit in judged])
            )
        shares = sigmoid(logits + learned)
        return shares, (learned >= 0) | (shares >= _UNLIKELY / 2)


def sense_evidence(
    candidates: Sequence[Candidate], memory: Memory, inventory: Inventory
) -> Evidence:
    """Return each kind of evidence at its best among the unit's frames."""
    choices = [inventory.frames_of(each.unit) for each in candidates]
    starts: Indices = starts_of([len(frames) for frames in choices])[:-1]
    best = {
        name: (np.minimum if "unseen" in name else np.maximum).reduceat(column, starts)
        for name, column in memory.evidence(candidates, choices).items()
        if "elsewhere" not in name
    }
    return {
        **best,
        "always": np.ones(len(candidates)),
        # The more frames the lexicon has, the fewer senses fall outside it.
        "frames": np.full(len(candidates), np.log(np.clip(len(inventory.roles), 30, 1000) / 30)),
        "letters": np.array([min(len(each.unit.rpartition(".")[0]), 9) for each in candidates]),
        "verb": np.array([each.unit.endswith(".v") for each in candidates]),
    }


def _answers(
    sentence: Sentence, graph: Graph, index: UnitIndex, any_tag: bool
) -> Iterator[tuple[Target, bool]]:
    """Yield the listed targets on which somebody has decided, each with the decision."""
    listed = listed_targets(index, graph, any_tag=any_tag)
    marked = {(i.target, unit_key(i.lu or "")) for i in sentence.frames}
    named = marked.intersection((target.spans, unit_key(target.unit)) for target in listed)
    marked_spans, named_spans = {spans for spans, _ in marked}, {spans for spans, _ in named}
    refused = characters(*sentence.non_targets)
    for target in listed:
        if target.spans in marked_spans:
            # Of several units on the same words, only the one that was named, if one was.
            is_named = (target.spans, unit_key(target.unit)) in named
            yield target, is_named or target.spans not in named_spans
        elif sentence.complete or not refused.isdisjoint(characters(target.spans)):
            yield target, False


def _dataset(candidates: Sequence[Candidate]) -> Dataset:
    features = bags(
        [
            [*target_features(each), f"words={len(each.nodes)} {len(each.target.spans)}"]
            for each in candidates
        ]
    )
    return Dataset.unlabelled(features, [1] * len(candidates), dense_inputs(candidates))
