"""The three lexical measures on the development set. The default must be the best."""

from benchmarks import sets
from benchmarks.figures import Figure
from expansion.alignment.aligner import Similarity
from expansion.engine import sentences_with_proposals
from expansion.similarity.measures import MEASURES, default_measure
from expansion.thesis.proposer import ThesisProposer


def measure() -> dict[str, Figure]:
    pool = sets.sentences("dev.targets")
    figures = {}
    means = dict.fromkeys(MEASURES, 0.0)
    for count in (1, 5):
        seeds = sets.seeds(count)
        for name in MEASURES:
            proposer = ThesisProposer(seeds, "en", similarity=Similarity(name))
            proposed = sentences_with_proposals(pool, proposer.propose(pool).queue)
            exact = sets.score("queue", "dev.gold", proposed)["exact_in_head"]
            figures[f"exact_in_head_{name}_{count}_seeds"] = Figure(exact)
            means[name] += exact / 2
    default = means.pop(default_measure("en"))
    return figures | {"lead_of_the_default": Figure(default - max(means.values()), at_least=0)}
