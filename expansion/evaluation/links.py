"""How well antecedents are found. A link to any mention of a chain is the same link."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from expansion.evaluation.scores import trimmed_target
from expansion.implicit.chains import chains_of, matches, right_answers
from expansion.implicit.examples import is_settled
from expansion.sentences import Mention, Sentence

RESAMPLES = 2000
MEASURES = ("top_1", "top_5", "link_precision", "link_recall", "link_f1")


class Outcome(NamedTuple):
    """The result of a linker for one missing role."""

    is_link: bool  # in the gold
    rank: int  # of the first right candidate, from 1; 0 if there is none
    is_claimed: bool  # the system calls it a DNI, and has a candidate


def rank_among(guesses: Iterable[Mention], answers: Sequence[Mention]) -> int:
    hits = (any(matches(guess, answer) for answer in answers) for guess in guesses)
    return next((rank for rank, hit in enumerate(hits, 1) if hit), 0)


def outcomes(gold: Sequence[Sentence], predicted: Iterable[Sentence]) -> list[Outcome]:
    """Judge the missing roles of the gold's targets, but for DNIs that the gold leaves open."""
    guessed = {
        (s.id, s.text, trimmed_target(s.text, i)): {
            role.name: [*filter(None, [role.antecedent]), *role.candidates]
            for role in i.roles
            if role.null == "DNI"
        }
        for s in predicted
        for i in reversed(s.frames)
    }
    by_document = defaultdict(list)
    for sentence in gold:
        by_document[sentence.document].append(sentence)
    found = []
    for document in by_document.values():
        chains = chains_of(document)
        for sentence, instance in ((s, i) for s in document for i in s.frames):
            place = sentence.id, sentence.text, trimmed_target(sentence.text, instance)
            guesses = dict(guessed.get(place, {}))
            for role in instance.roles:
                if is_settled(role) or role.null == "DNI":
                    mine, answers = guesses.pop(role.name, []), right_answers(role, chains)
                    if is_settled(role):
                        found.append(Outcome(bool(answers), rank_among(mine, answers), bool(mine)))
            found += [Outcome(False, 0, True) for mine in guesses.values() if mine]
    return found


def link_scores(found: Sequence[Outcome]) -> dict[str, float]:
    """Return the number of links, and each of the MEASURES as a percentage."""
    counts = _counts(found).sum(axis=0)
    return {"links": int(counts[0])} | dict(
        zip(MEASURES, _measures(counts).round(1).tolist(), strict=True)
    )


def interval(found: Sequence[Outcome], measure: str) -> tuple[float, float]:
    """Return the measure's 95% confidence interval by the bootstrap."""
    low, high = np.percentile(_resampled(found, measure), [2.5, 97.5]).round(1).tolist()
    return low, high


def bootstrap(first: Sequence[Outcome], second: Sequence[Outcome], measure: str) -> float:
    """Return the two-sided p that two systems' answers to the same roles differ by chance."""
    gaps = _resampled(first, measure) - _resampled(second, measure)
    rarer = min((gaps <= 1e-9).sum(), (gaps >= -1e-9).sum())
    return float(min(1, 2 * (1 + rarer) / (1 + RESAMPLES)))


def _resampled(found: Sequence[Outcome], measure: str) -> NDArray[np.float64]:
    """Return the measure in each sample. The seed is fixed, so two systems get the same ones."""
    counts, random = _counts(found), np.random.default_rng(0)
    samples = (random.integers(max(len(found), 1), size=len(found)) for _ in range(RESAMPLES))
    totals = np.array([counts[sample].sum(axis=0) for sample in samples])
    return _measures(totals)[:, MEASURES.index(measure)]


def _counts(found: Sequence[Outcome]) -> NDArray[np.float64]:
    rows = [
        (link, rank == 1, 0 < rank <= 5, claimed, claimed and rank == 1)
        for link, rank, claimed in found
    ]
    return np.array(rows, float).reshape(-1, 5)


def _measures(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    links, first, five, claimed, right = np.moveaxis(counts, -1, 0)
    parts = np.stack([first, five, right, right, 2 * right], axis=-1)
    wholes = np.stack([links, links, claimed, links, links + claimed], axis=-1)
    return np.asarray(100 * parts / np.maximum(wholes, 1))
