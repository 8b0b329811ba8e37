"""Apply a model: find targets, choose their frames, find their roles and what is left unsaid."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from expansion.cores import one_ahead
from expansion.labeling.candidates import Candidate, Text, overt_roles
from expansion.labeling.frames import Choice, best_choices
from expansion.labeling.model import DefaultModel, exactness_evidence
from expansion.labeling.nulls import Gap, gaps
from expansion.labeling.roles import Annotation, RoleHints
from expansion.labeling.targets import listed_targets
from expansion.labeling.unknown import UnknownUnits
from expansion.learning.evidence import Evidence, weigh
from expansion.learning.scorer import sigmoid
from expansion.progress import Progress, silent
from expansion.sentences import Instance, NullType, Role, Sentence, characters
from expansion.syntax.graph import Graph
from expansion.syntax.units import Target

BATCH = 1000


@dataclass(eq=False)
class Prediction:
    """The labeler's prediction for one target, which is filled in step by step."""

    sentence: int  # its position in the input
    candidate: Candidate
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
        given, found = self.given, overt_roles(self.candidate, self.annotation.roles)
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
            lu=self.candidate.target.unit,
            roles=tuple(roles),
            status="proposed",
            confidence=round(self.confidence, 4),
            provenance={**given.provenance, "origin": "labeler"},
        )


TargetToLabel = tuple[Target, Instance | None]
"""A target, and the instance that marks it if there is one."""


