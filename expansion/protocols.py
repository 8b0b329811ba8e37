"""What the engine asks of an encoder, a labeler and a proposer.

`tests/engine/test_contracts.py` holds every implementation to these docstrings. Importing this
module loads no model and no compiled code.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

from expansion.encoding.words import Encoder, Encoding
from expansion.progress import Progress, silent
from expansion.sentences import Instance, Role, Sentence

if TYPE_CHECKING:
    from expansion.alignment.aligner import Alignment
    from expansion.alignment.seeds import Seed
    from expansion.implicit.ranker import Ranker
    from expansion.syntax.graph import Graph

__all__ = ["Encoder", "Encoding", "Labeler", "Match", "Proposal", "Proposals", "Proposer"]


class LabelerModel(Protocol):
    """A model is all that a labeler has learned, as a dataclass that a model file can hold."""

    @property
    def language(self) -> str: ...
    @property
    def linker(self) -> "Ranker | None": ...


class Labeler(Protocol):
    """A labeler finds targets, chooses their frames and finds their roles."""

    @property
    def model(self) -> LabelerModel: ...

    def label(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Sentence]:
        """Return the parsed sentences in their order, with what they lack filled in.

        Where a sentence marks targets, only those are labelled, and a given frame or role stays.
        A complete sentence and a word in `non_targets` get no new target. Each instance that
        gains a frame or an overt role is "proposed", with a confidence from 0 to 1.
        """


class Match(NamedTuple):
    """A match is a target's nearest seed, with the alignment that a card shows."""

    seed: "Seed"
    graph: "Graph"  # of the target's sentence
    alignment: "Alignment"
    roles: tuple[Role, ...]  # as projected
    margin: float = 0  # over the next seed
    is_same_unit: bool = True


@dataclass(frozen=True, slots=True)
class Proposal:
    sentence: int  # its position in the pool
    instance: Instance
    match: Match | None = None
    features: Mapping[str, float] = field(default_factory=dict)  # what its confidence rests on
    rank: int = 0  # lower ranks are reviewed first


class Proposals(NamedTuple):
    queue: list[Proposal]  # sorted by rank
    targets: int  # words that could have got a proposal
    pairs: int = 0  # of a seed and a target, that were aligned
    given_up: int = 0  # pairs past the limit of iterations or of nodes


class Proposer(Protocol):
    """A proposer annotates a pool of sentences for people to review.

    Its constructor takes what it goes by, such as seeds and a labeler.
    """

    def propose(
        self, pool: Sequence[Sentence], *, per_seed: int | None = None, progress: Progress = silent
    ) -> Proposals:
        """Return at most one proposal for each target of the parsed pool.

        It chooses targets as `Labeler.label` does, and each instance is "proposed", with a frame
        and a confidence from 0 to 1. `per_seed` keeps only the best of each seed's proposals.
        """
