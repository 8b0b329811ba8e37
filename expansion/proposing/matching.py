"""For each target, the nearest seed of its unit or, failing that, of other words in its frame."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from expansion.alignment.aligner import Aligner, Alignment, Nearest
from expansion.alignment.expand import projected_roles
from expansion.alignment.seeds import Seed
from expansion.corpus.columns import NOBODY
from expansion.labeling.labeler import Labeler, Reading
from expansion.progress import Progress
from expansion.sentences import Role
from expansion.syntax.graph import Graph
from expansion.syntax.units import Target, unit_key

_FROM_OTHER_UNITS = 40  # seeds at the most


class Match(NamedTuple):
    seed: Seed
    alignment: Alignment
    roles: tuple[Role, ...]  # as projected
    margin: float  # over the next seed
    is_same_unit: bool


class Advisers:
    """Which seeds a unit meets in a frame. Units are spelled as in `Site.unit`."""

    def __init__(self, seeds: Sequence[Seed], labeler: Labeler) -> None:
        self._inventory = labeler.model.inventory
        self._of_sense: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._of_frame: dict[str, list[int]] = defaultdict(list)
        for number, seed in enumerate(seeds):
            unit = labeler.index.of_instance(seed.mapping.graph, seed.instance).unit
            self._of_sense[str(unit_key(unit)), seed.instance.frame or ""].append(number)
            self._of_frame[seed.instance.frame or ""].append(number)

    def units(self) -> list[str]:
        """All that meet a seed."""
        return sorted({u for frame in self._of_frame for u in self._inventory.units_of(frame)})

    def are_own(self, unit: str, frame: str) -> bool:
        return (unit, frame) in self._of_sense

    def of(self, unit: str, frame: str) -> list[int]:
        others = self._of_frame.get(frame, [])
        return self._of_sense.get((unit, frame)) or others[:: len(others) // _FROM_OTHER_UNITS + 1]


class Matcher:
    """A seed counts even if a role finds no partner, or fits no phrase: the labeler repairs."""

    def __init__(
        self,
        seeds: Sequence[Seed],
        graphs: Sequence[Graph],
        labeler: Labeler,
        *,
        measure: str,
        alpha: float,
        graded: bool,
        progress: Progress,
    ) -> None:
        self.seeds, self.graphs = seeds, graphs
        self.pairs = self.given_up = 0
        self._advisers = Advisers(seeds, labeler)
        self._aligner = Aligner(
            [seed.mapping for seed in seeds],
            graphs,
            language=labeler.model.language,
            measure=measure,
            alpha=alpha,
            graded=graded,
            must_cover=False,
            progress=progress,
        )

    def nearest(self, targets: Sequence[tuple[int, Target, Sequence[str]]]) -> Nearest:
        """Each target comes after its graph's number, and before the frames that it may have."""
        groups: dict[tuple[str, ...], int] = {}
        rows = [
            (
                graph,
                target.node,
                groups.setdefault((str(unit_key(target.unit)), *frames), len(groups)),
            )
            for graph, target, frames in targets
        ]
        members = [
            [n for frame in frames for n in self._advisers.of(unit, frame)]
            for unit, *frames in groups
        ]
        found = self._aligner.nearest(rows, members)
        self.pairs += found.pairs
        self.given_up += found.given_up
        return found

    def matches(self, readings: Sequence[Reading]) -> list[Match | None]:
        nearest = self.nearest([(r.sentence, r.site.target, [r.frame]) for r in readings])
        found: list[Match | None] = []
        for reading, number, runner_up in zip(
            readings, nearest.seeds.tolist(), nearest.runners_up.tolist(), strict=True
        ):
            place = reading.sentence, reading.site.target.node
            if number == NOBODY or not (alignment := self._aligner.align(number, *place)):
                found.append(None)
                continue
            seed = self.seeds[number]
            roles = projected_roles(seed, self.graphs[reading.sentence], alignment)
            margin = alignment.similarity - runner_up if runner_up else 0.0
            is_same_unit = self._advisers.are_own(reading.site.unit, reading.frame)
            found.append(Match(seed, alignment, roles, margin, is_same_unit))
        return found
