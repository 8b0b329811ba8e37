"""The XML of Berkeley FrameNet's releases."""

from expansion.formats.framenet.reading import exemplars_of, read_unit

__all__ = ["exemplars_of", "read_unit"]
