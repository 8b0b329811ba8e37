"""Apply a model: find targets, choose their frames, find their roles and what is left unsaid."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from expansion.cores import one_ahead
from expansion.labeling.exactness import exactness_evidence
from expansion.labeling.frames import Choice, best_choices
from expansion.labeling.lessons import overt_roles
from expansion.labeling.model import Model
from expansion.labeling.nulls import Gap, gaps
from expansion.labeling.roles import Advice, Annotation
from expansion.labeling.targets import listed_targets
from expansion.labeling.unknown import UnknownUnits
from expansion.labeling.words import Site, Text
from expansion.learning.evidence import Evidence, weigh
from expansion.learning.scorer import sigmoid
from expansion.progress import Progress, silent
from expansion.sentences import Instance, NullType, Role, Sentence, characters
from expansion.syntax.graph import Graph
from expansion.syntax.units import Target

BATCH = 1000


@dataclass(eq=False)
class Reading:
    """It holds the labeler's prediction for one target, which is filled in step by step."""

    sentence: int  # its position in the input
    site: Site
    given: Instance
    is_marked: bool  # somebody said that it is a target
    frame: str = ""
    target_probability: float = 1.0
    frame_probability: float = 1.0
    annotation: Annotation = field(default_factory=lambda: Annotation({}, 1.0, 1.0, 0.0))
    exactness: float = 1.0
    nulls: dict[str, NullType] = field(default_factory=dict)

    @property
    def confidence(self) -> float:
        """Return the probability that target, frame and overt roles all need no edit."""
        return self.target_probability * self.frame_probability * self.exactness

    def instance(self) -> Instance:
        """Return the given instance if nothing was added to it, and else a proposal."""
        given, found = self.given, overt_roles(self.site, self.annotation.roles)
        if not self.frame or (self.frame == given.frame and not found and not self.nulls):
            return given
        kept = [
            replace(role, null=self.nulls.get(role.name, role.null))
            for role in given.roles
            if role.name not in self.annotation.roles.values()
        ]
        named = {role.name for role in given.roles}
        roles = [*found, *kept]
        roles += [Role(name, null=kind) for name, kind in self.nulls.items() if name not in named]
        if given.overt_roles:  # somebody's own work, who asked only which kind a null role is
            decided = {"nulls_by_labeler": sorted(self.nulls)}
            return replace(given, roles=tuple(roles), provenance={**given.provenance, **decided})
        return replace(
            given,
            frame=self.frame,
            lu=self.site.target.unit,
            roles=tuple(roles),
            status="proposed",
            confidence=round(self.confidence, 4),
            provenance={**given.provenance, "origin": "labeler"},
        )


Opening = tuple[Target, Instance | None]
"""A target, and the instance that marks it if there is one."""


