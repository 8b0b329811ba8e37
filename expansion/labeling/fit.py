"""Train the labeler, and cross-validate it on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from expansion.encoding.embedding import Embedding
from expansion.errors import InputError
from expansion.labeling.candidates import Candidate, Example, Text
from expansion.labeling.frames import Choice, FrameModel
from expansion.labeling.inventory import Inventory
from expansion.labeling.memory import Memory
from expansion.labeling.model import DefaultModel, exactness_evidence, prior_for
from expansion.labeling.nulls import NullModel
from expansion.labeling.roles import RoleCheck, RoleModel
from expansion.labeling.targets import TargetModel
from expansion.labeling.training_data import (
    MAX_INSTANCES,
    definition_examples,
    thinned,
    training_sentences,
    with_units,
)
from expansion.learning.evidence import Weights, refit
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Sentence, Status

OWN, DEFINITIONS = "", "definitions\n"  # no corpus of a user's is named like either
_L2 = 60


class Validated(NamedTuple):
    """One of the project's own examples, with the predictions of cross-validation."""

    example: Example
    frame: Choice
    roles: RoleCheck  # given the example's frame


@dataclass(frozen=True)
class TrainingResult:
    """A trained model, with its predictions for the project's own examples."""

    model: DefaultModel
    validated: list[Validated]
    left_out: int  # instances, beyond MAX_INSTANCES


def train(
    sentences: Sequence[Sentence],
    *,
    language: str,
    lexicon: Lexicon | None = None,
    others: Mapping[str, Sequence[Sentence]] | None = None,
    corpus: Sequence[Sentence] = (),
    with_proposals: bool = False,
    progress: Progress = silent,
) -> TrainingResult:
    """Learn from the approved instances that have a frame. The sentences must be parsed.

    `others` are further corpora by name. Where they differ from the project, it has the last word.
    `corpus` is any further parsed text, for a language whose word vectors must be learned.
    """
    statuses: tuple[Status, ...] = ("approved", "proposed") if with_proposals else ("approved",)
    given = {OWN: sentences, **(others or {})}
    corpora = {name: training_sentences(some, statuses) for name, some in given.items()}
    corpora, whole = with_units(corpora, lexicon or Lexicon(), language)
    offered = sum(len(sentence.frames) for some in corpora.values() for sentence in some)
    if not offered:
        raise InputError("There is nothing to learn from: no approved annotation has a frame.")
    room, chosen = MAX_INSTANCES, []
    for name, some in corpora.items():
        kept = thinned(some, room)
        chosen += [(sentence, name) for sentence in kept]
        room -= sum(len(sentence.frames) for sentence in kept)
    illustrations = definition_examples(whole, [s for s, _ in chosen], language, progress)
    chosen += [(sentence, DEFINITIONS) for sentence in illustrations]

    annotated = [sentence for sentence, _ in chosen]
    unlabelled = [*(s for s in sentences if not s.frames), *corpus]
    embedding = Embedding.fit(annotated, unlabelled, language, progress)
    encoded = zip(chosen, embedding.encode(annotated, progress), strict=True)
    texts = [
        (sentence, Text.of(sentence, encoding), name) for (sentence, name), encoding in encoded
    ]

    inventory = Inventory.of(whole)
    index = inventory.index(language)
    examples = [
        Example(
            Candidate(text, index.of_instance(text.graph, i), name), i.frame, i, name == DEFINITIONS
        )
        for sentence, text, name in texts
        for i in sentence.frames
        if i.frame
    ]
    memory = Memory.of(examples)
    roles, checks = RoleModel.fit(examples, inventory, progress)
    frames, choices = FrameModel.fit(
        examples, memory, inventory, prior_for(embedding, "frame"), progress
    )
    progress("Learning targets and null roles", 0, 0)
    # Other corpora are training data, but add nothing to a lexicon that the project has.
    own = replace((lexicon or Lexicon()).covering(corpora[OWN]), relations=whole.relations)
    model = DefaultModel(
        language,
        embedding,
        Inventory.of(own) if others and own.frames else inventory,
        memory,
        TargetModel.fit(texts, index, prior_for(embedding, "sense")),
        frames,
        roles,
        NullModel.fit(examples, inventory),
        _exactness(examples, checks, memory, prior_for(embedding, "exactness")),
    )
    validated = map(Validated, examples, choices, checks)
    left_out = offered + len(illustrations) - len(examples)
    return TrainingResult(
        model, [each for each in validated if each.example.candidate.corpus == OWN], left_out
    )


def _exactness(
    examples: Sequence[Example], checks: Sequence[RoleCheck], memory: Memory, weights: Weights
) -> Weights:
    rows = [n for n, check in enumerate(checks) if check.is_held_out and memory.is_own[n]]
    if not rows:
        return weights
    candidates = [examples[n].candidate for n in rows]
    memories = memory.evidence(candidates, [[examples[n].frame] for n in rows], rows)
    evidence = exactness_evidence(
        candidates, [checks[n].found for n in rows], memories, len(examples)
    )
    is_exact = np.array([checks[n].found.roles == examples[n].roles for n in rows])
    return refit(weights, evidence, is_exact, l2=_L2)
