"""Read annotation sets, and list their defects."""

from sys import intern

from expansion.formats.framenet.layers import Layer, LayerLabel, layer_key
from expansion.formats.framenet.tag_sets import packed_label, packed_plainly
from expansion.formats.framenet.vocabulary import ITYPES, NS, NULL_TYPES
from expansion.formats.markup import Element, integer, place
from expansion.formats.records import Record

_LAYER, _LABEL = NS + "layer", NS + "label"
_LAYER_NAMES = {name.lower(): name for name in ("Target", "FE", "GF", "PT", "PENN", "BNC")}
_ITYPES = {name.lower(): name for name in ITYPES}
_OFFSETS: dict[str | None, int] = {str(offset): offset for offset in range(1000)}  # the usual ones


class VariantSpelling(Exception):
    """This is raised for a sentence whose XML may be spelled otherwise than in release 1.7."""


class SetReader:
    """This reads sets. While it `is_strict`, a missing part raises VariantSpelling."""

    def __init__(self, name: str, defects: list[str], *, is_exact: bool) -> None:
        self._spellings = {} if is_exact else _LAYER_NAMES
        self.is_strict = True
        self._name = name
        self._defects = defects
        self._headings: dict[tuple[str | None, str | None], tuple[str, int]] = {}

    def layers(self, annotation: Element) -> list[tuple[str, int, Element]]:
        found = []
        for layer in annotation:
            if heading := self._headings.get((layer.get(b"name"), layer.get(b"rank"))):
                found.append((*heading, layer))
            elif layer.tag == _LAYER:
                found.append((*self._heading(layer.get("name"), layer.get("rank")), layer))
            elif isinstance(layer.tag, str):
                self.miss(layer, "dropped an element that is no layer")
        return found

    def marks(
        self, layers: list[tuple[str, int, Element]], length: int
    ) -> tuple[list[Layer], set[tuple[str, int]]]:
        """Return the layers with their labels, and those that lost a label to bad offsets."""
        read, damaged = [], set()
        for layer, rank, element in layers:
            marks: list[LayerLabel] = []
            missing = set()
            for label in element:
                get = label.get
                name, itype = get(b"name"), get(b"itype")
                start, end = _OFFSETS.get(get(b"start"), -1), _OFFSETS.get(get(b"end"), -1)
                if name and not itype and 0 <= start <= end < length:
                    name = layer if layer == "Target" else intern(name)
                    marks.append((name, (start, end + 1), None, get(b"cBy") or None))
                elif label.tag != _LABEL:
                    if isinstance(label.tag, str):
                        self.miss(label, "dropped an element that is no label")
                elif not (name := "Target" if layer == "Target" else name):
                    self.miss(label, "dropped a label without a name")
                elif mark := self._mark(label, intern(name), layer == "FE" and rank == 1, length):
                    if mark[1] or mark[:3] not in missing:
                        marks.append(mark)
                    else:
                        self.defect(label, f"dropped a second label {name} of the same null type")
                    missing.add(mark[:3])
                else:
                    damaged.add((layer, rank))
            read.append((layer, rank, marks))
        return read, damaged

    def packed(self, layers: list[tuple[str, int, Element]]) -> Record:
        """Return the layers of a set that evokes no frame, each packed into one string."""
        found: Record = {}
        for name, rank, layer in layers:
            if (packed := packed_plainly(layer)) is None:
                packed = " ".join(filter(None, map(self._packed_label, layer.iterchildren("*"))))
            key = layer_key(name, rank)
            found[key] = f"{found[key]} {packed}".strip(" ") if key in found else packed
        return found

    def defect(self, element: Element, what: str) -> None:
        self._defects.append(f"{place(self._name, element)}: {what}")

    def miss(self, element: Element, what: str) -> None:
        if self.is_strict:
            raise VariantSpelling
        self.defect(element, what)

    def _heading(self, name: str | None, rank: str | None) -> tuple[str, int]:
        heading = self._spellings.get((name or "").lower(), name or "Other"), integer(rank) or 1
        if name is not None and rank is not None:
            self._headings[name, rank] = heading
        elif self.is_strict:
            raise VariantSpelling
        return heading

    def _mark(self, label: Element, name: str, is_role: bool, length: int) -> LayerLabel | None:
        first, last, itype = label.get(b"start"), label.get(b"end"), label.get(b"itype")
        span = None
        if first or last:
            start, end = integer(first), integer(last)
            if start is None or end is None or not 0 <= start <= end < length:
                self.miss(
                    label,
                    f"dropped the label {name}, as its offsets {first} to {last}"
                    f" do not fit a text of {length} characters",
                )
                return None
            span = start, end + 1
        elif not itype and self.is_strict:
            raise VariantSpelling
        if itype:
            given, itype = itype, _ITYPES.get(itype.lower())
            if not itype or (is_role and itype not in NULL_TYPES):
                self.defect(label, f"dropped the unknown null type {given}")
            elif span and not is_role:
                self.defect(label, f"dropped the null type of {name}, which has offsets too")
        return name, span, itype, label.get(b"cBy") or None

    def _packed_label(self, label: Element) -> str | None:
        name, start, end = label.get("name", ""), label.get("start"), label.get("end")
        if not (packed := packed_label(name, start, end, label.get("itype"))):
            self.miss(label, f"dropped the tag {name!r} with the offsets {start} to {end}")
        return packed
