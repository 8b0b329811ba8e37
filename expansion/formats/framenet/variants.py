"""Normalise other framenets' XML: letter case, namespaces, and old releases' plural containers.

Readers expect the spelling of release 1.7, and have an element respelled where they miss it.
"""

from typing import Any

from lxml import etree

from expansion.formats.framenet.vocabulary import NS, SCHEMA_LOCATION
from expansion.formats.markup import Element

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
