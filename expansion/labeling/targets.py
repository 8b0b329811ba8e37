"""Whether a word that the lexicon lists is a target here.

Unlabelled is not negative: only "no target" decisions and complete sentences teach that one is
not. Until there are some, every listed word is taken, and its likeness to the lessons says how
probably it has one of the lexicon's senses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from expansion.labeling.inventory import Inventory
from expansion.labeling.memory import Memory
from expansion.labeling.site_features import dense_inputs, site_features
from expansion.labeling.words import Site, Text
from expansion.learning.evidence import Evidence, Weights, weigh
from expansion.learning.kernels import Floats
from expansion.learning.keys import bags
from expansion.learning.scorer import (
    Indices,
    Questions,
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
    """With `any_tag`, all that a trained model may choose from; they may overlap."""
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
        cls,
        decided: Sequence[tuple[Sentence, Text, str]],
        index: UnitIndex,
        weights: Weights,
    ) -> "TargetModel":
        """`decided` holds each sentence with its encoding and its corpus."""
        judges_all = sum(sentence.complete for sentence, _, _ in decided) >= _ENOUGH_SENTENCES
        answers = [
            (Site(text, target, corpus), answer, sentence.complete)
            for sentence, text, corpus in decided
            for target, answer in _answers(sentence, text.graph, index, judges_all)
        ]
        judged = {site.unit for site, answer, _ in answers if not answer}
        if not judged:
            return cls(weights, None, [], False)
        # Chosen examples are all positive: many of them would drown what running text says.
        refused = {site.unit for site, answer, complete in answers if not answer and not complete}
        answers = [a for a in answers if a[2] or a[0].unit in (refused if judges_all else judged)]
        questions = _questions([site for site, _, _ in answers])
        loss = yes_or_no_loss(questions, np.array([answer for _, answer, _ in answers]))
        return cls(weights, Scorer.fit(questions, loss, _SCHEDULE), sorted(judged), judges_all)

    def probabilities(
        self, sites: Sequence[Site], memory: Memory, inventory: Inventory
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """For each site, and whether it is likely enough to be labelled."""
        if self.scorer and self.judges_all:
            shares = sigmoid(self.scorer.scores(_questions(sites)))
            return shares, shares >= _UNLIKELY
        logits = weigh(self.weights, sense_evidence(sites, memory, inventory))
        judged = set(self.judged_units)
        is_judged = np.array([site.unit in judged for site in sites])
        learned = np.zeros_like(logits)
        if self.scorer and is_judged.any():
            learned[is_judged] = self.scorer.scores(
                _questions([s for s in sites if s.unit in judged])
            )
        shares = sigmoid(logits + learned)
        return shares, (learned >= 0) | (shares >= _UNLIKELY / 2)


def sense_evidence(sites: Sequence[Site], memory: Memory, inventory: Inventory) -> Evidence:
    """Each kind of evidence at its best among the unit's frames."""
    choices = [inventory.frames_of(site.unit) for site in sites]
    starts: Indices = starts_of([len(frames) for frames in choices])[:-1]
    best = {
        name: (np.minimum if "unseen" in name else np.maximum).reduceat(column, starts)
        for name, column in memory.evidence(sites, choices).items()
        if "elsewhere" not in name
    }
    return {
        **best,
        "always": np.ones(len(sites)),
        # The more frames the lexicon has, the fewer senses fall outside it.
        "frames": np.full(len(sites), np.log(np.clip(len(inventory.roles), 30, 1000) / 30)),
        "letters": np.array([min(len(site.unit.rpartition(".")[0]), 9) for site in sites]),
        "verb": np.array([site.unit.endswith(".v") for site in sites]),
    }


def _answers(
    sentence: Sentence, graph: Graph, index: UnitIndex, any_tag: bool
) -> Iterator[tuple[Target, bool]]:
    """Those of the listed targets on which somebody has decided."""
    listed = listed_targets(index, graph, any_tag=any_tag)
    marked = {(i.target, unit_key(i.lu or "")) for i in sentence.frames}
    named = marked.intersection((target.spans, unit_key(target.unit)) for target in listed)
    marked_spans, named_spans = {spans for spans, _ in marked}, {spans for spans, _ in named}
    refused = characters(*sentence.non_targets)
    for target in listed:
        if target.spans in marked_spans:
            # Of several readings of the same words, only the one that was named, if one was.
            is_named = (target.spans, unit_key(target.unit)) in named
            yield target, is_named or target.spans not in named_spans
        elif sentence.complete or not refused.isdisjoint(characters(target.spans)):
            yield target, False


def _questions(sites: Sequence[Site]) -> Questions:
    features = bags(
        [
            [*site_features(site), f"words={len(site.nodes)} {len(site.target.spans)}"]
            for site in sites
        ]
    )
    return Questions.unlabelled(features, [1] * len(sites), dense_inputs(sites))
