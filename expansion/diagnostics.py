"""How good a labeler is, which of its examples it disputes, and whether proposals help it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from expansion.evaluation.scores import Pair, breakdown, pairs, score_pairs
from expansion.evaluation.significance import stratified_shuffling
from expansion.labeling.candidates import overt_roles
from expansion.labeling.fit import TrainingResult, Validated
from expansion.protocols import Labeler
from expansion.sentences import Instance, Sentence, only_targets

SIGNIFICANT = 0.05
_SCORES_FROM = 12  # held-out examples
_DISPUTES_FROM = 50  # examples; a labeler with fewer is too often wrong itself
_SURE, _RULED_OUT = 0.6, 0.02
_SURE_OF_FRAME = 0.95


class Dispute(NamedTuple):
    annotated: Instance
    preferred: Instance
    strength: float


class Trial(NamedTuple):
    """Role F1 on a test set, with frames given, without and with unreviewed proposals."""

    without: float
    with_proposals: float
    p: float

    @property
    def shows_gain(self) -> bool:
        return self.with_proposals > self.without and self.p < SIGNIFICANT


def held_out_report(training: TrainingResult) -> dict[str, Any] | None:
    """Score the examples that one of the networks did not see, each by that network."""
    validated = [each for each in training.validated if each.roles.is_held_out]
    if len(validated) < _SCORES_FROM:
        return None

    def sentences(instance_of: Callable[[Validated], Instance]) -> list[Sentence]:
        return [
            Sentence(each.example.candidate.text.graph.text, str(n), frames=(instance_of(each),))
            for n, each in enumerate(validated)
        ]

    gold = sentences(lambda each: each.example.instance)
    frames = sentences(lambda each: Instance(each.example.instance.target, each.frame.frame))
    return breakdown(pairs(gold, frames), pairs(gold, sentences(_found)))


def score_report(labeler: Labeler, gold: Sequence[Sentence]) -> dict[str, Any]:
    """Score a labeler on parsed gold sentences, and list its commonest errors."""
    return breakdown(
        compare(labeler, gold, with_frames=False), compare(labeler, gold, with_frames=True)
    )


def compare(labeler: Labeler, gold: Sequence[Sentence], *, with_frames: bool) -> list[Pair]:
    """Label the targets of the parsed gold, and pair each result with its gold instance."""
    gold = [replace(sentence, id=str(n)) for n, sentence in enumerate(gold) if sentence.frames]
    asked = [only_targets(sentence, with_frames=with_frames) for sentence in gold]
    return pairs(gold, labeler.label(asked))


def compare_labelers(without: Labeler, with_proposals: Labeler, gold: Sequence[Sentence]) -> Trial:
    """Compare two labelers on a test set. Held-out seeds will not do: proposals repeat them."""
    compared = [compare(labeler, gold, with_frames=True) for labeler in (without, with_proposals)]
    first, second = (score_pairs(each)["role_f1"] for each in compared)
    return Trial(first, second, stratified_shuffling(*compared))


def disputed_annotations(training: TrainingResult) -> list[Dispute]:
    """Return the annotations that the labeler disagrees with, the strongest first."""
    found = []
    for each in training.validated if len(training.validated) >= _DISPUTES_FROM else ():
        example, frame, (annotation, own_probability, _) = each
        if frame.frame != example.frame and frame.probability >= _SURE_OF_FRAME:
            other = Instance(example.instance.target, frame.frame)
            found.append(Dispute(example.instance, other, frame.probability))
        elif annotation.probability >= _SURE and own_probability <= _RULED_OUT:
            found.append(Dispute(example.instance, _found(each), annotation.probability))
    return sorted(found, key=lambda dispute: -dispute.strength)


def _found(validated: Validated) -> Instance:
    example = validated.example
    roles = overt_roles(example.candidate, validated.roles.found.roles)
    return Instance(example.instance.target, example.frame, roles=roles)
