"""Train the labeler, and examine it on lessons that it has not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from expansion.encoding.embedding import Embedding
from expansion.errors import InputError
from expansion.labeling.curriculum import MAX_INSTANCES, teaching, thinned, with_units
from expansion.labeling.definitions import definition_examples
from expansion.labeling.exactness import exactness_evidence
from expansion.labeling.frames import Choice, FrameModel
from expansion.labeling.inventory import Inventory
from expansion.labeling.lessons import Lesson
from expansion.labeling.memory import Memory
from expansion.labeling.model import Model, prior_for
from expansion.labeling.nulls import NullModel
from expansion.labeling.roles import Check, RoleModel
from expansion.labeling.targets import TargetModel
from expansion.labeling.words import Site, Text
from expansion.learning.evidence import Weights, refit
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Sentence, Status
from expansion.syntax.graph import Graph

OWN, DEFINITIONS = "", "definitions\n"  # no corpus of a user's is named like either
_FIRMNESS = 60


class Examined(NamedTuple):
    """One of the project's own lessons, and what the labeler makes of it."""

    lesson: Lesson
    frame: Choice
    roles: Check  # given the lesson's frame


@dataclass(frozen=True)
class Training:
    model: Model
    examined: list[Examined]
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
) -> Training:
    """Learn from the approved instances that have a frame. The sentences must be parsed.

    `others` are further corpora by name. Where they differ from the project, it has the last word.
    `corpus` is any further parsed text, for a language whose word vectors must be learned.
    """
    statuses: tuple[Status, ...] = ("approved", "proposed") if with_proposals else ("approved",)
    given = {OWN: sentences, **(others or {})}
    corpora = {name: teaching(some, statuses) for name, some in given.items()}
    corpora, whole = with_units(corpora, lexicon or Lexicon(), language)
    offered = sum(len(sentence.frames) for some in corpora.values() for sentence in some)
    if not offered:
        raise InputError("There is nothing to learn from: no approved annotation has a frame.")
    room, taught = MAX_INSTANCES, []
    for name, some in corpora.items():
        kept = thinned(some, room)
        taught += [(sentence, name) for sentence in kept]
        room -= sum(len(sentence.frames) for sentence in kept)
    examples = definition_examples(whole, [s for s, _ in taught], language, progress)
    taught += [(sentence, DEFINITIONS) for sentence in examples]

    annotated = [sentence for sentence, _ in taught]
    unlabelled = [*(s for s in sentences if not s.frames), *corpus]
    embedding = Embedding.fit(annotated, unlabelled, language, progress)
    texts = [
        (sentence, Text(Graph(sentence.text, sentence.tokens), *encoding), name)
        for (sentence, name), encoding in zip(
            taught, embedding.encode(annotated, progress), strict=True
        )
    ]
    inventory = Inventory.of(whole)
    index = inventory.index(language)
    lessons = [
        Lesson(Site(text, index.of_instance(text.graph, i), name), i.frame, i, name == DEFINITIONS)
        for sentence, text, name in texts
        for i in sentence.frames
        if i.frame
    ]
    memory = Memory.of(lessons)
    roles, checks = RoleModel.fit(lessons, inventory, progress)
    frames, choices = FrameModel.fit(
        lessons, memory, inventory, prior_for(embedding, "frame"), progress
    )
    progress("Learning targets and null roles", 0, 0)
    # Other corpora teach, but add nothing to a lexicon that the project has.
    own = replace((lexicon or Lexicon()).covering(corpora[OWN]), relations=whole.relations)
    model = Model(
        language,
        embedding,
        Inventory.of(own) if others and own.frames else inventory,
        memory,
        TargetModel.fit(texts, index, prior_for(embedding, "sense")),
        frames,
        roles,
        NullModel.fit(lessons, inventory),
        _exactness(lessons, checks, memory, prior_for(embedding, "exactness")),
    )
    examined = map(Examined, lessons, choices, checks)
    left_out = offered + len(examples) - len(lessons)
    return Training(model, [each for each in examined if each.lesson.site.corpus == OWN], left_out)


def _exactness(
    lessons: Sequence[Lesson], checks: Sequence[Check], memory: Memory, weights: Weights
) -> Weights:
    rows = [n for n, check in enumerate(checks) if check.is_held_out and memory.is_own[n]]
    if not rows:
        return weights
    sites = [lessons[n].site for n in rows]
    memories = memory.evidence(sites, [[lessons[n].frame] for n in rows], rows)
    evidence = exactness_evidence(sites, [checks[n].found for n in rows], memories, len(lessons))
    is_exact = np.array([checks[n].found.roles == lessons[n].roles for n in rows])
    return refit(weights, evidence, is_exact, firmness=_FIRMNESS)
