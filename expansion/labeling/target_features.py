"""What the networks for targets, frames and null roles are shown of a target."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from expansion.labeling.memory import views
from expansion.labeling.words import Candidate

_MAX_DEPENDENTS = 6


def dense_inputs(candidates: Sequence[Candidate]) -> NDArray[np.int8]:
    return views(candidates).reshape(len(candidates), -1)


def target_features(candidate: Candidate) -> list[str]:
    graph, node, unit = candidate.text.graph, candidate.target.node, candidate.unit
    token, head = graph.tokens[node], graph.heads[node]
    shared = [
        f"tag={token.tag or token.pos} {unit.rpartition('.')[2]}",
        f"valence={candidate.valence}",
        f"relation={graph.relations[node]}",
        f"head={graph.relations[node]} {graph.lemma(head)}",
        f"head_pos={graph.relations[node]} {graph.tokens[head].pos}",
        f"capital={graph.word(node).istitle()} {node == 0}",
    ]
    for side, near in (("before", candidate.nodes[0] - 1), ("after", candidate.nodes[-1] + 1)):
        if 0 <= near < len(graph):
            shared += [f"{side}={graph.lemma(near)}", f"{side}_pos={graph.tokens[near].pos}"]
    dependents = [child for child in graph.children[node] if candidate.text.is_word[child]]
    for child in sorted(dependents, key=lambda child: abs(child - node))[:_MAX_DEPENDENTS]:
        relation = graph.relations[child]
        shared += [f"has={relation}", f"has={relation} {graph.lemma(child)}"]
    own = [unit, f"{candidate.corpus}:", f"{candidate.corpus}:{unit}", f"form={graph.word(node)}"]
    return [*own, *shared, *(f"{unit} {feature}" for feature in shared)]
