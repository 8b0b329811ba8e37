"""Parse one file of a release, and give it the spelling of release 1.7.

Other framenets differ in letter case and namespaces, and old releases have plural containers.
Readers expect the spelling of release 1.7, and have an element respelled where they miss it.
"""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from itertools import chain
from typing import Any

from lxml import etree

from expansion.formats.framenet.vocabulary import NS, SCHEMA_LOCATION
from expansion.formats.markup import Element, kind, parse_xml, stream

OF_SENTENCES = ("lexUnit", "fullTextAnnotation")
CHUNK = 1 << 20  # bytes, whose tree takes ten times as much
_TAGS = """
    annotationSet corpus definition document excludesFE FE FEcoreSet FERelation frame frameIndex
    frameRelation frameRelations frameRelationType frames fullTextAnnotation fulltextIndex header
    label layer legend lexeme lexUnit lu luIndex memberFE relatedFrame requiresFE semType semTypes
    sentence sentenceCount subCorpus superType text valences
"""
_ATTRIBUTES = """
    abbrev annotated aPos bgColor breakBefore cBy cDate coreType corpID cxnID cxnName description
    docID end externalID feID fgColor frame frameID frameName hasAnnotation headword ID
    incorporatedFE itype lemmaID luID luName mDate name numAnnotInstances order paragNo POS rank
    sentNo start status subFEName subFrameName subID superFEName superFrameName superTypeName supID
    total totalAnnotated type XMLCreated
"""
_CONTAINERS = "annotationsets fes labels layers lexemes lexunits semtypes sentences"
_CONTAINER = NS + "container"

_TAG_SPELLINGS = {tag.lower(): NS + tag for tag in _TAGS.split()}
_INNER_SPELLINGS = _TAG_SPELLINGS | dict.fromkeys(_CONTAINERS.split(), _CONTAINER)
_ATTRIBUTE_SPELLINGS = {key.lower(): key for key in _ATTRIBUTES.split()}
_KNOWN_TAGS = frozenset(_TAG_SPELLINGS.values())
KNOWN_ATTRIBUTES = frozenset([*_ATTRIBUTES.split(), SCHEMA_LOCATION])


class File:
    """This is one parsed file. For a long file of sentences, `root` is only the beginning."""

    def __init__(self, chunks: Iterable[bytes], name: str) -> None:
        self.name = name
        self._rest: Iterator[Element] | None = None
        rest = iter(chunks)
        first, second = next(rest, b""), next(rest, b"")
        self.root = self._begin(chain((first, second), rest)) if second else parse_xml(first, name)
        subcorpora = self.root.iterchildren(NS + "subCorpus")
        if not (is_regular(self.root) and all(map(is_regular, subcorpora))):
            respell(self.root)
        self.kind = kind(self.root)

    @classmethod
    def of(cls, data: bytes, name: str) -> "File":
        return cls((data[start : start + CHUNK] for start in range(0, len(data), CHUNK)), name)

    def sentences(self) -> Iterator[Element]:
        root, previous = self.root, None
        for element in self._rest or ():
            if previous is not None and (parent := previous.getparent()) is not None:
                previous.clear()
                parent.remove(previous)
            if element.getparent() is None:
                respell(root := element)  # the sentences that are left have another spelling
            else:
                yield (previous := element)
        yield from list(root.iter(NS + "sentence"))

    def outlines(self) -> Iterator[tuple[str, str, list[str]]]:
        """Yield each sentence's id and text, and the ids of its annotation sets."""
        for sentence in self.sentences():
            if sentence.find(NS + "text") is None or sentence.get("ID") is None:
                respell(sentence)
            sets = [one.get("ID", "") for one in sentence.iterchildren(NS + "annotationSet")]
            yield sentence.get("ID", ""), text_of(sentence.find(NS + "text")), sets

    def _begin(self, chunks: Iterable[bytes]) -> Element:
        elements = stream(chunks, self.name, "sentence")
        first = next(elements)
        root = first.getroottree().getroot()
        if root is not first and kind(root).lower() in map(str.lower, OF_SENTENCES):
            self._rest = chain([first], elements)
            return deepcopy(root)
        return [first, *elements][-1]


def text_of(element: Element | None) -> str:
    """Return an element's text, without the markup that some files have in it."""
    if element is None:
        return ""
    return "".join(map(str, element.itertext())) if len(element) else element.text or ""


def attributes_of(element: Element) -> dict[str, Any]:
    return dict(element.items())  # type: ignore[arg-type]


def is_regular(element: Element) -> bool:
    """Say whether an element and its children are spelled as in release 1.7; it goes no deeper."""
    return all(
        part.tag in _KNOWN_TAGS and KNOWN_ATTRIBUTES.issuperset(part.keys())
        for part in (element, *element.iterchildren("*"))
    )


def respell(top: Element) -> None:
    for element in top.iter("*"):
        spellings = _TAG_SPELLINGS if element is top else _INNER_SPELLINGS
        if tag := spellings.get(element.tag.rpartition("}")[2].lower()):
            element.tag = tag
        for key, value in attributes_of(element).items():
            if (proper := _ATTRIBUTE_SPELLINGS.get(key.lower(), key)) not in element.attrib:
                element.set(proper, value)
                del element.attrib[key]
    etree.strip_tags(top, _CONTAINER)
