"""The default linker, which ranks the antecedents of a missing role, usefully even untrained.

Everything is said with `Sentence`s, whose ids are unique in their document:

- A link is a `Role` with `null="DNI"` and an `antecedent`.
- A DNI with the flag `NOT_RECOVERABLE` was looked at and has none. One with neither is open.
- A chain is the `Coreferent`s with one name in the `coreference` of a document's sentences.

`train_linker` takes parsed sentences in document order. Overt roles show what fills each role.
A link trains the ranking if the `BEFORE` sentences before it and the `AFTER` after it are there
too, annotated or not; other unannotated sentences may be left out.

`rank` wants the same neighbourhood, and makes do with less. It calls no encoder.
"""

import json
import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from expansion.implicit.cases import OWN, Case, Design, Features, Rows, group_of
from expansion.implicit.examples import (
    LinkExample,
    is_settled,
    null_roles,
    overt_fillers,
    searched_documents,
)
from expansion.implicit.features import case_of
from expansion.implicit.preferences import Preferences
from expansion.implicit.queries import RoleQuery
from expansion.implicit.ranker import Ranker, Ranking, best_entities
from expansion.implicit.rolesets import try_to_fetch
from expansion.learning.evidence import Weights, likeliest
from expansion.learning.scorer import softmax
from expansion.progress import Progress, silent
from expansion.sentences import Sentence

PRIORS = Path(__file__).with_name("priors.json")
# The L2 penalties on the distance from the priors, chosen by cross-validation on the priors' text
_RANKING_L2, _RECOVERY_L2 = 15, 0.3
_WORTH_A_GUESS = 0.1
# Weights that are set by hand. Fitting starts from them, since a hundred links settle few. They
# were chosen with the training text of SemEval-2010 Task 10 in view. That text marks no overt roles
# and no DNI without an antecedent, so nothing but a project's own data tests the last four weights
# of the ranking, or that of _DEFINITE.
_DEFINITE = "said: it is definite"
_ASSUMED_RANKING = {
    "distance: log": -0.8,
    "distance: following": -1.2,
    "distance: far": -0.5,
    "distance: log, of a clause": -0.5,
    "distance: log, of a place": 0.4,
    "form: pronoun": 0.5,
    "form: other pronoun": -1.0,
    "form: clause": -0.5,
    "form: clause, its share of the sentence": 1.0,
    "kind: measure": -1.5,
    "preference: kind": 0.8,
    "preference: person": 0.5,
    "salience: function": 0.7,
    "salience: definite": 0.4,
    "salience: distance": -0.3,
    "speech: across quotation marks": -0.5,
    "speech: listener of what is quoted": 2.0,
    "speech: listener of a command": 3.0,
    "speech: we": 0.3,
    "syntax: after the target": -0.4,
    "syntax: above the target": -0.5,
    "syntax: argument of a word above": 0.4,
    "roles: another of this target": -2.5,
    "roles: understood subject, for a further role": -2.5,
    "roles: understood subject, for a first role": 0.5,
    "roles: subject above, for a first role": 0.5,
    "roles: the same of the same word": 1.5,
    "preference: word": 0.7,
    "marked: the same role of the same frame": 2.0,
    "marked: a role of the same name": 0.7,
    "links: another of this target": -2.0,
}
_ASSUMED_RECOVERY = {_DEFINITE: 2.5}


@cache
def _priors() -> dict[str, Weights]:
    return dict(json.loads(PRIORS.read_bytes()))


