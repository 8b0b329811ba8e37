"""Find each target's nearest seed: one of its unit or, failing that, of another in its frame."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from expansion.alignment.aligner import Aligner, projected_roles
from expansion.alignment.seeds import Seed
from expansion.corpus.columns import NOBODY
from expansion.labeling.labeler import DefaultLabeler, Prediction
from expansion.protocols import Match
from expansion.syntax.graph import Graph
from expansion.syntax.units import Target, unit_key

_FROM_OTHER_UNITS = 40  # seeds at the most


class SeedIndex:
    """The seeds that a unit is compared with in a frame. Units are spelled as by `unit_key`."""

    def __init__(self, seeds: Sequence[Seed], labeler: DefaultLabeler) -> None:
        self.seeds = seeds
        self.units = [labeler.index.of_instance(s.mapping.graph, s.instance).unit for s in seeds]
        self._of_sense: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.of_frame: dict[str, list[int]] = defaultdict(list)
        for number, (seed, unit) in enumerate(zip(seeds, self.units, strict=True)):
            self._of_sense[str(unit_key(unit)), seed.instance.frame or ""].append(number)
            self.of_frame[seed.instance.frame or ""].append(number)

    def has_own(self, unit: str, frame: str) -> bool:
        return (unit, frame) in self._of_sense

    def of(self, unit: str, frame: str) -> list[int]:
        others = self.of_frame.get(frame, [])
        return self._of_sense.get((unit, frame)) or others[:: len(others) // _FROM_OTHER_UNITS + 1]


class Sense(NamedTuple):
    """A sense is a target of the pool, taken in one frame."""

    sentence: int
    node: int
    unit: str
    frame: str

    @classmethod
    def of(cls, sentence: int, target: Target, frame: str) -> "Sense":
        return cls(sentence, target.node, str(unit_key(target.unit)), frame)


class NearestSeed(NamedTuple):
    number: int = NOBODY
    similarity: float = 0
    runner_up: float = 0  # the next seed's similarity


class Matcher:
    """A matcher searches once for each sense's nearest seed, however often that is asked for."""

    def __init__(self, index: SeedIndex, graphs: Sequence[Graph], aligner: Aligner) -> None:
        self.pairs = self.given_up = 0
        self._index, self._graphs, self._aligner = index, graphs, aligner
        self._found: dict[Sense, NearestSeed] = {}

    def nearest(self, senses: Sequence[Sense]) -> list[NearestSeed]:
        if new := [sense for sense in dict.fromkeys(senses) if sense not in self._found]:
            groups: dict[tuple[str, str], int] = {}
            rows = [
                (s.sentence, s.node, groups.setdefault((s.unit, s.frame), len(groups))) for s in new
            ]
            found = self._aligner.nearest(rows, [self._index.of(*group) for group in groups])
            columns = found.seeds.tolist(), found.similarities.tolist(), found.runners_up.tolist()
            self._found.update(zip(new, map(NearestSeed, *columns), strict=True))
            self.pairs += found.pairs
            self.given_up += found.given_up
        return [self._found[sense] for sense in senses]

    def matches(self, predictions: Sequence[Prediction]) -> list[Match | None]:
        """Align each target with its nearest seed in the frame that the labeler has chosen."""
        senses = [
            Sense.of(each.sentence, each.candidate.target, each.frame) for each in predictions
        ]
        return list(map(self._match, senses, self.nearest(senses)))

    def _match(self, sense: Sense, nearest: NearestSeed) -> Match | None:
        number, _, runner_up = nearest
        if number == NOBODY or not (
            alignment := self._aligner.align(number, sense.sentence, sense.node)
        ):
            return None
        seed, graph = self._index.seeds[number], self._graphs[sense.sentence]
        roles = projected_roles(seed.mapping, graph, alignment)
        margin = alignment.similarity - runner_up if runner_up else 0.0
        is_same_unit = self._index.has_own(sense.unit, sense.frame)
        return Match(seed, graph, alignment, roles, margin, is_same_unit)
