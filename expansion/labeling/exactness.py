"""Evidence that an annotation's roles need no edit. The network alone is too sure of itself."""

from collections.abc import Sequence

import numpy as np

from expansion.labeling.roles import Annotation
from expansion.labeling.words import Candidate
from expansion.learning.evidence import Evidence, logit


def exactness_evidence(
    candidates: Sequence[Candidate],
    annotations: Sequence[Annotation],
    memories: Evidence,
    examples: int,
) -> Evidence:
    """`memories` is the memory's evidence for each candidate's frame."""
    probability, weakest, runner_up = np.array([a[1:] for a in annotations]).reshape(-1, 3).T
    counts = np.array([len(annotation.roles) for annotation in annotations])
    words = [sum(last - first + 1 for first, last in a.roles) for a in annotations]
    is_verb = np.array([candidate.unit.endswith(".v") for candidate in candidates])
    sureness = logit(probability)
    return {
        "always": np.ones(len(candidates)),
        "probability": sureness,
        "high probability": np.maximum(sureness - 1.5, 0),
        "weakest role": logit(weakest) * (counts > 0),
        "runner-up": logit(runner_up),
        "roles": counts,
        "no role": counts == 0,
        "verb without a role": is_verb & (counts == 0),
        "verb": is_verb,
        "words in roles": np.log1p(words),
        "lessons": np.full(len(candidates), np.log(examples / 1000)),
        **{name: memories[name] for name in ("unit seen", "frame seen", "frame unseen")},
        **{name: memories[name] for name in ("unit nearest target", "frame nearest target")},
    }
