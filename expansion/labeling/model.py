"""Everything that the labeler has learned."""

from dataclasses import dataclass

from expansion.encoding.embedding import Embedding
from expansion.encoding.pretrained import PretrainedEncoder
from expansion.implicit.linker import Linker
from expansion.labeling.frames import FrameModel
from expansion.labeling.inventory import Inventory
from expansion.labeling.memory import Memory
from expansion.labeling.nulls import NullModel
from expansion.labeling.roles import RoleModel
from expansion.labeling.targets import TargetModel
from expansion.learning.evidence import Weights, prior


@dataclass(frozen=True)
class Model:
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
    return prior(task, contextual=isinstance(embedding.source, PretrainedEncoder))
