"""Interpret the layers of an annotation set. The writer does so too, to learn what needs a note."""

from collections.abc import Iterable, Mapping
from typing import Any

from expansion.formats.framenet.vocabulary import DATE, KEY, NULL_TYPES, STATUS_NAMES, status_of
from expansion.formats.markup import integer
from expansion.formats.records import Record, as_record
from expansion.sentences import Instance, Label, NullType, Role, Span, Spans

LayerLabel = tuple[str, Span | None, str | None, str | None]
"""A label has a name, a span, a null type and an author."""
Layer = tuple[str, int, list[LayerLabel]]
"""A layer has a name, a rank and labels."""

ALWAYS_WRITTEN = (("Target", 1), ("FE", 1), ("GF", 1), ("PT", 1))  # NLTK needs them all
_SAID_ELSEWHERE = ("frameName", "frameID", "luName", "luID")


def layer_key(name: str, rank: int) -> str:
    return name if rank == 1 and ":" not in name else f"{name}:{rank}"


def keyed_layer(key: str) -> tuple[str, int]:
    name, _, rank = key.rpartition(":")
    number = integer(rank) if name else None
    return (key, 1) if number is None else (name, number)


def mark_key(layer: str, rank: int, name: str, span: Span | None) -> str:
    return f"{layer_key(layer, rank)} {name} {span[0] if span else '-'}"


def is_signed(layer: str) -> bool:
    """Say whether the labels of this layer name their author in FrameNet."""
    return layer in ("Target", "FE")


def instance_of(
    frame: str | None, unit: str | None, status: str, layers: Iterable[Layer], details: Record
) -> Instance:
    target: list[Span] = []
    roles: dict[tuple[str, NullType | None], list[Span]] = {}
    labels: list[Label] = []
    for layer, rank, marks in layers:
        if layer == "Target":
            target += [span for _, span, _, _ in marks if span]
        elif layer == "FE" and rank == 1:
            for name, span, itype, _ in marks:
                spans = roles.setdefault((name, NULL_TYPES.get(itype or "")), [])
                if span:
                    spans.append(span)
        else:
            for name, span, _, _ in marks:
                labels.append(Label(layer, name, (span,) if span else (), rank))
    return Instance(
        _ordered(target),
        frame,
        unit,
        tuple([Role(name, _ordered(spans), null) for (name, null), spans in roles.items()]),
        status_of(status),
        labels=tuple(labels),
        provenance={KEY: details} if details else {},
    )


def details_of(attributes: Mapping[str, str], layers: Iterable[Layer]) -> Record:
    """Return what a set says beyond an instance's fields. A set with our date says nothing."""
    if attributes.get("cDate") == DATE:
        return {}
    details: Record = {k: v for k, v in attributes.items() if k not in _SAID_ELSEWHERE}
    if details.get("status") in STATUS_NAMES.values():
        del details["status"]
    empty, itypes, targets = set(), [], []
    authors: set[str | None] = set()
    for layer, rank, marks in layers:
        if not marks:
            if (layer, rank) not in ALWAYS_WRITTEN and layer != "Target":
                empty.add(layer_key(layer, rank))
            continue
        if layer == "Target":
            targets.append((rank, marks))
        signed = is_signed(layer)
        for _, span, itype, author in marks:
            if signed:
                authors.add(author)
            elif author:
                authors.update((author, None))
            if not span and layer != "Target" and (layer, rank) != ("FE", 1):
                itypes.append(itype or "")
    if len(authors) > 1:
        details["authors"] = {
            mark_key(layer, rank, name, span): author
            for layer, rank, marks in layers
            for name, span, _, author in marks
            if author
        }
    elif any(authors):
        details["authors"] = authors.pop()
    if len(targets) > 1:
        details["targets"] = [
            [rank, *sorted({span[0] for _, span, _, _ in marks if span})] for rank, marks in targets
        ]
    if empty:
        details["empty"] = sorted(empty)
    if any(itypes):
        details["itypes"] = itypes  # of the labels without a span, in their order
    return details


def details_in(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return FrameNet's part of a sentence's metadata or an instance's provenance."""
    return as_record(values.get(KEY))


def _ordered(spans: list[Span]) -> Spans:
    return tuple(spans if len(spans) < 2 else sorted(set(spans)))
