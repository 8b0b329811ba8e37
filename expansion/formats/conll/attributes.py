"""Write and read frames as attributes in MISC, on the first word of their target.

`Frame=Selling|FrameUnit=sell.v|FrameRoles=Seller:1,Goods:3-4,Buyer:INI`. A second frame on the
same word has `Frame2`, `FrameUnit2` and so on.
"""

import re
from functools import lru_cache
from typing import get_args
from urllib.parse import quote, unquote

from expansion.formats.conll.blocks import EMPTY, Column
from expansion.formats.conll.table import Table
from expansion.formats.records import Record
from expansion.formats.validation import Invalid
from expansion.sentences import Instance, NullType, Role, Spans

Attributes = dict[str, str]  # by the part of the name that follows "Frame"

_ATTRIBUTE = re.compile(r"Frame(|Unit|Target|Roles|Status|Confidence)([0-9]{0,6})=(.*)")
_PLACE = re.compile(r"(@?)([0-9]{1,6})(?:-([0-9]{1,6}))?")
_RESERVED = re.compile(r"[^\w.()'/-]|\A_\Z")
_NULL_TYPES = get_args(NullType)


def attributes_of(instance: Instance, table: Table) -> tuple[int, Attributes]:
    """Return the word that carries an instance's frame, and the attributes that it carries."""
    word = min(table.covered(instance.target[0]).start, len(table) - 1)
    attributes = {"": _escaped(instance.frame) if instance.frame else EMPTY}
    attributes |= unit_attribute(instance)
    if instance.target != (table.spans[word],):
        attributes["Target"] = "+".join(_places(instance.target, table))
    if instance.roles:
        attributes["Roles"] = ",".join([_role(role, table) for role in instance.roles])
    return word, attributes | marks_of(instance)


def unit_attribute(instance: Instance) -> Attributes:
    return {"Unit": _escaped(instance.lu)} if instance.lu else {}


def marks_of(instance: Instance) -> Attributes:
    """Return the attributes that tell machine output and unfinished work from the rest."""
    if instance.confidence is not None:
        return {"Status": instance.status, "Confidence": repr(float(instance.confidence))}
    return {} if instance.status == "approved" else {"Status": instance.status}


def with_attributes(cell: str, attributes: Attributes, rank: int = 1) -> str:
    suffix = rank if rank > 1 else ""
    added = [f"Frame{name}{suffix}={value}" for name, value in attributes.items()]
    return "|".join(added if cell == EMPTY else [cell, *added]) or EMPTY


def take_attributes(column: Column) -> tuple[Column, list[tuple[int, Attributes]]]:
    """Return the column without our attributes, and each word's sets of them."""
    if "Frame" not in "".join(column):
        return column, []
    cells, found = list(column), []
    for word, cell in enumerate(column):
        if "Frame" in cell:
            ranks: dict[int, Attributes] = {}
            foreign = []
            for part in cell.split("|"):
                if match := _ATTRIBUTE.fullmatch(part):
                    ranks.setdefault(int(match[2] or 1), {})[match[1]] = match[3]
                else:
                    foreign.append(part)
            cells[word] = "|".join(foreign) or EMPTY
            found += [(word, ranks[rank]) for rank in sorted(ranks)]
    return cells, found


def record_of(word: int, attributes: Attributes, table: Table) -> Record:
    """Return a word's frame as a JSON Lines record, which is still to be validated."""
    frame, roles = attributes.get("", EMPTY), attributes.get("Roles")
    target = attributes.get("Target", str(word + 1))
    return {
        "target": [_span(place, table) for place in target.split("+")],
        "frame": None if frame == EMPTY else unquote(frame),
        "roles": [_role_record(role, table) for role in roles.split(",")] if roles else [],
        **marks_record(attributes),
    }


def marks_record(attributes: Attributes) -> Record:
    try:
        confidence = float(attributes["Confidence"]) if "Confidence" in attributes else None
    except ValueError:
        raise Invalid("FrameConfidence must be a number") from None
    unit = unquote(attributes.get("Unit", ""))
    return {"lu": unit, "status": attributes.get("Status"), "confidence": confidence}


@lru_cache(maxsize=1 << 14)
def _escaped(name: str) -> str:
    return _RESERVED.sub(lambda match: quote(match[0]).replace("_", "%5F"), name)


def _role(role: Role, table: Table) -> str:
    places = _places(role.spans, table) + [role.null or ""] * bool(role.null)
    return f"{_escaped(role.name)}:{'+'.join(places)}" if places else _escaped(role.name)


def _places(spans: Spans, table: Table) -> list[str]:
    """Spell spans as words' numbers, or as offsets where they do not end with their words."""
    places = []
    for span in spans:
        words = table.covered(span)
        if not words or table.span(words) != span:
            places.append(f"@{span[0]}-{span[1]}")
        else:
            places.append(f"{words.start + 1}-{words.stop}" if len(words) > 1 else str(words.stop))
    return places


def _role_record(role: str, table: Table) -> Record:
    name, _, filler = role.partition(":")
    places = filler.split("+") if filler else []
    null = places.pop() if places and places[-1] in _NULL_TYPES else None
    return {"name": unquote(name), "spans": [_span(p, table) for p in places], "null": null}


def _span(place: str, table: Table) -> list[int]:
    if place.startswith("@") and (match := _PLACE.fullmatch(place)):
        return [int(match[2]), int(match[3] or 0)]
    return list(table.span(word_range(place, len(table))))


def word_range(place: str, count: int) -> range:
    """Return the words that a place such as "3" or "3-5" names, counted from 0."""
    if (match := _PLACE.fullmatch(place)) and not match[1]:
        first, last = int(match[2]), int(match[3] or match[2])
        if 0 < first <= last <= count:
            return range(first - 1, last)
    raise Invalid(f"{place[:20]!r} names no words of the sentence")
