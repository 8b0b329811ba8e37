"""The probability that a proposal needs no edit, and how reviewers' decisions correct it."""

from collections.abc import Mapping, Sequence

import numpy as np

from expansion.labeling.candidates import extents
from expansion.labeling.labeler import Prediction
from expansion.labeling.model import DefaultModel
from expansion.learning.evidence import Evidence, Weights, logit, refit, weigh
from expansion.learning.scorer import sigmoid
from expansion.protocols import Match

Features = Mapping[str, float]
"""The evidence for one proposal. Whoever stores it with a decision can learn from that later."""

_L2 = 4  # as much as some twenty decisions


def proposal_features(prediction: Prediction, match: Match | None) -> dict[str, float]:
    found = prediction.annotation.roles.items()
    projected = extents(prediction.candidate, match.roles).items() if match else {}.items()
    shares = prediction.confidence, prediction.frame_probability, prediction.target_probability
    labeler, frame, target = logit(np.array(shares)).tolist()
    return {
        "always": 1,
        "labeler": labeler,
        "sure labeler": max(labeler - 1, 0),
        "frame doubt": min(frame - 4, 0) / 4,
        "target doubt": min(target - 4, 0) / 4,
        "unmarked": not prediction.is_marked,
        "no seed": match is None,
        "other unit": bool(match and not match.is_same_unit),
        "alignment score": 4 * (match.alignment.similarity - 0.5) if match else 0,
        "margin": 4 * match.margin if match else 0,
        "roles covered": bool(match and match.alignment.covers_roles),
        "agreement": 2 * len(found & projected) / max(len(found) + len(projected), 1),
        "full agreement": found == projected,
    }


def calibrated(model: DefaultModel, decisions: Sequence[tuple[Features, bool]] = ()) -> Weights:
    """Refit the prior to decisions: a proposal's features, and whether it was accepted unedited."""
    weights = model.prior("proposal")
    if not decisions:
        return weights
    evidence = as_evidence([each for each, _ in decisions], weights)
    return refit(weights, evidence, np.array([d for _, d in decisions]), l2=_L2)


def confidences(weights: Weights, proposals: Sequence[Features]) -> list[float]:
    shares: list[float] = sigmoid(weigh(weights, as_evidence(proposals, weights))).tolist()
    return shares


def as_evidence(proposals: Sequence[Features], names: Mapping[str, float]) -> Evidence:
    return {name: np.array([float(each.get(name, 0)) for each in proposals]) for name in names}
