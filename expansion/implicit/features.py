"""What speaks for a phrase as the antecedent of a missing role, and for there being one."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property

from expansion.implicit.cases import Case, Features, Rows
from expansion.implicit.discourse import numbered_role
from expansion.implicit.phrases import Phrase
from expansion.implicit.preferences import ANY, Preferences, guess_from_name
from expansion.implicit.queries import RoleQuery
from expansion.implicit.resolver import NARRATION, Placed
from expansion.implicit.words import KINDS, PERSON, Shares, mean_of
from expansion.sentences import Mention, Span, overlap
from expansion.syntax import arguments

_SALIENCE = {"subject": 1.0, "object": 0.7, "recipient": 0.7, "possessor": 0.6}
_MARGINAL = 0.4
_DEFINITE = frozenset({"the", "this", "that", "these", "those", "der", "dieser"})
_EAGER = 4  # scaled up, a feature is held less firmly to its prior, and learns from a few links
_FADING = 0.75  # of a mention's salience, with each sentence


def case_of(query: RoleQuery, preferences: Preferences, shown: range | None = None) -> Case:
    discourse, describer = query.discourse, _Describer(query, preferences)
    mentions, entities, rows = [], [], []
    for placed, entity in zip(discourse.mentions, discourse.entities, strict=True):
        if (shown is None or placed.sentence in shown) and (span := describer.span(placed)):
            mentions.append(Mention(discourse.sentences[placed.sentence].id, (span,)))
            entities.append(entity)
            rows.append(describer.entity(entity) | describer.mention(placed, span))
    return Case(query.key, mentions, entities, Rows.of(rows), describer.role())


class _Describer:
    def __init__(self, query: RoleQuery, preferences: Preferences) -> None:
        self.query, self.preferences, self.discourse = query, preferences, query.discourse
        roleset, role = query.roleset, query.role
        guess = guess_from_name(query.name, self.discourse.nouns)
        if roleset and role in roleset.kinds:
            guess = mean_of([roleset.kinds[role], roleset.described[role]])
        self.expected = preferences.expected(query.frame, query.name, guess)
        self.agency = self.expected[0]
        self.branch = list(query.graph.upwards(query.node))
        self.turn = self.discourse.turns[query.position][query.node]
        self._entities: dict[Hashable, Features] = {}

    def span(self, placed: Placed) -> Span | None:
        """Return a mention's span. One above the target is cut to what does not hold the target."""
        query, phrase = self.query, placed.phrase
        span: Span | None = phrase.span
        if placed.sentence != query.position:
            return span
        if phrase.node in self.branch[1:] and overlap(query.instance.target, (phrase.span,)):
            below = self.branch[self.branch.index(phrase.node) - 1]
            span = arguments.clause(query.graph, phrase.node, below)
        return None if not span or overlap(query.taken, (span,)) else span

    def mention(self, placed: Placed, span: Span) -> Features:
        query, phrase = self.query, placed.phrase
        distance = query.position - placed.sentence
        fading = math.log1p(abs(distance))
        affinity = self.preferences.affinity(query.frame, query.name, phrase.lemma)
        is_across = (placed.turn == NARRATION) != (self.turn == NARRATION)
        row: Features = {
            "distance: log": fading,
            "distance: following": distance < 0,
            "distance: far": distance > 2,
            f"form: {phrase.form}": 1,
            "preference: word": affinity,
            "speech: across quotation marks": is_across,
        }
        if phrase.form == "clause":
            graph = self.discourse.graphs[placed.sentence]
            row["form: clause, its share of the sentence"] = (span[1] - span[0]) / len(graph.text)
            row["distance: log, of a clause"] = fading
        else:
            row["salience: function"] = _SALIENCE.get(phrase.attachment.function, _MARGINAL)
            row["distance: log, of a place"] = fading * phrase.kinds[1]
        return row if distance else row | self._in_sentence(phrase)

    def _in_sentence(self, phrase: Phrase) -> Features:
        row: Features = {"syntax: after the target": phrase.node > self.query.node}
        if phrase.node in self.branch:
            row["syntax: above the target"] = 1
        elif phrase.attachment.governor in self.branch[1:] and phrase.form != "clause":
            row["syntax: argument of a word above"] = 1
        return row

    def entity(self, entity: Hashable) -> Features:
        if entity not in self._entities:
            members = self.discourse.members[entity]
            row = self._salience(members) | self._preference(members)
            self._entities[entity] = row | self._relations.get(entity, {})
        return self._entities[entity]

    def _salience(self, members: list[Placed]) -> Features:
        here = self.query.position
        weight = sum(
            _SALIENCE.get(m.phrase.attachment.function, _MARGINAL)
            * _FADING ** abs(here - m.sentence)
            for m in members
        )
        phrases = [member.phrase for member in members]
        return {
            "salience: mentioned again": len(members) > 1,
            "salience: recent and prominent": math.log1p(weight),
            "salience: distance": math.log1p(min(abs(here - m.sentence) for m in members)),
            "salience: definite": any(phrase.determiner in _DEFINITE for phrase in phrases),
            "speech: we": any(p.pronoun and p.pronoun[:2] == (1, True) for p in phrases),
        }

    def _preference(self, members: list[Placed]) -> Features:
        # What a noun says of an entity counts, and "it" and "they" say little.
        telling = [m for m in members if m.phrase.form == "noun"] or members
        is_person = any(m.phrase.pronoun and m.phrase.personhood == 1 for m in members)
        kinds = PERSON if is_person else mean_of([member.phrase.kinds for member in telling])
        shown = {name: share for name, share in zip(KINDS, kinds, strict=True) if share}
        return {
            "preference: kind": _fit(kinds, self.expected),
            "preference: person": (kinds[0] - 0.5) * (self.agency - 0.4) * 4,
            **{f"kind: {name}": share for name, share in shown.items()},
            **{f"predicate: {self.query.key}, {name}": _EAGER * s for name, s in shown.items()},
        }

    @cached_property
    def _relations(self) -> dict[Hashable, Features]:
        """Describe how entities stand to the target, its speaker, and other predicates nearby."""
        query, discourse, graph = self.query, self.discourse, self.query.graph
        relations: dict[Hashable, Features] = defaultdict(dict)
        order = "first" if query.is_first_role else "further"
        subject = arguments.understood_subject(graph, query.node)
        controller = arguments.controller(graph, query.node)
        for placed, entity in zip(discourse.mentions, discourse.entities, strict=True):
            at, node = placed.phrase.attachment, placed.phrase.node
            is_here = placed.sentence == query.position
            if is_here and at.governor == query.node and at.function in _SALIENCE:
                relations[entity]["roles: another of this target"] = 1
            elif is_here and node == subject:
                relations[entity][f"roles: understood subject, for a {order} role"] = 1
            elif is_here and node == controller:
                relations[entity][f"roles: subject above, for a {order} role"] = 1
            elif numbered_role(at) == query.role and (
                discourse.graphs[placed.sentence].lemma(at.governor) == graph.lemma(query.node)
            ):
                relations[entity]["roles: the same of the same word"] = 1
        for entity, name in self._voices():
            relations[entity][name] = self.agency
        for entity, name in self._marked_roles():
            relations[entity][name] = 1
        return relations

    def _voices(self) -> Iterator[tuple[Hashable, str]]:
        query, voice = self.query, self.discourse.voice
        quoted = [turn for turn in self.discourse.turns[query.position] if turn != NARRATION]
        if self.turn == NARRATION and quoted:
            yield voice(quoted[0], 2), "speech: listener of what is quoted"
            return
        yield voice(self.turn, 1), "speech: speaker"
        yield voice(self.turn, 2), "speech: listener"
        if query.is_first_role and arguments.is_imperative(query.graph, query.node):
            yield voice(self.turn, 2), "speech: listener of a command"

    def _marked_roles(self) -> list[tuple[Hashable, str]]:
        query, found = self.query, []
        for entity, filling in self.discourse.fillings(query.position, query.instance):
            if filling.role != query.role:
                kind = "roles" if filling.is_overt else "links"
                found.append((entity, f"{kind}: another of this target"))
        for entity, filling in self.discourse.all_fillings:
            is_here = filling.sentence == query.position
            if filling.role == query.role and not (
                is_here and filling.instance.target == query.instance.target
            ):
                if filling.instance.frame == query.frame:
                    found.append((entity, "marked: the same role of the same frame"))
                elif not query.roleset:
                    found.append((entity, "marked: a role of the same name"))
        return found

    def role(self) -> Features:
        query, graph = self.query, self.query.graph
        role, pos = query.role, query.part_of_speech
        row: Features = {
            "role: any": 1,
            f"role: of a {pos}": 1,
            "role: passive": graph.is_passive(query.node),
            "role: overt ones": len(query.spoken),
            "role: in speech": self.turn != NARRATION,
            f"name: {role}": 1,
            f"predicate: {query.frame}": 1,
            f"predicate: {query.key}": 1,
            **{f"role: wants a {k}": share for k, share in zip(KINDS, self.expected, strict=True)},
        }
        if roleset := query.roleset:
            row["roleset: how often it is spoken"] = math.log(roleset.rate(role) + 0.01) + 2
            row["roleset: lacks the role"] = role not in roleset.kinds
            row["roleset: the parse has it"] = role in query.spoken
        return row


def _fit(kinds: Shares, expected: Shares) -> float:
    ratios = (k * e / usual for k, e, usual in zip(kinds, expected, ANY, strict=True))
    return math.log(sum(ratios) + 0.05)
