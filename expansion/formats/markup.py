"""XML in and out, without entities and without the network."""

import re
from typing import TypeAlias

from lxml import etree

from expansion.errors import InputError
from expansion.formats.contents import one_line

Element: TypeAlias = etree._Element

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(data: bytes, name: str) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = one_line(re.sub(r", line \d+, column \d+$", "", error.msg))
        raise InputError(f"{name}, line {error.lineno}: broken XML: {cause}") from error
    # An entity left unresolved would silently cut its text short.
    if root.getroottree().docinfo.internalDTD is not None:
        for node in root.iter():
            if isinstance(node, etree._Entity):
                raise InputError(f"{place(name, node)}: the entity {node.text} is not supported")
    return root


def kind(element: Element) -> str:
    return etree.QName(element).localname


def place(name: str, element: Element) -> str:
    return f"{name}, line {element.sourceline}"


def integer(value: str | None) -> int | None:
    try:
        return None if value is None else int(value)
    except ValueError:
        return None


def storable(text: str) -> str:
    """Replace what XML cannot hold, one character by one, so that offsets stay right."""
    if text.isprintable():
        return text
    return _FORBIDDEN.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def add(parent: Element, tag: str, content: str = "", /, **attributes: object) -> Element:
    """Append a child in the parent's namespace."""
    namespace = parent.tag[: parent.tag.find("}") + 1]
    child = etree.SubElement(parent, namespace + tag)
    for key, value in attributes.items():
        child.set(key, storable(str(value)))
    if content:
        child.text = storable(content)
    return child


def serialize(root: Element) -> bytes:
    declaration = b'<?xml version="1.0" encoding="UTF-8"?>\n'
    return declaration + etree.tostring(root, encoding="UTF-8", pretty_print=True)
