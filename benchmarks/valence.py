"""How often the phrase type and function from our parse are those of FrameNet's annotators."""

import re
from collections import Counter
from collections.abc import Iterator

from benchmarks.figures import Figure
from expansion import resources
from expansion.formats import exemplars_of
from expansion.sentences import Sentence
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import target_node
from expansion.syntax.parser import parsed
from expansion.syntax.valence import Realisation, realisation

UNITS = range(0, 20_000, 40)  # ids; the rules were adjusted on those halfway between


def pairs(unit_ids: range) -> Iterator[tuple[Realisation, Realisation]]:
    """Yield each role's realisation according to FrameNet and according to our parse."""
    folder = resources.fetch(resources.FRAMENET)
    sentences: list[Sentence] = [s for number in unit_ids for s in exemplars_of(folder, number)]
    for sentence in parsed(sentences, "en"):
        graph = Graph(sentence.text, sentence.tokens)
        for instance in sentence.frames:
            theirs = {(label.layer, label.spans): label.name for label in instance.labels}
            target = target_node(graph, instance.target)
            for spans in (role.spans[:1] for role in instance.overt_roles):
                if ("PT", spans) in theirs and ("GF", spans) in theirs:
                    gold = Realisation(theirs["PT", spans], theirs["GF", spans])
                    kind, function = realisation(graph, target, spans)
                    # The layer does not name the preposition.
                    yield gold, Realisation(re.sub(r"\[.*", "", kind), function)


def measure() -> dict[str, Figure]:
    right: Counter[str] = Counter()
    found = list(pairs(UNITS))
    for theirs, ours in found:
        right["phrase_type"] += theirs.phrase_type == ours.phrase_type
        right["function"] += theirs.function == ours.function
        right["both"] += theirs == ours
    shares = {name: Figure(100 * count / len(found)) for name, count in right.items()}
    return shares | {"roles": Figure(len(found))}
