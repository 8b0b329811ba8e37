"""The trainer behind `--method thesis`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy import sparse

from expansion.alignment.aligner import Similarity
from expansion.alignment.seeds import Seed, prepare_seeds
from expansion.errors import InputError
from expansion.implicit.cases import OWN
from expansion.implicit.examples import searched_documents
from expansion.labeling.inventory import unit_frames
from expansion.lexicon import Lexicon
from expansion.progress import Progress
from expansion.sentences import Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import Mapping, map_instance
from expansion.syntax.units import UnitIndex, unit_key
from expansion.thesis.features import frame_features, role_candidates, role_features
from expansion.thesis.labeler import ThesisLabeler, ThesisModel
from expansion.thesis.linker import ThesisLinker, prepare_thesis_linker
from expansion.thesis.proposer import ThesisProposer
from expansion.thesis.svm import BIAS, encode, fit_binary, fit_pairwise
from expansion.trainer import Trainer

RECOGNITION_COST = 0.1


class ThesisTrainer(Trainer[ThesisLabeler]):
    def train(
        self,
        sentences: Sequence[Sentence],
        *,
        corpus: Sequence[Sentence] = (),
        with_proposals: bool = False,
    ) -> ThesisLabeler:
        """Train the three stages: frame labeling, role recognition, role classification."""
        language, progress = self.language, self.progress
        statuses = ("approved", "proposed") if with_proposals else ("approved",)
        sentences = [
            replace(s, frames=tuple(i for i in s.frames if i.frame and i.status in statuses))
            for s in sentences
        ]
        instances, lexicon = _instances(
            sentences, self.lexicon.covering(sentences), language, progress
        )
        if not instances:
            raise InputError("There is nothing to learn from: no approved annotation has a frame.")
        listed = unit_frames(lexicon)
        frames_of = {unit_key(unit): frames for unit, frames in listed.items()}
        frame_roles = {frame.name: [role.name for role in frame.roles] for frame in lexicon.frames}

        frame_examples: list[list[str]] = []
        role_examples: list[list[str]] = []
        is_role: list[bool] = []
        of_frame: dict[str, list[int]] = defaultdict(list)
        roles_of_frame: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for done, (frame, unit, mapping) in enumerate(instances):
            progress("Collecting features", done, len(instances))
            graph, target, key = mapping.graph, mapping.target, unit_key(unit)
            of_frame[frame].append(done)
            frame_examples.append(frame_features(graph, target, str(key), frames_of[key]))
            names = {role.node: role.name for role in mapping.roles}
            nodes = sorted({*role_candidates(graph, target), *names})
            numbered = enumerate(nodes, len(role_examples))
            roles_of_frame[frame] += [(row, names[node]) for row, node in numbered if node in names]
            is_role += [node in names for node in nodes]
            role_examples += role_features(graph, target, str(key), frame_roles[frame], nodes)

        columns = {BIAS: 0}
        examples = encode(frame_examples + role_examples, columns, grow=True)
        frame_matrix, role_matrix = examples[: len(instances)], examples[len(instances) :]
        rivals = sorted(
            {
                pair
                for frames in listed.values()
                for pair in combinations([frame for frame in frames if frame in of_frame], 2)
            }
        )
        progress("Learning to recognise roles", 0, 0)
        weights = [fit_binary(role_matrix, is_role, RECOGNITION_COST)]
        frame_rows: dict[str, dict[str, int]] = defaultdict(dict)
        for first, second in rivals:
            progress("Training", len(weights), len(rivals) + len(roles_of_frame))
            frame_rows[first][second] = len(weights)
            labels = [first] * len(of_frame[first]) + [second] * len(of_frame[second])
            weights.append(fit_pairwise(frame_matrix[of_frame[first] + of_frame[second]], labels))
        role_rows, next_row = {}, len(weights)
        for frame, found in roles_of_frame.items():
            progress("Training", len(weights), len(rivals) + len(roles_of_frame))
            weights.append(
                fit_pairwise(role_matrix[[row for row, _ in found]], [n for _, n in found])
            )
            role_rows[frame] = next_row
            next_row += weights[-1].shape[0]
        model = ThesisModel(
            language,
            listed,
            {frame: len(rows) for frame, rows in of_frame.items()},
            frame_roles,
            {frame: sorted({name for _, name in found}) for frame, found in roles_of_frame.items()},
            dict(frame_rows),
            role_rows,
            list(columns),
            sparse.vstack(weights, format="csr", dtype=np.float32),
        )
        return ThesisLabeler(model)

    def with_linker(self, labeler: ThesisLabeler, sentences: Sequence[Sentence]) -> ThesisLabeler:
        corpora = {OWN: sentences, **self.others}
        if not any(map(searched_documents, corpora.values())):
            return labeler
        linker = self.untrained_linker(sentences)
        examples = {name: linker.examples(some, self.progress) for name, some in corpora.items()}
        return ThesisLabeler(replace(labeler.model, linker=linker.fitted(examples)))

    def untrained_linker(self, sentences: Sequence[Sentence]) -> ThesisLinker:
        corpora = {OWN: sentences, **self.others}
        return prepare_thesis_linker(corpora, self.language, self.lexicon, self.progress)

    def seeds(self, sentences: Sequence[Sentence]) -> list[Seed]:
        return prepare_seeds(sentences, self.language, self.progress)

    def problem(self, seed: Seed) -> str | None:
        return seed.problem

    def proposer(
        self, seeds: Sequence[Seed], labeler: ThesisLabeler | None, similarity: Similarity
    ) -> ThesisProposer:
        return ThesisProposer(seeds, self.language, self.lexicon, similarity)


def _instances(
    sentences: Sequence[Sentence], lexicon: Lexicon, language: str, progress: Progress
) -> tuple[list[tuple[str, str, Mapping]], Lexicon]:
    """Return each instance's frame, unit and nodes, and the lexicon with those units added."""
    index = UnitIndex(lexicon.unit_names(), language)
    instances, named = [], []
    for done, sentence in enumerate(sentences):
        progress("Mapping roles to heads", done, len(sentences))
        graph = Graph(sentence.text, sentence.tokens)
        for instance in sentence.frames:
            if instance.frame and sentence.tokens:
                unit = index.of_instance(graph, instance).unit
                instances.append((instance.frame, unit, map_instance(graph, instance)))
                named.append(replace(instance, lu=unit))
    return instances, lexicon.covering([Sentence("", frames=tuple(named))])
