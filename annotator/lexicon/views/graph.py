"""Lay out a frame among its relatives: parents on its left, children on its right."""

from collections.abc import Sequence
from typing import Any

from annotator.lexicon.models import Frame, FrameRelation

_COLUMNS = (0, 370, 740)  # pixels, like the rest
_BOX_WIDTH, _BOX_HEIGHT, _ROW, _STEM = 220, 26, 34, 26
_LONGEST_NAME = 30


def relation_graph(frame: Frame, relations: Sequence[FrameRelation]) -> dict[str, Any] | None:
    if not relations:
        return None
    parents = [(r.kind, r.parent) for r in relations if r.child_id == frame.pk]
    children = [(r.kind, r.child) for r in relations if r.parent_id == frame.pk]
    height = _ROW * max(len(parents), len(children)) + 12
    middle = min(height, 6 * _ROW) // 2  # in view, however long the other columns are
    boxes, arrows = [_box(frame, _COLUMNS[1], middle)], []
    for left, relatives in ((_COLUMNS[0], parents), (_COLUMNS[2], children)):
        top = max(middle - _ROW * len(relatives) // 2, 6) + _ROW // 2
        for row, (kind, other) in enumerate(relatives):
            y = top + row * _ROW
            boxes.append(_box(other, left, y))
            arrows.append(_arrow(kind, left == _COLUMNS[0], y, middle))
    width = _COLUMNS[2] + _BOX_WIDTH
    return {"width": width, "height": height, "boxes": boxes, "arrows": arrows}


def _box(frame: Frame, left: int, y: int) -> dict[str, Any]:
    name = frame.name
    return {
        "frame": frame,
        "label": name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…",
        "box": {
            "x": left + 1,
            "y": y - _BOX_HEIGHT // 2,
            "width": _BOX_WIDTH - 2,
            "height": _BOX_HEIGHT,
        },
        "x": left + _BOX_WIDTH // 2,
        "y": y + 4,
    }


def _arrow(kind: str, is_from_parent: bool, y: int, middle: int) -> dict[str, Any]:
    """Draw an arrow that runs level beside the relative, and joins a stem beside the frame."""
    if is_from_parent:
        start, tip, tip_y = _COLUMNS[0] + _BOX_WIDTH, _COLUMNS[1], middle
        end = tip - _STEM
        stem = f"M{end} {y}V{middle}H{tip - 6}"
    else:
        start, tip, tip_y = _COLUMNS[1] + _BOX_WIDTH + _STEM, _COLUMNS[2], y
        end = tip - 6
        stem = f"M{start - _STEM} {middle}H{start}V{y}"
    head = f"M{tip} {tip_y}l-8 -4v8z"
    return {
        "kind": kind,
        "path": f"M{start} {y}H{end}",
        "stem": stem,
        "head": head,
        "x": start + 6,
        "y": y - 5,
    }
