"""Everything that the labeler has learned, and the evidence that a prediction needs no edit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from expansion.encoding.embedding import Embedding
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.implicit.linker import Linker
from expansion.labeling.candidates import Candidate
from expansion.labeling.frames import FrameModel
from expansion.labeling.inventory import Inventory
from expansion.labeling.memory import Memory
from expansion.labeling.nulls import NullModel
from expansion.labeling.roles import Annotation, RoleModel
from expansion.labeling.targets import TargetModel
from expansion.learning.evidence import Evidence, Weights, logit, priors


@dataclass(frozen=True)
class DefaultModel:
    language: str
    embedding: Embedding
    inventory: Inventory
    memory: Memory
    targets: TargetModel
    frames: FrameModel
    roles: RoleModel
    nulls: NullModel
    exactness: Weights  # for the probability that all roles are right, given the frame
    linker: Linker | None = None

    def prior(self, task: str) -> Weights:
        return prior_for(self.embedding, task)


def prior_for(embedding: Embedding, task: str) -> Weights:
    """Return a task's prior. Similarities without an encoder have weights of their own."""
    kind = "encoder" if isinstance(embedding.source, PretrainedEncoder) else "word vectors"
    return dict(priors()[kind].get(task, {}))


def exactness_evidence(
    candidates: Sequence[Candidate],
    annotations: Sequence[Annotation],
    memories: Evidence,
    examples: int,
) -> Evidence:
    """Describe whether the roles need no edit, since the network alone is too sure of itself."""
    probability, weakest, runner_up = np.array([a[1:] for a in annotations]).reshape(-1, 3).T
    counts = np.array([len(annotation.roles) for annotation in annotations])
    words = [sum(last - first + 1 for first, last in a.roles) for a in annotations]
    is_verb = np.array([each.unit.endswith(".v") for each in candidates])
    sureness = logit(probability)
    return {
        "always": np.ones(len(candidates)),
        "probability": sureness,
        "high probability": np.maximum(sureness - 1.5, 0),
        "weakest role": logit(weakest) * (counts > 0),
        "runner-up": logit(runner_up),
        "roles": counts,
        "no role": counts == 0,
        "verb without a role": is_verb & (counts == 0),
        "verb": is_verb,
        "words in roles": np.log1p(words),
        "lessons": np.full(len(candidates), np.log(examples / 1000)),  # models store the name
        **{name: memories[name] for name in ("unit seen", "frame seen", "frame unseen")},
        **{name: memories[name] for name in ("unit nearest target", "frame nearest target")},
    }
