"""Keep the sets that evoke no frame: parts of speech, entities, word status and constructions.

They are nine tenths of a release's labels, so each layer is kept as one string of start, inclusive
end and name: "0 2 PNP 4 9 VVD". A label without a span is "- INI Name".
"""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from expansion.formats.framenet import schema
from expansion.formats.framenet.layers import keyed_layer, layer_key
from expansion.formats.framenet.text import attributes
from expansion.formats.framenet.vocabulary import DATE, ITYPES, STATUS_NAMES
from expansion.formats.markup import Element, escaped, storable
from expansion.formats.records import Record, as_record

STATUS = STATUS_NAMES["unfinished"]  # of a set of tags

_PLAIN = re.compile(r"(?:[0-9]{1,9}+ [0-9]{1,9}+ [!-$&-~]++(?: (?!\Z)|\Z))*+")
_OFFSET = re.compile("[0-9]{1,9}")
_LABEL = '<label name="%s" start="%s" end="%s"/>\n'
_START, _END, _NAME = b"start", b"end", b"name"  # lxml takes bytes faster


def text_checksum(text: str) -> int:
    """Return the checksum that ties offsets to their text."""
    return zlib.crc32(text.encode(errors="surrogatepass"))


def is_construction(attributes: Mapping[str, Any]) -> bool:
    return bool(attributes.get("cxnName") or attributes.get("cxnID"))


def packed_plainly(layer: Element) -> str | None:
    """Pack a layer, or return None unless each label has two offsets and a plain name."""
    if not len(layer):
        return ""
    values: list[Any] = []
    for label in layer:
        values += label.get(_START), label.get(_END), label.get(_NAME)
    try:
        packed = " ".join(values)
    except TypeError:
        return None
    is_plain = packed.count(" ") == len(values) - 1 and _PLAIN.fullmatch(packed)
    return packed if is_plain else None


def packed_label(name: str, start: str | None, end: str | None, itype: str | None) -> str | None:
    """Pack a label into a string, or return None if it makes no sense."""
    name = re.sub(r"[%\s]", lambda match: quote(match[0]), name)
    if name and _OFFSET.fullmatch(start or "") and _OFFSET.fullmatch(end or ""):
        return f"{start} {end} {name}"
    return f"- {itype} {name}" if name and start is end is None and itype in ITYPES else None


def fitting_sets(
    details: Mapping[str, Any], text: str, number: Callable[[object], str]
) -> list[Record]:
    """Return the sets that suit the text and the schema. Programs expect one set of tags."""
    if details.get("crc") != text_checksum(text):
        return []
    tags: Record = {}
    constructions = []
    for given in schema.listed(details.get("sets"), dict):
        sound = {
            key: packed
            for key, packed in as_record(given.get("layers")).items()
            if isinstance(packed, str) and _is_sound(key, packed)
        }
        kept = schema.fitting(given, schema.TAG_SET)
        if not sound or kept.get("cDate") == DATE:
            continue
        if is_construction(given):
            kept["cxnID"] = kept.get("cxnID") or number(given.get("cxnID"))
            constructions.append(kept | {"ID": number(given.get("ID")), "layers": sound})
        elif any(keyed_layer(key)[0] in ("Target", "FE") for key in sound):
            continue
        elif tags:
            tags["layers"] = sound | tags["layers"]
        else:
            tags = kept | {"ID": number(given.get("ID")), "status": STATUS, "layers": sound}
    return [tags, *constructions] if tags else constructions


def set_xml(tags: Record) -> str:
    head = {key: tags[key] for key in schema.TAG_SET if key in tags}
    parts = [f"<annotationSet{attributes(head)}>\n"]
    # Programs look for the parts of speech in the first layer.
    for key in sorted(tags["layers"], key=lambda key: (key not in ("BNC", "PENN"), key)):
        name, rank = keyed_layer(key)
        labels = _labels_xml(tags["layers"][key])
        parts.append(f'<layer name="{escaped(name)}" rank="{rank}">\n{labels}</layer>\n')
    return "".join(parts) + "</annotationSet>\n"


def _labels_xml(packed: str) -> str:
    if "%" not in packed and not packed.startswith("-") and " - " not in packed:
        values = escaped(packed).split(" ") if packed else []
        values[::3], values[1::3], values[2::3] = values[2::3], values[::3], values[1::3]
        return _LABEL * (len(values) // 3) % tuple(values)
    return "".join(
        _LABEL % (escaped(name), start, end)
        if start
        else f'<label name="{escaped(name)}" itype="{itype}"/>\n'
        for name, start, end, itype in _unpacked(packed)
    )


def _unpacked(packed: str) -> Iterator[tuple[str, str | None, str | None, str | None]]:
    values = iter(packed.split(" "))
    for start, end, quoted in zip(values, values, values, strict=False):
        name = storable(unquote(quoted))
        yield (name, None, None, end) if start == "-" else (name, start, end, None)


def _is_sound(key: str, packed: str) -> bool:
    name, rank = keyed_layer(key)
    if not schema.is_layer(name, rank) or layer_key(name, rank) != key:
        return False
    if _PLAIN.fullmatch(packed):
        return True
    return schema.is_text(packed) and packed == " ".join(
        packed_label(*label) or "%" for label in _unpacked(packed)
    )
