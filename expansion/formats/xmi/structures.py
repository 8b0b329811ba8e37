"""Read the feature structures that we use from XMI, by their names and without a type system."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from sys import intern
from typing import NamedTuple

from expansion.errors import InputError
from expansion.formats.markup import Element, chunks, integer, kind, place, stream
from expansion.formats.source import Source

_ID = "{http://www.omg.org/XMI}id"
_FEATURES = {  # what is read of each kind, in the order of Structure.values
    "Sofa": ("sofaID", "sofaString"),
    "View": ("members",),
    "FSArray": ("elements",),
    "DocumentMetaData": ("documentTitle", "documentId"),
    "MetaDataStringField": ("key", "value"),
    "Sentence": ("id",),
    "Token": ("lemma", "pos"),
    "Lemma": ("value",),
    "POS": ("PosValue", "coarseValue"),
    "Dependency": ("Governor", "Dependent", "DependencyType", "flavor"),
    "SemPred": ("category", "arguments"),
    "SemArg": ("role",),  # which only the older SemanticArgument has
    "SemArgLink": ("role", "target"),
}
_OLDER_NAMES = {
    "SemanticPredicate": "SemPred",
    "SemanticArgument": "SemArg",
    "SemPredArgumentsLink": "SemArgLink",
}
_BY_PACKAGE = {"/type/pos": "POS", "/type/dependency": "Dependency"}  # a type for each label
_BOOKKEEPING = ("NULL", "DocumentAnnotation", "CASMetadata", "TagsetDescription", "TagDescription")

# XML 1.1 allows references to control characters, and libxml2 does not. They pass through it as
# noncharacters, of which Unicode reserves just as many. Some Java serializers also write the
# halves of a surrogate pair as two references.
_HIDDEN = 0xFDD0
_CONTROL = re.compile(rb"&#(?:x0*(1?[0-9a-fA-F])|0*([12]?\d|3[01]));")
_PAIR = re.compile(rb"&#(5[56]\d{3}|x[dD][89abAB]\w\w);&#(5[67]\d{3}|x[dD][c-fC-F]\w\w);")
_REVEALED = {_HIDDEN + code: code for code in range(32)}
_VERSION_1_1 = re.compile(rb"""(\xef\xbb\xbf)?<\?xml\s+version\s*=\s*["']1\.1""")


class Structure(NamedTuple):
    id: str
    type: str  # without its package
    line: int
    begin: int | None  # in UTF-16 units; none if it is no number
    end: int | None
    sofa: str
    values: tuple[str, ...]


@dataclass
class Cas:
    by_kind: dict[str, list[Structure]] = field(default_factory=lambda: defaultdict(list))
    by_id: dict[str, tuple[str, Structure]] = field(default_factory=dict)
    other_types: Counter[str] = field(default_factory=Counter)

    def get(self, key: str, wanted: str) -> Structure | None:
        found, structure = self.by_id.get(key, ("", None))
        return structure if found == wanted else None


def read_cas(source: Source) -> Cas:
    """Read a file whole, since references point both ways and the text usually comes last."""
    cas, data = Cas(), chunks(source, "Reading")
    first = next(data, b"")
    is_1_1 = bool(_VERSION_1_1.match(first))
    for element in stream(_mended(chain([first], data), is_1_1), source.name, long_texts=True):
        parent = element.getparent()
        if parent is None:
            if not cas.by_kind["Sofa"]:
                raise InputError(
                    f"{place(source.name, element)}: this XMI is no UIMA CAS: it has no Sofa"
                )
        elif parent.getparent() is None:
            _add(cas, element, is_1_1)
            element.clear()
            while element.getprevious() is not None:
                del parent[0]
    return cas


def _add(cas: Cas, element: Element, is_1_1: bool) -> None:
    known, name = _kind(element.tag)
    if known not in _FEATURES:
        if name not in _BOOKKEEPING:
            cas.other_types[name] += 1
        return
    features: dict[str, str] = dict(element.items())  # type: ignore[arg-type]
    if len(element):
        features |= _child_features(element)
    values = [features.get(key, "") for key in _FEATURES[known]]
    if is_1_1:
        values = [value if value.isascii() else value.translate(_REVEALED) for value in values]
    structure = Structure(
        features.get(_ID, ""),
        name,
        element.sourceline or 0,  # type: ignore[arg-type]
        integer(features.get("begin", "0")),
        integer(features.get("end", "0")),
        intern(features.get("sofa", "")),
        tuple(values),
    )
    cas.by_kind[known].append(structure)
    if structure.id:
        cas.by_id[structure.id] = known, structure


def _child_features(element: Element) -> dict[str, str]:
    """Return the features that XMI gives as elements, such as <arguments href="#7"/>."""
    items = defaultdict(list)
    for child in element.iterchildren("*"):
        items[kind(child)].append(child.get("href", "").removeprefix("#") or child.text or "")
    return {key: " ".join(values) for key, values in items.items()}


@lru_cache(maxsize=1000)
def _kind(tag: str) -> tuple[str, str]:
    """Return what a tag's type counts as, and its own name."""
    package, _, name = tag.rpartition("}")
    known = _OLDER_NAMES.get(name, name)
    if "dkpro" in package:
        return next((k for part, k in _BY_PACKAGE.items() if part in package), known), name
    # A project may have made the semantic layers itself; its other layers only share a name.
    return (known if "/uima/cas" in package or known.startswith("Sem") else ""), name


def _mended(data: Iterable[bytes], is_1_1: bool) -> Iterator[bytes]:
    rest = b""
    for chunk in data:
        chunk = _PAIR.sub(_joined, rest + chunk)
        # What may be an unfinished reference, or half a pair, waits for the next chunk.
        cut = chunk.find(b"&", max(0, len(chunk) - 24))
        chunk, rest = (chunk, b"") if cut < 0 else (chunk[:cut], chunk[cut:])
        yield _CONTROL.sub(_hidden, chunk) if is_1_1 else chunk
    yield _CONTROL.sub(_hidden, rest) if is_1_1 else rest


def _hidden(match: re.Match[bytes]) -> bytes:
    code = int(match[1], 16) if match[1] else int(match[2])
    return b"&#%d;" % (_HIDDEN + code) if code else match[0]


def _joined(match: re.Match[bytes]) -> bytes:
    try:
        high, low = (int(half.replace(b"x", b"0x"), 0) for half in match.groups())
        pair = (chr(high) + chr(low)).encode("utf-16", "surrogatepass").decode("utf-16")
    except ValueError:
        return match[0]
    return pair.encode("ascii", "xmlcharrefreplace")
