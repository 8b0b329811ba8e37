"""Draft any frame's template from how its roles are realised, for a person to edit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from math import inf

from expansion.crowd.templates import AFTER, APART, BEFORE, PLACE, WORD, RoleQuestion
from expansion.lexicon import Frame, RoleDefinition
from expansion.sentences import Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import target_node
from expansion.syntax.valence import realisation

ValenceSlot = tuple[str, str, str]
"""A role's name, phrase type and grammatical function."""

MOST_DRAFTED = 5
_USUAL_SHARE = 1 / 3  # of the commonest role's uses, from which a peripheral role is asked for
_SECOND_SHARE = 0.5  # of the commonest preposition's uses, from which another is offered too
_PREPOSITION = re.compile(r"PP(?:ing)?\[(.+)\]")
_CLAUSE_LEADS = {"Sfin": "that", "VPto": "to", "Sub": "because/when"}
_CIRCUMSTANCES = {
    "Place": (PLACE.text, PLACE.lead),
    "Time": (f"When does the event of “{WORD}” happen?", "The time of the event is"),
    "Duration": (f"How long does the event of “{WORD}” last?", "The event lasts for"),
    "Manner": (f"In what way does the event of “{WORD}” happen?", "The way it happens is"),
    "Means": (f"By what means does the event of “{WORD}” come about?", "It is done by"),
    "Purpose": (f"What is the event of “{WORD}” meant to achieve?", "It is done in order to"),
    "Explanation": (f"Why does the event of “{WORD}” happen?", "It happens because"),
}


def valence_slots(parsed: Iterable[Sentence]) -> Iterator[ValenceSlot]:
    for sentence in parsed:
        graph = Graph(sentence.text, sentence.tokens)
        for instance in (each for each in sentence.frames if each.target):
            node = target_node(graph, instance.target)
            for role in instance.overt_roles:
                yield role.name, *realisation(graph, node, role.spans)


def draft_template(frame: Frame, ways: Mapping[ValenceSlot, int]) -> list[RoleQuestion]:
    """Draft questions for the core roles and the usual others. `ways` counts valence slots."""
    uses: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (name, phrase_type, function), count in ways.items():
        if function:  # a missing or incorporated role has none
            uses[name][phrase_type, function] += count
    usual = max(2, _USUAL_SHARE * max((each.total() for each in uses.values()), default=0))
    least = {"Core": 0, "Peripheral": usual}
    wanted = [r for r in frame.roles if uses[r.name].total() >= least.get(r.core_type, inf)]
    ranked = sorted(wanted or frame.roles, key=lambda role: -uses[role.name].total())
    roles = ranked[:MOST_DRAFTED]
    # A sentence has room for one subject and one object. Passives make many roles look like both.
    subject = _claimant(roles, uses, "Ext", rival="Obj")
    thing = _claimant([role for role in roles if role != subject], uses, "Obj")
    questions = []
    for role in sorted(roles, key=lambda role: (role != subject, role != thing)):
        question = plain_question(frame, role)
        if role in (subject, thing):
            question = replace(question, lead="", position=BEFORE if role == subject else AFTER)
        elif role.name not in _CIRCUMSTANCES and (lead := _lead(uses[role.name])):
            question = replace(question, lead=lead, position=AFTER)
        questions.append(question)
    return sorted(questions, key=lambda question: question.position == APART)


def plain_question(frame: Frame, role: RoleDefinition) -> RoleQuestion:
    """Draft a question about the role that needs no valence pattern."""
    words = " ".join(role.name.replace("_", " ").lower().split())
    usual = f"Who or what is the {words} in “{WORD}”?", f"The {words} is"
    text, lead = _CIRCUMSTANCES.get(role.name, usual)
    return RoleQuestion(role.name, role.name, text, lead, APART, _example(frame, role.name))


def _claimant(
    roles: list[RoleDefinition],
    uses: Mapping[str, Counter[tuple[str, str]]],
    function: str,
    rival: str = "",
) -> RoleDefinition | None:
    def count(role: RoleDefinition, wanted: str) -> int:
        return sum(n for (_, its), n in uses[role.name].items() if its == wanted)

    able = [role for role in roles if count(role, function) and role.name not in _CIRCUMSTANCES]
    return max(able, key=lambda role: count(role, function) - count(role, rival), default=None)


def _lead(uses: Counter[tuple[str, str]]) -> str:
    leads: Counter[str] = Counter()
    for (phrase_type, _), count in sorted(uses.items()):
        found = _PREPOSITION.fullmatch(phrase_type)
        if lead := found[1] if found else _CLAUSE_LEADS.get(phrase_type):
            leads[lead] += count
    best = leads.most_common(2)
    return "/".join(lead for lead, count in best if count >= _SECOND_SHARE * best[0][1])


def _example(frame: Frame, name: str) -> str:
    showing = [
        (sentence.text, role.spans[0])
        for sentence in frame.examples
        for instance in sentence.frames
        for role in instance.overt_roles
        if role.name == name
    ]
    if not showing:
        return ""
    text, (start, end) = min(showing, key=lambda each: len(each[0]))
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"
