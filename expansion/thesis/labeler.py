"""The thesis's labeler: find targets, choose their frames, recognise and name their roles."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from expansion.progress import Progress, silent
from expansion.sentences import Instance, Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.phrases import roles_at
from expansion.syntax.units import Target, UnitIndex, UnitKey, unit_key
from expansion.thesis.features import frame_features, role_candidates, role_features
from expansion.thesis.linker import ThesisLinker
from expansion.thesis.svm import Matrix, encode, vote

_BATCH = 1000
_STEEPNESS = 3  # a margin of 1, where an SVM is content, counts as 95% sure


@dataclass(frozen=True)
class ThesisModel:
    language: str
    unit_frames: dict[str, list[str]]  # every unit of the lexicon, and the frames that it evokes
    frame_counts: dict[str, int]  # the frames with training instances
    frame_roles: dict[str, list[str]]  # each frame's roles in the lexicon
    learned_roles: dict[str, list[str]]  # those with training instances, sorted
    frame_rows: dict[str, dict[str, int]]  # for a sorted pair of frames, its row of `weights`
    role_rows: dict[str, int]  # for a frame, the first row of its pairs of learned roles
    features: list[str]  # the columns of `weights`
    weights: Matrix  # row 0 recognises roles
    linker: ThesisLinker | None = None


@dataclass
class _Task:
    graph: Graph
    target: Target
    given: Instance
    frame: str | None
    heads: list[tuple[float, str, int]] = field(default_factory=list)  # margin, role, node
    confidence: float = 1.0


class ThesisLabeler:
    def __init__(self, model: ThesisModel) -> None:
        self.model = model
        self.index = UnitIndex(model.unit_frames, model.language)
        self._columns = {feature: column for column, feature in enumerate(model.features)}
        self._frames = {unit_key(name): frames for name, frames in model.unit_frames.items()}

    def label(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Sentence]:
        """Fill in what the parsed sentences lack. Whatever we add to is marked as proposed."""
        labelled = []
        for at in range(0, len(sentences), _BATCH):
            progress("Labeling", at, len(sentences))
            labelled += self._label_batch(sentences[at : at + _BATCH])
        return labelled

    def _label_batch(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        tasks = []
        for sentence in sentences:
            graph = Graph(sentence.text, sentence.tokens)
            found = self.index.open_targets(sentence, graph)
            tasks.append([_Task(graph, target, given, given.frame) for target, given in found])
        by_unit, by_frame = defaultdict(list), defaultdict(list)
        for task in (task for some in tasks for task in some if not task.frame):
            by_unit[unit_key(task.target.unit)].append(task)
        for key, group in by_unit.items():
            self._choose_frames(key, group)
        for task in (task for some in tasks for task in some):
            by_frame[task.frame or ""].append(task)
        for frame, group in by_frame.items():
            self._find_roles(frame, group)
        return [_completed(*pair) for pair in zip(sentences, tasks, strict=True)]

    def _choose_frames(self, key: UnitKey, tasks: list[_Task]) -> None:
        listed = self._frames.get(key, [])
        if not listed:
            return
        frames = [frame for frame in listed if frame in self.model.frame_counts] or listed[:1]
        examples = [frame_features(t.graph, t.target.node, str(key), listed) for t in tasks]
        rows = [self.model.frame_rows[first][second] for first, second in combinations(frames, 2)]
        margins = encode(examples, self._columns, grow=False) @ self.model.weights[rows].T
        for task, winner, margin in zip(tasks, *vote(margins.toarray(), len(frames)), strict=True):
            task.frame = frames[winner]
            # Frames without training instances cannot win, but may still be right.
            task.confidence = _sureness(margin) * len(frames) / len(listed)

    def _find_roles(self, frame: str, tasks: list[_Task]) -> None:
        model = self.model
        names = model.learned_roles.get(frame)
        if not names:
            for task in tasks:
                task.confidence *= 0.5 if frame in model.frame_counts else 0.0
            return
        candidates, examples = [], []
        for task in tasks:
            graph, target, lemma = task.graph, task.target.node, str(unit_key(task.target.unit))
            nodes = role_candidates(graph, target)
            candidates += [(task, node) for node in nodes]
            examples += role_features(graph, target, lemma, model.frame_roles[frame], nodes)
        matrix = encode(examples, self._columns, grow=False)
        recognition = (matrix @ model.weights[0].T).toarray().ravel()
        start = model.role_rows[frame]
        pairs = model.weights[start : start + math.comb(len(names), 2)]
        named = zip(*vote((matrix[recognition > 0] @ pairs.T).toarray(), len(names)), strict=True)
        for (task, node), margin in zip(candidates, recognition.tolist(), strict=True):
            task.confidence *= _sureness(abs(margin))
            if margin > 0:
                winner, lead = next(named)
                task.heads.append((margin + min(lead, 1.0), names[winner], node))
                task.confidence *= _sureness(lead)


def _sureness(margin: float) -> float:
    return (1 + math.tanh(_STEEPNESS * margin / 2)) / 2  # the logistic function


def _completed(sentence: Sentence, tasks: list[_Task]) -> Sentence:
    filled = {id(task.given): _instance(task) for task in tasks}
    instances = [filled.get(id(given), given) for given in sentence.frames] or filled.values()
    return replace(sentence, frames=tuple(instances))


def _one_head_a_role(task: _Task) -> list[tuple[str, int]]:
    """A noun above the target shares its role with its relative pronoun; others do not share."""
    above = set(task.graph.upwards(task.graph.heads[task.target.node]))
    heads: dict[tuple[str, bool], int] = {}
    for _, name, node in sorted(task.heads, reverse=True):
        heads.setdefault((name, node in above), node)
    return [(name, node) for (name, _), node in heads.items()]


def _instance(task: _Task) -> Instance:
    given = task.given
    decided = {role.name for role in given.roles if role.null not in (None, "unknown")}
    heads = [(name, node) for name, node in _one_head_a_role(task) if name not in decided]
    roles = roles_at(task.graph, task.target.node, heads)
    if task.frame == given.frame and not roles:
        return given
    found = {role.name for role in roles}
    return replace(
        given,
        frame=task.frame,
        lu=task.target.unit,
        roles=roles + tuple(role for role in given.roles if role.name not in found),
        status="proposed",
        confidence=round(task.confidence, 4),
        provenance={**given.provenance, "origin": "labeler"},
    )
