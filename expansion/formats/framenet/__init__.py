"""The XML of Berkeley FrameNet's releases."""

from expansion.formats.framenet.reading import read_unit

__all__ = ["read_unit"]
