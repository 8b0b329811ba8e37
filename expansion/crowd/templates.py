"""What workers are asked about a frame: a plain question and a gap for each role."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from expansion.lexicon import Frame, FrameRelation
from expansion.sentences import Spans
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import target_node
from expansion.syntax.phrases import phrase
from expansion.syntax.valence import realisation

BEFORE, AFTER, APART = POSITIONS = ("before", "after", "apart")
WORD = "{word}"  # in a question, it stands for the predicate
_LONGEST_SUBJECT = 40  # characters
_CLITIC = re.compile(r" (?=n?['’])")  # the space in "did n't"


@dataclass(frozen=True)
class RoleQuestion:
    role: str
    name: str  # reports add up the questions of one name
    text: str
    lead: str = ""  # the words before the gap; a slash parts alternatives, as in "to/into"
    position: str = AFTER  # of the gap: beside the predicate, or in a sentence of its own
    example: str = ""  # with the answer in [brackets]


class Predicate(NamedTuple):
    """A predicate in the form in which a gap sentence repeats it."""

    word: str
    subject: str = ""  # with the auxiliaries: "The maps have been"
    is_noun: bool = False


PLACE = RoleQuestion(
    "Place",
    "Place",
    f"Where does the whole event of “{WORD}” take place?",
    "The whole event takes place in/at",
    APART,
    "It was a quiet day [in Lisbon]. A tram climbed to the castle.",
)
MOTION = (
    RoleQuestion(
        "Source",
        "Source",
        f"What is the starting point of “{WORD}”?",
        "from",
        example="She woke up in [the barn]. Then she walked to the river.",
    ),
    RoleQuestion(
        "Goal",
        "Goal",
        f"What is the ending point of “{WORD}”?",
        "to/into",
        example="The cat jumped onto [the shelf].",
    ),
    RoleQuestion(
        "Path",
        "Path",
        f"Which path is used in “{WORD}”?",
        "through/along",
        example="We cycled home along [the canal].",
    ),
    PLACE,
)
# What FrameNet calls those roles in the motion frames that lack the usual name.
_OTHER_NAMES = {
    "Source": ("Origin", "Exporting_area", "Donor"),
    "Goal": ("Destination", "Importing_area", "Recipient"),
    "Path": ("Route", "Road"),
    "Place": ("Area", "Location"),
}


def motion_template(frame: Frame, relations: Sequence[FrameRelation] = ()) -> list[RoleQuestion]:
    """Give each motion question to the role of its name, else to its heir, else to a synonym."""
    free = {role.name.casefold(): role.name for role in frame.roles}
    inherited = [pair for link in relations if link.child == frame.name for pair in link.roles]
    roles = {q.name: free.pop(q.name.casefold(), None) for q in MOTION}
    for name in (name for name, role in roles.items() if not role):
        others = [*(child for parent, child in inherited if parent == name), *_OTHER_NAMES[name]]
        roles[name] = next((free.pop(o.casefold()) for o in others if o.casefold() in free), None)
    return [replace(q, role=role) for q in MOTION if (role := roles[q.name])]


def is_about_motion(frame: Frame) -> bool:
    """Say whether the frame has a Path and a Source or Goal, which alone may be no place."""
    names = {role.name.casefold() for role in frame.roles}
    return "path" in names and not names.isdisjoint({"source", "goal"})


def predicate_of(graph: Graph, target: Spans) -> Predicate:
    word = " ".join(graph.text[start:end] for start, end in target)
    node = target_node(graph, target)
    earlier = [child for child in graph.children[node] if child < node]
    for child in earlier:
        spans = phrase(graph, child, node)
        if spans and realisation(graph, node, spans) == ("NP", "Ext"):
            whole = graph.text[spans[0][0] : spans[-1][1]]
            subject = whole if len(whole) <= _LONGEST_SUBJECT else graph.word(child)
            helpers = (
                graph.word(each).lower()
                for each in earlier
                if graph.is_auxiliary(each) or graph.is_negation(each)
            )
            return Predicate(
                word,
                _CLITIC.sub("", " ".join([subject[:1].upper() + subject[1:], *helpers])),
            )
    return Predicate(word, is_noun=graph.tokens[node].pos == "NOUN")


def gap_lines(
    questions: Sequence[RoleQuestion], predicate: Predicate
) -> list[list[str | int | None]]:
    """Lay out sentences of words, gaps (their questions' numbers) and None for the predicate."""

    def gaps(position: str, usual_lead: str = "") -> list[list[str | int | None]]:
        numbered = ((n, q) for n, q in enumerate(questions) if q.position == position)
        return [[question.lead or usual_lead, number] for number, question in numbered]

    main: list[list[str | int | None]]
    if predicate.is_noun:  # "… sold … to …" is "The sale of … to … by …"
        main = [["The", None], *gaps(AFTER, "of"), *gaps(BEFORE, "by")]
    else:
        main = [*(gaps(BEFORE) or [[predicate.subject or "…"]]), [None], *gaps(AFTER)]
    lines = [[part for parts in main for part in parts], *gaps(APART)]
    return [[part for part in line if part != ""] for line in lines]
