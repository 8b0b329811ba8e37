"""Draw an alignment: the seed's subgraph above, the new one below, and the links between.

Only the aligned subgraphs are drawn, so the picture is as small for 60 words as for six.
"""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import expansion
from annotator.lexicon.services.loader import Ids
from annotator.proposals.models import Node
from expansion.syntax import Graph

_LETTER = 8  # pixels, like the rest
_LONGEST_WORD = 18
_BOX_HEIGHT = 38
_GAP = 7  # the least; a drawing with few nodes is spread out
_ARC_STEP = 21
_LINK_HEIGHT = 74
_MARGIN = 12
_DESCRIPTION = "The seed’s dependency subgraph above the new sentence’s, with aligned words linked"


def alignment_record(match: "expansion.Match", ids: Ids) -> dict[str, Any]:
    """Record all that the picture needs, so that it outlives the parses that it came from."""
    alignment, mapping = match.alignment, match.seed.mapping
    frame = match.seed.instance.frame or ""
    partners = {link.seed_node: link.node for link in alignment.links}
    roles = {role.node: ids.roles[frame, role.name] for role in mapping.roles}
    above, below = sorted(alignment.domain), sorted(alignment.range)
    return {
        "seed": _row(mapping.graph, alignment.domain, roles, [e for e, _ in alignment.edges]),
        "new": _row(
            match.graph,
            alignment.range,
            {partners[node]: role for node, role in roles.items() if node in partners},
            [edge for _, edge in alignment.edges],
        ),
        "links": [
            [above.index(link.seed_node), below.index(link.node), round(link.lexical_score, 4)]
            for link in alignment.links
        ],
    }


def _row(
    graph: Graph, nodes: Sequence[int], roles: Mapping[int, int], matched: Iterable[int]
) -> list[Node]:
    positions = {node: position for position, node in enumerate(sorted(nodes))}
    return [
        Node(
            graph.word(node),
            positions.get(graph.heads[node]) if graph.heads[node] != node else None,
            graph.relations[node],
            node in matched,
            roles.get(node),
            node == nodes[0],
        )
        for node in positions
    ]


@dataclass
class _Box:
    node: Node
    label: str
    caption: str
    colour: int | None
    width: int
    centre: int = 0
    top: int = 0

    @property
    def left(self) -> int:
        return self.centre - self.width // 2


def draw_alignment(record: Mapping[str, Any], roles: Mapping[int, Mapping[str, Any]]) -> str:
    above, below = ([_box(Node(*node), roles) for node in record[row]] for row in ("seed", "new"))
    width = max(sum(box.width + _GAP for box in row) for row in (above, below)) + 2 * _MARGIN
    width = max(width, min(130 * max(len(above), len(below)), 860))
    upper_levels, lower_levels = _levels(above), _levels(below)
    upper_top = _MARGIN + _ARC_STEP * max(upper_levels.values(), default=0)
    lower_top = upper_top + _BOX_HEIGHT + _LINK_HEIGHT
    lower_edge = lower_top + _BOX_HEIGHT
    _spread(above, width, upper_top)
    _spread(below, width, lower_top)
    links = [_link(above[a], below[b], score) for a, b, score in record["links"]]
    height = lower_edge + _ARC_STEP * max(lower_levels.values(), default=0) + _MARGIN
    arcs = _arcs(above, upper_levels, upper_top, -1) + _arcs(below, lower_levels, lower_edge, 1)
    # Lines first, so that no label lies beneath one. A template would take ten times as long.
    lines, labels = ("".join(part[n] for part in links + arcs) for n in (0, 1))
    return (
        f'<svg class="alignment" xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" height="{height}" role="img" aria-label="{_DESCRIPTION}">'
        f"{lines}{labels}{''.join(map(_box_markup, above + below))}</svg>"
    )


def _box(node: Node, roles: Mapping[int, Mapping[str, Any]]) -> _Box:
    role = roles.get(node.role or 0, {})
    label = _shortened(node.word)
    caption = _shortened(role.get("name", "target" if node.is_target else ""))
    letters = sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in label)
    width = max(letters * _LETTER, len(caption) * (_LETTER - 2), 4 * _LETTER) + 12
    return _Box(node, label, caption, role.get("colour"), width)


def _shortened(word: str) -> str:
    return word if len(word) <= _LONGEST_WORD else word[: _LONGEST_WORD - 1] + "…"


def _spread(row: list[_Box], width: int, top: int) -> None:
    gap = (width - 2 * _MARGIN - sum(box.width for box in row)) / len(row)
    left = _MARGIN + gap / 2
    for box in row:
        box.centre, box.top = round(left + box.width / 2), top
        left += box.width + gap


def _levels(row: list[_Box]) -> dict[int, int]:
    """Say how high each dependent's arc must be to clear the shorter ones that it overlaps."""
    reach = {
        n: sorted((n, box.node.head)) for n, box in enumerate(row) if box.node.head is not None
    }
    levels: dict[int, int] = {}
    for node, (first, last) in sorted(reach.items(), key=lambda item: item[1][1] - item[1][0]):
        under = (level for n, level in levels.items() if reach[n][0] < last and first < reach[n][1])
        levels[node] = max(under, default=0) + 1
    return levels


def _arcs(row: list[_Box], levels: dict[int, int], edge: int, away: int) -> list[tuple[str, str]]:
    arcs = []
    for position, level in levels.items():
        box = row[position]
        head = row[box.node.head or 0]
        side = 1 if box.centre > head.centre else -1
        # Higher arcs leave nearer to the middle of the head, and so cross no lower one.
        start, end = head.centre + side * max(21 - 3 * level, 2), box.centre
        y = edge + away * level * _ARC_STEP
        bend, turn = y - away * 7, side * 7
        matched = " matched" if box.node.matched else ""
        line = (
            f'<g class="edge{matched}"><path class="line" d="M{start} {edge}V{bend}Q{start} {y} '
            f'{start + turn} {y}H{end - turn}Q{end} {y} {end} {bend}V{edge + away * 5}"/>'
            f'<path class="arrow" d="M{end} {edge}l-4 {away * 7}h8z"/></g>'
        )
        place = f'x="{(start + end) // 2}" y="{y - 4}"'
        arcs.append(
            (line, f'<text class="relation{matched}" {place}>{escape(box.node.relation)}</text>')
        )
    return arcs


def _link(above: _Box, below: _Box, score: float) -> tuple[str, str]:
    start, end = above.top + _BOX_HEIGHT, below.top - 22
    middle, colour = (start + end) // 2, "" if above.colour is None else f" c{above.colour}"
    return (
        f'<path class="link{colour}" d="M{above.centre} {start}C{above.centre} {middle} '
        f'{below.centre} {middle} {below.centre} {end}V{below.top}"/>',
        f'<g class="score" transform="translate({below.centre} {below.top - 15})">'
        f'<rect x="-19" y="-9" width="38" height="18" rx="9"/><text y="4">{score:.2f}</text></g>',
    )


def _box_markup(box: _Box) -> str:
    kind = f" c{box.colour}" if box.colour is not None else " predicate" * box.node.is_target
    x, y = box.centre, box.top + (17 if box.caption else 24)
    texts = f'<text x="{x}" y="{y}">{escape(box.label)}</text>'
    if box.caption:
        texts += f'<text class="caption" x="{x}" y="{y + 14}">{escape(box.caption)}</text>'
    return (
        f'<g class="node{kind}"><title>{escape(box.node.word)}</title><rect x="{box.left}" '
        f'y="{box.top}" width="{box.width}" height="{_BOX_HEIGHT}" rx="7"/>{texts}</g>'
    )
