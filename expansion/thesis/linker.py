"""The system of Feizabadi 2018, 5.3: predominant role sets, three sentences, and Naive Bayes."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np

from expansion.implicit.cases import OWN, Case, Design, Features, Rows, group_of
from expansion.implicit.chains import matches
from expansion.implicit.discourse import Discourse, numbered_role
from expansion.implicit.examples import LinkExample
from expansion.implicit.preferences import role_key
from expansion.implicit.queries import RoleQuery
from expansion.implicit.ranker import Ranker, Ranking, ScoredMention
from expansion.implicit.rolesets import fetch_knowledge
from expansion.learning.evidence import Weights
from expansion.learning.scorer import sigmoid
from expansion.lexicon import Lexicon
from expansion.progress import Progress, silent
from expansion.sentences import Mention, Role, Sentence, overlap
from expansion.syntax.phrases import span_around

WINDOW = 2  # sentences before the target's
_PREDOMINANT = "predominant role set: has it"
_CONSTITUENTS = {
    **dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM"), "NP"),
    **dict.fromkeys(("VERB", "AUX"), "VP"),
    **{"ADP": "PP", "ADJ": "ADJP", "ADV": "ADVP"},
}


@dataclass(frozen=True)
class ThesisLinker(Ranker):
    """Naive Bayes as log odds: `prior`, and a weight for each value of each feature."""

    language: str
    predominant: dict[str, list[str]] = field(default_factory=dict)  # by the corpus's overt roles
    expected: dict[str, list[str]] = field(default_factory=dict)  # the lexicon's core roles
    spellings: dict[str, str] = field(default_factory=dict)  # of each `role_key`
    weights: Weights = field(default_factory=dict)
    prior: float = 0
    filters: bool = True  # by the predominant role set, unless a study leaves that out
    links: int = 0
    decides: bool = True
    reads_whole_documents: ClassVar[bool] = True
    names_missing_roles: ClassVar[bool] = True

    def missing_roles(self, query: RoleQuery) -> list[Role]:
        missing = sorted(self._predominant(query) - query.spoken)
        return [Role(self.spellings.get(key, key), null="unknown") for key in missing]

    def _predominant(self, query: RoleQuery) -> set[str]:
        if (roleset := query.roleset) and roleset.patterns:
            return set(max(roleset.patterns, key=roleset.patterns.__getitem__).split())
        return set(self.predominant.get(query.frame, ()))

    def case(self, query: RoleQuery, shown: range | None = None) -> Case:
        discourse, here, counts = query.discourse, query.position, _table(query.discourse)
        roles = query.roleset.kinds if query.roleset else self.expected.get(query.frame, ())
        explicit = [] if query.instance.overt_roles else query.arguments
        taken = {node for node in explicit if numbered_role(query.arguments[node])}
        mentions, rows = [], []
        for position in range(max(0, here - WINDOW), here + 1):
            graph = discourse.graphs[position]
            for node, token in enumerate(
                graph.tokens if shown is None or position in shown else ()
            ):
                if token.pos not in _CONSTITUENTS or graph.is_auxiliary(node):
                    continue
                span = span_around(graph, node, graph.subtree(node))
                if not span or (
                    position == here and (node in taken or overlap(query.taken, (span,)))
                ):
                    continue
                mentions.append(Mention(discourse.sentences[position].id, (span,)))
                values = {
                    "expected roles": " ".join(sorted(roles)),
                    "word frequency": counts.lemmas[graph.lemma(node)].bit_length(),
                    "part of speech": token.tag or token.pos,
                    "constituent type": _CONSTITUENTS[token.pos],
                    "distance": here - position,
                    **counts.describe(position, node, query.role),
                }
                rows.append({f"{name}: {value}": 1.0 for name, value in values.items()})
        about: Features = {_PREDOMINANT: query.role in self._predominant(query)}
        return Case(query.key, mentions, list(mentions), Rows.of(rows), about)

    def answer(self, case: Case, *, is_definite: bool, limit: int = 5) -> Ranking:
        scores = case.rows.scores(self.weights) + self.prior
        shares, found = sigmoid(scores).tolist(), list[ScoredMention]()
        for number in np.argsort(-scores, kind="stable").tolist():
            mention = case.mentions[number]
            if len(found) < limit and not any(matches(mention, c.mention) for c in found):
                found.append(ScoredMention(mention, shares[number]))
        is_searched = case.about[_PREDOMINANT] or not self.filters
        best = max(shares, default=0) if is_definite or is_searched else 0
        return Ranking(tuple(found), best, min(best, 1 - best))

    def is_worth_linking(self, ranking: Ranking) -> bool:
        return ranking.recoverable > 0.5

    def fitted(
        self, corpora: Mapping[str, Sequence[LinkExample]], without: Collection[str] = ()
    ) -> Self:
        """With several corpora, each feature counts once for all of them and once for the own."""
        filters = group_of(_PREDOMINANT) not in without
        asked = {
            name: [x for x in some if x.answers or x.case.about[_PREDOMINANT] or not filters]
            for name, some in corpora.items()
        }
        everything = [example for some in asked.values() for example in some]
        weights, prior = _log_odds(everything, without)
        if 0 < len(asked.get(OWN, ())) < len(everything):
            own, prior = _log_odds(asked[OWN], without)
            weights = {name: weight + own.get(name, 0) for name, weight in weights.items()}
        links = sum(bool(example.answers) for example in everything)
        return replace(self, weights=weights, prior=prior, filters=filters, links=links)


def _log_odds(examples: Sequence[LinkExample], without: Collection[str]) -> tuple[Weights, float]:
    """Estimate the features' weights and the prior, with Laplace's smoothing."""
    if not examples:
        return {}, 0
    design = Design.of({OWN: [example.case.rows for example in examples]}, without)
    is_right = np.concatenate([example.is_right for example in examples])
    values = Counter(map(group_of, design.names))
    sizes = np.array([values[group_of(name)] for name in design.names])
    right, wrong = (
        np.log((design.matrix.T @ rows.astype(float) + 1) / (rows.sum() + sizes))
        for rows in (is_right, ~is_right)
    )
    return design.weights(right - wrong), math.log((is_right.sum() + 1) / ((~is_right).sum() + 1))


class _Table:
    """The counts that the features take over a whole document."""

    def __init__(self, discourse: Discourse) -> None:
        self._discourse = discourse
        self.lemmas = Counter(g.lemma(node) for g in discourse.graphs for node in range(len(g)))
        pairs = list(zip(discourse.mentions, discourse.entities, strict=True))
        self._entities = {(m.sentence, m.phrase.node): entity for m, entity in pairs}
        self._roles: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for entity, filling in discourse.all_fillings:
            if filling.is_overt:
                self._roles[entity][filling.role] += 1
        for mention, entity in () if self._roles else pairs:
            if role := numbered_role(mention.phrase.attachment):
                self._roles[entity][role] += 1

    def describe(self, position: int, node: int, role: str) -> dict[str, object]:
        entity, graph = self._entities.get((position, node)), self._discourse.graphs[position]
        members = self._discourse.members.get(entity, [])
        filled = self._roles.get(entity, Counter())
        lemma, pos = graph.lemma(node), graph.tokens[node].pos
        if pos == "PRON":
            lemma = next((m.phrase.lemma for m in members if m.phrase.form == "noun"), "")
        is_nominal = _CONSTITUENTS[pos] == "NP"
        return {
            "semantic type": self._discourse.nouns.supersense(lemma) if is_nominal else pos,
            "salience": len(members) > 1,
            "previous role": bool(filled),
            "same role": role in filled,
            "role percentage": 20 * round(5 * filled[role] / max(filled.total(), 1)),
        }


_table = lru_cache(maxsize=1)(_Table)


def prepare_thesis_linker(
    corpora: Mapping[str, Sequence[Sentence]],
    language: str,
    lexicon: Lexicon,
    progress: Progress = silent,
) -> ThesisLinker:
    """Return a linker that knows the role sets, and no link yet."""
    everything = [sentence for some in corpora.values() for sentence in some]
    fetch_knowledge(everything, language, progress)
    patterns: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for instance in (i for s in reversed(everything) for i in s.frames if i.status == "approved"):
        spellings |= {role_key(role.name): role.name for role in instance.roles}
        if instance.frame and instance.overt_roles:
            patterns[instance.frame][_keys(role.name for role in instance.overt_roles)] += 1
    expected = {
        frame.name: list(_keys(r.name for r in frame.roles if r.core_type.startswith("Core")))
        for frame in lexicon.covering(everything).frames
    }
    # A peripheral role is never missing.
    predominant = {
        frame: [key for key in counts.most_common(1)[0][0] if key in expected[frame]]
        for frame, counts in patterns.items()
    }
    return ThesisLinker(language, predominant, expected, spellings)


def _keys(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(map(role_key, names))))
