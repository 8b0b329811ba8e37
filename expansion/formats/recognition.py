"""Tell a file's format from its first bytes. Its name counts only where these show nothing."""

import re
from pathlib import PureWindowsPath

from expansion.formats.registry import FORMATS, JSON_LINES, PLAIN_TEXT, Format, load_function
from expansion.formats.source import Source, UnsupportedFile

HEAD_BYTES = 65_536
_SAVE_AS = "save it as docx, xlsx or plain text"
_ARCHIVE_MAGIC = {
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "gz": rb"\x1f\x8b\x08",
    "xz": rb"\xfd7zXZ\0",
    "bz2": rb"BZh\d(1AY&SY|\x17rE8P)",
    "tar": rb"(?s).{257}ustar(\0|  \0)",
}
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": f"old or password-protected office documents cannot be read; {_SAVE_AS}",
    rb"\{\\rtf": f"RTF documents cannot be read; {_SAVE_AS}",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "this kind of archive cannot be read; use zip or tar",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*": "images cannot be read",
}
_WEB_PAGE = f"web pages cannot be read; {_SAVE_AS}"
_XML = re.compile(r"\s*<(\?[a-z]|!--|(?i:!DOCTYPE)|[A-Za-z][\w:.-]*[\s/>])")
_JSON = re.compile(r"""\s*(\[\s*)?\{\s*["'}]""")
_JSON_LINE = re.compile(r'(?m)^\{"\w+":')
# What may come before the root element is matched too, so as to be passed over.
_XML_PART = re.compile(
    r"""(?s)<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|"[^"]*"|<(?:[\w.-]+:)?([^\W\d][\w.-]*)[\s/>]"""
)
_ARCHIVE_EXTENSIONS = {".zip": "zip", ".tar": "tar"}


def suffix(name: str) -> str:
    return PureWindowsPath(name).suffix.lower()


def archive_kind(head: bytes) -> str:
    """Return the kind of archive or compression, if any. Office documents are zips too."""
    return next((kind for kind, magic in _ARCHIVE_MAGIC.items() if re.match(magic, head)), "")


def recognise(source: Source) -> str:
    head = source.read_bytes(HEAD_BYTES)
    if packed := archive_kind(head):
        return packed
    for format in FORMATS.values():
        if format.magic and re.match(format.magic, head):
            return format.name
    for magic, refusal in _REFUSED.items():
        if re.match(magic, head):
            raise UnsupportedFile(f"{source.name}: {refusal}")
    text, ending = _decoded(head), suffix(source.name)
    if ending in (".html", ".htm") or re.match(r"(?i)\s*<(!doctype )?html", text):
        raise UnsupportedFile(f"{source.name}: {_WEB_PAGE}")
    named = next((format for format in FORMATS.values() if ending in format.extensions), None)
    is_table = named is not None and named.is_delimited
    if _XML.match(text) and (not is_table or format_of_root(_root(text))):
        return _xml_format(source, text)
    if _JSON.match(text) or (not is_table and _JSON_LINE.search(text)):
        return JSON_LINES.name
    if named and named.xml_roots:
        return _xml_format(source, "")
    hint = ("zip" if named.zip_member else named.name) if named else _ARCHIVE_EXTENSIONS.get(ending)
    if b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")) and not hint:
        raise UnsupportedFile(f"{source.name}: binary data, not text; save it as UTF-8 text")
    # A damaged file must fail in its own reader instead of passing for prose.
    return _detected(text, list(FORMATS.values())) or hint or PLAIN_TEXT.name


def recognise_pasted(source: Source) -> str:
    """Return pasted text's format by stricter rules, since prose may begin with a bracket."""
    text = _decoded(source.read_bytes(HEAD_BYTES))
    if _XML.match(text) and (text.lstrip().startswith("<?xml") or format_of_root(_root(text))):
        return _xml_format(source, text)
    if re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:', text):
        return JSON_LINES.name
    return _detected(text, [f for f in FORMATS.values() if not f.is_delimited]) or PLAIN_TEXT.name


def root_of(source: Source) -> str:
    """Return an XML file's root element in lower case, or "" if its first bytes show none."""
    return _root(_decoded(source.read_bytes(HEAD_BYTES))).lower()


def _decoded(head: bytes) -> str:
    """Decode a file's first bytes well enough to match ASCII patterns, even in UTF-16."""
    bare = re.sub(rb"\A(\xef\xbb\xbf|\xff\xfe|\xfe\xff)", b"", head).replace(b"\0", b"")
    return bare.decode(errors="replace")


def _detected(text: str, formats: list[Format]) -> str:
    found = (f.name for f in reversed(formats) if f.detector and load_function(f.detector)(text))
    return next(found, "")


def _root(text: str) -> str:
    return next((part[1] for part in _XML_PART.finditer(text) if part[1]), "")


def format_of_root(root: str) -> str:
    found = (f.name for f in FORMATS.values() if root.lower() in map(str.lower, f.xml_roots))
    return next(found, "")


def _xml_format(source: Source, text: str) -> str:
    from expansion.formats import markup

    # With no root in sight the file is broken, which the parser explains, or begins very late.
    root = _root(text) or markup.kind(markup.parse_xml(source.read_bytes(), source.name))
    if format := format_of_root(root):
        return format
    if root.lower() == "html":
        raise UnsupportedFile(f"{source.name}: {_WEB_PAGE}")
    if root == "typeSystemDescription":
        raise UnsupportedFile(f"{source.name}: a UIMA type system holds no text; give the XMI file")
    raise UnsupportedFile(
        f"{source.name}: XML that begins with <{root[:40]}> is neither SALSA/TIGER XML, UIMA XMI"
        " nor a FrameNet frame, lu or fulltext file"
    )
