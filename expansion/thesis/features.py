"""The features of Fürstenau's Tables 6.1 and 6.3. A set-valued feature is one string a member.

A linear model cannot combine features, so the path also comes joined with three others.
"""

from collections.abc import Iterable
from itertools import pairwise

from expansion.syntax.graph import Graph


def frame_features(graph: Graph, target: int, lemma: str, frames: Iterable[str]) -> list[str]:
    features = _target_features(graph, target, lemma) + [f"frame={frame}" for frame in frames]
    for child in _arguments(graph, target):
        word = graph.lemma(child)
        features += [f"child={word}", f"child={word}/{graph.relations[child]}"]
    return features


def role_features(
    graph: Graph, target: int, lemma: str, roles: Iterable[str], nodes: Iterable[int]
) -> list[list[str]]:
    shared = _target_features(graph, target, lemma) + [f"role={role}" for role in roles]
    shared.append(f"target_tag={_tag(graph, target)}")
    return [shared + _node_features(graph, target, node) for node in nodes]


def role_candidates(graph: Graph, target: int) -> list[int]:
    """List the target, the heads above it, their dependents, and its dependents' dependents."""
    above = list(graph.upwards(target))
    nodes = {*above, *(child for node in above for child in graph.children[node])}
    nodes.update(node for child in graph.children[target] for node in graph.children[child])
    return sorted(filter(graph.is_word, nodes))


def _target_features(graph: Graph, target: int, lemma: str) -> list[str]:
    relations = sorted(graph.relations[child] for child in _arguments(graph, target))
    features = [
        f"lemma={lemma}",
        f"passive={graph.is_passive(target)}",
        f"to_parent={graph.relations[target]}",
        f"subcat={' '.join(relations)}",
        *(f"child_relation={relation}" for relation in relations),
    ]
    if (parent := graph.heads[target]) != target:
        features += [
            f"parent={graph.lemma(parent)}",
            f"parent_tag={_tag(graph, parent)}",
            f"parent_has_object={graph.has_object(parent)}",
        ]
    return features


def _node_features(graph: Graph, target: int, node: int) -> list[str]:
    path, short_path = _paths(graph, target, node)
    pos, position = graph.tokens[node].pos, (node > target) - (node < target)
    features = [
        f"word={graph.lemma(node)}",
        *(f"companion={graph.lemma(companion)}" for companion in graph.companions(node)),
        f"tag={_tag(graph, node)}",
        f"position={position}",
        f"function={graph.relations[node]}",
        f"path={path}",
        f"short_path={short_path}",
        f"path+voice={short_path} {graph.is_passive(target)} {position}",
        f"path+subject={path} {graph.has_subject(target)}",
        f"path+word={path} {graph.lemma(node) if pos in ('ADP', 'PRON') else pos}",
    ]
    for side, neighbour in (("left", node - 1), ("right", node + 1)):
        if 0 <= neighbour < len(graph):
            features += [f"{side}={graph.lemma(neighbour)}", f"{side}_tag={_tag(graph, neighbour)}"]
    return features


def _paths(graph: Graph, target: int, node: int) -> tuple[str, str]:
    """Spell the relations on the way, and the same without the steps up to verbs."""
    path, short = [], []
    for source, goal in pairwise(graph.route(target, node) or []):
        relation, is_upwards = graph.step(source, goal)
        path.append(f"^{relation}" if is_upwards else relation)
        if not (is_upwards and graph.tokens[goal].pos in ("VERB", "AUX")):
            short.append(path[-1])
    return " ".join(path), " ".join(short)


def _arguments(graph: Graph, target: int) -> list[int]:
    return [child for child in graph.children[target] if graph.is_word(child)]


def _tag(graph: Graph, node: int) -> str:
    return graph.tokens[node].tag or graph.tokens[node].pos