class DefaultLabeler:
    def __init__(self, model: DefaultModel) -> None:
        self.model = model
        self.index = model.inventory.index(model.language)

    @cached_property
    def unknown(self) -> UnknownUnits:
        return UnknownUnits(self.model)

    def label(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Sentence]:
        """Fill in what the parsed sentences lack. Whatever we add to is marked as proposed."""
        labelled = list(sentences)
        targets = [self.targets_to_label(sentence) for sentence in sentences]
        for predictions in self.predict(sentences, targets, progress):
            self.find_roles(predictions)
            by_sentence = defaultdict(list)
            for prediction in predictions:
                by_sentence[prediction.sentence].append(prediction)
            for position, some in by_sentence.items():
                filled = {id(each.given): each.instance() for each in some}
                marked = [filled.get(id(given), given) for given in sentences[position].frames]
                frames = tuple(marked or filled.values())
                labelled[position] = replace(sentences[position], frames=frames)
        return labelled

    def targets_to_label(self, sentence: Sentence) -> list[TargetToLabel]:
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

    def predict(
        self,
        sentences: Sequence[Sentence],
        targets: Sequence[Sequence[TargetToLabel]],
        progress: Progress = silent,
    ) -> Iterator[list[Prediction]]:
        """Yield in batches the candidates that are targets, each with its frame if it has one."""
        # The sentences of an unknown unit come together, since they vote on its frame.
        waiting = sorted(
            (n for n in range(len(sentences)) if targets[n]), key=lambda n: targets[n][0][0].unit
        )
        batches = [waiting[at : at + BATCH] for at in range(0, len(waiting), BATCH)]
        encoded = one_ahead(
            self.model.embedding.encode, [[sentences[n] for n in b] for b in batches]
        )
        for done, some in enumerate(batches):
            progress("Labeling", done * BATCH, len(waiting))
            predictions = []
            for n, encoding in zip(some, next(encoded), strict=True):
                text = Text.of(sentences[n], encoding)
                predictions += [
                    Prediction(
                        n, Candidate(text, target), given or Instance(target.spans), bool(given)
                    )
                    for target, given in targets[n]
                ]
            predictions = self._targets(predictions)
            self._choose_frames(predictions)
            yield predictions

    def find_roles(
        self, predictions: Sequence[Prediction], hints: Sequence[RoleHints] = ()
    ) -> None:
        model, inventory = self.model, self.model.inventory
        hints_of = dict(zip(predictions, hints, strict=False))
        framed = [each for each in predictions if each.frame in inventory.roles]
        bare = [each for each in framed if not each.given.overt_roles]
        bare_hints = [
            hints_of.get(each, RoleHints())._replace(absent=_absent(each.given)) for each in bare
        ]
        candidates, frames = ([each.candidate for each in bare], [each.frame for each in bare])
        found = model.roles.annotate(candidates, frames, inventory, bare_hints)
        for prediction, annotation in zip(bare, found, strict=True):
            prediction.annotation = annotation
        if bare:
            shares = sigmoid(weigh(model.exactness, self.exactness_evidence(bare)))
            for prediction, share in zip(bare, shares.tolist(), strict=True):
                prediction.exactness = share
        missing = [(each, gap) for each in framed for gap in self._gaps(each)]
        kinds = model.nulls.kinds([gap for _, gap in missing], inventory)
        for (prediction, gap), kind in zip(missing, kinds, strict=True):
            if kind:
                prediction.nulls[gap.role] = kind

    def exactness_evidence(self, predictions: Sequence[Prediction]) -> Evidence:
        memory, candidates = self.model.memory, [each.candidate for each in predictions]
        memories = memory.evidence(candidates, [[each.frame] for each in predictions])
        annotations = [each.annotation for each in predictions]
        return exactness_evidence(candidates, annotations, memories, len(memory.frames))

    def _targets(self, predictions: list[Prediction]) -> list[Prediction]:
        """Keep the likely targets, and of those that share a word only the likeliest."""
        model = self.model
        open_ = [each for each in predictions if not each.is_marked]
        if not open_:
            return predictions
        candidates = [each.candidate for each in open_]
        shares, is_likely = model.targets.probabilities(candidates, model.memory, model.inventory)
        taken: dict[int, set[int]] = defaultdict(set)
        kept = set()
        for number in (-shares).argsort(kind="stable").tolist():
            prediction = open_[number]
            own = characters(prediction.given.target)
            if is_likely[number] and taken[prediction.sentence].isdisjoint(own):
                taken[prediction.sentence] |= own
                prediction.target_probability = float(shares[number])
                kept.add(prediction)
        return [each for each in predictions if each.is_marked or each in kept]

    def _choose_frames(self, predictions: list[Prediction]) -> None:
        known: list[Prediction] = []
        unknown: list[Prediction] = []
        for prediction in predictions:
            listed = self._open_frames(prediction)
            if prediction.given.frame or (len(listed) == 1 and not prediction.given.overt_roles):
                prediction.frame = prediction.given.frame or listed[0]
            elif not prediction.given.overt_roles:
                (known if listed else unknown).append(prediction)
        for some, choose in ((known, self._among_listed), (unknown, self._among_all)):
            for prediction, choice in zip(some, choose(some) if some else (), strict=True):
                prediction.frame, prediction.frame_probability = choice

    def _open_frames(self, prediction: Prediction) -> list[str]:
        listed = self.model.inventory.frames_of(prediction.candidate.unit)
        return [frame for frame in listed if frame not in prediction.given.refused_frames]

    def _among_listed(self, predictions: list[Prediction]) -> list[Choice]:
        model, candidates = self.model, [each.candidate for each in predictions]
        frames = [self._open_frames(each) for each in predictions]
        evidence = model.frames.evidence(candidates, frames, model.memory, model.inventory)
        return best_choices(frames, weigh(model.frames.weights, evidence))

    def _among_all(self, predictions: list[Prediction]) -> list[Choice]:
        frames, evidence = self.unknown.evidence([each.candidate for each in predictions])
        choices = best_choices(frames, weigh(self.model.prior("unknown frame"), evidence))
        # Those are shares among the candidates, and none of them need be right.
        alone = iter(sigmoid(weigh(self.model.prior("new unit"), evidence)).tolist())
        return [
            Choice(frame, min(share, dict(zip(some, alone, strict=False))[frame]))
            for (frame, share), some in zip(choices, frames, strict=True)
        ]

    def _gaps(self, prediction: Prediction) -> list[Gap]:
        given, inventory = prediction.given, self.model.inventory
        filled = {*prediction.annotation.roles.values(), *(role.name for role in given.overt_roles)}
        asked = [
            Gap(prediction.candidate, prediction.frame, role.name, filled, is_null=True)
            for role in given.roles
            if role.null == "unknown"
            and role.name in inventory.roles[prediction.frame].keys() - filled
        ]
        if given.overt_roles or not self.model.nulls.sees_gaps:
            return asked
        named = {role.name for role in given.roles}
        found = gaps(prediction.candidate, prediction.frame, filled, inventory)
        return asked + [gap for gap in found if gap.role not in named]


def _absent(given: Instance) -> frozenset[str]:
    return frozenset(role.name for role in given.roles if role.null not in (None, "unknown"))
