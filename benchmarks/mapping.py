"""How many verb seeds map onto a parse without mismatch."""

from benchmarks import sets
from benchmarks.figures import Figure
from expansion.syntax.graph import Graph
from expansion.syntax.mapping import map_instance


def measure() -> dict[str, Figure]:
    seeds = sets.seeds(5)
    first = [map_instance(Graph(s.sentence.text, s.sentence.tokens), s.instance) for s in seeds]
    percent = 100 / len(seeds)
    return {
        "percent_mapped": Figure(percent * sum(not s.mapping.mismatch for s in seeds), at_least=80),
        "percent_mapped_on_the_first_parse": Figure(percent * sum(not m.mismatch for m in first)),
        "seeds": Figure(len(seeds)),
    }
