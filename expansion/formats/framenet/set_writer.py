"""Write an instance as an annotation set."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from expansion.formats.framenet import schema
from expansion.formats.framenet.catalog import Catalog, unit_key
from expansion.formats.framenet.layers import (
    ALWAYS_WRITTEN,
    Layer,
    LayerLabel,
    details_in,
    details_of,
    instance_of,
    is_signed,
    keyed_layer,
    mark_key,
)
from expansion.formats.framenet.names import IdAllocator
from expansion.formats.framenet.text import Notes
from expansion.formats.framenet.vocabulary import DATE, ITYPES, NULL_TYPES, STATUS_NAMES, status_of
from expansion.formats.markup import escaped_name, storable
from expansion.sentences import Instance, Span

# FrameNet's readers expect these layers at these ranks only.
_RANKS = {"Target": (), "FE": (2, 3), "GF": (1,), "PT": (1,), "PENN": (), "BNC": ()}
_EMPTY: list[Layer] = [(name, rank, []) for name, rank in ALWAYS_WRITTEN[2:]]


class SetXml(NamedTuple):
    unit: tuple[str, str]
    number: str
    listed: list[str]  # the subcorpora of its unit that hold a copy
    attributes: str
    naming: str  # the attributes that a unit's own file makes needless
    note: str
    layers: str

    def xml(self, *, named: bool, noted: bool = True) -> str:
        return (
            f"<annotationSet{self.attributes}{self.naming if named else ''}>"
            f"{self.note if noted else ''}\n{self.layers}</annotationSet>\n"
        )


def written_set(instance: Instance, catalog: Catalog, numbers: IdAllocator, notes: Notes) -> SetXml:
    frame, unit = key = unit_key(instance)
    frame_name, unit_name = catalog.frame_names[frame], catalog.unit_names[unit]
    details = details_in(instance.provenance)
    head = {"ID": numbers.claim(details.get("ID")), "status": STATUS_NAMES[instance.status]}
    if details:
        given = schema.fitting(details, schema.FRAME_SET)
        if status_of(given.get("status", "")) != instance.status:
            given.pop("status", None)
        head |= given
    else:
        head["cDate"] = DATE
    layers, role_ids = _layers(instance, details, catalog)
    listed = [name for name in schema.listed(details.get("listed"), str) if schema.is_text(name)]
    if not details and (frame_name, unit_name) == key and _is_simple(instance, role_ids):
        note = notes.provenance(instance)
    else:
        shown = details_of(head, layers) | ({"listed": listed} if listed else {})
        written = instance_of(frame_name, unit_name, head["status"], layers, shown)
        note = notes.instance(instance, written)
    naming = (
        f' frameName="{escaped_name(frame_name)}" frameID="{catalog.frame_ids[frame]}"'
        f' luName="{escaped_name(unit_name)}" luID="{catalog.unit_ids[key]}"'
    )
    date = f' cDate="{head["cDate"]}"' if "cDate" in head else ""
    attributes = f' ID="{head["ID"]}" status="{escaped_name(head["status"])}"{date}'
    return SetXml(key, head["ID"], listed, attributes, naming, note, _layers_xml(layers, role_ids))


def _is_simple(instance: Instance, role_ids: Mapping[str, str]) -> bool:
    """Test quickly whether the layers say all of an instance but its provenance."""
    if instance.labels or instance.flags or instance.note or instance.confidence is not None:
        return False
    for role in instance.roles:
        is_plain = (
            len(role.spans) == 1
            if role.null is None
            else not role.spans and role.null in NULL_TYPES
        )
        if not is_plain or role.antecedent or role.candidates or role.mentions or role.flags:
            return False
    return len(instance.target) == 1 and [*role_ids] == [role.name for role in instance.roles]


def _layers(
    instance: Instance, details: Mapping[str, Any], catalog: Catalog
) -> tuple[list[Layer], dict[str, str]]:
    """Return an instance's layers as a reader will find them, and the roles' ids by name."""
    frame = unit_key(instance)[0]
    found: dict[tuple[str, int], list[LayerLabel]] = {heading: [] for heading in ALWAYS_WRITTEN[:2]}
    found["Target", 1] += [("Target", span, None, None) for span in instance.target]
    roles, role_ids = found["FE", 1], {}
    for role in instance.roles:
        name = catalog.role_names[role.name]
        role_ids[name] = catalog.role_ids[frame, role.name]
        for span in role.spans:
            roles.append((name, span, None, None))
        if role.null in NULL_TYPES:
            roles.append((name, None, role.null, None))
    if not (details or instance.labels or instance.target[1:]) and len(set(roles)) == len(roles):
        return [("Target", 1, found["Target", 1]), ("FE", 1, roles), *_EMPTY], role_ids
    itypes = schema.listed(details.get("itypes"), str)
    if itypes and len(itypes) != sum(not label.spans for label in instance.labels):
        itypes = []
    for label in instance.labels:
        itype = itypes.pop(0) if itypes and not label.spans else None
        if label.name and (label.spans or itype in ITYPES) and _is_further(label.layer, label.rank):
            name = storable(label.name)
            marks = found.setdefault((label.layer, label.rank), [])
            marks += [(name, span, itype, None) for span in label.spans or [None]]
            if label.layer == "FE" and (frame, name) in catalog.role_ids:
                role_ids.setdefault(name, catalog.role_ids[frame, name])
    empty = map(keyed_layer, schema.listed(details.get("empty"), str))
    for heading in (*ALWAYS_WRITTEN[2:], *(one for one in empty if _is_further(*one))):
        found.setdefault(heading, [])
    if ("FE", 3) in found:
        found.setdefault(("FE", 2), [])
    # A machine's labels are nobody's.
    authors = details.get("authors") if instance.status != "proposed" else None
    layers, parts = [], list(found.items())
    if "targets" in details:
        parts[:1] = _target_layers(found["Target", 1], details["targets"]) or parts[:1]
    for (layer, rank), marks in parts:
        if len(marks) > 1 and layer not in ("Sent", "Other"):  # elsewhere NLTK refuses a repeat
            marks = list(dict.fromkeys(marks))
        if authors and marks:
            marks = [(n, s, i, _author(authors, layer, rank, n, s)) for n, s, i, _ in marks]
        layers.append((layer, rank, marks))
    return layers, role_ids


def _target_layers(
    marks: list[LayerLabel], given: object
) -> list[tuple[tuple[str, int], list[LayerLabel]]]:
    """Spread a target over the layers that it came in, each given by its rank and starts."""
    layers = []
    for numbers in schema.listed(given, list):
        rank, *starts = schema.listed(numbers, int) or [0]
        own = [mark for mark in marks if mark[1] and mark[1][0] in starts]
        if own and schema.is_layer("Target", rank):
            layers.append((("Target", rank), own))
    return layers if {mark for _, own in layers for mark in own} == set(marks) else []


@lru_cache(maxsize=1000)
def _is_further(layer: str, rank: int) -> bool:
    return rank in _RANKS[layer] if layer in _RANKS else schema.is_layer(layer, rank)


def _author(authors: object, layer: str, rank: int, name: str, span: Span | None) -> str | None:
    if isinstance(authors, dict):
        authors = authors.get(mark_key(layer, rank, name, span))
    elif not is_signed(layer):
        return None
    return storable(authors) or None if isinstance(authors, str) else None


def _layers_xml(layers: list[Layer], role_ids: Mapping[str, str]) -> str:
    parts = []
    for layer, rank, marks in layers:
        if not marks:
            parts.append(f'<layer name="{escaped_name(layer)}" rank="{rank}"/>\n')
            continue
        parts.append(f'<layer name="{escaped_name(layer)}" rank="{rank}">\n')
        for name, span, itype, author in marks:
            # FrameNet's end offsets are inclusive.
            rest = f'start="{span[0]}" end="{span[1] - 1}"' if span else f'itype="{itype}"'
            if layer == "FE" and name in role_ids:
                rest += f' feID="{role_ids[name]}"'
            if author:
                rest += f' cBy="{escaped_name(author)}"'
            parts.append(f'<label name="{escaped_name(name)}" {rest}/>\n')
        parts.append("</layer>\n")
    return "".join(parts)
