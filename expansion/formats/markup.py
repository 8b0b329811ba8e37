"""Parse and write XML, without entities and without the network."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any, TypeAlias

from lxml import etree

from expansion.errors import InputError, one_line
from expansion.formats.files import reporting_failures
from expansion.formats.source import Source
from expansion.sentences import Parse, Span

Element: TypeAlias = etree._Element

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPECIAL = re.compile('[&<>"\x00-\x1f\ud800-\udfff\ufffe\uffff]')
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ESCAPES |= {space: f"&#{ord(space)};" for space in "\t\n\r"}

_SAFE: dict[str, Any] = {"resolve_entities": False, "no_network": True, "load_dtd": False}
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:['’-]\w+)*|[^\w\s]+")


def parse_xml(data: bytes, name: str) -> Element:
    try:
        root = etree.fromstring(data, etree.XMLParser(remove_comments=True, **_SAFE))
    except etree.XMLSyntaxError as error:
        raise _broken(error, name) from error
    _refuse_entities(root, name)
    return root


def stream(
    chunks: Iterable[bytes], name: str, *tags: str, long_texts: bool = False
) -> Iterator[Element]:
    """Yield the elements with these tags (or all), each once it is complete, and last the root.

    The caller removes what it has read from the tree, or memory grows with the file.
    """
    wanted = [f"{{*}}{tag}" for tag in tags] or None
    # Even in a huge tree, nesting and the growth of entities stay limited.
    parser = etree.XMLPullParser(tag=wanted, huge_tree=long_texts, remove_comments=True, **_SAFE)
    has_doctype = root = None
    try:
        for chunk in chain(chunks, [None]):
            if chunk is None:
                root = parser.close()
            else:
                parser.feed(chunk)
            # Where a file names a DTD, an unknown entity in an attribute would vanish unseen.
            for entry in parser.feed_error_log:
                if entry.type_name.endswith("UNDECLARED_ENTITY"):
                    raise InputError(f"{name}, line {entry.line}: broken XML: {entry.message}")
            for _, element in parser.read_events():
                assert isinstance(element, etree._Element)
                if has_doctype is None:
                    has_doctype = _has_doctype(element)
                if has_doctype:
                    _refuse_entities(element, name)
                if element.getparent() is not None:
                    yield element
    except etree.XMLSyntaxError as error:
        raise _broken(error, name) from error
    assert root is not None
    _refuse_entities(root, name)
    yield root


def _broken(error: etree.XMLSyntaxError, name: str) -> InputError:
    cause = one_line(re.sub(r", line \d+, column \d+$", "", error.msg or ""))
    return InputError(f"{name}, line {error.lineno}: broken XML: {cause}")


def _has_doctype(element: Element) -> bool:
    return bool(element.getroottree().docinfo.doctype)  # type: ignore[attr-defined]


def _refuse_entities(element: Element, name: str) -> None:
    """Refuse entities, since one that is left unresolved would silently cut its text short."""
    if _has_doctype(element):
        for node in element.iter():
            if isinstance(node, etree._Entity):
                raise InputError(f"{place(name, node)}: the entity {node.text} is not supported")


def kind(element: Element) -> str:
    return element.tag.rpartition("}")[2]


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


def escaped(text: str) -> str:
    """Escape text for XML that is built as strings, which is many times faster than a tree."""
    return _SPECIAL.sub(lambda m: _ESCAPES.get(m[0]) or f"&#x{ord(storable(m[0])):X};", text)


escaped_name = lru_cache(maxsize=50_000)(escaped)  # for words and labels, which recur


def all_escaped(values: Sequence[str]) -> Sequence[str]:
    """Escape each of the values. One search mostly shows that none of them needs it."""
    return list(map(escaped_name, values)) if _SPECIAL.search("".join(values)) else values


def has_replacements(xml: str) -> bool:
    """Say whether `escaped` had to replace a character: nothing else is in hexadecimal."""
    return "&" in xml and "&#x" in xml  # one character is found much faster


def attributes_text(values: Mapping[str, str]) -> str:
    return "".join([f' {key}="{escaped_name(value)}"' for key, value in values.items()])


def add(parent: Element, tag: str, content: str = "", /, **attributes: object) -> Element:
    """Append a child in the parent's namespace."""
    namespace = parent.tag[: parent.tag.find("}") + 1]
    child = etree.SubElement(parent, namespace + tag)
    for key, value in attributes.items():
        child.set(key, storable(str(value)))
    if content:
        child.text = storable(content)
    return child


def chunks(source: Source, stage: str, size: int = 1 << 17) -> Iterator[bytes]:
    """Yield a file in pieces for `stream`, and report progress."""
    with reporting_failures(source.name), source.open() as file:
        for number, chunk in enumerate(iter(partial(file.read, size), b"")):
            source.progress(stage, min(number * size, source.size), source.size)
            yield chunk


def loose_words(text: str, tokens: Parse) -> list[Span]:
    """Return the words that lie outside the tokens, which without a parse is all of them."""
    words: list[Span] = []
    position = 0
    for token in tokens:
        if token.start > position and text[position : token.start] != " ":
            words += [word.span() for word in _WORD.finditer(text, position, token.start)]
        position = token.end
    return words + [word.span() for word in _WORD.finditer(text, position)]