@dataclass(frozen=True)
class Linker(Ranker):
    """A linker has two log-linear models: one ranks phrases, one says whether any is meant."""

    language: str
    ranking: Weights = field(default_factory=lambda: dict(_priors()["ranking"]))
    recovery: Weights = field(default_factory=lambda: dict(_priors()["recovery"]))
    preferences: Preferences = field(default_factory=Preferences)
    settled: dict[str, int] = field(default_factory=dict)  # examples, by role and frame
    links: int = 0
    decides: bool = False

    def without_priors(self) -> Self:
        """Drop the fitted priors, for studies on the text that they come from, or to refit."""
        return replace(self, ranking=_ASSUMED_RANKING, recovery=_ASSUMED_RECOVERY)

    def case(self, query: RoleQuery, shown: range | None = None) -> Case:
        return case_of(query, self.preferences, shown)

    def answer(self, case: Case, *, is_definite: bool, limit: int = 5) -> Ranking:
        if not case.mentions:
            return Ranking((), 0, 0)
        candidates = best_entities(case, self._shares(case).tolist(), max(limit, 1))
        about = _about(case, is_definite)
        score = sum(self.recovery.get(name, 0) * value for name, value in about.items())
        recoverable = (1 + math.tanh(score / 2)) / 2
        # An answer tells most where there is one, we do not know it, and the role is new to us.
        novelty = 1 + 1 / (1 + self.settled.get(case.role, 0))
        doubt = 1 - candidates[0].probability
        return Ranking(candidates[:limit], recoverable, recoverable * doubt * novelty)

    def is_worth_linking(self, ranking: Ranking) -> bool:
        """Say whether to link. A guess raises F1 if its chance is above half of that F1."""
        best = ranking.candidates[0].probability if ranking.candidates else 0
        return ranking.recoverable > 0.5 or ranking.recoverable * best > _WORTH_A_GUESS

    def fitted(
        self, corpora: Mapping[str, Sequence[LinkExample]], without: Collection[str] = ()
    ) -> Self:
        examples = [example for some in corpora.values() for example in some]
        return replace(
            self,
            ranking=_kept(self.ranking, without) | self._fit_ranking(corpora, without),
            recovery=_kept(self.recovery, without) | self._fit_recovery(corpora, without),
            settled=dict(Counter(each.case.role for each in examples if is_settled(each.role))),
            links=sum(bool(example.answers) for example in examples),
        )

    def _shares(self, case: Case) -> NDArray[np.float64]:
        scores = case.rows.scores(self.ranking)
        return softmax(scores, np.array([len(scores)]))

    def _fit_ranking(
        self, corpora: Mapping[str, Sequence[LinkExample]], without: Collection[str]
    ) -> Weights:
        usable = {name: [x for x in some if x.is_right.any()] for name, some in corpora.items()}
        if not (truths := [example.is_right for some in usable.values() for example in some]):
            return {}
        rows = {name: [example.case.rows for example in some] for name, some in usable.items()}
        design, sizes = Design.of(rows, without), np.array([*map(len, truths)])
        start, is_right = design.start(self.ranking), np.concatenate(truths)
        return design.weights(likeliest(design.matrix, start, is_right, _RANKING_L2, sizes))

    def _fit_recovery(
        self, corpora: Mapping[str, Sequence[LinkExample]], without: Collection[str]
    ) -> Weights:
        labelled = {name: _recovery_examples(some) for name, some in corpora.items()}
        if not (truths := [truth for some in labelled.values() for _, truth in some]):
            return {}
        rows = {name: [Rows.of(row for row, _ in some)] for name, some in labelled.items() if some}
        design = Design.of(rows, without)
        start, is_right = design.start(self.recovery), np.array(truths)
        return design.weights(likeliest(design.matrix, start, is_right, _RECOVERY_L2))


def _kept(weights: Weights, without: Collection[str]) -> Weights:
    return {name: weight for name, weight in weights.items() if group_of(name) not in without}


def _about(case: Case, is_definite: bool) -> Features:
    return case.about | {_DEFINITE: 1} if is_definite else case.about


def _recovery_examples(examples: Sequence[LinkExample]) -> list[tuple[Features, bool]]:
    """List examples among DNIs and among all missing roles, if the corpus shows both outcomes."""
    definite = [(_about(x.case, True), bool(x.answers)) for x in examples if is_settled(x.role)]
    missing = [
        (x.case.about, bool(x.answers) if is_settled(x.role) else x.role.null == "DNI")
        for x in examples
    ]
    has_indefinite = any(example.role.null != "DNI" for example in examples)
    return definite * (not all(truth for _, truth in definite)) + missing * has_indefinite


def train_linker(
    sentences: Sequence[Sentence],
    language: str,
    *,
    others: Mapping[str, Sequence[Sentence]] | None = None,
    progress: Progress = silent,
) -> Linker:
    """Train on the approved instances, and on those of `others`: further corpora by name."""
    corpora = {OWN: sentences, **(others or {})}
    linker = prepare_linker(corpora, language, progress)
    examples = {name: linker.examples(some, progress) for name, some in corpora.items()}
    searched = (sentences[n] for document in searched_documents(sentences) for n in document)
    near, everywhere = (
        sum(len(null_roles(s.frames)) for s in some) for some in (searched, sentences)
    )
    return replace(linker.fitted(examples), decides=2 * near > everywhere)


def prepare_linker(
    corpora: Mapping[str, Sequence[Sentence]], language: str, progress: Progress = silent
) -> Linker:
    """Return a linker that has learned from the overt roles, and from no link yet."""
    everything = [sentence for some in corpora.values() for sentence in some]
    if searched_documents(everything):
        try_to_fetch(everything, language, progress)
    return Linker(language, preferences=Preferences.of(overt_fillers(everything, language)))
