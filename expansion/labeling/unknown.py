"""Frames for a unit that the lexicon lacks: likely candidates, and the evidence for each."""

from collections.abc import Callable, Sequence

import numpy as np

from expansion.encoding.static import NamedVectors, WordVectors
from expansion.labeling.candidates import Candidate
from expansion.labeling.memory import unit_length, views
from expansion.labeling.model import DefaultModel
from expansion.languages import settings_of
from expansion.learning.evidence import Evidence
from expansion.learning.network import Floats
from expansion.similarity.frames import FrameCandidates, Relative

_NOMINATED = 6  # frames, by each kind of evidence
_BY_WORDNET: dict[str, Callable[[Relative], float]] = {
    "related": lambda relative: relative.strength,
    "usually related": lambda relative: 5 * relative.usualness,
    "usually synonymous": lambda relative: 5 * relative.usualness * (relative.strength == 1),
    "usually narrower than": lambda relative: (
        5 * relative.usualness * (relative.relation == "broader")
    ),
    "derived": lambda relative: 20 * relative.usualness * (relative.relation == "derived"),
}


class UnknownUnits:
    def __init__(self, model: DefaultModel) -> None:
        self.model, inventory, source = model, model.inventory, model.embedding.source
        self.frame_scorer = FrameCandidates({f: inventory.units_of(f) for f in inventory.roles})
        named = settings_of(model.language).vectors
        fallback = NamedVectors(named, model.language) if named else None
        self.vectors = source if isinstance(source, NamedVectors | WordVectors) else fallback

    def lexical_scores(self, units: Sequence[str]) -> dict[str, Floats]:
        """Return an array (units, frames) for each kind of evidence that needs no sentence."""
        scores = {"same stem": self.frame_scorer.by_spelling(units)}
        if self.vectors:
            counts = self.model.memory.unit_counts
            for name, weights in (("centroid", None), ("weighted centroid", counts)):
                scores[name] = 10 * self.frame_scorer.by_centroids(units, self.vectors.of, weights)
        if self.model.language == "en":
            for name, weigh in _BY_WORDNET.items():
                scores[name] = np.log1p(self.frame_scorer.by_wordnet(units, weigh))
        return scores

    def evidence(self, candidates: Sequence[Candidate]) -> tuple[list[list[str]], Evidence]:
        """Return each target's likely frames, the same for all of a unit, and a row for each.

        A word mostly keeps to one sense, so the mean over its candidates counts too.
        """
        units, owners = np.unique([each.unit for each in candidates], return_inverse=True)
        lexical = self.lexical_scores(units.tolist())
        frames, memory = self.frame_scorer.frames, self.model.memory
        typical = np.zeros((len(units), memory.centroids.shape[1]), np.float32)
        np.add.at(typical, owners, unit_length(views(candidates)[:, 0]))
        centroids = dict(zip(memory.rows_of_frame, memory.centroids, strict=True))
        usage = np.array([centroids.get(frame, 0 * typical[0]) for frame in frames])
        in_use = 10 * unit_length(typical) @ usage.T
        lexical["used alike"] = in_use
        is_nominated = np.zeros(in_use.shape, bool)
        for scores in lexical.values():
            best = np.argsort(-scores, axis=1, kind="stable")[:, :_NOMINATED]
            rows = np.arange(len(units))[:, None]
            is_nominated[rows, best] |= (scores[rows, best] > 0) | (scores is in_use)

        target_rows, columns = np.nonzero(is_nominated[owners])
        nominees = [[frames[n] for n in np.flatnonzero(row)] for row in is_nominated]
        choices = [nominees[owner] for owner in owners]
        found = self.model.frames.evidence(candidates, choices, memory, self.model.inventory)
        here = {name: column for name, column in found.items() if not name.startswith("unit ")}
        _, pairs = np.unique(owners[target_rows] * len(frames) + columns, return_inverse=True)
        return choices, {
            **{name: scores[owners[target_rows], columns] for name, scores in lexical.items()},
            **here,
            "always": np.ones(len(columns)),
            "frames": np.full(len(columns), np.log(np.clip(len(frames), 30, 1000) / 30)),
            **{
                f"{name}, for the unit": (np.bincount(pairs, column) / np.bincount(pairs))[pairs]
                for name, column in here.items()
                if name == "network" or name.startswith(("frame nearest", "frame mean"))
            },
        }