class DefaultLabeler:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.index = model.inventory.index(model.language)

    @cached_property
    def unknown(self) -> UnknownUnits:
        m = self.model
        return UnknownUnits(m.language, m.embedding, m.inventory, m.memory, m.frames)

    def label(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Sentence]:
        """Fill in what the parsed sentences lack. Whatever we add to is marked as proposed."""
        labelled = list(sentences)
        for readings in self.read(sentences, [self.openings(s) for s in sentences], progress):
            self.find_roles(readings)
            by_sentence = defaultdict(list)
            for reading in readings:
                by_sentence[reading.sentence].append(reading)
            for position, some in by_sentence.items():
                filled = {id(reading.given): reading.instance() for reading in some}
                marked = [filled.get(id(given), given) for given in sentences[position].frames]
                frames = tuple(marked or filled.values())
                labelled[position] = replace(sentences[position], frames=frames)
        return labelled

    def openings(self, sentence: Sentence) -> list[Opening]:
        """Return the marked targets that lack something or, if none is marked, all listed words."""
        if not sentence.tokens:
            return []
        graph = Graph(sentence.text, sentence.tokens)
        if sentence.frames or sentence.complete:
            return [
                (self.index.of_instance(graph, instance), instance)
                for instance in sentence.frames
                if not instance.overt_roles or any(r.null == "unknown" for r in instance.roles)
            ]
        refused = characters(*sentence.non_targets)
        return [
            (target, None)
            for target in listed_targets(self.index, graph, any_tag=self.model.targets.judges_all)
            if refused.isdisjoint(characters(target.spans))
        ]

    def read(
        self,
        sentences: Sequence[Sentence],
        openings: Sequence[Sequence[Opening]],
        progress: Progress = silent,
    ) -> Iterator[list[Reading]]:
        """Yield in batches the candidates that are targets, each with its frame if it has one."""
        # The sentences of an unknown unit come together, since they vote on its frame.
        waiting = sorted(
            (n for n in range(len(sentences)) if openings[n]), key=lambda n: openings[n][0][0].unit
        )
        batches = [waiting[at : at + BATCH] for at in range(0, len(waiting), BATCH)]
        encoded = one_ahead(
            self.model.embedding.encode, [[sentences[n] for n in b] for b in batches]
        )
        for done, some in enumerate(batches):
            progress("Labeling", done * BATCH, len(waiting))
            encodings = next(encoded)
            readings = []
            for n, encoding in zip(some, encodings, strict=True):
                text = Text(Graph(sentences[n].text, sentences[n].tokens), *encoding)
                readings += [
                    Reading(n, Site(text, target), given or Instance(target.spans), bool(given))
                    for target, given in openings[n]
                ]
            readings = self._targets(readings)
            self._choose_frames(readings)
            yield readings

    def find_roles(self, readings: Sequence[Reading], advice: Sequence[Advice] = ()) -> None:
        model, inventory = self.model, self.model.inventory
        advised = dict(zip(readings, advice, strict=False))
        framed = [reading for reading in readings if reading.frame in inventory.roles]
        bare = [reading for reading in framed if not reading.given.overt_roles]
        hints = [
            advised.get(reading, Advice())._replace(absent=_absent(reading.given))
            for reading in bare
        ]
        sites, frames = [reading.site for reading in bare], [reading.frame for reading in bare]
        found = model.roles.annotate(sites, frames, inventory, hints)
        for reading, annotation in zip(bare, found, strict=True):
            reading.annotation = annotation
        if bare:
            shares = sigmoid(weigh(model.exactness, self.exactness_evidence(bare)))
            for reading, share in zip(bare, shares.tolist(), strict=True):
                reading.exactness = share
        missing = [(reading, gap) for reading in framed for gap in self._gaps(reading)]
        kinds = model.nulls.kinds([gap for _, gap in missing], inventory)
        for (reading, gap), kind in zip(missing, kinds, strict=True):
            if kind:
                reading.nulls[gap.role] = kind

    def exactness_evidence(self, readings: Sequence[Reading]) -> Evidence:
        memory, sites = self.model.memory, [reading.site for reading in readings]
        memories = memory.evidence(sites, [[reading.frame] for reading in readings])
        annotations = [reading.annotation for reading in readings]
        return exactness_evidence(sites, annotations, memories, len(memory.frames))

    def _targets(self, readings: list[Reading]) -> list[Reading]:
        """Keep the likely targets, and of those that share a word only the likeliest."""
        model = self.model
        open_ = [reading for reading in readings if not reading.is_marked]
        if not open_:
            return readings
        sites = [reading.site for reading in open_]
        shares, is_likely = model.targets.probabilities(sites, model.memory, model.inventory)
        taken: dict[int, set[int]] = defaultdict(set)
        kept = set()
        for number in (-shares).argsort(kind="stable").tolist():
            reading = open_[number]
            own = characters(reading.given.target)
            if is_likely[number] and taken[reading.sentence].isdisjoint(own):
                taken[reading.sentence] |= own
                reading.target_probability = float(shares[number])
                kept.add(reading)
        return [reading for reading in readings if reading.is_marked or reading in kept]

    def _choose_frames(self, readings: list[Reading]) -> None:
        known: list[Reading] = []
        unknown: list[Reading] = []
        for reading in readings:
            listed = self._open_frames(reading)
            if reading.given.frame or (len(listed) == 1 and not reading.given.overt_roles):
                reading.frame = reading.given.frame or listed[0]
            elif not reading.given.overt_roles:
                (known if listed else unknown).append(reading)
        for some, choose in ((known, self._among_listed), (unknown, self._among_all)):
            for reading, choice in zip(some, choose(some) if some else (), strict=True):
                reading.frame, reading.frame_probability = choice

    def _open_frames(self, reading: Reading) -> list[str]:
        listed = self.model.inventory.frames_of(reading.site.unit)
        return [frame for frame in listed if frame not in reading.given.refused_frames]

    def _among_listed(self, readings: list[Reading]) -> list[Choice]:
        model, sites = self.model, [reading.site for reading in readings]
        frames = [self._open_frames(reading) for reading in readings]
        evidence = model.frames.evidence(sites, frames, model.memory, model.inventory)
        return best_choices(frames, weigh(model.frames.weights, evidence))

    def _among_all(self, readings: list[Reading]) -> list[Choice]:
        frames, evidence = self.unknown.evidence([reading.site for reading in readings])
        choices = best_choices(frames, weigh(self.model.prior("unknown frame"), evidence))
        # Those are shares among the candidates, and none of them need be right.
        alone = iter(sigmoid(weigh(self.model.prior("new unit"), evidence)).tolist())
        return [
            Choice(frame, min(share, dict(zip(some, alone, strict=False))[frame]))
            for (frame, share), some in zip(choices, frames, strict=True)
        ]

    def _gaps(self, reading: Reading) -> list[Gap]:
        given, inventory = reading.given, self.model.inventory
        filled = {*reading.annotation.roles.values(), *(role.name for role in given.overt_roles)}
        asked = [
            Gap(reading.site, reading.frame, role.name, filled, is_null=True)
            for role in given.roles
            if role.null == "unknown"
            and role.name in inventory.roles[reading.frame].keys() - filled
        ]
        if given.overt_roles or not self.model.nulls.sees_gaps:
            return asked
        named = {role.name for role in given.roles}
        found = gaps(reading.site, reading.frame, filled, inventory)
        return asked + [gap for gap in found if gap.role not in named]


def _absent(given: Instance) -> frozenset[str]:
    return frozenset(role.name for role in given.roles if role.null not in (None, "unknown"))
