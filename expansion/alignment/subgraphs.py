"""The alignment domain of a seed and the alignment range of a target (Fürstenau 2011, 3.3).

Both are trees that hang from the predicate. They are arrays with a row for each node; the
predicate is row 0, and a node's link towards the predicate is an earlier row.
"""

import numpy as np

from expansion.compiled import kernel
from expansion.corpus.columns import (
    COMPANION,
    FIRST_CHILD,
    HEAD,
    KIND,
    NEXT_SIBLING,
    NOBODY,
    OTHER,
    RELATION,
    WORD,
    Ints,
)

MAX_NODES = 62  # sets of nodes are the bits of one integer
TOO_LARGE = MAX_NODES + 1
NODE, ITS_WORD, LINK, STEP, BEARS_ROLE = range(5)
END_OF_PATH = -1


def step_code(relation: int, is_upwards: bool) -> int:
    """Encode a step so that the same edge, followed the other way, differs in the last bit."""
    return 2 * relation + is_upwards


def empty_subgraph() -> Ints:
    return np.zeros((TOO_LARGE, 5), dtype=np.int32)


@kernel
def _add(nodes: Ints, out: Ints, size: int, node: int, link: int, step: int) -> int:
    if size == TOO_LARGE:
        return size
    out[size, NODE] = node
    out[size, ITS_WORD] = nodes[node, WORD]
    out[size, LINK] = link
    out[size, STEP] = step
    return size + 1


@kernel
def _row_of(out: Ints, size: int, node: int) -> int:
    for row in range(size):
        if out[row, NODE] == node:
            return row
    return NOBODY


@kernel
def _add_dependents(nodes: Ints, out: Ints, size: int, row: int, least_kind: int) -> int:
    child = nodes[out[row, NODE], FIRST_CHILD]
    while child != NOBODY:
        if nodes[child, KIND] >= least_kind and _row_of(out, size, child) == NOBODY:
            size = _add(nodes, out, size, child, row, 2 * nodes[child, RELATION])
        child = nodes[child, NEXT_SIBLING]
    return size


@kernel
def collect_arguments(nodes: Ints, predicate: int, out: Ints) -> int:
    """Apply rules 1, 2 and 4, which need no seed, and return the number of rows filled."""
    size = _add(nodes, out, 0, predicate, NOBODY, NOBODY)
    size = _add_dependents(nodes, out, size, 0, OTHER + 1)
    for row in range(1, size):
        size = _add_dependents(nodes, out, size, row, COMPANION)
    return size


@kernel
def follow_paths(nodes: Ints, paths: Ints, out: Ints, size: int, trail: Ints) -> int:
    """Apply rule 3: add the nodes on every complete occurrence of a seed's complex paths.

    `paths` holds step codes, with END_OF_PATH after each path. `trail` is scratch space.
    """
    start = 0
    for end in range(len(paths)):
        if paths[end] == END_OF_PATH:
            size = _follow(nodes, paths[start:end], out, size, trail)
            start = end + 1
    return size


@kernel
def _follow(nodes: Ints, path: Ints, out: Ints, size: int, trail: Ints) -> int:
    trail[0] = out[0, NODE]
    trail[1] = NOBODY
    depth = 1
    while depth > 0 and size < TOO_LARGE:
        trail[depth] = _advance(nodes, trail, depth, path[depth - 1])
        if trail[depth] == NOBODY:
            depth -= 1
        elif depth < len(path):
            depth += 1
            trail[depth] = NOBODY
        else:
            link = 0
            for at in range(1, depth + 1):
                row = _row_of(out, size, trail[at])
                if row == NOBODY:
                    size = _add(nodes, out, size, trail[at], link, path[at - 1])
                    row = size - 1
                link = row
            size = _add_dependents(nodes, out, size, link, COMPANION)
    return size


@kernel
def _advance(nodes: Ints, trail: Ints, depth: int, step: int) -> int:
    """Return the next node, after the one tried last, that `step` leads to from the trail."""
    source, tried = trail[depth - 1], trail[depth]
    if step & 1:
        is_open = tried == NOBODY and nodes[source, RELATION] == step >> 1
        return int(nodes[source, HEAD]) if is_open else NOBODY
    child = nodes[source, FIRST_CHILD] if tried == NOBODY else nodes[tried, NEXT_SIBLING]
    came_from = trail[depth - 2] if depth > 1 else NOBODY
    while child != NOBODY and (nodes[child, RELATION] != step >> 1 or child == came_from):
        child = nodes[child, NEXT_SIBLING]
    return int(child)
