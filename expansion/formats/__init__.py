"""Files to sentences and back. docs/formats.md describes each format."""

from expansion.formats.contents import Contents
from expansion.formats.prose import read_text
from expansion.formats.reading import read, read_lexicon
from expansion.formats.writing import WRITABLE, write

__all__ = ["WRITABLE", "Contents", "read", "read_lexicon", "read_text", "write"]
